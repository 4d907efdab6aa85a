"""Split a declaration whose value is a call that returns an array.

ArrayReturnValueToOutParameter then has a variable to pass.

Before:  int a[2] = make();
After:   int a[2]; a = make();
"""

from typing import ClassVar, Final

from tree_util import features as feature
from tree_util.build import store
from tree_util.forms import Form
from tree_util.nodes import Call, Declare, Node
from tree_util.symbols import Storage
from tree_util.traverser import Traverser


def _is_initialized_by_call(node: Node) -> bool:
    if not isinstance(node, Declare) or node.variable.storage is not Storage.LOCAL:
        return False
    return isinstance(node.value, Call) and node.value.type.is_array


ASSIGNED_ARRAYS: Final = Form("that no call initialises an array", _is_initialized_by_call)


class SeparateArrayInitialization(Traverser):
    features: ClassVar[int] = feature.ARRAY_VALUE
    ensures: ClassVar[tuple[Form, ...]] = (ASSIGNED_ARRAYS,)

    def visit_declare(self, node: Declare) -> None:
        if node.value is not None and _is_initialized_by_call(node):
            variable = node.variable
            self.replace_with_statements([Declare(variable, None, node.span), store(variable, node.value)])
