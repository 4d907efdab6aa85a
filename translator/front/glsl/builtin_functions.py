"""The built-in functions, as section 8 of both versions and the extensions write them.

A function's signatures stay text until a shader first calls it, so importing this costs little.
"""

from typing import Final

from translator.front.glsl.type_names import TYPES
from tree_util import opcodes as op
from tree_util.opcodes import Opcode
from tree_util.types import Type

_UNARY: Final = "genType(genType)"
_BINARY: Final = "genType(genType, genType)"
_NEW_UNARY: Final = "genType(genType) 300"
_SIGNED: Final = "genType(genType); genIType(genIType) 300"
_EXTREME: Final = (
    "genType(genType, genType); genType(genType, float); genIType(genIType, genIType) 300;"
    "genIType(genIType, int) 300; genUType(genUType, genUType) 300; genUType(genUType, uint) 300"
)
_CLAMP: Final = (
    "genType(genType, genType, genType); genType(genType, float, float);"
    "genIType(genIType, genIType, genIType) 300; genIType(genIType, int, int) 300;"
    "genUType(genUType, genUType, genUType) 300; genUType(genUType, uint, uint) 300"
)
_ORDER: Final = "bvec(vec, vec); bvec(ivec, ivec); bvec(uvec, uvec) 300"
_DERIVATIVE: Final = (
    "genType(genType) 300 fragment; genType(genType) 100 fragment GL_OES_standard_derivatives"
)

# Signatures are split by ";". After one come its conditions: the only version, the only stage and
# the extension that it needs. Where it ends in "= NAME", it has that opcode of `_OTHER_OPCODES`.
_FUNCTIONS: Final[dict[str, tuple[Opcode, str]]] = {
    "radians": (op.RADIANS, _UNARY),
    "degrees": (op.DEGREES, _UNARY),
    "sin": (op.SIN, _UNARY),
    "cos": (op.COS, _UNARY),
    "tan": (op.TAN, _UNARY),
    "asin": (op.ASIN, _UNARY),
    "acos": (op.ACOS, _UNARY),
    "atan": (op.ATAN, "genType(genType); genType(genType, genType) =atan2"),
    "sinh": (op.SINH, _NEW_UNARY),
    "cosh": (op.COSH, _NEW_UNARY),
    "tanh": (op.TANH, _NEW_UNARY),
    "asinh": (op.ASINH, _NEW_UNARY),
    "acosh": (op.ACOSH, _NEW_UNARY),
    "atanh": (op.ATANH, _NEW_UNARY),
    "pow": (op.POW, _BINARY),
    "exp": (op.EXP, _UNARY),
    "log": (op.LOG, _UNARY),
    "exp2": (op.EXP2, _UNARY),
    "log2": (op.LOG2, _UNARY),
    "sqrt": (op.SQRT, _UNARY),
    "inversesqrt": (op.RSQRT, _UNARY),
    "abs": (op.ABS, _SIGNED),
    "sign": (op.SIGN, _SIGNED),
    "floor": (op.FLOOR, _UNARY),
    "trunc": (op.TRUNC, _NEW_UNARY),
    "round": (op.ROUND, _NEW_UNARY),
    "roundEven": (op.ROUND, _NEW_UNARY),
    "ceil": (op.CEIL, _UNARY),
    "fract": (op.FRACT, _UNARY),
    "mod": (op.MODULO, "genType(genType, genType); genType(genType, float)"),
    "modf": (op.MODF, "genType(genType, genType) 300"),
    "min": (op.MIN, _EXTREME),
    "max": (op.MAX, _EXTREME),
    "clamp": (op.CLAMP, _CLAMP),
    "mix": (
        op.MIX,
        "genType(genType, genType, genType); genType(genType, genType, float);"
        "genType(genType, genType, genBType) 300 =select",
    ),
    "step": (op.STEP, "genType(genType, genType); genType(float, genType)"),
    "smoothstep": (op.SMOOTHSTEP, "genType(genType, genType, genType); genType(float, float, genType)"),
    "isnan": (op.IS_NAN, "genBType(genType) 300"),
    "isinf": (op.IS_INF, "genBType(genType) 300"),
    "floatBitsToInt": (op.AS_INT, "genIType(genType) 300"),
    "floatBitsToUint": (op.AS_UINT, "genUType(genType) 300"),
    "intBitsToFloat": (op.AS_FLOAT, "genType(genIType) 300"),
    "uintBitsToFloat": (op.AS_FLOAT, "genType(genUType) 300"),
    "packSnorm2x16": (op.PACK_SNORM, "uint(vec2) 300"),
    "packUnorm2x16": (op.PACK_UNORM, "uint(vec2) 300"),
    "packHalf2x16": (op.PACK_HALF, "uint(vec2) 300"),
    "unpackSnorm2x16": (op.UNPACK_SNORM, "vec2(uint) 300"),
    "unpackUnorm2x16": (op.UNPACK_UNORM, "vec2(uint) 300"),
    "unpackHalf2x16": (op.UNPACK_HALF, "vec2(uint) 300"),
    "length": (op.LENGTH, "float(genType)"),
    "distance": (op.DISTANCE, "float(genType, genType)"),
    "dot": (op.DOT, "float(genType, genType)"),
    "cross": (op.CROSS, "vec3(vec3, vec3)"),
    "normalize": (op.NORMALIZE, _UNARY),
    "faceforward": (op.FACE_FORWARD, "genType(genType, genType, genType)"),
    "reflect": (op.REFLECT, _BINARY),
    "refract": (op.REFRACT, "genType(genType, genType, float)"),
    "matrixCompMult": (op.MULTIPLY, "matCxR(matCxR, matCxR)"),
    "outerProduct": (op.OUTER_PRODUCT, "matCxR(vecR, vecC) 300"),
    "transpose": (op.TRANSPOSE, "matRxC(matCxR) 300"),
    "determinant": (op.DETERMINANT, "float(mat) 300"),
    "inverse": (op.INVERSE, "mat(mat) 300"),
    "lessThan": (op.LESS, _ORDER),
    "lessThanEqual": (op.LESS_EQUAL, _ORDER),
    "greaterThan": (op.GREATER, _ORDER),
    "greaterThanEqual": (op.GREATER_EQUAL, _ORDER),
    "equal": (op.EQUAL, _ORDER + "; bvec(bvec, bvec)"),
    "notEqual": (op.NOT_EQUAL, _ORDER + "; bvec(bvec, bvec)"),
    "any": (op.ANY, "bool(bvec)"),
    "all": (op.ALL, "bool(bvec)"),
    "not": (op.NOT, "bvec(bvec)"),
    "dFdx": (op.DDX, _DERIVATIVE),
    "dFdy": (op.DDY, _DERIVATIVE),
    "fwidth": (op.FWIDTH, _DERIVATIVE),
    "textureSize": (
        op.TEXTURE_SIZE,
        "ivec2(gsampler2D, int) 300; ivec3(gsampler3D, int) 300; ivec2(gsamplerCube, int) 300;"
        "ivec3(gsampler2DArray, int) 300; ivec2(sampler2DShadow, int) 300; ivec2(samplerCubeShadow, int) 300;"
        "ivec3(sampler2DArrayShadow, int) 300",
    ),
}
_OTHER_OPCODES: Final = {"atan2": op.ATAN2, "select": op.MIX_BOOL}

# What a lookup can read: the result, the sampler and coordinate, and the size of a gradient or offset.
_TARGETS: Final[dict[str, tuple[str, str, int]]] = {
    "2D": ("gvec4", "gsampler2D, vec2", 2),
    "3D": ("gvec4", "gsampler3D, vec3", 3),
    "Cube": ("gvec4", "gsamplerCube, vec3", 3),
    "Array": ("gvec4", "gsampler2DArray, vec3", 2),
    "Shadow": ("float", "sampler2DShadow, vec3", 2),
    "CubeShadow": ("float", "samplerCubeShadow, vec4", 3),
    "ArrayShadow": ("float", "sampler2DArrayShadow, vec4", 2),
    "2DProj3": ("gvec4", "gsampler2D, vec3", 2),
    "2DProj4": ("gvec4", "gsampler2D, vec4", 2),
    "3DProj": ("gvec4", "gsampler3D, vec4", 3),
    "ShadowProj": ("float", "sampler2DShadow, vec4", 2),
    "2DFetch": ("gvec4", "gsampler2D, ivec2", 2),
    "3DFetch": ("gvec4", "gsampler3D, ivec3", 3),
    "ArrayFetch": ("gvec4", "gsampler2DArray, ivec3", 2),
}
_EVERY_TARGET: Final = "2D 3D Cube Array Shadow CubeShadow ArrayShadow"
_PROJECTED: Final = "2DProj3 2DProj4 3DProj ShadowProj"
_PROJECTED_2D: Final = "2DProj3 2DProj4"
_LOD_EXTENSION: Final = "100 GL_EXT_shader_texture_lod"

# The opcode, the targets and the conditions. A name that ends in "Offset" takes one.
_LOOKUPS: Final[dict[str, tuple[Opcode, str, str]]] = {
    "texture": (op.TEXTURE, _EVERY_TARGET, "300"),
    "textureOffset": (op.TEXTURE, "2D 3D Array Shadow", "300"),
    "textureLod": (op.TEXTURE_LOD, "2D 3D Cube Array Shadow", "300"),
    "textureLodOffset": (op.TEXTURE_LOD, "2D 3D Array Shadow", "300"),
    "textureGrad": (op.TEXTURE_GRAD, _EVERY_TARGET, "300"),
    "textureGradOffset": (op.TEXTURE_GRAD, "2D 3D Array Shadow ArrayShadow", "300"),
    "textureProj": (op.TEXTURE_PROJ, _PROJECTED, "300"),
    "textureProjOffset": (op.TEXTURE_PROJ, _PROJECTED, "300"),
    "textureProjLod": (op.TEXTURE_PROJ_LOD, _PROJECTED, "300"),
    "textureProjLodOffset": (op.TEXTURE_PROJ_LOD, _PROJECTED, "300"),
    "textureProjGrad": (op.TEXTURE_PROJ_GRAD, _PROJECTED, "300"),
    "textureProjGradOffset": (op.TEXTURE_PROJ_GRAD, _PROJECTED, "300"),
    "texelFetch": (op.TEXEL_FETCH, "2DFetch 3DFetch ArrayFetch", "300"),
    "texelFetchOffset": (op.TEXEL_FETCH, "2DFetch 3DFetch ArrayFetch", "300"),
    "texture2D": (op.TEXTURE, "2D", "100"),
    "texture2DProj": (op.TEXTURE_PROJ, _PROJECTED_2D, "100"),
    "textureCube": (op.TEXTURE, "Cube", "100"),
    "texture2DLod": (op.TEXTURE_LOD, "2D", "100 vertex"),
    "texture2DProjLod": (op.TEXTURE_PROJ_LOD, _PROJECTED_2D, "100 vertex"),
    "textureCubeLod": (op.TEXTURE_LOD, "Cube", "100 vertex"),
    "texture2DLodEXT": (op.TEXTURE_LOD, "2D", _LOD_EXTENSION + " fragment"),
    "texture2DProjLodEXT": (op.TEXTURE_PROJ_LOD, _PROJECTED_2D, _LOD_EXTENSION + " fragment"),
    "textureCubeLodEXT": (op.TEXTURE_LOD, "Cube", _LOD_EXTENSION + " fragment"),
    "texture2DGradEXT": (op.TEXTURE_GRAD, "2D", _LOD_EXTENSION),
    "texture2DProjGradEXT": (op.TEXTURE_PROJ_GRAD, _PROJECTED_2D, _LOD_EXTENSION),
    "textureCubeGradEXT": (op.TEXTURE_GRAD, "Cube", _LOD_EXTENSION),
}
_WITH_BIAS: Final = {op.TEXTURE: op.TEXTURE_BIAS, op.TEXTURE_PROJ: op.TEXTURE_PROJ_BIAS}

_SCALARS: Final = {"genType": "float", "genIType": "int", "genUType": "uint", "genBType": "bool"}
_VECTORS: Final = {"genType": "vec", "genIType": "ivec", "genUType": "uvec", "genBType": "bvec"}


class Signature:
    """One line of the specification, which may stand for several overloads."""

    def __init__(self, name: str, opcode: Opcode, text: str) -> None:
        result, _, rest = text.strip().partition("(")
        parameters, _, conditions = rest.partition(")")
        self.opcode = opcode
        self.version = 0
        self.stage = ""
        self.extension = ""
        for condition in conditions.split():
            if condition.isdigit():
                self.version = int(condition)
            elif condition.startswith("GL_"):
                self.extension = condition
            elif condition.startswith("="):
                self.opcode = _OTHER_OPCODES[condition[1:]]
            else:
                self.stage = condition
        if self.version == 100:  # it has no integer samplers
            result = result.replace("gvec", "vec")
            parameters = parameters.replace("gsampler", "sampler")
        self.text = f"{result} {name}({parameters})"
        self.has_offset = name.endswith("Offset")
        self.overloads = _expand(parameters.split(", ") + [result])  # the parameters, then the result


_signatures: Final[dict[str, list[Signature]]] = {}


def signatures_of(name: str) -> list[Signature] | None:
    """Those of every version, stage and extension; None if no built-in function has that name."""
    signatures = _signatures.get(name)
    if signatures is not None:
        return signatures
    if name in _FUNCTIONS:
        opcode, texts = _FUNCTIONS[name]
        return _signatures.setdefault(name, [Signature(name, opcode, text) for text in texts.split(";")])
    return _signatures.setdefault(name, _lookup_signatures(name)) if name in _LOOKUPS else None


def function_names(version: int) -> list[str]:
    """For suggestions. It may have a few that the version lacks."""
    return list(_FUNCTIONS) + [name for name, row in _LOOKUPS.items() if row[2].startswith(str(version))]


def _lookup_signatures(name: str) -> list[Signature]:
    opcode, targets, conditions = _LOOKUPS[name]
    signatures: list[Signature] = []
    for target in targets.split():
        result, parameters, size = _TARGETS[target]
        if "Grad" in name:
            parameters += f", vec{size}, vec{size}"
        elif opcode not in _WITH_BIAS:
            parameters += ", int" if opcode is op.TEXEL_FETCH else ", float"
        if name.endswith("Offset"):
            parameters += f", ivec{size}"
        signatures.append(Signature(name, opcode, f"{result}({parameters}) {conditions}"))
        if opcode in _WITH_BIAS and target != "ArrayShadow":
            text = f"{result}({parameters}, float) {conditions} fragment"
            signatures.append(Signature(name, _WITH_BIAS[opcode], text))
    return signatures


def _expand(names: list[str]) -> list[list[Type]]:
    """Each way to give the generic names among `names` one size, or one kind of texel."""
    choices = [_choices(name) for name in names]
    count = max([len(choice) for choice in choices])
    return [[TYPES[choice[i % len(choice)]] for choice in choices] for i in range(count)]


def _choices(name: str) -> list[str]:
    if name in TYPES:
        return [name]
    if name in _SCALARS:
        return [_SCALARS[name]] + [_VECTORS[name] + size for size in "234"]
    if name.startswith("g"):
        return [prefix + name[1:] for prefix in ("", "i", "u")]
    if "C" in name or "R" in name:
        return [name.replace("C", columns).replace("R", rows) for columns in "234" for rows in "234"]
    return [name + size for size in "234"]
