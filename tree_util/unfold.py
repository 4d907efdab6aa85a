"""Turn a lazy operator or a loop header into statements, so that other statements can go inside."""

from tree_util import features as feature
from tree_util import opcodes as op
from tree_util.build import apply, constant, declare, store
from tree_util.nodes import (
    Block,
    Break,
    Conditional,
    Declare,
    Evaluate,
    Expression,
    If,
    Loop,
    ShortCircuit,
    Statement,
    Symbol,
)
from tree_util.spans import Span
from tree_util.symbols import Origin, Storage, Variable
from tree_util.types import BOOL, VOID, Type


def temporary(type: Type, span: Span, name: str = "") -> Variable:
    return Variable(name, type, Storage.LOCAL, span, origin=Origin.GENERATED)


def run_for_effects(node: Expression | None) -> list[Statement]:
    """The statement that evaluates `node`, unless that would do nothing."""
    return [Evaluate(node)] if node is not None and node.has_side_effects else []


def declare_ahead(
    statements: list[Statement], ahead: list[Statement], only: set[Variable] | None = None
) -> list[Statement]:
    """Move the declarations to `ahead`, as zero unless they are constants. Gives what stays behind."""
    kept: list[Statement] = []
    for node in statements:
        if not isinstance(node, Declare) or (only is not None and node.variable not in only):
            kept.append(node)
        elif node.variable.values is not None:
            ahead.append(node)
        else:
            variable = node.variable
            zero = None if variable.type.has_object else constant(variable.type, 0, node.span)
            ahead.append(Declare(variable, zero, node.span))
            if node.value is not None:
                kept.append(store(variable, node.value))
    return kept


def unfold_short_circuit(
    node: ShortCircuit, result: Variable, before_right: list[Statement]
) -> list[Statement]:
    """`bool result = left; if (result) { before_right; result = right; }`"""
    so_far = Symbol(result, node.span)
    goes_on = so_far if node.opcode is op.AND else apply(op.NOT, so_far)
    right = Block([*before_right, store(result, node.operands[1])], node.span)
    return [declare(result, node.operands[0]), If(goes_on, right, None, node.span)]


def unfold_conditional(
    node: Conditional, result: Variable, before_then: list[Statement], before_otherwise: list[Statement]
) -> list[Statement]:
    """`T result; if (condition) { before_then; result = then; } else { ... }`"""
    then = Block(before_then + _deliver(node.operands[1], result), node.span)
    otherwise = Block(before_otherwise + _deliver(node.operands[2], result), node.span)
    choice = If(node.operands[0], then, otherwise, node.span)
    return [choice] if node.type is VOID else [declare(result), choice]


def _deliver(value: Expression, result: Variable) -> list[Statement]:
    is_void = value.type is VOID or result.type is VOID
    return run_for_effects(value) if is_void else [store(result, value)]


def unfold_loop(
    node: Loop, before_condition: list[Statement], before_step: list[Statement]
) -> list[Statement]:
    """The same loop, with statements that run before each test and before each step.

    What has to follow the body goes at its end. If a `continue` would skip it there, it goes at
    the top instead, under a flag that is false for the first pass.
    """
    span = node.span
    condition = node.condition
    step = node.step
    head: list[Statement] = []
    tail: list[Statement] = []
    if before_step or not node.tests_first:
        tail = before_step + run_for_effects(step)
        step = None
    if condition is not None and (before_condition or not node.tests_first or _has_continue(node, tail)):
        leave = If(apply(op.NOT, condition), Block([Break(span)], span), None, span)
        (head if node.tests_first else tail).extend([*before_condition, leave])
        condition = None
    outside: list[Statement] = []
    if _has_continue(node, tail):
        started = temporary(BOOL, span, "started")
        outside = [declare(started, constant(BOOL, 0, span))]
        again = If(Symbol(started, span), Block(tail, span), None, span)
        head = [again, store(started, constant(BOOL, 1, span)), *head]
        tail = []
    body = Block(head + node.body.statements + tail, node.body.span)
    return [*outside, Loop(node.setup, condition, step, body, span, True, node.hint, node.unroll_limit)]


def _has_continue(node: Loop, tail: list[Statement]) -> bool:
    return bool(tail) and node.body.features & feature.CONTINUE != 0
