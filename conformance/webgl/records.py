"""Reads the corpus's `*.jsonl.xz` records and its `textures.json`."""

import base64
import functools
import json
import lzma
import struct
from collections.abc import Sequence
from pathlib import Path

import translator
from conformance.webgl.draws import Attribute, Draw, Texture
from conformance.webgl.host import Json
from conformance.windows.scene import FORMATS, Resource, Sampler


def read_records(path: Path) -> list[Json]:
    with (lzma.open if path.suffix == ".xz" else open)(path, "rb") as lines:
        return [json.loads(line) for line in lines]


def parse(record: Json, stage: str, source: str) -> translator.Shader:
    spec = f"webgl{record['webgl']}"
    return translator.parse_glsl(source, stage, spec=spec, extensions=record["extensions"], name=stage)


def feedback(record: Json) -> tuple[list[str], str]:
    """The varyings that a program captures, and the mode."""
    captured = record.get("transform_feedback") or {"varyings": [], "mode": "INTERLEAVED_ATTRIBS"}
    return captured["varyings"], captured["mode"].removesuffix("_ATTRIBS").lower()


def link(record: Json) -> translator.Program:
    varyings, mode = feedback(record)
    return translator.link(
        parse(record, "vertex", record["vertex"]),
        parse(record, "fragment", record["fragment"]),
        attribute_locations=record.get("bind_attrib_locations", {}),
        feedback_varyings=varyings,
        feedback_mode=mode,
    )


def _numbers(values: Sequence[float | str]) -> list[float]:
    return [float(value) if isinstance(value, str) else value for value in values]


def read_draw(record: Json, textures: Path) -> Draw:
    attributes = [
        Attribute(each["name"], _numbers(each["data"]), each["components"], each["column"], each["divisor"])
        for each in record["attributes"]
    ]
    values = {each["name"]: each["value"] for each in record["uniforms"]}
    return Draw(
        mode=record["mode"].lower(),
        vertex_count=record["vertex_count"],
        indices=record["indices"],
        instance_count=record["instance_count"],
        attributes=attributes,
        uniforms={name: _numbers(value) for name, value in values.items() if value is not None},
        blocks={block["name"]: base64.b64decode(block["data"]) for block in record["blocks"]},
        textures=read_textures(textures) if None in values.values() else {},
        size=record["size"],
    )


@functools.cache
def read_textures(path: Path) -> dict[str, Texture]:
    return {type: _texture(f"{path} {type}", entry) for type, entry in json.loads(path.read_bytes()).items()}


def _texture(name: str, entry: Json) -> Texture:
    format, first = entry["format"].lower(), entry["levels"][0]
    code = FORMATS[format].code
    levels = tuple(struct.pack(f"<{len(level['data'])}{code}", *level["data"]) for level in entry["levels"])
    extent = first["width"], first["height"], first["depth"]
    state = {key: value and value.lower() for key, value in entry["sampler"].items()}
    return Texture(
        Resource(entry["target"].lower(), format, *extent, levels, name=name),
        Sampler(state["min"], state["mag"], state["mip"], (state["wrap"],) * 3, state["compare"]),
    )
