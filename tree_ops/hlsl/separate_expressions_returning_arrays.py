"""Move array-valued calls, constructors and assignments out of larger expressions.

HLSL cannot return an array or construct one inside an expression. Later ops lower both, but only
as a whole statement or a stored value. Runs after UnfoldShortCircuitToIf and SplitSequenceOperator,
which remove the other expressions that give arrays.

Before:  bool same = (a = b) == make();
After:   int t0[2] = b; a = t0; int t1[2] = make(); bool same = t0 == t1;
"""

from typing import ClassVar, Final

from tree_ops.hlsl.split_sequence_operator import NO_COMMAS
from tree_ops.hlsl.unfold_short_circuit_to_if import EAGER_OPERATORS
from tree_util import features as feature
from tree_util.build import store
from tree_util.forms import Form
from tree_util.nodes import Assign, Call, Construct, Expression, Node
from tree_util.traverser import Position, Traverser


def _has_array_operand(node: Node) -> bool:
    if not isinstance(node, Expression) or isinstance(node, Assign):
        return False
    return any(part.type.is_array and isinstance(part, (Assign, Call, Construct)) for part in node.operands)


SEPARATE_ARRAYS: Final = Form("that no operand computes an array", _has_array_operand)


class SeparateExpressionsReturningArrays(Traverser):
    features: ClassVar[int] = feature.ARRAY_VALUE
    requires: ClassVar[tuple[Form, ...]] = (EAGER_OPERATORS, NO_COMMAS)
    ensures: ClassVar[tuple[Form, ...]] = (SEPARATE_ARRAYS,)

    def visit_call(self, node: Call) -> None:
        self._separate(node)

    def visit_construct(self, node: Construct) -> None:
        self._separate(node)

    def _separate(self, node: Expression) -> None:
        if node.type.is_array and self.position is Position.OPERAND:
            self.queue_replacement(self.save(node))

    def visit_assign(self, node: Assign) -> None:
        if node.type.is_array and self.position is not Position.STATEMENT:
            # The value moves ahead of the store, and in `s[i].a = make()` it may change `i`.
            target = self.pin_indices(node.target)
            value = self.save(node.value)
            self.insert_statements_in_parent_block([store(target, value)])
            self.queue_replacement(value)
