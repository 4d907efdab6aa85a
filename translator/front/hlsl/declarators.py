"""The parts of one declaration, and which modifiers each sort of declaration may have."""

from typing import Final

from mypy_extensions import mypyc_attr

from translator.base import codes
from tree_util.qualifiers import NO_QUALIFIERS, Qualifiers, Reservation
from tree_util.spans import SourceError, Span
from tree_util.types import Type

PRIMITIVES: Final = ("point", "line", "triangle", "lineadj", "triangleadj")

_CENTROID: Final = "_centroid"  # ends a semantic, as in TEXCOORD0_centroid
_ANYWHERE: Final = (
    "row_major",
    "column_major",
    "unorm",
    "snorm",
    "precise",
    "globallycoherent",
    "center",
    "sample",
)
_INTERPOLATION: Final = ("nointerpolation", "linear", "centroid", "noperspective")


class Place:
    """A sort of declaration, and the modifiers that it may have."""

    def __init__(self, noun: str, modifiers: list[str]) -> None:
        self.noun = noun
        self.modifiers = frozenset([*_ANYWHERE, *modifiers])


GLOBAL_VARIABLE: Final = Place(
    "global variable", [*_INTERPOLATION, "const", "static", "uniform", "extern", "shared", "groupshared"]
)
LOCAL_VARIABLE: Final = Place("local variable", [*_INTERPOLATION, "const", "volatile", "static"])
PARAMETER: Final = Place(
    "parameter", [*_INTERPOLATION, *PRIMITIVES, "const", "volatile", "in", "out", "inout", "uniform"]
)
MEMBER: Final = Place("member", [*_INTERPOLATION])
FUNCTION: Final = Place(
    "function", [*_INTERPOLATION, "const", "volatile", "static", "shared", "groupshared", "inline", "export"]
)
TYPE: Final = Place("type", ["const", "volatile"])

_CONFLICTS: Final = (
    ("static", "uniform"),
    ("static", "extern"),
    ("groupshared", "uniform"),
    ("groupshared", "extern"),
    ("row_major", "column_major"),
    ("unorm", "snorm"),
    ("uniform", "out"),
    ("uniform", "inout"),
    ("const", "out"),
    ("const", "inout"),
    ("nointerpolation", "linear"),
    ("nointerpolation", "centroid"),
    ("nointerpolation", "noperspective"),
)


@mypyc_attr(acyclic=True)
class Specifier:
    """The modifiers and type that start a declaration, shared by all its names."""

    def __init__(self, type: Type, modifiers: list[str], order: str, span: Span) -> None:
        self.type = type
        self.modifiers = modifiers  # with those that a typedef brought
        self.order = order  # of a matrix: written, brought by a typedef, or else the default
        self.alias = ""  # the typedef that named the type
        self.buffer_bank = ""  # as in `NamedType`
        self.has_own_order = False  # the order is not the default
        self.patch = ""  # see `Qualifiers.patch`
        self.span = span

    def has(self, modifier: str) -> bool:
        return len(self.modifiers) > 0 and modifier in self.modifiers

    def check(self, place: Place) -> None:
        if self.buffer_bank and (place is MEMBER or place is FUNCTION):
            message = f"the type of a {place.noun} cannot be a ConstantBuffer or a TextureBuffer"
            raise SourceError(message, self.span, codes.BAD_MODIFIER)
        if not self.modifiers:
            return
        for modifier in self.modifiers:
            if modifier not in place.modifiers:
                raise SourceError(
                    f"a {place.noun} cannot be declared '{modifier}'", self.span, codes.BAD_MODIFIER
                )
        if len(self.modifiers) > 1:
            for first, second in _CONFLICTS:
                if first in self.modifiers and second in self.modifiers:
                    message = f"a {place.noun} cannot be declared both '{first}' and '{second}'"
                    raise SourceError(message, self.span, codes.BAD_MODIFIER)
            if len([modifier for modifier in self.modifiers if modifier in PRIMITIVES]) > 1:
                raise SourceError(
                    "a parameter can have only one primitive type", self.span, codes.CONFLICTING_PRIMITIVES
                )


@mypyc_attr(acyclic=True)
class Declarator:
    """One declared name, and what follows it up to the initialiser."""

    def __init__(self, name: str, type: Type, span: Span) -> None:
        self.name = name
        self.type = type  # an array's length is 0 while the initialiser has yet to give it
        self.span = span
        self.semantic = ""
        self.offset = -1
        self.reservations: list[Reservation] = []

    def reserve(self, reservation: Reservation) -> None:
        for other in self.reservations:
            if (other.bank, other.profile) == (reservation.bank, reservation.profile):
                if other.index != reservation.index:
                    raise SourceError(
                        f"'{self.name}' has conflicting registers", self.span, codes.CONFLICTING_REGISTERS
                    )
                return
        self.reservations.append(reservation)

    def refuse_offset(self) -> None:
        if self.offset != -1:
            raise SourceError(
                "only a constant buffer's members can have a packoffset", self.span, codes.MISPLACED_OFFSET
            )


def qualifiers_of(specifier: Specifier, declarator: Declarator) -> Qualifiers:
    transposed = declarator.type.innermost.is_matrix and specifier.order == "column_major"
    is_plain = not (declarator.semantic or declarator.reservations or declarator.offset != -1)
    if is_plain and not transposed and not specifier.modifiers and not specifier.alias:
        return NO_QUALIFIERS
    primitives = [modifier for modifier in specifier.modifiers if modifier in PRIMITIVES]
    semantic = declarator.semantic
    at_centroid = semantic.lower().endswith(_CENTROID)
    return Qualifiers(
        semantic=semantic[: -len(_CENTROID)] if at_centroid else semantic,
        flat=specifier.has("nointerpolation"),
        centroid=at_centroid or specifier.has("centroid"),
        no_perspective=specifier.has("noperspective"),
        per_sample=specifier.has("sample") and not specifier.has("nointerpolation"),
        precise=specifier.has("precise"),
        transposed=transposed,
        coherent=specifier.has("globallycoherent"),
        primitive=primitives[0] if primitives else "",
        offset=declarator.offset,
        reservations=tuple(declarator.reservations),
        alias=specifier.alias,
        patch=specifier.patch if declarator.type is specifier.type else "",
    )
