"""Compiles a few lines of HLSL, and gives the instructions as text."""

import re

import translator

GLOBALS = "float4 u, w; int4 n; Texture2D images[3]; SamplerState filter;"


def listing(body, declarations="", **options):
    """`body` is that of a pixel shader with the inputs `a` and `b`."""
    source = f"{GLOBALS}{declarations}\nfloat4 main(float4 a : A, float4 b : B) : SV_Target {{ {body} }}"
    return translator.disassemble(translator.compile_hlsl(source, "ps_5_0", **options).bytecode)


def instructions(body, declarations="", **options):
    """Without declarations, the final `ret` and constants' trailing zeros."""
    lines = re.findall(r"^ *((?!dcl_|ps_)[a-z].*?) *$", listing(body, declarations, **options), re.MULTILINE)
    return [re.sub(r"\.0+\b|(\.\d*?)0+\b", r"\1", line) for line in lines[:-1]]


def opcodes(body, declarations="", **options):
    return " ".join(re.match(r"\w+", line)[0] for line in instructions(body, declarations, **options))


def temporaries(body, declarations=""):
    return int(re.search(r"dcl_temps (\d+)", listing(body, declarations))[1])
