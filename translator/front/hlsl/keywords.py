"""HLSL's reserved words, as token kinds. Source: the reference's "Keywords" and "Reserved Words"."""

from itertools import product
from typing import Final

from translator.front.hlsl.type_names import BUILT_IN_TYPES, TEMPLATES
from translator.front.preprocess.tokens import IDENTIFIER, Token

# A declaration starts with one of the first five, or with an identifier.
TYPE_NAME: Final = 64  # a numeric one is no keyword: a declaration in an inner scope may hide it
TEMPLATE: Final = 65  # it may have arguments in angle brackets
STRUCT: Final = 66
MODIFIER: Final = 67
LATER: Final = 68  # a type whose variables are refused by name where they are used

TYPEDEF: Final = 69
BUFFER: Final = 70
NAMESPACE: Final = 71
TECHNIQUE: Final = 72
IF: Final = 73
ELSE: Final = 74
FOR: Final = 75
WHILE: Final = 76
DO: Final = 77
SWITCH: Final = 78
CASE: Final = 79
DEFAULT: Final = 80
BREAK: Final = 81
CONTINUE: Final = 82
DISCARD: Final = 83
RETURN: Final = 84
TRUTH: Final = 85
NULL: Final = 86
REGISTER: Final = 87
PACKOFFSET: Final = 88
STATE_BLOCK: Final = 89
COMPILE: Final = 90
ASM: Final = 91
RESERVED: Final = 92

# These are modifiers in front of a type, and ordinary names anywhere else.
SOFT_MODIFIERS: Final = ("center", "sample", "precise", "globallycoherent")

# The templates of model 5.1, which are ordinary names before it, and the bank of each.
BUFFER_TEMPLATES: Final = {"ConstantBuffer": "b", "TextureBuffer": "t"}
PATCHES: Final = ("InputPatch", "OutputPatch")
# Each rasterizer ordered view, and the UAV that has the same methods.
ORDERED_VIEWS: Final = {
    "RasterizerOrdered" + name[2:]: name
    for name in [*TEMPLATES, "RWByteAddressBuffer"]
    if name.startswith("RW")
}

_WORDS: Final = {
    TEMPLATE: "vector matrix unsigned",
    STRUCT: "struct class interface",
    MODIFIER: "const static uniform extern volatile shared groupshared inline export in out inout "
    "row_major column_major nointerpolation linear centroid noperspective unorm snorm "
    "point line triangle lineadj triangleadj",
    TYPEDEF: "typedef",
    BUFFER: "cbuffer tbuffer",
    NAMESPACE: "namespace",
    TECHNIQUE: "technique10 technique11 fxgroup",
    IF: "if",
    ELSE: "else",
    FOR: "for",
    WHILE: "while",
    DO: "do",
    SWITCH: "switch",
    CASE: "case",
    DEFAULT: "default",
    BREAK: "break",
    CONTINUE: "continue",
    DISCARD: "discard",
    RETURN: "return",
    TRUTH: "true false",
    NULL: "NULL",
    REGISTER: "register",
    PACKOFFSET: "packoffset",
    STATE_BLOCK: "sampler_state stateblock_state",
    COMPILE: "compile compile_fragment",
    ASM: "asm_fragment",
    RESERVED: "auto catch char const_cast delete dynamic_cast enum explicit friend goto long mutable new "
    "operator private protected public reinterpret_cast short signed sizeof static_cast template throw "
    "try typename union using virtual decl",
}
_ANY_CASE: Final = {"technique": TECHNIQUE, "pass": RESERVED, "asm": ASM}

_KINDS: Final[dict[str, int]] = {
    **dict.fromkeys(BUILT_IN_TYPES, TYPE_NAME),
    **dict.fromkeys(TEMPLATES, TEMPLATE),
    **dict.fromkeys([*PATCHES, *ORDERED_VIEWS], LATER),
    **{word: kind for kind, words in _WORDS.items() for word in words.split()},
    **{
        "".join(letters): kind
        for word, kind in _ANY_CASE.items()
        for letters in product(*zip(word, word.upper()))
    },
}
_KINDS_WITH_RANGES: Final = dict.fromkeys(BUFFER_TEMPLATES, TEMPLATE) | _KINDS


def kinds_in(has_ranges: bool) -> dict[str, int]:
    return _KINDS_WITH_RANGES if has_ranges else _KINDS


def is_word(token: Token) -> bool:
    return token.kind == IDENTIFIER or token.kind >= TYPE_NAME
