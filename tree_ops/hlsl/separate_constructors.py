"""Make each struct or array constructor the initialiser of a variable.

HLSL has only `T name = { ... };`, and the cast `(T)0`. A statement that does nothing is dropped,
since it may be such a constructor. Runs after HoistSideEffects.

Before:  return Ray(origin, direction);
After:   Ray t0 = Ray(origin, direction); return t0;
"""

from typing import ClassVar, Final

from tree_ops.hlsl.hoist_side_effects import STATEMENT_EFFECTS
from tree_util.forms import Form
from tree_util.nodes import Constant, Construct, Declare, Evaluate, Expression, Node, Return
from tree_util.numbers import float_to_bits
from tree_util.traverser import Position, Traverser
from tree_util.walk import children


def is_zero(node: Constant) -> bool:
    return all(value == 0 and float_to_bits(float(value)) == 0 for value in node.values)


def is_initializer_list(node: Node) -> bool:
    """Whether HLSL can write this value only in braces."""
    if isinstance(node, Constant):
        return not node.type.is_numeric and not is_zero(node)
    if isinstance(node, Construct):
        return not node.type.is_numeric or not all(operand.type.is_numeric for operand in node.operands)
    return False


def _has_stray_list(node: Node) -> bool:
    if isinstance(node, Declare) or is_initializer_list(node):
        return False
    return any(is_initializer_list(child) for child in children(node))


LISTS_INITIALIZE: Final = Form("that struct and array constructors are initialisers", _has_stray_list)


class SeparateConstructors(Traverser):
    requires: ClassVar[tuple[Form, ...]] = (STATEMENT_EFFECTS,)
    ensures: ClassVar[tuple[Form, ...]] = (LISTS_INITIALIZE,)

    def visit_constant(self, node: Constant) -> None:
        self._separate(node)

    def visit_construct(self, node: Construct) -> None:
        self._separate(node)

    def _separate(self, node: Expression) -> None:
        parent = self.parent
        may_stay = self.position is Position.STORED if parent is None else is_initializer_list(parent)
        if is_initializer_list(node) and not may_stay:
            self.queue_replacement(self.save(node))

    def visit_return(self, node: Return) -> None:
        if node.value is not None and is_initializer_list(node.value):
            self.queue_replacement(Return(self.save(node.value), node.span))

    def visit_evaluate(self, node: Evaluate) -> None:
        if not node.expression.has_side_effects:
            self.replace_with_statements([])
