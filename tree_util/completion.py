"""Whether control can run off the end of a statement, judged from its form alone."""

from tree_util import features as feature
from tree_util.nodes import Block, Break, Constant, Continue, If, Loop, Return, Statement, Switch


def can_complete(node: Statement | None) -> bool:
    """A loop that holds a `return` is taken to end by it, since only its trips could tell."""
    if isinstance(node, Block):
        for statement in node.statements:
            if statement.features & feature.JUMP and not can_complete(statement):
                return False
        return True
    if isinstance(node, If):
        if isinstance(node.condition, Constant):
            return can_complete(node.then if node.condition.values[0] else node.otherwise)
        return can_complete(node.then) or can_complete(node.otherwise)
    if isinstance(node, Loop):
        return not node.features & feature.RETURN
    if isinstance(node, Switch):
        has_default = False
        for case in node.cases:
            has_default = has_default or case.is_default
            if case.body.features & feature.BREAK:
                return True
        return not has_default or can_complete(node.cases[-1].body)
    return not isinstance(node, (Return, Break, Continue))
