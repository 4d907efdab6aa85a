"""Turn a lazy `&&`, `||` or `?:` into `if` where HLSL's eager one would not do.

HLSL evaluates every operand. That is harmless for plain arithmetic, which stays as it is, but not
for a write or a call, which may never return. Its `?:` also takes only numbers.

Before:  bool b = near && next();
After:   bool t0 = near; if (t0) { t0 = next(); } bool b = t0;
"""

from typing import ClassVar, Final

from tree_util import features as feature
from tree_util.forms import Form
from tree_util.nodes import Conditional, Node, ShortCircuit
from tree_util.traverser import Traverser


def _must_stay_lazy(node: Node) -> bool:
    if not isinstance(node, (ShortCircuit, Conditional)):
        return False
    return not node.type.is_numeric or any(operand.has_side_effects for operand in node.operands[1:])


# Later ops put calls of their own helpers into lazy operands, so no node can be blamed.
EAGER_OPERATORS: Final = Form("that every operand may be evaluated")


class UnfoldShortCircuitToIf(Traverser):
    features: ClassVar[int] = feature.SHORT_CIRCUIT
    ensures: ClassVar[tuple[Form, ...]] = (EAGER_OPERATORS,)

    def visit_short_circuit(self, node: ShortCircuit) -> None:
        if _must_stay_lazy(node):
            self.queue_replacement(self.unfold(node, [], []))

    def visit_conditional(self, node: Conditional) -> None:
        if _must_stay_lazy(node):
            self.queue_replacement(self.unfold(node, [], []))
