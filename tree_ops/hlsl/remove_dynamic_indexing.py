"""Index vectors and matrices at run time through functions.

FXC refuses such a write (X3500), and reads with a dot product, which turns an infinity in another
component into NaN. Runs after CopyAliasedArguments, so every write is a statement.

Before:  v[i] += m[j].x;
After:   int t0 = i; float t1 = get_float4(v, t0); t1 += get_float4x4(m, j).x;
         v = with_float4(v, t0, t1);
"""

from typing import ClassVar, Final

from tree_ops.hlsl.copy_aliased_arguments import PLAIN_OUTPUTS
from tree_ops.hlsl.helper_functions import helper, parameter, type_suffix
from tree_ops.hlsl.split_writes import WriteSplitter, is_private
from tree_util import features as feature
from tree_util import opcodes as op
from tree_util.build import apply, constant, convert, store
from tree_util.forms import Form
from tree_util.match import is_dynamic_index
from tree_util.nodes import Access, Call, Conditional, Expression, Index, Return, Statement, Symbol
from tree_util.spans import Span
from tree_util.symbols import Function
from tree_util.types import INT, Type
from tree_util.walk import root_variable


def _picks_component(node: Access) -> bool:
    return is_dynamic_index(node) and node.base.type.is_numeric


STATIC_COMPONENTS: Final = Form(
    "that no vector or matrix has a run-time index",
    lambda node: isinstance(node, Index) and _picks_component(node) and is_private(root_variable(node)),
)


class RemoveDynamicIndexing(WriteSplitter):
    features: ClassVar[int] = feature.DYNAMIC_INDEX
    requires: ClassVar[tuple[Form, ...]] = (PLAIN_OUTPUTS,)
    ensures: ClassVar[tuple[Form, ...]] = (STATIC_COMPONENTS,)

    def __init__(self) -> None:
        super().__init__()
        self._getters: dict[Type, Function] = {}
        self._setters: dict[Type, Function] = {}

    def visit_index(self, node: Index) -> None:
        if _picks_component(node) and not self.is_written:
            self.queue_replacement(self._get(node))

    def split(self, step: Access, after: list[Statement]) -> Expression:
        assert isinstance(step, Index)
        part = self.save(self._get(step))
        type = step.base.type
        if type not in self._setters:
            self._setters[type] = self._define_setter(type, step.span)
        arguments = [step.base, convert(INT, step.index, step.span), part]
        after.append(store(step.base, Call(self._setters[type], arguments, step.span)))
        return part

    def needs_split(self, step: Access) -> bool:
        return _picks_component(step)

    def _get(self, node: Index) -> Expression:
        type = node.base.type
        if type not in self._getters:
            self._getters[type] = self._define_getter(type, node.span)
        return Call(self._getters[type], [node.base, convert(INT, node.index, node.span)], node.span)

    def _define_getter(self, type: Type, span: Span) -> Function:
        whole = parameter("whole", type, span)
        i = parameter("i", INT, span)
        chosen: Expression = _part(whole, type.length - 1)
        for position in range(type.length - 2, -1, -1):
            chosen = Conditional(_is_at(i, position), _part(whole, position), chosen, span)
        definition = helper(
            f"get_{type_suffix(type)}", type.element, [whole, i], [Return(chosen, span)], span
        )
        self.add_function(definition)
        return definition.function

    def _define_setter(self, type: Type, span: Span) -> Function:
        whole = parameter("whole", type, span)
        i = parameter("i", INT, span)
        value = parameter("value", type.element, span)
        body: list[Statement] = []
        for position in range(type.length):
            part = _part(whole, position)
            body.append(store(part, Conditional(_is_at(i, position), value, part, span)))
        definition = helper(
            f"with_{type_suffix(type)}", type, [whole, i, value], [*body, Return(whole, span)], span
        )
        self.add_function(definition)
        return definition.function


def _part(whole: Symbol, position: int) -> Index:
    return Index(whole, constant(INT, position, whole.span), whole.span)


def _is_at(index: Symbol, position: int) -> Expression:
    return apply(op.EQUAL, index, constant(INT, position, index.span))
