"""Draws on Direct3D what `Mesa.draw` draws on OpenGL ES."""

import translator
from conformance.webgl.player import Draw, draw
from tests.differential.mesa import FULL_SCREEN

SIZE = 4  # of the pictures of random shaders


def direct3d_picture(direct3d, fragment, route, *, vertex=FULL_SCREEN, size=SIZE, model="5_0", textures=None):
    stages = {"vertex": vertex, "fragment": fragment}
    program = translator.link(
        *[translator.parse_glsl(text, stage, spec="gles3") for stage, text in stages.items()]
    )
    call = Draw(
        attributes=(), uniforms={"onef": [1.0]}, size=size, targets=["rgba32f"], textures=textures or {}
    )
    return draw(direct3d, program, call, route, model).pixels()
