"""Give every side effect a statement of its own.

FXC reads a variable when the operator acts and not in the operand's turn, so it passes 3, 3, 3 for
`digits(++n, ++n, ++n)`. A call that writes nothing stays where it is. Runs after
UnfoldShortCircuitToIf and SplitSequenceOperator.

Before:  total = digits(n++, n, square(n));
After:   int t0 = n; n++; total = digits(t0, n, square(n));
"""

from typing import ClassVar, Final

from tree_ops.hlsl.split_sequence_operator import NO_COMMAS
from tree_ops.hlsl.unfold_short_circuit_to_if import EAGER_OPERATORS
from tree_util import features as feature
from tree_util.build import store
from tree_util.forms import Form
from tree_util.nodes import Access, Assign, Call, Evaluate, Expression, Increment, Node, Operation, Symbol
from tree_util.traverser import Position, Traverser


def _has_nested_write(node: Node) -> bool:
    return isinstance(node, Expression) and any(
        isinstance(part, (Assign, Increment)) for part in node.operands
    )


STATEMENT_EFFECTS: Final = Form("that each side effect is a statement", _has_nested_write)


class HoistSideEffects(Traverser):
    features: ClassVar[int] = feature.SIDE_EFFECT
    requires: ClassVar[tuple[Form, ...]] = (EAGER_OPERATORS, NO_COMMAS)
    ensures: ClassVar[tuple[Form, ...]] = (STATEMENT_EFFECTS,)

    def visit_assign(self, node: Assign) -> None:
        if self.position is Position.STATEMENT:
            return
        target = self.pin_indices(node.target)
        if node.opcode is None and not isinstance(target, Symbol):
            value = self.save(node.value)
            self.insert_statements_in_parent_block([store(target, value)])
            self.queue_replacement(value)
        else:
            self._write_then_read(node.with_operands([target, node.value]))

    def visit_increment(self, node: Increment) -> None:
        if self.position is Position.STATEMENT:
            return
        target = self.pin_indices(node.target)
        if node.is_prefix:
            self._write_then_read(node.with_operands([target]))
        else:
            self.queue_replacement(self.save(target))
            self.insert_statements_in_parent_block([Evaluate(node.with_operands([target]))])

    def _write_then_read(self, write: Expression) -> None:
        self.insert_statements_in_parent_block([Evaluate(write)])
        target = write.operands[0]
        # A variable is indexed in place, after its index has run; this value must be taken before.
        self.queue_replacement(self.save(target) if isinstance(self.parent, Access) else target)

    def visit_call(self, node: Call) -> None:
        has_outputs = any(parameter.is_written_by_callee for parameter in node.function.parameters)
        if has_outputs or self.effects.of_function(node.function).has_effects:
            self._hoist(node)

    def visit_operation(self, node: Operation) -> None:
        if node.opcode.features & feature.WRITE:
            self._hoist(node)

    def _hoist(self, node: Expression) -> None:
        """`x = f()` may stay, but not `a[i] = f()`, where `f` could change `i`."""
        parent = self.parent
        if self.position is Position.OPERAND or (
            isinstance(parent, Assign) and parent.target.features & feature.DYNAMIC_INDEX
        ):
            self.queue_replacement(self.save(node))
