"""The base of the ops that replace a write that FXC refuses with a copy, a write and a copy back."""

from tree_util.match import access_path
from tree_util.nodes import Access, Assign, Evaluate, Expression, Increment, Statement
from tree_util.symbols import Storage, Variable
from tree_util.traverser import Traverser
from tree_util.walk import root_variable


def is_private(variable: Variable | None) -> bool:
    """Copying more than was asked for back to a UAV or to shared memory would race."""
    return variable is not None and variable.storage is not Storage.SHARED and not variable.type.is_object


class WriteSplitter(Traverser):
    def needs_split(self, step: Access) -> bool:
        """Whether FXC cannot write through this step of an lvalue."""
        raise NotImplementedError

    def split(self, step: Access, after: list[Statement]) -> Expression:
        """Give a place to write to instead of `step`, and add the statement that copies it back."""
        raise NotImplementedError

    def visit_assign(self, node: Assign) -> None:
        self._rewrite(node)

    def visit_increment(self, node: Increment) -> None:
        self._rewrite(node)

    def _rewrite(self, write: Expression) -> None:
        target = write.operands[0]
        if not is_private(root_variable(target)) or not any(self.needs_split(s) for s in access_path(target)):
            return
        path = access_path(self.pin_indices(target))
        place = path[0].base
        after: list[Statement] = []
        for old in path:
            place = old.with_operands([place, *old.operands[1:]])
            if isinstance(place, Access) and self.needs_split(place):
                place = self.split(place, after)
        after.reverse()
        self.insert_statements_in_parent_block(
            [Evaluate(write.with_operands([place, *write.operands[1:]])), *after]
        )
        self.queue_replacement(path[0].base)  # unused, so the statement goes
