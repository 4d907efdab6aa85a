"""Constant folding and algebraic rules, applied to each lane as it is made.

A rule that can change a float result, if only the sign of a zero or a NaN, is skipped when the
shader is exact.
"""

import math
from typing import Final

from translator.backend.ir import opcodes as ir
from translator.backend.ir.lanes import LaneTable, value_of
from translator.backend.ir.nodes import Lane
from tree_util import opcodes as op
from tree_util.numbers import SIGN_BIT, WORD, bits_to_float
from tree_util.opcodes import Opcode
from tree_util.types import Kind

ONE: Final = 0x3F800000
_HALF: Final = 0x3F000000
_MANTISSA: Final = 0x007FFFFF
_ROUNDINGS: Final = (op.FLOOR, op.CEIL, op.TRUNC, op.ROUND)
OPPOSITES: Final = {
    op.LESS: op.GREATER_EQUAL,
    op.GREATER_EQUAL: op.LESS,
    op.EQUAL: op.NOT_EQUAL,
    op.NOT_EQUAL: op.EQUAL,
}


class Simplifier(LaneTable):
    def unary_lane(self, opcode: Opcode, kind: Kind, a: Lane) -> Lane:
        if opcode is op.NEGATE:
            return self._negate(kind, a)
        if a.opcode is ir.CONSTANT:
            fold = opcode.fold
            if fold is None:  # a derivative
                return self.real(0.0)
            return self.constant(_result_kind(opcode, kind), fold(value_of(a, kind)))
        if opcode is op.ABS:
            return self.modified(op.ABS, kind, self._modifiable(a, kind).unmodified)
        if opcode is op.NOT:
            if a.opcode is op.NOT:
                return a.operand(0)
            # With a NaN, `<` and `>=` are both false.
            if a.opcode in OPPOSITES and (a.kind is not Kind.FLOAT or a.opcode.commutes):
                return self.binary_lane(OPPOSITES[a.opcode], a.kind, a.operand(0), a.operand(1))
        elif opcode is op.SATURATE:
            if a.opcode is op.SATURATE:
                return a
        elif opcode in _ROUNDINGS:
            if a.opcode in _ROUNDINGS or a.opcode is ir.TO_FLOAT:
                return a
        elif a.opcode is op.TRUNC and (opcode is ir.TO_INT or opcode is ir.TO_UINT):
            a = a.operand(0)
        return self.compute(opcode, kind, a, None, None)

    def binary_lane(self, opcode: Opcode, kind: Kind, a: Lane, b: Lane) -> Lane:
        if a.opcode is ir.CONSTANT:
            if b.opcode is ir.CONSTANT:
                fold = opcode.fold
                assert fold is not None
                return self.constant(_result_kind(opcode, kind), fold(value_of(a, kind), value_of(b, kind)))
            if opcode.commutes:
                a, b = b, a
        simpler: Lane | None = None
        if b.opcode is ir.CONSTANT:
            if kind is Kind.FLOAT:
                simpler = self._with_float(opcode, a, b)
            elif kind is Kind.BOOL:
                simpler = self._with_boolean(opcode, a, b)
            else:
                simpler = self._with_integer(opcode, kind, a, b)
        elif a is b:
            simpler = self._with_itself(opcode, kind, a)
        elif opcode is op.ADD and a.unmodified is b.unmodified and self._may_round(kind):
            if self._negate(kind, a) is b:
                simpler = self.constant_bits(kind, 0)
        return simpler or self.compute(opcode, kind, a, b, None)

    def select_lane(self, condition: Lane, a: Lane, b: Lane) -> Lane:
        if condition is self.true or a is b or b is self.undefined:
            return a
        if condition is self.false or a is self.undefined:
            return b
        if condition.opcode is op.NOT:
            return self.select_lane(condition.operand(0), b, a)
        if a.opcode is op.SELECT and a.a is condition:
            return self.select_lane(condition, a.operand(1), b)
        if b.opcode is op.SELECT and b.a is condition:
            return self.select_lane(condition, a, b.operand(2))
        if a is self.true or a is condition:
            return self.binary_lane(op.OR, Kind.BOOL, condition, b)
        if b is self.false or b is condition:
            return self.binary_lane(op.AND, Kind.BOOL, condition, a)
        if a is self.false and b is self.true:
            return self.unary_lane(op.NOT, Kind.BOOL, condition)
        return self.compute(op.SELECT, a.result_kind, condition, a, b)

    def _may_round(self, kind: Kind) -> bool:
        return kind is not Kind.FLOAT or not self.shader.is_exact

    def _modifiable(self, a: Lane, kind: Kind) -> Lane:
        """Float and integer modifiers meet only across a bit cast, and cannot share an operand."""
        if a.modifier and (a.kind is Kind.FLOAT) != (kind is Kind.FLOAT):
            return self.compute(ir.MOVE, a.kind, a, None, None)
        return a

    def _negate(self, kind: Kind, a: Lane) -> Lane:
        if a.opcode is ir.CONSTANT:
            return self.constant_bits(kind, a.bits ^ SIGN_BIT if kind is Kind.FLOAT else -a.bits & WORD)
        a = self._modifiable(a, kind)
        return a.operand(0) if a.opcode is op.NEGATE else self.modified(op.NEGATE, kind, a)

    def _with_itself(self, opcode: Opcode, kind: Kind, a: Lane) -> Lane | None:
        if opcode in (op.MIN, op.MAX, op.AND, op.OR, op.BIT_AND, op.BIT_OR):
            return a
        if opcode is op.LESS:
            return self.false
        if kind is not Kind.FLOAT and opcode in OPPOSITES:
            return self.false if opcode is op.NOT_EQUAL else self.true
        return None

    def _with_boolean(self, opcode: Opcode, a: Lane, b: Lane) -> Lane:
        if opcode is op.AND:
            return a if b.bits else b
        if opcode is op.OR:
            return b if b.bits else a
        return a if (opcode is op.EQUAL) == (b.bits != 0) else self.unary_lane(op.NOT, Kind.BOOL, a)

    def _with_float(self, opcode: Opcode, a: Lane, b: Lane) -> Lane | None:
        bits = b.bits
        magnitude = bits & ~SIGN_BIT
        if opcode is op.MULTIPLY:
            if magnitude == ONE:
                return a if bits == ONE else self._negate(Kind.FLOAT, a)
            if self.shader.is_exact:
                return None
            if magnitude == 0:
                return self.real(0.0)
            if bits == _HALF and a.opcode is op.ADD and a.kind is Kind.FLOAT and a.a is a.b:
                return a.operand(0)
            inner = _constant_operand(a, op.MULTIPLY, Kind.FLOAT)
            if inner is not None:
                product = bits_to_float(inner.bits) * bits_to_float(bits)
                if 1e-30 < abs(product) < 1e30:
                    return self.binary_lane(op.MULTIPLY, Kind.FLOAT, a.operand(0), self.real(product))
        elif opcode is op.ADD:
            if magnitude == 0 and not self.shader.is_exact:
                return a
        elif opcode is op.DIVIDE:
            # Only by a power of two: 41 * (1 / 41) is below 1, which `floor` and `mod` would show.
            divisor = bits_to_float(bits)
            if bits & _MANTISSA == 0 and 1e-30 < abs(divisor) < 1e30:
                return self.binary_lane(op.MULTIPLY, Kind.FLOAT, a, self.real(1.0 / divisor))
        elif opcode is op.MIN:
            inner = _constant_operand(a, op.MAX, Kind.FLOAT)
            if bits == ONE and inner is not None and inner.bits == 0:
                return self.unary_lane(op.SATURATE, Kind.FLOAT, a.operand(0))
            if a.opcode is op.SATURATE and bits_to_float(bits) >= 1.0:
                return a
        elif opcode is op.MAX:
            inner = _constant_operand(a, op.MIN, Kind.FLOAT)
            if bits == 0 and inner is not None and inner.bits == ONE and not self.shader.is_exact:
                return self.unary_lane(op.SATURATE, Kind.FLOAT, a.operand(0))
            if a.opcode is op.SATURATE and bits_to_float(bits) <= 0.0:
                return a
        elif opcode in OPPOSITES and not math.isnan(bits_to_float(bits)):
            return self._compare_choice(opcode, Kind.FLOAT, a, b)
        return None

    def _with_integer(self, opcode: Opcode, kind: Kind, a: Lane, b: Lane) -> Lane | None:
        bits = b.bits
        if opcode is op.ADD or opcode is op.MULTIPLY:
            inner = _constant_operand(a, opcode, kind)
            if inner is not None:
                return self.binary_lane(opcode, kind, a.operand(0), self.binary_lane(opcode, kind, inner, b))
        if bits == 0:
            if opcode in (op.ADD, op.BIT_OR, op.BIT_XOR, op.SHIFT_LEFT, op.SHIFT_RIGHT):
                return a
            if opcode is op.MULTIPLY or opcode is op.BIT_AND:
                return b
        elif bits == WORD:
            if opcode is op.BIT_AND:
                return a
            if opcode is op.MULTIPLY:
                return self._negate(kind, a)
        elif bits == 1 and (opcode is op.MULTIPLY or opcode is op.DIVIDE):
            return a
        elif bits & (bits - 1) == 0 and kind is Kind.UINT and self.target.has_integers:
            if opcode is op.DIVIDE:
                return self.binary_lane(op.SHIFT_RIGHT, kind, a, self.integer(bits.bit_length() - 1))
            if opcode is op.REMAINDER:
                return self.binary_lane(op.BIT_AND, kind, a, self.integer(bits - 1))
        return self._compare_choice(opcode, kind, a, b) if opcode in OPPOSITES else None

    def _compare_choice(self, opcode: Opcode, kind: Kind, a: Lane, b: Lane) -> Lane | None:
        """`(c ? 1 : 0) != 0` is `c`."""
        if a.opcode is not op.SELECT:
            return None
        first, second = a.operand(1), a.operand(2)
        if first.opcode is not ir.CONSTANT or second.opcode is not ir.CONSTANT:
            return None
        return self.select_lane(
            a.operand(0), self.binary_lane(opcode, kind, first, b), self.binary_lane(opcode, kind, second, b)
        )


def _result_kind(opcode: Opcode, kind: Kind) -> Kind:
    result = opcode.result
    return kind if result is None else result.kind


def _constant_operand(lane: Lane, opcode: Opcode, kind: Kind) -> Lane | None:
    """The constant of a lane that is `x opcode constant`."""
    b = lane.b
    if lane.opcode is opcode and lane.kind is kind and b is not None and b.opcode is ir.CONSTANT:
        return b
    return None
