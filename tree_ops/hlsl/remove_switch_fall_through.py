"""End every case with a jump, as FXC demands (X3533).

Cases that fall into each other become one, whose parts are guarded. Copying each body into the
cases before it would be quadratic, and exponential in nested switches. Runs after
WrapSwitchStatementsInBlocks.

Before:  switch (n) { case 0: a(); case 1: b(); }
After:   int t0 = n; switch (t0) { case 0: case 1: if (t0 == 0) { a(); } b(); break; }
"""

from typing import ClassVar, Final

from tree_ops.hlsl.wrap_switch_statements_in_blocks import SEPARATE_CASES
from tree_util import features as feature
from tree_util import opcodes as op
from tree_util.build import apply, constant, declare, store
from tree_util.forms import Form
from tree_util.match import ends_in_jump
from tree_util.nodes import Block, Break, Case, Expression, If, Return, Statement, Switch, Symbol
from tree_util.opcodes import Opcode
from tree_util.traverser import Traverser
from tree_util.types import BOOL

NO_FALL_THROUGH: Final = Form(
    "that no case falls through",
    lambda node: isinstance(node, Switch) and not all(ends_in_jump(case.body) for case in node.cases),
)


class RemoveSwitchFallThrough(Traverser):
    features: ClassVar[int] = feature.SWITCH
    requires: ClassVar[tuple[Form, ...]] = (SEPARATE_CASES,)
    ensures: ClassVar[tuple[Form, ...]] = (NO_FALL_THROUGH,)

    def visit_switch(self, node: Switch) -> None:
        runs: list[list[Case]] = []
        for case in node.cases:
            if not runs or ends_in_jump(runs[-1][-1].body):
                runs.append([])
            runs[-1].append(case)
        selector = node.selector if len(runs) == len(node.cases) else self.save(node.selector)
        self.queue_replacement(
            Switch(selector, [self._merge(run, selector) for run in runs], node.span, node.hint)
        )

    def _merge(self, run: list[Case], selector: Expression) -> Case:
        span = run[0].body.span
        statements: list[Statement] = []
        entered = Symbol(self.new_temporary(BOOL, span, "entered"), span)
        for position, case in enumerate(run[:-1]):
            test = _starts_at(run, position, selector)
            if len(run) > 2:
                is_first = position == 0
                statements.append(
                    declare(entered.variable, test)
                    if is_first
                    else store(entered, apply(op.OR, entered, test))
                )
                test = entered
            statements.append(If(test, case.body, None, span))
        statements += run[-1].body.statements
        if not statements or not isinstance(statements[-1], (Break, Return)):
            statements.append(Break(span))
        labels = [label for case in run for label in case.labels]
        return Case(labels, any(case.is_default for case in run), Block(statements, span))


def _starts_at(run: list[Case], position: int, selector: Expression) -> Expression:
    """True if the run is entered at `position`, and false if it is entered later."""
    if run[position].is_default:
        later = [label for case in run[position + 1 :] for label in case.labels]
        return _compare(selector, later, op.NOT_EQUAL, op.AND)
    return is_any_of(selector, run[position].labels)


def is_any_of(selector: Expression, labels: list[int]) -> Expression:
    return _compare(selector, labels, op.EQUAL, op.OR)


def _compare(selector: Expression, labels: list[int], test: Opcode, join: Opcode) -> Expression:
    """Joins by halves, so that many labels make a shallow tree."""
    if len(labels) == 1:
        return apply(test, selector, constant(selector.type, labels[0], selector.span))
    half = (len(labels) + 1) // 2
    return apply(
        join, _compare(selector, labels[:half], test, join), _compare(selector, labels[half:], test, join)
    )
