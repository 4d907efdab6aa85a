import json
import re
import subprocess
import sys
from pathlib import Path

BENCHMARKS = Path(__file__).parents[2] / "benchmarks"
PROGRAM = {
    "id": "engine/solid#1",
    "webgl": 1,
    "extensions": [],
    "vertex": "attribute vec4 p; void main() { gl_Position = p; }",
    "fragment": "uniform highp vec4 u; void main() { gl_FragColor = u; }",
    "bind_attrib_locations": {},
    "ok": True,
}


def test_benchmark_counts_the_instructions_in_both_listings(direct3d, tmp_path):
    programs = tmp_path / "programs.jsonl"
    programs.write_text(f"{json.dumps(PROGRAM)}\n" * 2)
    options = ["--programs", programs, "--repeat=1", "--rows", "--listings", tmp_path]
    output = subprocess.check_output([sys.executable, BENCHMARKS, "glsl", "hlsl", *options], text=True)
    assert output.count("1 programs; geometric mean time") == 2
    counts = re.search(r"(\d+) / *(\d+) instructions", output).groups()
    for side, count in zip(("ours", "fxc"), counts):
        listing = (tmp_path / f"engine_solid#1.glsl.{side}.asm").read_text()
        assert int(count) == sum(map(int, re.findall(r"Approximately (\d+) instruction", listing)))
