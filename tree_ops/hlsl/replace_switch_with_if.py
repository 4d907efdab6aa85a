"""Turn each switch into an `else if` ladder, because FXC silently miscompiles switches.

FXC 10.1 drops the body of a switch that has only `default`, runs the one case of `switch (n & 3)`
whatever `n` is, and loses a later case's write to an array at a run-time index. No attribute avoids
all three. Runs after RemoveContinueInSwitch, so a loop that runs once can take an early `break`.

Before:  switch (n) { default: a(); break; case 0: case 1: if (x) { break; } b(); break; }
After:   if (n == 0 || n == 1) { do { if (x) { break; } b(); } while (false); } else { a(); }
"""

from typing import ClassVar, Final

from tree_ops.hlsl.remove_continue_in_switch import NO_CONTINUE_IN_SWITCH
from tree_ops.hlsl.remove_switch_fall_through import NO_FALL_THROUGH, is_any_of
from tree_util import features as feature
from tree_util.build import constant
from tree_util.forms import Form
from tree_util.nodes import Block, Break, Case, Expression, Hint, If, Loop, Statement, Switch, Symbol
from tree_util.traverser import Traverser
from tree_util.types import BOOL
from tree_util.unfold import run_for_effects

NO_SWITCH: Final = Form("no switch", lambda node: isinstance(node, Switch))

# Each `else if` is a level of nesting, of which Direct3D allows few. A longer ladder is halved.
_LONGEST_LADDER: Final = 8


class ReplaceSwitchWithIf(Traverser):
    features: ClassVar[int] = feature.SWITCH
    requires: ClassVar[tuple[Form, ...]] = (NO_CONTINUE_IN_SWITCH, NO_FALL_THROUGH)
    ensures: ClassVar[tuple[Form, ...]] = (NO_SWITCH,)

    def visit_switch(self, node: Switch) -> None:
        cases = [case for case in node.cases if not case.is_default]
        defaults: list[Statement] = [_run_once(case.body) for case in node.cases if case.is_default]
        if not cases:
            self.replace_with_statements(run_for_effects(node.selector) + defaults)
            return
        selector = node.selector if isinstance(node.selector, Symbol) else self.save(node.selector)
        hint = node.hint if node.hint is Hint.FLATTEN or node.hint is Hint.BRANCH else Hint.NONE
        self.queue_replacement(_ladder(selector, cases, defaults[0] if defaults else None, hint))


def _ladder(selector: Expression, cases: list[Case], default: Statement | None, hint: Hint) -> If:
    rest = 1 if len(cases) <= _LONGEST_LADDER else len(cases) // 2
    span = cases[0].body.span
    then = (
        _run_once(cases[0].body) if rest == 1 else Block([_ladder(selector, cases[:rest], None, hint)], span)
    )
    otherwise = default if rest == len(cases) else _ladder(selector, cases[rest:], default, hint)
    labels = [label for case in cases[:rest] for label in case.labels]
    return If(is_any_of(selector, labels), then, otherwise, span, hint)


def _run_once(body: Block) -> Block:
    body = _without_last_break(body)
    if not body.features & feature.BREAK:
        return body
    return Block(
        [Loop([], constant(BOOL, 0, body.span), None, body, body.span, tests_first=False)], body.span
    )


def _without_last_break(body: Block) -> Block:
    """Also drops a `break` that ends the last statement, and what a `break` makes unreachable."""
    statements: list[Statement] = []
    for statement in body.statements:
        if isinstance(statement, Break):
            break
        statements.append(statement)
    last = statements[-1] if statements and statements[-1].features & feature.BREAK else None
    if isinstance(last, Block):
        statements[-1] = _without_last_break(last)
    elif isinstance(last, If) and last.otherwise is None:
        statements[-1] = If(last.condition, _without_last_break(last.then), None, last.span, last.hint)
    return Block(statements, body.span)
