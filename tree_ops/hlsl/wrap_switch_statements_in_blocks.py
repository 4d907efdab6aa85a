"""Declare ahead of a switch the variables that its cases share. In HLSL each case is a scope.

Before:  switch (n) { case 0: int k = 4; case 1: k++; }
After:   { int k = 0; switch (n) { case 0: k = 4; case 1: k++; } }
"""

from typing import ClassVar, Final

from tree_util import features as feature
from tree_util.forms import Form
from tree_util.nodes import Block, Case, Declare, Statement, Switch, Symbol
from tree_util.symbols import Variable
from tree_util.traverser import Traverser
from tree_util.unfold import declare_ahead
from tree_util.walk import descendants

SEPARATE_CASES: Final = Form(
    "that cases share no variable", lambda node: isinstance(node, Switch) and bool(_shared_variables(node))
)


class WrapSwitchStatementsInBlocks(Traverser):
    features: ClassVar[int] = feature.SWITCH
    ensures: ClassVar[tuple[Form, ...]] = (SEPARATE_CASES,)

    def visit_switch(self, node: Switch) -> None:
        shared = _shared_variables(node)
        if not shared:
            return
        declarations: list[Statement] = []
        cases: list[Case] = []
        for case in node.cases:
            body = declare_ahead(case.body.statements, declarations, only=shared)
            cases.append(Case(case.labels, case.is_default, Block(body, case.body.span)))
        self.queue_replacement(
            Block([*declarations, Switch(node.selector, cases, node.span, node.hint)], node.span)
        )


def _shared_variables(node: Switch) -> set[Variable]:
    declared: set[Variable] = set()
    shared: set[Variable] = set()
    for case in node.cases:
        if declared:
            for use in descendants(case.body):
                if isinstance(use, Symbol) and use.variable in declared:
                    shared.add(use.variable)
        for statement in case.body.statements:
            if isinstance(statement, Declare):
                declared.add(statement.variable)
    return shared
