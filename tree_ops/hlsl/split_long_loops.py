"""Nest a counted loop of over 254 iterations in another, for shader model 3.

FXC unrolls such a loop, into more code than a device takes.

Before:  for (int i = 1; i < 1000; i += 2) { use(i); }
After:   int t0 = 1;
         for (int t1 = 0; t1 < 2; t1++) { for (int t2 = 0; t2 < 250; t2++) { int i = t0; t0 += 2; use(i); } }
"""

from typing import ClassVar, Final

from tree_util import features as feature
from tree_util import opcodes as op
from tree_util.build import apply, constant, declare
from tree_util.module import Language, Module
from tree_util.nodes import (
    Assign,
    Block,
    Break,
    Constant,
    Declare,
    Evaluate,
    Expression,
    Hint,
    If,
    Increment,
    Loop,
    Operation,
    Statement,
    Symbol,
)
from tree_util.numbers import Number, to_kind
from tree_util.symbols import Variable
from tree_util.traverser import Traverser
from tree_util.types import INT
from tree_util.walk import descendants, writes_operand

_FXC_COUNT: Final = 254
_MAY_NEED_UNROLLING: Final = feature.DYNAMIC_INDEX | feature.GRADIENT | feature.CALL
_COMPARISONS: Final = (op.LESS, op.LESS_EQUAL, op.GREATER, op.GREATER_EQUAL, op.EQUAL, op.NOT_EQUAL)


def nested_counts(trips: int, most: int) -> list[int]:
    """The counts of one or two loops whose product is `trips`, or if there are none, a little more."""
    if trips <= most:
        return [trips]
    for inner in range(most, 0, -1):
        if trips % inner == 0 and trips // inner <= most:
            return [trips // inner, inner]
    return [trips // most + 1, most]


class SplitLongLoops(Traverser):
    features: ClassVar[int] = feature.LOOP

    def run(self, module: Module) -> Module:
        return super().run(module) if module.language is Language.GLSL else module

    def visit_loop(self, node: Loop) -> None:
        trips = count_trips(node, _FXC_COUNT * _FXC_COUNT)
        if trips <= _FXC_COUNT:
            return
        start = node.setup[0]
        assert isinstance(start, Declare)
        index, span = start.variable, node.span
        stride = _stride_of(node.step, index)
        outer_count, inner_count = nested_counts(trips, _FXC_COUNT)
        coming, outer, inner = [self.new_temporary(type, span) for type in (index.type, INT, INT)]
        advance = Assign(Symbol(coming, span), constant(index.type, stride, span), span, op.ADD)
        body = Block([declare(index, Symbol(coming, span)), Evaluate(advance), *node.body.statements], span)
        if outer_count * inner_count > trips:
            done = apply(op.MULTIPLY, Symbol(outer, span), constant(INT, inner_count, span))
            goes_on = _below(apply(op.ADD, done, Symbol(inner, span)), trips)
            body = Block([If(goes_on, body, None, span)], span)
        first = declare(inner, constant(INT, 0, span))
        piece: list[Statement] = [_counted([first], inner, inner_count, body)]
        if node.body.features & feature.BREAK:  # then the inner loop ends short of its count
            leave = If(_below(Symbol(inner, span), inner_count), Block([Break(span)], span), None, span)
            piece = [first, _counted([], inner, inner_count, body), leave]
        self.insert_statements_in_parent_block([declare(coming, start.value)])
        setup: list[Statement] = [declare(outer, constant(INT, 0, span))]
        self.queue_replacement(_counted(setup, outer, outer_count, Block(piece, span)))


def _below(value: Expression, limit: int) -> Expression:
    return apply(op.LESS, value, constant(INT, limit, value.span))


def _counted(setup: list[Statement], counter: Variable, count: int, body: Block) -> Loop:
    span = body.span
    step = Increment(op.ADD, Symbol(counter, span), False, span)
    hint = Hint.NONE if body.features & _MAY_NEED_UNROLLING else Hint.LOOP
    return Loop(setup, _below(Symbol(counter, span), count), step, body, span, True, hint)


def _names(node: Expression, index: Variable) -> bool:
    return isinstance(node, Symbol) and node.variable is index


def _writes(body: Block, index: Variable) -> bool:
    for node in descendants(body, feature.SIDE_EFFECT):
        if isinstance(node, Expression):
            for position, operand in enumerate(node.operands):
                if _names(operand, index) and writes_operand(node, position):
                    return True
    return False


def _stride_of(step: Expression | None, index: Variable) -> Number:
    if isinstance(step, Increment) and _names(step.target, index):
        return 1 if step.opcode is op.ADD else -1
    if isinstance(step, Assign) and _names(step.target, index) and isinstance(step.value, Constant):
        if step.opcode is op.ADD or step.opcode is op.SUBTRACT:
            return step.value.values[0] if step.opcode is op.ADD else -step.value.values[0]
    return 0


def count_trips(node: Loop, limit: int) -> int:
    """Of a loop whose start, bound and step are constants. For any other, or past `limit`, 0."""
    start, condition = node.setup[0] if len(node.setup) == 1 and node.tests_first else None, node.condition
    if not isinstance(start, Declare) or not start.variable.type.is_scalar:
        return 0
    stride = _stride_of(node.step, start.variable)
    if not stride or _writes(node.body, start.variable):
        return 0
    if not isinstance(condition, Operation) or condition.opcode not in _COMPARISONS:
        return 0
    compare, bound = condition.opcode.fold, condition.operands[1]
    if not isinstance(start.value, Constant) or not isinstance(bound, Constant):
        return 0
    if compare is None or not _names(condition.operands[0], start.variable):
        return 0
    value = start.value.values[0]
    for trips in range(limit + 1):
        if not compare(value, bound.values[0]):
            return trips
        value = to_kind(value + stride, start.variable.type.kind)
    return 0
