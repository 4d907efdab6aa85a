"""Leave a switch before continuing its loop. FXC refuses `continue` in a switch (X3708).

Before:  switch (n) { case 0: continue; }
After:   bool continues = false; switch (n) { case 0: continues = true; break; } if (continues) { continue; }
"""

from typing import ClassVar, Final

from tree_util import features as feature
from tree_util.build import constant, declare, store
from tree_util.forms import Form
from tree_util.nodes import Block, Break, Case, Continue, If, Switch, Symbol
from tree_util.symbols import Variable
from tree_util.traverser import Traverser
from tree_util.types import BOOL

NO_CONTINUE_IN_SWITCH: Final = Form(
    "no 'continue' in a switch",
    lambda node: isinstance(node, Switch) and node.features & feature.CONTINUE != 0,
)


class RemoveContinueInSwitch(Traverser):
    features: ClassVar[int] = feature.SWITCH
    ensures: ClassVar[tuple[Form, ...]] = (NO_CONTINUE_IN_SWITCH,)

    def visit_switch(self, node: Switch) -> None:
        if not node.features & feature.CONTINUE:
            return
        span = node.span
        flag = self.new_temporary(BOOL, span, "continues")
        inner = _ContinueToBreak(flag)
        cases = [Case(case.labels, case.is_default, inner.rewrite_block(case.body)) for case in node.cases]
        self.replace_with_statements(
            [
                declare(flag, constant(BOOL, 0, span)),
                Switch(node.selector, cases, span, node.hint),
                If(Symbol(flag, span), Block([Continue(span)], span), None, span),
            ]
        )


class _ContinueToBreak(Traverser):
    features: ClassVar[int] = feature.CONTINUE  # a nested loop hides its own, and is skipped

    def __init__(self, flag: Variable) -> None:
        super().__init__()
        self._flag = flag

    def visit_continue(self, node: Continue) -> None:
        self.replace_with_statements([store(self._flag, constant(BOOL, 1, node.span)), Break(node.span)])
