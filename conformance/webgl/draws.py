"""A WebGL draw call with its state, and what it leaves behind."""

from collections.abc import Mapping, Sequence
from typing import Any

import attrs
import numpy
from numpy.typing import NDArray

from conformance.windows.scene import FORMATS, Resource, Sampler

CLEAR_COLOUR = (51, 102, 153, 204)


@attrs.frozen
class Attribute:
    name: str
    data: Sequence[float]  # tightly packed
    components: int = 4
    column: int = 0  # of a matrix
    divisor: int | None = 0  # None for one constant value
    integers: str | None = None  # "int" or "uint" feeds a float attribute with unnormalised integers


@attrs.frozen
class Texture:
    resource: Resource
    sampler: Sampler = attrs.Factory(Sampler)


FULL_SCREEN = Attribute("position", (-1, -1, 3, -1, -1, 3), 2)


@attrs.frozen(kw_only=True)
class Draw:
    """By default, a triangle that covers the target, from the attribute `position`.

    An 8-bit normalised target starts as `CLEAR_COLOUR`, any other as zero, and depth as 1.
    """

    mode: str = "triangles"  # one of `scene.TOPOLOGIES`
    vertex_count: int = 3
    first_vertex: int = 0
    indices: Sequence[int] | None = None
    instance_count: int = 1
    attributes: Sequence[Attribute] = (FULL_SCREEN,)
    uniforms: Mapping[str, Sequence[float]] = attrs.Factory(dict)  # flat and column-major, by active name
    blocks: Mapping[str, bytes] = attrs.Factory(dict)
    textures: Mapping[str, Texture] = attrs.Factory(dict)  # by a sampler's active name, or else by its type
    size: int = 32
    targets: Sequence[str] = ("rgba8",)  # keys of `scene.FORMATS`
    read_depth: bool = False  # also makes the depth buffer a float one
    depth_range: tuple[float, float] = (0.0, 1.0)
    front_face: str = "CCW"
    draw_id: int = 0
    enabled_clip_distances: int = 0
    feedback_vertices: int = 0  # how many vertices transform feedback has room for; 0 leaves it off


@attrs.frozen
class Picture:
    """Rows go from the bottom up, as in GL."""

    draw: Draw = attrs.field(repr=False)
    targets: list[bytes]
    depth: bytes
    feedback: list[bytes]

    def pixels(self, target: int = 0) -> NDArray[Any]:
        """Indexed by row, column and channel."""
        code = FORMATS[self.draw.targets[target]].code
        return numpy.frombuffer(self.targets[target], code).reshape(self.draw.size, self.draw.size, -1)

    def depths(self) -> NDArray[numpy.float32]:
        return numpy.frombuffer(self.depth, numpy.float32).reshape(self.draw.size, self.draw.size)
