import ctypes
import operator
import platform
import shutil
import time

import pytest

from conformance import installation
from conformance.direct3d import Direct3DError, Unavailable, WorkerDied
from conformance.validation import validate

SOLID = "float4 tint; float4 main() : SV_Target { return tint; }"


def test_worker_is_windows_python(direct3d):
    assert direct3d.run(platform.system) == "Windows"


def test_exception_reaches_the_caller(direct3d):
    with pytest.raises(ZeroDivisionError):
        direct3d.run(operator.truediv, 1, 0)


@pytest.mark.parametrize("crash", [(exec, "import os; os._exit(3)"), (ctypes.string_at, 8)])
def test_worker_is_replaced_after_a_crash(direct3d, crash):
    with pytest.raises(WorkerDied, match="crashed"):
        direct3d.run(*crash)
    assert direct3d.run(operator.add, 1, 2) == 3


def test_worker_is_replaced_after_a_hang(direct3d, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(WorkerDied, match="no answer"):
        patch.setattr(direct3d, "timeout", 0.2)
        direct3d.run(time.sleep, 600)
    assert direct3d.run(operator.add, 1, 2) == 3


def test_fxc_gives_its_verdict_and_message(direct3d):
    refused = direct3d.compile("float4 main() : SV_Target { return TINT; }", "ps_5_0")
    assert refused.bytecode is None
    assert "error X3004" in refused.messages
    assert direct3d.compile(
        "float4 main() : SV_Target { return TINT; }", "ps_5_0", defines={"TINT": "1"}
    ).bytecode


def test_reflection_names_the_constants(direct3d):
    (buffer,) = direct3d.reflect(direct3d.bytecode(SOLID, "ps_5_0"))["constant_buffers"]
    assert [(each["name"], each["offset"], each["size"]) for each in buffer["variables"]] == [("tint", 0, 16)]


def test_validation_refuses_a_bad_checksum(direct3d):
    bytecode = direct3d.bytecode(SOLID, "ps_5_0")
    validate(direct3d, bytecode)
    with pytest.raises(Direct3DError):
        validate(direct3d, bytecode[:4] + bytes(16) + bytecode[20:])


def test_assembler_refuses_a_swizzle_that_the_profile_lacks(direct3d):
    listing = "ps_2_0\nmov r0, c0.{}\nmov oC0, r0\n"
    assert direct3d.assemble(listing.format("wzyx")).bytecode
    assert direct3d.assemble(listing.format("yxwz")).bytecode is None


def test_angle_gives_hlsl_and_bytecode_for_both_stages(direct3d):
    program = direct3d.angle(
        "attribute vec4 p; void main() { gl_Position = p; }", "void main() { gl_FragColor = vec4(1); }", 1
    )
    for stage, profile in (("vertex", "vs_5_0"), ("fragment", "ps_5_0")):
        assert profile in direct3d.disassemble(program.bytecode[stage])
        assert direct3d.compile(program.hlsl[stage], profile).bytecode


def test_missing_system_packages_are_named(monkeypatch):
    monkeypatch.setattr(installation, "ON_WINDOWS", False)
    monkeypatch.setattr(platform, "system", lambda: "Linux")
    monkeypatch.setattr(platform, "machine", lambda: "x86_64")
    monkeypatch.setattr(shutil, "which", lambda name: None)
    with pytest.raises(Unavailable, match=r"apt-get install .*wine wine64 xvfb"):
        installation.check_requirements()
