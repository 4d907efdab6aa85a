"""Reduce a loop's header to what HLSL can spell.

Its start is one declaration or expression, and `do` has neither start nor step. The traverser has
already moved into the body whatever other ops inserted for the condition and the step.

Before:  for (int i = 0, j = 9; i < j; i++) {}
After:   { int i = 0; int j = 9; for (; i < j; i++) {} }
"""

from typing import ClassVar, Final

from tree_util import features as feature
from tree_util.forms import Form
from tree_util.nodes import Block, Loop, Node, Statement
from tree_util.traverser import Traverser
from tree_util.unfold import unfold_loop


def _has_complex_header(node: Node) -> bool:
    if not isinstance(node, Loop):
        return False
    return len(node.setup) > 1 if node.tests_first else bool(node.setup) or node.step is not None


SIMPLE_LOOP_HEADERS: Final = Form("that HLSL can spell each loop's header", _has_complex_header)


class SimplifyLoopConditions(Traverser):
    features: ClassVar[int] = feature.LOOP
    ensures: ClassVar[tuple[Form, ...]] = (SIMPLE_LOOP_HEADERS,)

    def visit_loop(self, node: Loop) -> None:
        if _has_complex_header(node):
            span = node.span
            bare = Loop(
                [], node.condition, node.step, node.body, span, node.tests_first, node.hint, node.unroll_limit
            )
            rest: list[Statement] = [bare] if node.tests_first else unfold_loop(bare, [], [])
            self.queue_replacement(Block(node.setup + rest, span))
