"""Replace a switch that chooses nothing. FXC drops the body of one that has only `default`.

Runs after RemoveContinueInSwitch, so a loop that runs once can stand in for the switch.

Before:  switch (n) { default: if (x) { break; } a(); break; }
After:   do { if (x) { break; } a(); } while (false);
"""

from typing import ClassVar

from tree_ops.hlsl.remove_continue_in_switch import NO_CONTINUE_IN_SWITCH
from tree_util import features as feature
from tree_util.build import constant
from tree_util.forms import Form
from tree_util.nodes import Block, Break, Loop, Statement, Switch
from tree_util.traverser import Traverser
from tree_util.types import BOOL
from tree_util.unfold import run_for_effects


class ReplaceDefaultOnlySwitch(Traverser):
    features: ClassVar[int] = feature.SWITCH
    requires: ClassVar[tuple[Form, ...]] = (NO_CONTINUE_IN_SWITCH,)

    def visit_switch(self, node: Switch) -> None:
        if not node.cases:
            self.replace_with_statements(run_for_effects(node.selector))
        elif len(node.cases) == 1 and node.cases[0].is_default:
            self.replace_with_statements([*run_for_effects(node.selector), _run_once(node.cases[0].body)])


def _run_once(body: Block) -> Statement:
    if body.statements and isinstance(body.statements[-1], Break):
        body = Block(body.statements[:-1], body.span)
    if not body.features & feature.BREAK:
        return body
    return Loop([], constant(BOOL, 0, body.span), None, body, body.span, tests_first=False)
