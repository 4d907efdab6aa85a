"""A call leaves the garbage collector as it found it."""

import contextlib
import gc

import pytest

import translator


@pytest.mark.parametrize("is_enabled", [True, False])
@pytest.mark.parametrize("source", ["float4 main() : SV_Target { return 1; }", "refused"])
def test_collector_is_left_as_it_was(is_enabled, source, request):
    request.addfinalizer(gc.enable)
    (gc.enable if is_enabled else gc.disable)()
    with contextlib.suppress(translator.CompileError):
        translator.compile_hlsl(source, "ps_5_0")
    assert gc.isenabled() is is_enabled
