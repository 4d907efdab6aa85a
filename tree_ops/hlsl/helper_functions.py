"""Builders for the functions that the HLSL ops add."""

from tree_util.module import Definition
from tree_util.nodes import Block, Statement, Symbol
from tree_util.spans import Span
from tree_util.symbols import Function, Origin, Storage, Variable
from tree_util.types import Type


def parameter(name: str, type: Type, span: Span, storage: Storage = Storage.IN) -> Symbol:
    return Symbol(Variable(name, type, storage, span, origin=Origin.GENERATED), span)


def helper(
    name: str, result: Type, parameters: list[Symbol], body: list[Statement], span: Span
) -> Definition:
    variables = [symbol.variable for symbol in parameters]
    return Definition(Function(name, result, variables, span, origin=Origin.GENERATED), Block(body, span))


def type_suffix(type: Type) -> str:
    """A type as part of a name: `float3`, `Light`, `int_4`."""
    if type.is_array:
        return f"{type_suffix(type.element)}_{type.length}"
    if type.is_object:
        return "object"
    return type.name if type.is_struct else repr(type)
