"""Finds the function that a call names. An exact match comes first, and GLSL ES has no other."""

from typing import Final

from translator.front.glsl import versions as v
from translator.front.glsl.builtin_functions import function_names, signatures_of
from translator.front.glsl.context import Context
from translator.front.glsl.conversions import implicit
from translator.front.glsl.lvalues import check_writable
from translator.front.glsl.overloads import best_candidates, call_with_conversions
from translator.front.glsl.signatures import Signature
from translator.front.glsl.type_names import type_list, type_name
from translator.front.preprocess.tokens import Token
from translator.front.suggestions import did_you_mean
from tree_util import build
from tree_util import opcodes as op
from tree_util.nodes import Call, Constant, Expression
from tree_util.spans import SourceError
from tree_util.symbols import Function, Storage, Variable
from tree_util.types import VOID, Type

_MOST_CANDIDATES: Final = 16


def call(context: Context, name: Token, arguments: list[Expression]) -> Expression:
    types = [argument.type for argument in arguments]
    binding = context.scopes.visible.get(name.text)
    functions: list[Function] = []
    if binding is not None:
        if binding.functions is None and not context.has(v.FUNCTIONS_NAMED_APART):
            where = context.line_of(binding.span)
            raise SourceError(f"'{name.text}' is not a function here; it is declared on {where}", name.span)
        functions = binding.functions or []
        function = find_overload(functions, types)
        if function is not None:
            _check_outputs(context, function, arguments)
            return Call(function, arguments, name.span)
    is_hidden = bool(functions) and context.has(v.HIDDEN_BUILT_INS)
    signatures = [] if is_hidden else signatures_of(name.text, context.is_driver) or []
    unusable: Signature | None = None  # it matches, but its extension is off or it is another stage's
    for signature in signatures:
        if signature.feature.is_offered(context.version) or context.has(signature.feature):
            result = result_of(signature, types)
            if result is None:
                continue
            if context.has(signature.feature) and signature.stage in (None, context.stage):
                return _call_built_in(context, name, signature, result, arguments)
            unusable = unusable or signature
    converted = _call_by_converting(context, name, arguments, functions, is_hidden)
    if converted is not None:
        return converted
    if unusable is not None:
        return _call_built_in(context, name, unusable, result_of(unusable, types) or VOID, arguments)
    raise _no_overload(context, name, types, functions, signatures)


def _call_by_converting(
    context: Context, name: Token, arguments: list[Expression], functions: list[Function], is_hidden: bool
) -> Expression | None:
    if not context.has(v.CONVERSION_TO_FLOAT):
        return None
    types = [argument.type for argument in arguments]
    context.count_conversions(len(functions) * len(types), name.span)
    signatures = [] if is_hidden else visible_signatures(context, name.text)
    candidates = best_candidates(context, types, functions, signatures)
    if not candidates:
        return None
    if len(candidates) > 1:
        both = " and ".join([f"{name.text}({type_list(each.parameters)})" for each in candidates[:2]])
        raise SourceError(f"this call is ambiguous: ({type_list(types)}) fits {both}", name.span)
    best = candidates[0]
    if best.function is not None:
        _check_outputs(context, best.function, arguments)
        return call_with_conversions(context, best.function, arguments, name.span)
    assert best.signature is not None
    if any([best.is_output(i) and type is not types[i] for i, type in enumerate(best.parameters)]):
        parameters = [
            Variable("", type, Storage.OUT if best.is_output(i) else Storage.IN)
            for i, type in enumerate(best.parameters)
        ]
        function = Function(name.text, best.result, parameters)
        _check_outputs(context, function, arguments)
        return call_with_conversions(context, function, arguments, name.span, best.signature.opcode)
    converted = [implicit(context, argument, type) for argument, type in zip(arguments, best.parameters)]
    return _call_built_in(context, name, best.signature, best.result, converted)


def _check_outputs(context: Context, function: Function, arguments: list[Expression]) -> None:
    for position, parameter in enumerate(function.parameters):
        if parameter.is_written_by_callee:
            check_writable(context, arguments[position], arguments[position].span)


def find_overload(functions: list[Function], types: list[Type]) -> Function | None:
    for function in functions:
        parameters = function.parameters
        if len(parameters) == len(types):
            position = 0
            while position < len(types) and parameters[position].type is types[position]:
                position += 1
            if position == len(types):
                return function
    return None


def result_of(signature: Signature, types: list[Type]) -> Type | None:
    """What the signature gives for arguments of these types; None if it does not take them."""
    count = len(types)
    for overload in signature.overloads:
        if len(overload) != count + 1:
            break
        position = 0
        while position < count and overload[position] is types[position]:
            position += 1
        if position == count:
            return overload[count]
    return None


def visible_signatures(context: Context, name: str) -> list[Signature]:
    """Those that the shader could call at this point."""
    return [
        signature
        for signature in signatures_of(name, context.is_driver) or []
        if context.has(signature.feature) and signature.stage in (None, context.stage)
    ]


def _call_built_in(
    context: Context, name: Token, signature: Signature, result: Type, arguments: list[Expression]
) -> Expression:
    opcode = signature.opcode
    stage = signature.stage
    if stage is not None and stage is not context.stage:
        raise SourceError(f"'{signature.text(name.text)}' exists only in a {stage.value} shader", name.span)
    context.require_extension(signature.feature, name)
    if signature.has_offset:
        if opcode is op.TEXTURE_BIAS or opcode is op.TEXTURE_PROJ_BIAS:
            arguments.append(arguments.pop(2))  # the opcodes take the offset last
        _check_offset(context, arguments[-1])
    elif opcode is op.MODF:
        check_writable(context, arguments[1], arguments[1].span)
    elif (opcode is op.DDX or opcode is op.DDY or opcode is op.FWIDTH) and isinstance(arguments[0], Constant):
        return build.constant(result, 0.0, name.span)
    if context.is_driver:
        from translator.front.glsl.later_calls import built_in_call  # late: WebGL has none of them

        return built_in_call(context, name, opcode, result, arguments)
    return build.operation(opcode, result, arguments, name.span)


def _check_offset(context: Context, offset: Expression) -> None:
    if not isinstance(offset, Constant):
        raise SourceError("a texel offset must be a constant expression", offset.span)
    lowest = context.device.min_program_texel_offset
    highest = context.device.max_program_texel_offset
    for value in offset.values:
        if not lowest <= value <= highest:
            raise SourceError(f"a texel offset must be from {lowest} to {highest}, not {value}", offset.span)


def _no_overload(
    context: Context, name: Token, types: list[Type], functions: list[Function], signatures: list[Signature]
) -> SourceError:
    text = name.text
    if text in context.doubtful_names and context.errors:
        return SourceError("", name.span)
    candidates = [
        f"{type_name(function.return_type)} {text}({type_list([each.type for each in function.parameters])})"
        for function in functions
    ]
    candidates += [each.text(text) for each in signatures if each.feature.is_offered(context.version)]
    if candidates:
        if len(candidates) > _MOST_CANDIDATES:
            candidates[_MOST_CANDIDATES:] = [f"and {len(candidates) - _MOST_CANDIDATES} more"]
        message = f"no overload of '{text}' takes ({type_list(types)}); the candidates are " + "; ".join(
            candidates
        )
    elif signatures := signatures or signatures_of(text, True) or []:
        modern = text.replace("2D", "").replace("3D", "").replace("Cube", "").removesuffix("EXT")
        advice = f"use '{modern}'" if modern != text and signatures_of(modern) else ""
        message = context.why_missing(signatures[0].feature, text, advice)
    else:
        own = [other for other, binding in context.scopes.visible.items() if binding.variable is None]
        hint = did_you_mean(text, function_names(context.version, context.is_driver) + own)
        message = f"the function '{text}' is not declared{hint}"
    return SourceError(message, name.span)
