"""Read-only questions about a tree: a node's children, what it writes, and who calls whom."""

from typing import Final

from tree_util import features as feature
from tree_util import opcodes as op
from tree_util.module import Definition, Module
from tree_util.nodes import (
    Access,
    Assign,
    Block,
    Call,
    Declare,
    Evaluate,
    Expression,
    If,
    Increment,
    Loop,
    Node,
    Operation,
    Return,
    Switch,
    Symbol,
)
from tree_util.symbols import Function, Variable

EVERY_NODE: Final = 0  # the feature mask that skips nothing

ATOMICS: Final = frozenset(
    opcode
    for opcode in op.OPCODES
    if op.ATOMIC_ADD.number <= opcode.number <= op.ATOMIC_COMPARE_EXCHANGE.number
)


def children(node: Node) -> list[Node]:
    """The nodes directly under `node`, in source order."""
    if isinstance(node, Expression):
        return list(node.operands)
    if isinstance(node, Block):
        return list(node.statements)
    if isinstance(node, Evaluate):
        return [node.expression]
    parts: list[Node | None] = []
    if isinstance(node, (Declare, Return)):
        parts = [node.value]
    elif isinstance(node, If):
        parts = [node.condition, node.then, node.otherwise]
    elif isinstance(node, Loop):
        parts = [*node.setup, node.condition, node.step, node.body]
    elif isinstance(node, Switch):
        parts = [node.selector, *[case.body for case in node.cases]]
    return [part for part in parts if part is not None]


def descendants(root: Node, features: int = EVERY_NODE) -> list[Node]:
    """`root` and all under it, parents first, without the subtrees that have none of `features`."""
    found: list[Node] = []
    stack = [root]
    while stack:
        node = stack.pop()
        if features == EVERY_NODE or node.features & features:
            found.append(node)
            stack.extend(reversed(children(node)))
    return found


def root_variable(node: Expression) -> Variable | None:
    """The `v` of `v.a[i].xy`; None when the expression is not a part of a variable."""
    while isinstance(node, Access):
        node = node.operands[0]
    return node.variable if isinstance(node, Symbol) else None


def writes_operand(node: Expression, position: int) -> bool:
    """Whether that operand is an lvalue to which `node` stores."""
    if isinstance(node, (Assign, Increment)):
        return position == 0
    if isinstance(node, Call):
        return node.function.parameters[position].is_written_by_callee
    if isinstance(node, Operation) and node.opcode.features & feature.WRITE:
        return 0 <= node.opcode.first_output <= position or (position == 0 and node.opcode in ATOMICS)
    return False


def callees_first(module: Module, roots: list[Function]) -> list[Definition]:
    """The definitions that `roots` reach, each after all that it calls."""
    waiting = {definition.function: definition for definition in module.definitions}
    ordered: list[Definition] = []
    stack: list[Function | Definition] = list(reversed(roots))
    while stack:
        item = stack.pop()
        if isinstance(item, Definition):
            ordered.append(item)
        elif item in waiting:
            definition = waiting.pop(item)
            stack.append(definition)
            for node in reversed(descendants(definition.body, feature.CALL)):
                if isinstance(node, Call):
                    stack.append(node.function)
    return ordered
