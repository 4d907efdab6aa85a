"""The plain build gives the same bytes as the installed one: without a C compiler, and on Windows."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import attrs
import mypy_extensions
import pytest

import translator
from translator.cli.main import main

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = [str(ROOT / "examples/lit.vert"), str(ROOT / "examples/lit.frag")]
MATERIAL = ["/DLIGHTS=3", "/DTAPS=8", "/DFEATURES=63", str(ROOT / "benchmarks/material.hlsl")]
SPRITE = str(ROOT / "examples/cmake/shaders/sprite.hlsl")


def commands(folder):
    folder.mkdir()
    return [
        [*PROGRAM, "-o", str(folder)],
        ["fxc", "/T", "ps_5_0", "/Fo", str(folder / "material.cso"), *MATERIAL],
        ["fxc", "/T", "ps_4_0_level_9_3", "/E", "sprite_ps", "/Fo", str(folder / "sprite.cso"), SPRITE],
    ]


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def expected(tmp_path):
    assert [main(command) for command in commands(tmp_path / "expected")] == [0, 0, 0]
    return contents(tmp_path / "expected")


def test_source_distribution_installs_without_a_c_compiler(tmp_path, expected):
    environment = {**os.environ, "CC": "false"}
    environment.pop("PYTHONPATH", None)
    environment.pop("SHADER_TRANSLATOR_PLAIN", None)

    def run(*command):
        return subprocess.check_output(command, env=environment, cwd=tmp_path, text=True)

    shutil.copytree(ROOT, tmp_path / "source", ignore=shutil.ignore_patterns(".*", "build", "*.egg-info"))
    run(sys.executable, "-m", "build", "--sdist", "--outdir", ".", "source")
    run(sys.executable, "-m", "venv", "venv")
    run("venv/bin/pip", "install", *tmp_path.glob("*.tar.gz"))

    assert "plain" in run("venv/bin/shader-translator", "--version")
    assert "/Fo" in run("venv/bin/shader-translator-fxc", "/?")
    for command in commands(tmp_path / "actual"):
        run("venv/bin/shader-translator", *command)
    assert contents(tmp_path / "actual") == expected
    typed = {path.parent.name for path in tmp_path.glob("venv/lib/*/site-packages/*/py.typed")}
    assert typed >= {"translator", "tree_ops", "tree_util", "conformance"}


def test_windows_python_writes_the_same_bytes(tmp_path, expected, direct3d):
    packages = [str(Path(module.__path__[0]).parent) for module in (translator, attrs)]
    packages.append(str(Path(mypy_extensions.__file__).parent))
    script = f"""
import sys
assert sys.platform == "win32"
sys.path += {packages!r}
from translator.cli.main import main
assert [main(command) for command in {commands(tmp_path / "actual")!r}] == [0, 0, 0]
"""
    direct3d.run(exec, script, {})
    assert contents(tmp_path / "actual") == expected
