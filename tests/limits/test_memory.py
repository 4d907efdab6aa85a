"""A server's memory must not grow with the shaders that it has seen."""

import contextlib
import gc
import itertools
import subprocess
import sys
from pathlib import Path

import pytest

import translator
from tests.limits.shapes import SHAPES, refusal, source


def test_nothing_of_a_shader_outlives_it():
    def blocks_after(sizes):
        for size, language, output in itertools.product(sizes, SHAPES, ["bytecode", "hlsl"]):
            assert refusal(source("uniform array", size, language), language, output) is None
        gc.collect()
        gc.collect()  # what a weak table's keys kept alive
        return sys.getallocatedblocks()

    before = blocks_after(range(100, 150))
    assert blocks_after(range(200, 400)) - before < 400


@pytest.mark.parametrize("shape", ["statements", "branches", "loop variables"])
def test_compiling_leaves_no_more_cycles_for_a_longer_shader(shape):
    def garbage_after(size):
        text = source(shape, size, "hlsl")
        gc.collect()
        gc.disable()
        try:
            translator.compile_hlsl(text, "ps_5_0")
            return gc.collect()
        finally:
            gc.enable()

    assert garbage_after(100) <= garbage_after(10) + 10


@pytest.mark.parametrize(
    "write", [translator.compile_hlsl, translator.translate_hlsl, translator.hlsl_to_glsl]
)
@pytest.mark.parametrize(
    "statement",
    ["return tex1Dlod(s, N) + noise(u);", "return (int)u & 1;", "return missing;", "return N * M;"],
)
def test_no_cycle_runs_through_a_tree(write, statement):
    """The collector does not know of nodes, so it would never free one. A kept error could close a cycle."""
    text = f"""sampler s; float u; static const float N = 2, M = N;
        float4 f() {{ {statement} }} float4 main() : COLOR {{ return f(); }}"""

    def blocks_after(count):
        for _ in range(count):
            with contextlib.suppress(translator.CompileError):
                write(text, "ps_3_0")
        gc.collect()
        gc.collect()
        return sys.getallocatedblocks()

    before = blocks_after(20)
    assert blocks_after(50) - before < 200


def _run_with_checks(script):
    """Python's debugging allocator checks each block's edges."""
    folder = str(Path(translator.__file__).parents[1])
    script = f"import sys; sys.path.insert(0, {folder!r}); import translator\n{script}"
    run = subprocess.run([sys.executable, "-P", "-X", "dev", "-c", script], capture_output=True)
    assert run.returncode == 0, run.stderr[:500]


def test_freeing_a_deep_tree_writes_only_to_its_own_memory():
    """Past a depth of 50, Python queues what it frees."""
    text = "float u; float4 main() : SV_Target { return " + "sin(" * 120 + "u" + ")" * 120 + "; }"
    _run_with_checks(f"translator.compile_hlsl({text!r}, 'ps_5_0')")


def test_ladder_that_an_op_made_too_long_is_freed_without_recursion():
    _run_with_checks("""
import threading
from tree_util.build import constant
from tree_util.nodes import Block, If
from tree_util.types import BOOL
ladders, test, body = [None], constant(BOOL, 1), Block([], 0)
for _ in range(100_000):
    ladders[0] = If(test, body, ladders[0], 0)
threading.stack_size(1 << 18)
threading.Thread(target=ladders.clear).start()
""")
