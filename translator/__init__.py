"""Translates GLSL ES and HLSL shaders to HLSL text and Direct3D bytecode. See `docs/api.md`.

Each name loads its module on first use, since a build system starts the command once per shader.
"""

from importlib import import_module

TYPE_CHECKING = False  # so that the command can quieten the collector before `typing` loads
if TYPE_CHECKING:
    from translator.api.bytecode import (
        disassemble,
        get_bytecode_part,
        reflect_bytecode,
        set_bytecode_part,
        strip_bytecode,
        verify_root_signature,
    )
    from translator.api.glsl_output import GlslText
    from translator.api.hlsl import (
        CompiledShader,
        HlslOptions,
        Include,
        PreprocessedSource,
        compile_hlsl,
        parse_hlsl,
        preprocess_hlsl,
        translate_hlsl,
    )
    from translator.api.hlsl_to_glsl import GlslTranslation, hlsl_to_glsl
    from translator.api.program import Program, link
    from translator.api.shader import Shader, parse_glsl
    from translator.base.diagnostics import CompileError, Diagnostic, LinkError
    from translator.base.limits import Limits
    from translator.base.runtime import is_compiled
    from translator.reflection import Reflection

__version__ = "0.1.0"

__all__ = [
    "CompileError",
    "CompiledShader",
    "Diagnostic",
    "GlslText",
    "GlslTranslation",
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
    "get_bytecode_part",
    "hlsl_to_glsl",
    "is_compiled",
    "link",
    "parse_glsl",
    "parse_hlsl",
    "preprocess_hlsl",
    "reflect_bytecode",
    "set_bytecode_part",
    "strip_bytecode",
    "translate_hlsl",
    "verify_root_signature",
]

_EXPORTS = {
    "api.bytecode": (
        "disassemble",
        "get_bytecode_part",
        "reflect_bytecode",
        "set_bytecode_part",
        "strip_bytecode",
        "verify_root_signature",
    ),
    "base.diagnostics": ("CompileError", "Diagnostic", "LinkError"),
    "api.glsl_output": ("GlslText",),
    "api.hlsl": (
        "CompiledShader",
        "HlslOptions",
        "Include",
        "PreprocessedSource",
        "compile_hlsl",
        "parse_hlsl",
        "preprocess_hlsl",
        "translate_hlsl",
    ),
    "api.hlsl_to_glsl": ("GlslTranslation", "hlsl_to_glsl"),
    "base.limits": ("Limits",),
    "api.program": ("Program", "link"),
    "reflection": ("Reflection",),
    "base.runtime": ("is_compiled",),
    "api.shader": ("Shader", "parse_glsl"),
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
