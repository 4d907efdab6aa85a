"""The root of the tree: one shader's declarations and functions. Like a node, it never changes."""

from __future__ import annotations

from enum import Enum

from tree_util.nodes import Block, Declare
from tree_util.qualifiers import NO_QUALIFIERS, Qualifiers
from tree_util.spans import SourceMap, Span
from tree_util.symbols import Function


class Stage(Enum):
    VERTEX = "vertex"
    FRAGMENT = "fragment"
    GEOMETRY = "geometry"
    COMPUTE = "compute"


class Language(Enum):
    """Whose rules hold where a tree leaves room, as for a variable that is never given a value."""

    GLSL = 0
    HLSL = 1
    LEGACY_HLSL = 2  # compatibility mode, in which Direct3D 9's semantics keep their meaning


class Definition:
    def __init__(
        self, function: Function, body: Block, attributes: dict[str, list[int]] | None = None
    ) -> None:
        self.function = function
        self.body = body
        # HLSL's, by lower-case name: numthreads, maxvertexcount, instance, earlydepthstencil.
        self.attributes = attributes or {}


class Buffer:
    """A uniform block, cbuffer or tbuffer. Its members have `Storage.BUFFER`.

    A GLSL block with an instance name has that instance as its one member: a struct, or an array
    of structs, named after the block.
    """

    def __init__(
        self,
        name: str,
        members: list[Declare],
        span: Span,
        qualifiers: Qualifiers = NO_QUALIFIERS,
        has_instance: bool = False,
        is_texture: bool = False,
    ) -> None:
        self.name = name
        self.members = members
        self.span = span
        self.qualifiers = qualifiers
        self.has_instance = has_instance
        self.is_texture = is_texture  # a tbuffer


class Module:
    def __init__(
        self,
        stage: Stage,
        sources: SourceMap,
        globals: list[Declare],
        buffers: list[Buffer],
        definitions: list[Definition],
        entry: Function,
        language: Language = Language.GLSL,
    ) -> None:
        self.language = language
        self.stage = stage
        self.sources = sources
        self.globals = globals  # in source order, which is also the order of initialisation
        self.buffers = buffers
        self.definitions = definitions  # none is recursive, and every called function has one
        self.entry = entry

    def replace(
        self,
        *,
        globals: list[Declare] | None = None,
        buffers: list[Buffer] | None = None,
        definitions: list[Definition] | None = None,
        entry: Function | None = None,
    ) -> Module:
        return Module(
            self.stage,
            self.sources,
            self.globals if globals is None else globals,
            self.buffers if buffers is None else buffers,
            self.definitions if definitions is None else definitions,
            self.entry if entry is None else entry,
            self.language,
        )

    def definition_of(self, function: Function) -> Definition:
        for definition in self.definitions:
            if definition.function is function:
                return definition
        raise KeyError(function.name)
