"""ANGLE with FXC on Direct3D 11: the peer of the benchmarks, and a source of real HLSL."""

import ctypes
import dataclasses
import functools
import re
import struct
import time
from collections.abc import Mapping, Sequence
from typing import Any

from conformance.windows import fxc
from conformance.windows.com import Direct3DError, export, library, words

_NONE = 0x3038
_PLATFORM_ANGLE, _PLATFORM_TYPE, _DIRECT3D_11 = 0x3202, 0x3203, 0x3208
_CLIENT_VERSION, _WEBGL, _ALL_EXTENSIONS = 0x3098, 0x33AC, 0x345F
_PROGRAM_CACHE, _VERSION_UPGRADE = 0x3459, 0x3483
_VERTEX_SHADER, _FRAGMENT_SHADER = 0x8B31, 0x8B30
_LINK_STATUS, _BINARY_LENGTH, _TRANSLATED_LENGTH = 0x8B82, 0x8741, 0x93A0
_INTERLEAVED, _SEPARATE = 0x8C8C, 0x8C8D
_STAGES = ("fragment", "vertex", "geometry")  # by DXBC's program type
_FXC_INPUT = re.compile(r"// COMPILER INPUT HLSL BEGIN\n(.*?)// COMPILER INPUT HLSL END", re.DOTALL)


@dataclasses.dataclass(frozen=True)
class AngleProgram:
    seconds: float  # both compiles and the link
    hlsl: dict[str, str]  # what FXC was given, by stage
    bytecode: dict[str, bytes]  # lacks a stage whose HLSL FXC refused


def _egl(name: str, *arguments: object) -> int:
    return int(export("libEGL.dll", "egl" + name, *arguments, result=ctypes.c_uint64))


def _gl(name: str, *arguments: object) -> Any:
    return export("libGLESv2.dll", "gl" + name, *arguments)


@functools.cache
def _display() -> int:
    # ANGLE finds the other two by name, so they must be loaded already.
    library(fxc.DLL)
    library("libGLESv2.dll")
    display = _egl("GetPlatformDisplayEXT", _PLATFORM_ANGLE, None, words(_PLATFORM_TYPE, _DIRECT3D_11, _NONE))
    if not _egl("Initialize", display, None, None) & 1:
        raise Direct3DError("ANGLE could not open Direct3D 11")
    return display


@functools.cache
def _context(webgl: int) -> int:
    attributes = {
        _CLIENT_VERSION: webgl + 1,
        _WEBGL: 1,
        _ALL_EXTENSIONS: 1,
        _PROGRAM_CACHE: 0,
        _VERSION_UPGRADE: 0,
    }
    flat = [word for pair in attributes.items() for word in pair]
    context = _egl("CreateContext", _display(), None, None, words(*flat, _NONE))
    if not context:
        raise Direct3DError(f"ANGLE could not make a WebGL {webgl} context")
    return context


def _integer(function: str, handle: int, name: int) -> int:
    value = ctypes.c_int32()
    _gl(function, handle, name, ctypes.byref(value))
    return value.value


def _string(function: str, handle: int, size: int = 4096) -> str:
    text = ctypes.create_string_buffer(size + 1)
    _gl(function, handle, size + 1, None, text)
    return text.value.decode(errors="replace")


def _strings(texts: Sequence[str]) -> object:
    return (ctypes.c_char_p * len(texts))(*[text.encode() for text in texts])


def _blobs(program: int) -> dict[str, bytes]:
    size = _integer("GetProgramiv", program, _BINARY_LENGTH)
    binary = ctypes.create_string_buffer(size)
    _gl("GetProgramBinaryOES", program, size, None, ctypes.byref(ctypes.c_uint32()), binary)
    data = binary.raw
    blobs: dict[str, bytes] = {}
    for match in re.finditer(rb"DXBC.{16}\x01\0\0\0(.{4})", data, re.DOTALL):
        blob = data[match.start() :][: int.from_bytes(match[1], "little")]
        for offset in struct.unpack_from(f"<{blob[28]}I", blob, 32):
            if blob[offset : offset + 4] in (b"SHDR", b"SHEX"):
                blobs.setdefault(_STAGES[blob[offset + 10]], blob)
    return blobs


def _fxc_input(shader: int) -> str:
    size = _integer("GetShaderiv", shader, _TRANSLATED_LENGTH)
    match = _FXC_INPUT.search(_string("GetTranslatedShaderSourceANGLE", shader, size))
    return match[1] if match else ""


def link(
    vertex: str,
    fragment: str,
    webgl: int,
    attribute_locations: Mapping[str, int],
    feedback_varyings: Sequence[str],
    feedback_mode: str,
) -> AngleProgram:
    _egl("MakeCurrent", _display(), None, None, _context(webgl))
    program = _gl("CreateProgram")
    shaders = {
        "vertex": _gl("CreateShader", _VERTEX_SHADER),
        "fragment": _gl("CreateShader", _FRAGMENT_SHADER),
    }
    try:
        for shader, source in zip(shaders.values(), (vertex, fragment)):
            _gl("ShaderSource", shader, 1, _strings([source]), None)
            _gl("AttachShader", program, shader)
        for name, location in attribute_locations.items():
            _gl("BindAttribLocation", program, location, name.encode())
        if feedback_varyings:
            mode = _SEPARATE if feedback_mode == "separate" else _INTERLEAVED
            _gl(
                "TransformFeedbackVaryings",
                program,
                len(feedback_varyings),
                _strings(feedback_varyings),
                mode,
            )
        start = time.perf_counter()
        for shader in shaders.values():
            _gl("CompileShader", shader)
        _gl("LinkProgram", program)
        linked = _integer("GetProgramiv", program, _LINK_STATUS)
        seconds = time.perf_counter() - start
        if not linked:
            logs = [_string("GetShaderInfoLog", shader) for shader in shaders.values()]
            raise Direct3DError("".join(logs) + _string("GetProgramInfoLog", program))
        hlsl = {stage: _fxc_input(shader) for stage, shader in shaders.items()}
        return AngleProgram(seconds, hlsl, _blobs(program))
    finally:
        _gl("DeleteProgram", program)
        for shader in shaders.values():
            _gl("DeleteShader", shader)
