"""The keywords and reserved words of GLSL ES 1.00 (section 3.7) and 3.00 (section 3.8)."""

from typing import Final

from translator.front.glsl.type_names import TYPES

# Token kinds, from `tokens.FIRST_KEYWORD` on. Those from TYPE to PRECISION can start a declaration.
TYPE: Final = 64
STRUCT: Final = 65
INVARIANT: Final = 66
INTERPOLATION: Final = 67
LAYOUT: Final = 68
CENTROID: Final = 69
CONST: Final = 70
STORAGE: Final = 71
PRECISION_QUALIFIER: Final = 72
PRECISION: Final = 73
BOOLEAN: Final = 74
IF: Final = 75
ELSE: Final = 76
FOR: Final = 77
WHILE: Final = 78
DO: Final = 79
SWITCH: Final = 80
CASE: Final = 81
DEFAULT: Final = 82
BREAK: Final = 83
CONTINUE: Final = 84
RETURN: Final = 85
DISCARD: Final = 86
RESERVED: Final = 87

_BOTH: Final = {
    STRUCT: "struct",
    INVARIANT: "invariant",
    CONST: "const",
    STORAGE: "uniform in out inout",
    PRECISION_QUALIFIER: "lowp mediump highp",
    PRECISION: "precision",
    BOOLEAN: "true false",
    IF: "if",
    ELSE: "else",
    FOR: "for",
    WHILE: "while",
    DO: "do",
    BREAK: "break",
    CONTINUE: "continue",
    RETURN: "return",
    DISCARD: "discard",
    RESERVED: """
        asm class union enum typedef template this goto inline noinline volatile public static extern
        external interface long short double half fixed unsigned superp input output hvec2 hvec3 hvec4
        dvec2 dvec3 dvec4 fvec2 fvec3 fvec4 sampler1D sampler1DShadow sampler2DRect sampler3DRect
        sampler2DRectShadow sizeof cast namespace using
    """,
}
_ONLY_100: Final = {
    TYPE: """
        void float int bool vec2 vec3 vec4 ivec2 ivec3 ivec4 bvec2 bvec3 bvec4 mat2 mat3 mat4 sampler2D
        samplerCube
    """,
    STORAGE: "attribute varying",
    RESERVED: "packed switch default flat sampler3D sampler2DShadow",
}
_ONLY_300: Final = {
    TYPE: " ".join(TYPES),
    INTERPOLATION: "flat smooth",
    LAYOUT: "layout",
    CENTROID: "centroid",
    SWITCH: "switch",
    CASE: "case",
    DEFAULT: "default",
    RESERVED: """
        attribute varying coherent restrict readonly writeonly resource atomic_uint noperspective patch
        sample subroutine common partition active filter image1D image2D image3D imageCube iimage1D
        iimage2D iimage3D iimageCube uimage1D uimage2D uimage3D uimageCube image1DArray image2DArray
        image1DShadow image2DShadow image1DArrayShadow image2DArrayShadow
        iimage1DArray iimage2DArray uimage1DArray uimage2DArray imageBuffer iimageBuffer uimageBuffer
        sampler1DArray sampler1DArrayShadow isampler1D isampler1DArray usampler1D usampler1DArray
        isampler2DRect usampler2DRect samplerBuffer isamplerBuffer usamplerBuffer sampler2DMS isampler2DMS
        usampler2DMS sampler2DMSArray isampler2DMSArray usampler2DMSArray
    """,
}


def _kinds(own: dict[int, str]) -> dict[str, int]:
    return {word: kind for table in (_BOTH, own) for kind, words in table.items() for word in words.split()}


KEYWORDS: Final = {100: _kinds(_ONLY_100), 300: _kinds(_ONLY_300)}
