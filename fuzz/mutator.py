"""Mutates shaders by tokens and statements. Few mutants of single bytes get past a parser."""

import random
import re
from typing import Final

_TOKEN: Final = re.compile(rb"\s*(?:[\w.]*\d\.\w*|\w+|[-+*/%<>=!&|^#]+|\S)")
_FAMILIES: Final = [
    family.split()
    for family in (
        b"float int uint bool half double void float2 float3 float4 int2 uint3 bool2 float2x2 float3x4",
        b"float int uint bool vec2 vec3 vec4 ivec2 ivec4 uvec3 bvec2 mat2 mat3 mat4 mat2x3 sampler2D",
        b"const in out inout uniform static varying flat centroid precise groupshared row_major invariant",
        b"+ - * / % << >> < <= == != & | ^ && || , = += *= /= %= <<= ++ -- ! ~",
        b"0 1 2 3 4 -1 31 32 255 4096 65536 2147483647 4294967295u 0u 0.0 1.0 -0.5 1e38 1e-40 true false",
        b"x y w xy yx xx xyz zyx xyzw wwww _m00 _11_22",
        b"break continue return discard",
        b"if while switch",
        b"abs sign floor sqrt log exp sin tan asin normalize length any all transpose determinant ddx dFdx",
        b"min max pow step dot cross mul mod fmod modf reflect distance atan atan2 ldexp",
        b"define undef if ifdef ifndef elif else endif line pragma include error version extension defined",
    )
]
_WRAPPERS: Final = [
    b"if (A > B) { @ }",
    b"if (A == B) { @ } else { @ return; }",
    b"for (int k = 0; k < 3; k++) { @ }",
    b"for (int k = 0; k < int(A); k++) { if (k == 1) continue; @ }",
    b"while (true) { @ if (A != B) break; }",
    b"do { @ } while (false);",
    b"switch (int(A)) { case 0: case 1: @ break; default: @ }",
    b"A = B; @",
]


def mutate(data: bytes, generator: random.Random) -> bytes:
    tokens = _TOKEN.findall(data)
    if not tokens:
        return data
    position = generator.randrange(len(tokens))
    word = tokens[position].strip()
    names = [token for token in tokens if token.strip()[:1].isalpha()] or [b" a"]
    statements = list(re.finditer(rb"(?<=[;{}])[^;{}]*;", data))
    kind = generator.random()
    if kind < 0.35 and statements:
        place = generator.choice(statements)
        variables = [*re.findall(rb"(\w+) *[-+*]?=", data), b"1"]
        wrapper = generator.choice([*_WRAPPERS, b"", b"@ @"])
        wrapper = re.sub(rb"[AB]", lambda _: generator.choice(variables), wrapper).replace(b"@", place[0])
        moved = generator.choice(statements)[0] if generator.random() < 0.3 else b""
        return data[: place.start()] + wrapper + moved + data[place.end() :]
    if kind < 0.5:
        name = generator.choice(names)
        tokens[position] += generator.choice(
            [b"[2]", b"[%s]" % name, b".x", b".yx", b"++", b" * " + name, name]
        )
    else:
        families = [family for family in _FAMILIES if word in family]
        tokens[position] = b" " + generator.choice(generator.choice(families) if families else names)
    return b"".join(tokens)
