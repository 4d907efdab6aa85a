"""Translates GLSL ES and HLSL shaders to HLSL text and Direct3D bytecode. See `docs/api.md`.

Each name loads its module on first use, since a build system starts the command once per shader.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from translator.bytecode import disassemble, reflect_bytecode, strip_bytecode
    from translator.diagnostics import CompileError, Diagnostic, LinkError
    from translator.hlsl_api import (
        CompiledShader,
        HlslOptions,
        Include,
        PreprocessedSource,
        compile_hlsl,
        preprocess_hlsl,
        translate_hlsl,
    )
    from translator.options import Limits
    from translator.program import Program, link
    from translator.reflection import Reflection
    from translator.runtime import is_compiled
    from translator.shader import Shader, parse_glsl

__version__ = "0.1.0"

__all__ = [
    "CompileError",
    "CompiledShader",
    "Diagnostic",
    "HlslOptions",
    "Include",
    "Limits",
    "LinkError",
    "PreprocessedSource",
    "Program",
    "Reflection",
    "Shader",
    "compile_hlsl",
    "disassemble",
    "is_compiled",
    "link",
    "parse_glsl",
    "preprocess_hlsl",
    "reflect_bytecode",
    "strip_bytecode",
    "translate_hlsl",
]

_EXPORTS = {
    "bytecode": ("disassemble", "reflect_bytecode", "strip_bytecode"),
    "diagnostics": ("CompileError", "Diagnostic", "LinkError"),
    "hlsl_api": (
        "CompiledShader",
        "HlslOptions",
        "Include",
        "PreprocessedSource",
        "compile_hlsl",
        "preprocess_hlsl",
        "translate_hlsl",
    ),
    "options": ("Limits",),
    "program": ("Program", "link"),
    "reflection": ("Reflection",),
    "runtime": ("is_compiled",),
    "shader": ("Shader", "parse_glsl"),
}


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        for module, names in _EXPORTS.items():
            if name in names:
                globals()[name] = getattr(import_module(f"translator.{module}"), name)
                return globals()[name]
        raise AttributeError(f"module 'translator' has no attribute {name!r}")
