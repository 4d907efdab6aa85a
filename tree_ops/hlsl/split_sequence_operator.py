"""Turn all but the last operand of a comma into statements.

Before:  int last = (n = 5, n + 1);
After:   n = 5; int last = n + 1;
"""

from typing import ClassVar, Final

from tree_util import features as feature
from tree_util.forms import Form
from tree_util.nodes import Comma
from tree_util.traverser import Traverser
from tree_util.unfold import run_for_effects

NO_COMMAS: Final = Form("no comma operator", lambda node: isinstance(node, Comma))


class SplitSequenceOperator(Traverser):
    features: ClassVar[int] = feature.COMMA
    ensures: ClassVar[tuple[Form, ...]] = (NO_COMMAS,)

    def visit_comma(self, node: Comma) -> None:
        for operand in node.operands[:-1]:
            self.insert_statements_in_parent_block(run_for_effects(operand))
        self.queue_replacement(node.operands[-1])
