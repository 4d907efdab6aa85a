"""Reads a `probe` line, and compares a resource's contents with it."""

import math
import re
from typing import Any

import attrs
import numpy
from numpy.typing import NDArray

from conformance.shader_test.sections import UnknownDirective, pack
from conformance.windows.scene import Region, Resource

_PROBE = re.compile(
    r"probe\s*(?:(?P<kind>rtv|uav|dsv)\s*(?P<slot>\d*))?\s*\((?P<place>[^)]*)\)"
    r"\s*(?:rgba|rg|r)(?P<type>|i|ui|d|i64|u64)\s*\((?P<values>[^)]*)\)\s*(?P<ulps>\d*);?"
)
_CODES = {"": "f", "i": "i", "ui": "I", "d": "d", "i64": "q", "u64": "Q"}


@attrs.frozen
class Probe:
    kind: str
    slot: int
    box: tuple[int, int, int, int]  # left, top, right, bottom
    code: str
    expected: bytes
    ulps: int

    def region(self, resource: Resource) -> Region:
        """In a buffer, the values may go on into the next elements."""
        left, top, right, bottom = self.box
        if resource.is_buffer:
            right = left + math.ceil(len(self.expected) / resource.texel_size)
        if right > resource.width or bottom > resource.height:
            raise ValueError("the probe is outside the resource")
        return Region(resource, left, top, right, bottom)

    def fault(self, data: bytes, resource: Resource) -> str:
        step = len(data) if resource.is_buffer else resource.texel_size
        texels = numpy.frombuffer(data, numpy.uint8).reshape(-1, step)[:, : len(self.expected)]
        actual = texels.copy().view(self.code)
        expected = numpy.frombuffer(self.expected, self.code)
        if self.code in "fd":
            wrong = abs(_ordinals(actual) - _ordinals(expected)) > self.ulps
        else:
            wrong = actual != expected
        rows = wrong.any(axis=1)
        return f"got {actual[rows.argmax()].tolist()}, not {expected.tolist()}" if rows.any() else ""


def _ordinals(floats: NDArray[Any]) -> NDArray[numpy.int64]:
    """Integers in the order of the floats, in which neighbours differ by 1 and both zeros are 0."""
    magnitudes = numpy.abs(floats).view(f"i{floats.itemsize}").astype(numpy.int64)
    signed: NDArray[numpy.int64] = numpy.where(numpy.signbit(floats), -magnitudes, magnitudes)
    return signed


def read_probe(line: str) -> Probe:
    match = _PROBE.fullmatch(line)
    if match is None:
        raise UnknownDirective(line)
    left, top, *corner = [int(number) for number in match["place"].split(",")] + [0] * (
        "," not in match["place"]
    )
    right, bottom = corner or (left + 1, top + 1)
    code = _CODES[match["type"]]
    return Probe(
        match["kind"] or "rtv",
        int(match["slot"] or 0),
        (left, top, right, bottom),
        code,
        pack(code, match["values"]),
        int(match["ulps"] or 0),
    )
