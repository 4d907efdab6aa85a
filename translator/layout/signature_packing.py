"""Packs signature elements into registers as FXC does.

Each element goes into the first register with room, in the order of declaration. So a stage whose
inputs are a prefix of the previous stage's outputs finds them in the same places.
"""

from typing import Final

from translator.layout.records import Element
from translator.profiles import Profile
from tree_util.module import Stage
from tree_util.spans import SourceError
from tree_util.types import Kind

# Interpolation modes, with the numbers that a declaration carries.
CONSTANT: Final = 1
_LINEAR: Final = 2
_CENTROID: Final = 3
_NO_PERSPECTIVE: Final = 4
_NO_PERSPECTIVE_CENTROID: Final = 5
_SAMPLE: Final = 6
_NO_PERSPECTIVE_SAMPLE: Final = 7

_DISTANCES: Final = ("clipdistance", "culldistance")
_GENERATED: Final = ("primitiveid", "isfrontface", "sampleindex")


def interpolation_of(element: Element) -> int:
    qualifiers = element.qualifiers
    if qualifiers.flat or element.kind is not Kind.FLOAT:
        return CONSTANT
    if qualifiers.no_perspective or element.system_value == "position":
        if qualifiers.per_sample:
            return _NO_PERSPECTIVE_SAMPLE
        return _NO_PERSPECTIVE_CENTROID if qualifiers.centroid else _NO_PERSPECTIVE
    return _SAMPLE if qualifiers.per_sample else _CENTROID if qualifiers.centroid else _LINEAR


class _Row:
    def __init__(self) -> None:
        self.filled = 0
        self.family = ""  # only elements of one family share a register
        self.interpolation = 0
        self.is_indexed = False


def pack_signature(elements: list[Element], profile: Profile, is_output: bool) -> None:
    stage = profile.stage
    _check_distinct(elements, is_output)
    rows: list[_Row] = []
    for position, element in enumerate(elements):
        value = element.system_value
        if stage is Stage.FRAGMENT and is_output:
            element.register = element.index if value == "target" else -1
        elif stage is Stage.VERTEX and not is_output:
            element.register = position
        elif stage is Stage.COMPUTE or value in ("coverage", "gsinstanceid"):
            continue
        elif element.rows and (value != "primitiveid" or is_output or stage is not Stage.GEOMETRY):
            _place(elements[position : position + element.rows], rows)
    limit = (
        32
        if profile.version > 40 or stage is Stage.FRAGMENT or (stage is Stage.GEOMETRY and is_output)
        else 16
    )
    for element in elements:
        if element.register >= limit:
            side = "output" if is_output else "input"
            message = (
                f"'{element.name}{element.index}' is past the {limit} {side} registers of {profile.name}"
            )
            raise SourceError(message, element.span, 4571 if is_output else 4506)


def _check_distinct(elements: list[Element], is_output: bool) -> None:
    seen: set[str] = set()
    distances = 0
    for element in elements:
        key = f"{element.name.upper()}{element.index}"
        if key in seen and is_output:
            raise SourceError(f"output {key} used more than once", element.span, 4503)
        if key in seen and element.system_value:
            raise SourceError(f"input {key} is declared more than once", element.span, 4574)
        seen.add(key)
        if element.system_value in _DISTANCES:
            distances += len(element.components)
            if distances > 8:
                raise SourceError("there are more than 8 clip and cull distances", element.span, 4571)


def _place(group: list[Element], rows: list[_Row]) -> None:
    """Places one value, whose rows are consecutive and start at the same component."""
    leader = group[0]
    value = leader.system_value
    family = "distance" if value in _DISTANCES else "position" if value == "position" else ""
    interpolation = interpolation_of(leader)
    width = len(leader.components)
    start = 0
    while True:
        while len(rows) < start + len(group):
            rows.append(_Row())
        first = 0
        for row in rows[start : start + len(group)]:
            fits = row.filled == 0 or (row.family == family and row.interpolation == interpolation)
            first = max(first, row.filled if fits else 4)
        if first + width <= 4:
            break
        start += 1
    for offset, element in enumerate(group):
        element.register = start + offset
        element.first = first
        row = rows[start + offset]
        row.filled = first + width
        row.family = "generated" if value in _GENERATED else family
        row.interpolation = interpolation
