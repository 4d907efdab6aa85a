"""Pattern matchers: small questions that ops ask about a node."""

from tree_util.build import constant_values
from tree_util.nodes import (
    Access,
    Block,
    Break,
    Constant,
    Continue,
    Expression,
    If,
    Index,
    Node,
    Operation,
    Return,
    Statement,
    Symbol,
)
from tree_util.numbers import Number
from tree_util.opcodes import Opcode
from tree_util.symbols import Variable


def match_operation(node: Node, opcode: Opcode) -> list[Expression] | None:
    """The operands, if `node` applies `opcode`."""
    return node.operands if isinstance(node, Operation) and node.opcode is opcode else None


def match_splat(node: Expression) -> Number | None:
    """The value of a constant whose components are all equal."""
    values = constant_values(node)
    return values[0] if values and values.count(values[0]) == len(values) else None


def is_use_of(node: Node, variable: Variable) -> bool:
    return isinstance(node, Symbol) and node.variable is variable


def is_dynamic_index(node: Node) -> bool:
    return isinstance(node, Index) and not isinstance(node.index, Constant)


def access_path(node: Expression) -> list[Access]:
    """The steps of `v.a[i].xy`, from `v.a` outwards."""
    path: list[Access] = []
    while isinstance(node, Access):
        path.append(node)
        node = node.base
    path.reverse()
    return path


def ends_in_jump(node: Statement | None) -> bool:
    """Whether control plainly never passes the end. `discard` does not count: Direct3D runs on."""
    if isinstance(node, Block):
        return any(ends_in_jump(statement) for statement in node.statements)
    if isinstance(node, If):
        return ends_in_jump(node.then) and ends_in_jump(node.otherwise)
    return isinstance(node, (Break, Continue, Return))
