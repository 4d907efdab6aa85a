"""Scalar arithmetic on Python numbers.

A float or double component is a `float`, and an integer or boolean one an `int`; a boolean is 0 or 1.
"""

import math
from struct import Struct
from typing import Final, TypeAlias

from tree_util.types import Kind, Scalar

Number: TypeAlias = int | float

WORD: Final = 0xFFFFFFFF
SIGN_BIT: Final = 0x80000000

_FLOAT_OVERFLOW: Final = 3.4028235677973366e38  # halfway from the largest float to 2**128
_LEAST_NORMAL: Final = 1.1754943508222875e-38
_UNITS: Final = [2.0 ** (exponent - 150) for exponent in range(0xFF)]  # of the last place
_HALF_OVERFLOW: Final = 65520.0
_FLOAT: Final = Struct("<f")
_UINT: Final = Struct("<I")
_HALF: Final = Struct("<e")
_DOUBLE: Final = Struct("<d")
_UINT64: Final = Struct("<Q")

# Converting a NaN between float and double would set its quiet bit. `asfloat` carries packed data
# in NaNs, so their payloads are moved by hand.
_INFINITY: Final = 0x7F800000
_PAYLOAD: Final = 0x007FFFFF
_QUIET: Final = 0x00400000
_PAYLOAD_SHIFT: Final = 29


def _shortened(value: float, scale: float) -> float:
    """Veltkamp's split: the nearest number with `log2(scale)` fewer bits. A tie may go either way."""
    large = value * scale + value
    return large - (large - value)


def round_to_float(value: float) -> float:
    if value == 0:
        return value
    if not abs(value) < _FLOAT_OVERFLOW:
        return value if math.isnan(value) else math.copysign(math.inf, value)
    if abs(value) >= _LEAST_NORMAL:  # compiled, this is far quicker than packing
        nearest = _shortened(value, 536870912.0)  # 24 bits
        if nearest == value or _shortened(value, 268435456.0) != value:  # a tie has 25
            return nearest
    rounded: float = _FLOAT.unpack(_FLOAT.pack(value))[0]
    return rounded


def float_to_bits(value: float) -> int:
    if value == 0:
        return SIGN_BIT if math.copysign(1.0, value) < 0 else 0
    if not abs(value) < _FLOAT_OVERFLOW:
        wide = double_to_bits(value)
        payload = (wide >> _PAYLOAD_SHIFT & _PAYLOAD or _QUIET) if math.isnan(value) else 0
        return wide >> 32 & SIGN_BIT | _INFINITY | payload
    bits: int = _UINT.unpack(_FLOAT.pack(value))[0]
    return bits


def bits_to_float(bits: int) -> float:
    exponent = bits >> 23 & 0xFF
    if 0 < exponent < 0xFF:  # compiled, this is far quicker than unpacking
        size = (bits & _PAYLOAD | 1 << 23) * _UNITS[exponent]
        return -size if bits & SIGN_BIT else size
    value: float = _FLOAT.unpack(_UINT.pack(bits & WORD))[0]
    if math.isnan(value):
        wide = (bits & SIGN_BIT) << 32 | 0x7FF << 52 | (bits & _PAYLOAD) << _PAYLOAD_SHIFT
        value = bits_to_double(wide)
    return value


def double_to_bits(value: float) -> int:
    bits: int = _UINT64.unpack(_DOUBLE.pack(value))[0]
    return bits


def bits_to_double(bits: int) -> float:
    value: float = _DOUBLE.unpack(_UINT64.pack(bits))[0]
    return value


def float_to_half_bits(value: float) -> int:
    if abs(value) >= _HALF_OVERFLOW:
        value = math.copysign(math.inf, value)
    return int.from_bytes(_HALF.pack(value), "little")


def half_bits_to_float(bits: int) -> float:
    value: float = _HALF.unpack((bits & 0xFFFF).to_bytes(2, "little"))[0]
    return value


def to_signed(bits: int) -> int:
    return ((bits + SIGN_BIT) & WORD) - SIGN_BIT


def to_real(value: Number) -> float:
    """`float(value)`, which on a union compiles to a call through the interpreter."""
    return value if isinstance(value, float) else float(value)


def to_kind(value: Number, kind: Kind) -> Number:
    """Convert as Direct3D does: integers wrap, floats truncate and saturate, and NaN becomes 0."""
    if kind is Kind.FLOAT:
        return round_to_float(to_real(value))
    if kind is Kind.BOOL:
        return 1 if value != 0 else 0
    if kind is Kind.DOUBLE:
        return float(value)
    if isinstance(value, int):
        return to_signed(value) if kind is Kind.INT else value & WORD
    if math.isnan(value):
        return 0
    if kind is Kind.INT:
        return int(max(-2147483648.0, min(value, 2147483647.0)))
    return int(max(0.0, min(value, 4294967295.0)))


def to_scalar(value: Number, scalar: Scalar) -> Number:
    return to_real(value) if scalar.is_literal and scalar.kind is Kind.FLOAT else to_kind(value, scalar.kind)
