"""Short ways to write the programs of these tests."""

import translator

HEADER = "#version 300 es\n{}precision highp float;\nprecision highp int;\n"
FULL_SCREEN = "in vec4 position; void main() { gl_Position = position; }"
FULL_SCREEN_100 = "attribute vec4 position; void main() { gl_Position = position; }"
RED = "out vec4 color; void main() { color = vec4(1, 0, 0, 1); }"
RED_100 = "void main() { gl_FragColor = vec4(1, 0, 0, 1); }"

_DIRECTIVES = {
    "WEBGL_draw_buffers": "GL_EXT_draw_buffers",
    "WEBGL_multi_draw": "GL_ANGLE_multi_draw",
    "WEBGL_clip_cull_distance": "GL_ANGLE_clip_cull_distance",
    "EXT_frag_depth": "GL_EXT_frag_depth",
}


def _link(header, vertex, fragment, spec, extension, limits, options):
    names = [extension] if extension else []
    header = header.format("".join(f"#extension {_DIRECTIVES[name]} : enable\n" for name in names))
    shaders = [
        text
        and translator.parse_glsl(
            header + text, stage, spec=spec, extensions=names, limits=limits, name=stage
        )
        for stage, text in (("vertex", vertex), ("fragment", fragment))
    ]
    return translator.link(*shaders, **options)


def link300(vertex=FULL_SCREEN, fragment=RED, *, spec="webgl2", extension=None, limits=None, **options):
    return _link(HEADER, vertex, fragment, spec, extension, limits or translator.Limits(), options)


def link100(
    vertex=FULL_SCREEN_100, fragment=RED_100, *, spec="webgl1", extension=None, limits=None, **options
):
    header = "{}precision highp float;\nprecision highp int;\n"
    return _link(header, vertex, fragment, spec, extension, limits or translator.Limits(), options)
