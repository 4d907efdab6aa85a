"""Splits a file into sections, and reads conditions, requirements and resources."""

import dataclasses
import re
import struct

import attrs
import numpy

from conformance.windows import fxc
from conformance.windows.scene import FORMATS, Resource, Sampler, VertexElement

# A line of HLSL may be in brackets too, as an attribute is.
_HEADER = re.compile(
    r"\[((?:pixel|vertex|compute|geometry|hull|domain) shader|effect|preproc|require|test|input layout"
    r"|srv|uav|rtv|dsv|vb|sampler)\b *(.*)\]\s*"
)
_MODEL_TEST = re.compile(r"sm(<|>=)(\d)(?:\.(\d))?")
_FORMATS = {
    "r32g32b32a32-float": "rgba32f",
    "r32g32b32a32-sint": "rgba32i",
    "r32g32b32a32-uint": "rgba32ui",
    "r32g32b32-float": "rgb32f",
    "r32g32-float": "rg32f",
    "r32g32-sint": "rg32i",
    "r32g32-uint": "rg32ui",
    "r32-float": "r32f",
    "r32-float-shadow": "depth32f",
    "r32-sint": "r32i",
    "r32-uint": "r32ui",
    "r32-typeless": "r32",
}
_OPTIONS = {
    "row-major": fxc.PACK_MATRIX_ROW_MAJOR,
    "column-major": fxc.PACK_MATRIX_COLUMN_MAJOR,
    "backcompat": fxc.ENABLE_BACKWARDS_COMPATIBILITY,
}
_WRAP_MODES = {"wrap": "repeat", "mirror": "mirrored_repeat", "clamp": "clamp_to_edge", "border": "border"}
_FILTERS = {"point": "nearest", "linear": "linear"}
_COMPARISONS = {"less equal": "lequal", "greater equal": "gequal", "not equal": "notequal"}


class UnknownDirective(Exception):
    pass


@attrs.define
class Section:
    name: str
    argument: str  # the rest of the header
    line: int
    lines: list[tuple[int, str]] = attrs.Factory(list)  # with their numbers; no comments

    @property
    def text(self) -> str:
        return "".join(line + "\n" for _, line in self.lines)

    def directives(self) -> list[str]:
        return [line.strip() for _, line in self.lines if line.strip()]


def split_sections(text: str) -> list[Section]:
    sections: list[Section] = []
    for number, line in enumerate(text.split("\n"), 1):
        if header := _HEADER.fullmatch(line):
            sections.append(Section(header[1], header[2], number))
        elif sections and not line.startswith("%"):
            sections[-1].lines.append((number, line))
    return sections


def holds(condition: str, model: str) -> bool:
    """`&` binds tighter than `|`. A word that is not about the model names another runner."""

    def term(text: str) -> bool:
        match = _MODEL_TEST.fullmatch(text.strip())
        return match is not None and (model < f"{match[2]}_{match[3] or 0}") == (match[1] == "<")

    return any(all(map(term, clause.split("&"))) for clause in condition.split("|"))


def must_fail(section: Section, model: str) -> bool:
    marks = re.findall(r"\b(?:fail|notimpl)(?:\(([^)]*)\))?", section.argument)
    return any(not condition or holds(condition, model) for condition in marks)


@attrs.frozen
class Requirements:
    model: str | None  # the lowest of the range being run that is allowed
    flags: int = 0
    features: frozenset[str] = frozenset()


def read_requirements(section: Section, models: tuple[str, ...]) -> Requirements:
    flags, features = 0, set()
    for line in section.directives():
        if match := re.fullmatch(r"shader model (<|>=) (\d\.\d)", line):
            models = tuple(model for model in models if holds(f"sm{match[1]}{match[2]}", model))
        elif line.startswith("options:"):
            flags = sum(_OPTIONS[word] for word in line.split()[1:])
        else:
            features.add(line)
    return Requirements(min(models, default=None), flags, frozenset(features))


def comparison(words: str) -> str:
    return _COMPARISONS.get(words, words)


def pack(code: str, text: str) -> bytes:
    """Numbers as C reads them, stored with that `struct` code."""
    words = re.split(r"[\s,]+", text.strip())
    if code in "fd":
        with numpy.errstate(over="ignore"):
            return numpy.array([float(re.sub(r"(?<=[\d.])f$", "", word)) for word in words], code).tobytes()
    size = struct.calcsize(code)
    return b"".join(
        (int(word, 16 if "0x" in word else 10) % 256**size).to_bytes(size, "little") for word in words
    )


def read_resource(section: Section, name: str) -> Resource:
    format = "depth32f" if section.name == "dsv" else "rgba32f"
    kind, size, levels, stride, data = "buffer", [0], 1, 0, b""
    for line in section.directives():
        word, _, rest = line.partition(" ")
        if word == "format":
            format = _FORMATS[rest.strip()]
        elif word == "size":
            kind, *numbers = re.findall(r"\w+", rest)
            size = [int(number) for number in numbers]
            if kind == "counter_buffer":
                format, stride = "r32ui", 4
        elif word == "levels":
            levels = int(rest)
        elif word == "stride":
            stride = int(rest)
        else:
            data += pack(FORMATS[format].code, line)
    samples = size.pop(0) if kind == "2dms" else 1
    width, height = [*size, 1][:2]
    resource = Resource(kind.removesuffix("ms"), format, width, height, 1, (data,), samples, stride, name)
    return resource if resource.is_buffer else _split_levels(resource, levels if data else 0)


def _split_levels(texture: Resource, count: int) -> Resource:
    data, levels = texture.levels[0], []
    for level in range(count):
        width, height, _ = texture.extent(level)
        size = width * height * texture.texel_size
        levels.append(data[:size].ljust(size, b"\0"))
        data = data[size:]
    return dataclasses.replace(texture, levels=tuple(levels))


def read_sampler(section: Section) -> Sampler:
    filters, wrap, compare = ["nearest"] * 3, ["clamp_to_edge"] * 3, None
    for line in section.directives():
        word, *rest = line.split()
        if word == "filter":
            filters = [_FILTERS[name] for name in rest]
        elif word == "address":
            wrap = [_WRAP_MODES[name] for name in rest]
        elif word == "comparison":
            compare = comparison(" ".join(rest))
        else:
            raise UnknownDirective(line)
    return Sampler(filters[0], filters[1], filters[2], tuple(wrap), compare)


def read_input_layout(section: Section) -> list[VertexElement]:
    elements: list[VertexElement] = []
    for line in section.directives():
        buffer, format, semantic, index = [*line.split(), "0"][:4]
        offset = stride_of(elements, int(buffer))
        elements.append(VertexElement(semantic, int(index), _FORMATS[format], int(buffer), offset))
    return elements


def stride_of(elements: list[VertexElement], buffer: int) -> int:
    return sum(FORMATS[element.format].size for element in elements if element.buffer == buffer)
