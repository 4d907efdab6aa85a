"""Chooses among a user's functions of one name, and builds the call.

Each argument's conversion has a cost, and the lowest sum wins. The costs are far enough apart that
one conversion of a worse sort outweighs any number of a better one.
"""

from typing import Final

from translator.front.hlsl import codes
from translator.front.hlsl.access import is_writable, output_argument, writable
from translator.front.hlsl.context import Context
from translator.front.hlsl.conversions import convert, converts_implicitly, implicit
from translator.front.hlsl.operators import common_scalar, plain_scalar
from translator.front.hlsl.scopes import Overload
from translator.front.hlsl.type_names import spell
from tree_util.nodes import Assign, Call, Comma, Convert, Expression, Field, Symbol
from tree_util.spans import SourceError, Span
from tree_util.symbols import Storage, Variable
from tree_util.types import INT_SCALAR, UINT_SCALAR, Kind, Scalar, Type

_BROADCAST: Final = 1
_WIDER: Final = 1 << 8  # `half` to `float`
_OTHER_SIGN: Final = 1 << 16  # between `int` and `uint`
_NARROWER: Final = 1 << 24  # to a type that would lose to the argument's in an operator
_OTHER_KIND: Final = 1 << 32  # `int` to `float`
_TRUNCATION: Final = 1 << 40
NO_MATCH: Final = -1


def _literal_cost(kind: Kind, target: Scalar) -> int:
    if target.name.startswith("min") and (kind is Kind.INT or target.kind is Kind.FLOAT):
        return _OTHER_KIND
    if target.kind is Kind.BOOL or (kind is Kind.FLOAT and target.kind is not Kind.FLOAT):
        return _NARROWER
    return _OTHER_KIND if kind is Kind.INT and target.kind is Kind.FLOAT else 0


def _scalar_cost(source: Scalar, target: Scalar) -> int:
    """What it takes to bring both to their common type."""
    if source.is_literal:
        return _literal_cost(source.kind, target)
    source, target = plain_scalar(source), plain_scalar(target)
    common = common_scalar(source, target)
    cost = 0
    if source is not common:
        is_signed = source is INT_SCALAR and common is UINT_SCALAR
        cost += _WIDER if source.kind is common.kind else _OTHER_SIGN if is_signed else _OTHER_KIND
    if target is not common:
        cost += _OTHER_SIGN if target is INT_SCALAR and common is UINT_SCALAR else _NARROWER
    return cost


def conversion_cost(source: Type, target: Type, context: Context) -> int:
    if source is target:
        return 0
    if not converts_implicitly(source, target, context):
        return NO_MATCH
    if not source.is_numeric:
        return _TRUNCATION if target.components < source.components else _WIDER
    cost = _scalar_cost(source.scalar, target.scalar)
    if target.components != source.components:
        cost += _TRUNCATION if target.components < source.components else _BROADCAST
    return cost


def call_cost(overload: Overload, arguments: list[Expression], context: Context) -> int:
    parameters = overload.parameters
    count = len(arguments)
    if count > len(parameters) or (count < len(parameters) and overload.defaults[count] is None):
        return NO_MATCH
    total = 0
    for i in range(count):
        parameter = parameters[i]
        type = arguments[i].type
        if type is not parameter.type:
            inward = 0 if parameter.storage is Storage.OUT else conversion_cost(type, parameter.type, context)
            outward = conversion_cost(parameter.type, type, context) if parameter.is_written_by_callee else 0
            if inward == NO_MATCH or outward == NO_MATCH:
                return NO_MATCH
            total += inward + outward
    return total


def best_overloads(
    overloads: list[Overload], arguments: list[Expression], context: Context
) -> list[Overload]:
    """The cheapest candidates. One written for this profile beats one written for all."""
    best: list[Overload] = []
    lowest = 0
    context.spend(len(overloads))
    for overload in overloads:
        cost = call_cost(overload, arguments, context)
        if cost == NO_MATCH:
            continue
        cost = cost * 32 - len(overload.profile)
        if not best or cost < lowest:
            best = [overload]
            lowest = cost
        elif cost == lowest:
            best.append(overload)
    return best


def no_overload(name: str, arguments: list[Expression], span: Span, what: str = "function") -> SourceError:
    types = ", ".join([spell(argument.type) for argument in arguments])
    message = f"'{name}': no matching {len(arguments)} parameter {what} for ({types})"
    return SourceError(message, span, codes.NO_OVERLOAD)


def call(
    name: str,
    candidates: list[Overload],
    this: Expression | None,
    arguments: list[Expression],
    span: Span,
    context: Context,
) -> Expression:
    """`candidates` come from `best_overloads`, and `this` is the object in sight, if there is one."""
    if not candidates:
        raise no_overload(name, arguments, span)
    if len(candidates) > 1:
        raise SourceError(f"'{name}': ambiguous function call", span, codes.AMBIGUOUS_CALL)
    overload = candidates[0]
    for i in range(len(arguments)):
        cast = arguments[i]
        if overload.parameters[i].is_written_by_callee and isinstance(cast, Convert):
            if cast.type.kind is not cast.operand.type.kind and not cast.has_side_effects:
                copy = Symbol(context.new_temporary(cast.type, span), span)
                inner = call(
                    name, candidates, this, [*arguments[:i], copy, *arguments[i + 1 :]], span, context
                )
                return _through_cast(inner, cast, copy.variable, context)
    operands: list[Expression] = []
    for i, parameter in enumerate(overload.parameters):
        argument = arguments[i] if i < len(arguments) else overload.defaults[i]
        assert argument is not None
        if parameter.is_written_by_callee:
            operands.append(output_argument(argument, parameter.type, context))
        else:
            operands.append(implicit(argument, parameter.type, context))
    function = overload.function
    owner = overload.owner
    if owner is None:
        return Call(function, operands, span)
    if this is None or not (this.type is owner or context.derives_from(this.type, owner)):
        raise SourceError(f"'{name}': a method needs an object", span, codes.NO_OVERLOAD)
    if not function.parameters[0].is_written_by_callee:
        return Call(function, [convert(this, owner), *operands], span)
    if this.type is owner and is_writable(this):
        return Call(function, [writable(this, context), *operands], span)
    return _call_on_copy(overload, this, operands, span, context)


def _through_cast(inner: Expression, cast: Convert, copy: Variable, context: Context) -> Expression:
    """`f((int)x)` with an output: the value is an `int` on its way to `x`. `inner` passes `copy`."""
    span = cast.span
    target = writable(cast, context)
    store = Assign(target, convert(Symbol(copy, span), target.type), span)
    return Comma([Assign(Symbol(copy, span), cast, span), *_followed_by(inner, [store], context)], span)


def _followed_by(value: Expression, steps: list[Expression], context: Context) -> list[Expression]:
    """The operands of a comma that runs `value`, then `steps`, and gives `value`."""
    if not value.type.components:
        return [value, *steps]
    kept = context.new_temporary(value.type, value.span)
    return [Assign(Symbol(kept, value.span), value, value.span), *steps, Symbol(kept, value.span)]


def _call_on_copy(
    overload: Overload, this: Expression, operands: list[Expression], span: Span, context: Context
) -> Expression:
    """Call a method that may write its object, on a value or on the base part of a derived struct."""
    function = overload.function
    owner = function.parameters[0].type
    copy = context.new_temporary(owner, span)
    steps: list[Expression] = [Assign(Symbol(copy, span), convert(this, owner), span)]
    result: Expression = Call(function, [Symbol(copy, span), *operands], span)
    if not is_writable(this):
        return Comma([*steps, result], span)
    writable(this, context)
    if this.has_side_effects:
        raise SourceError("an inherited method that writes needs an object without side effects", span)
    stores: list[Expression] = []
    for position in range(len(owner.members)):
        stores.append(Assign(Field(this, position, span), Field(Symbol(copy, span), position, span), span))
    return Comma(steps + _followed_by(result, stores, context), span)
