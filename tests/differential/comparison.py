"""Draws one shader with Mesa and on Direct3D."""

import translator
from conformance.webgl.player import Draw, draw
from tests.differential.mesa import FULL_SCREEN

SIZE = 4


def direct3d_picture(direct3d, fragment, route):
    stages = {"vertex": FULL_SCREEN, "fragment": fragment}
    program = translator.link(
        *[translator.parse_glsl(text, stage, spec="gles3") for stage, text in stages.items()]
    )
    return draw(direct3d, program, Draw(attributes=(), uniforms={"onef": [1.0]}, size=SIZE), route).targets[0]
