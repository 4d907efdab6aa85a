"""The rewrites that fit a unit's tree to one profile and entry point. Each copies what it changes."""

from typing import ClassVar

from translator.base.profiles import Profile
from translator.base.reservations import applies_to
from translator.front.hlsl.context import Context
from translator.front.hlsl.faults import settle
from translator.front.hlsl.scopes import Overload
from tree_util import features as feature
from tree_util.build import constant_values
from tree_util.module import Buffer, Definition, Module
from tree_util.nodes import Block, Call, Declare, Evaluate, Expression, Statement, Symbol
from tree_util.qualifiers import NO_QUALIFIERS
from tree_util.symbols import Function, Origin, Storage, Variable
from tree_util.traverser import Traverser
from tree_util.types import VOID


def _copy(variable: Variable, storage: Storage) -> Variable:
    return Variable(
        variable.name,
        variable.type,
        storage,
        variable.span,
        variable.qualifiers,
        variable.origin,
        variable.is_const,
        variable.values,
    )


class _Substitute(Traverser):
    def __init__(self, variables: dict[Variable, Variable], functions: dict[Function, Function]) -> None:
        super().__init__()
        self._variables = variables
        self._functions = functions

    def rewrite_signature(self, function: Function) -> Function:
        return self._functions.get(function, function)

    def visit_symbol(self, node: Symbol) -> None:
        if node.variable in self._variables:
            self.queue_replacement(Symbol(self._variables[node.variable], node.span))

    def visit_declare(self, node: Declare) -> None:
        if node.variable in self._variables:
            self.queue_replacement(Declare(self._variables[node.variable], node.value, node.span))

    def visit_call(self, node: Call) -> None:
        if node.function in self._functions:
            self.queue_replacement(Call(self._functions[node.function], node.operands, node.span))


def with_buffer_members(buffer: Buffer, members: list[Declare]) -> Buffer:
    return Buffer(
        buffer.name, members, buffer.span, buffer.qualifiers, buffer.has_instance, buffer.is_texture
    )


def declarations_for(nodes: list[Declare], profile: Profile, context: Context) -> list[Declare]:
    """Without registers reserved for other profiles, or initial values that this one cannot compute."""
    result: list[Declare] = []
    for node in nodes:
        variable = node.variable
        if variable in context.refused_values and settle(context.refused[variable], profile):
            result.append(Declare(variable, None, node.span))
        elif variable not in context.reserved or applies_to(context.reserved[variable], profile):
            result.append(node)
    return result


def without_groups(module: Module, context: Context) -> Module:
    """Outside a compute shader, `groupshared` means `static`."""
    statics = {
        node.variable: _copy(node.variable, Storage.GLOBAL)
        for node in module.globals
        if node.variable.storage is Storage.SHARED
    }
    if not statics:
        return module
    context.base_copies = {part: statics.get(whole, whole) for part, whole in context.base_copies.items()}
    return _Substitute(statics, {}).run(module)


class _SettleMarkers(Traverser):
    features: ClassVar[int] = feature.CALL

    def __init__(self, refusals: dict[Function, Function | None]) -> None:
        super().__init__()
        self._refusals = refusals  # by marker; None if the profile has all that its statement needs

    def visit_evaluate(self, node: Evaluate) -> None:
        call = node.expression
        if isinstance(call, Call) and call.function in self._refusals:
            refusal = self._refusals[call.function]
            self.replace_with_statements(
                [] if refusal is None else [Evaluate(Call(refusal, [], refusal.span))]
            )


def settle_markers(module: Module, profile: Profile, context: Context) -> Module:
    """Each marker goes, or becomes a call that the back end refuses if it gets there."""
    refusals: dict[Function, Function | None] = {}
    definitions: list[Definition] = []
    for definition in module.definitions:
        marker = definition.function
        if marker not in context.markers:
            definitions.append(definition)
            continue
        refusals[marker] = None
        errors = settle(context.markers[marker], profile)
        if errors:
            refusal = Function(marker.name, VOID, [], errors[0].span, origin=Origin.GENERATED)
            refusal.refusal = errors[0].copy()
            refusals[marker] = refusal
            definitions.append(Definition(refusal, Block([], refusal.span)))
    return _SettleMarkers(refusals).run(module.replace(definitions=definitions)) if refusals else module


def with_arguments(module: Module, arguments: dict[Variable, Expression]) -> Module:
    """Each `uniform` parameter that an effect gives a value becomes a local that starts with it."""
    locals = {parameter: _copy(parameter, Storage.LOCAL) for parameter in arguments}
    starts: list[Statement] = []
    for parameter, local in locals.items():
        local.qualifiers = NO_QUALIFIERS
        starts.append(Declare(local, arguments[parameter], parameter.span))
    module = _Substitute(locals, {}).run(module)
    body = module.definition_of(module.entry).body
    definition = Definition(module.entry, Block(starts + body.statements, body.span))
    return module.replace(
        definitions=[definition if each.function is module.entry else each for each in module.definitions]
    )


def entry_signature(overload: Overload, arguments: dict[Variable, Expression]) -> Function:
    """Only in an entry point is a `uniform` parameter a uniform, and a default value reflected."""
    function = overload.function
    parameters: list[Variable] = []
    for parameter, default in zip(function.parameters, overload.defaults):
        if parameter in arguments:
            continue
        is_uniform = parameter in overload.uniforms
        if is_uniform or default is not None:
            parameter = _copy(parameter, Storage.UNIFORM if is_uniform else parameter.storage)
            parameter.default = None if default is None else constant_values(default)
        parameters.append(parameter)
    if parameters == function.parameters:
        return function
    return Function(function.name, function.return_type, parameters, function.span, function.qualifiers)


def with_entry(
    module: Module,
    entry: Function,
    arguments: dict[Variable, Expression],
    attributes: dict[str, list[int]],
    context: Context,
) -> Module:
    """Give the module's entry point the signature from `entry_signature`, and its attributes."""
    variables: dict[Variable, Variable] = {}
    copies: list[Statement] = []
    kept = [parameter for parameter in module.entry.parameters if parameter not in arguments]
    for old, new in zip(kept, entry.parameters):
        if new.storage is Storage.UNIFORM and new.type.is_array and old in context.written:
            # The back end reads a uniform array in place, so the writes need a copy.
            local = variables[old] = _copy(old, Storage.LOCAL)
            local.qualifiers = NO_QUALIFIERS
            copies.append(Declare(local, Symbol(new, old.span), old.span))
        elif new is not old:
            variables[old] = new
    if entry is not module.entry:
        module = _Substitute(variables, {module.entry: entry}).run(module)
    body = module.definition_of(entry).body
    definition = Definition(entry, Block(copies + body.statements, body.span) if copies else body, attributes)
    return module.replace(
        definitions=[definition if each.function is entry else each for each in module.definitions]
    )
