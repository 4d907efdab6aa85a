"""Runs the examples of the API and command pages, and holds the pages to the public surface."""

import re
import shlex
import shutil
from pathlib import Path

import attrs
import pytest

import translator
from translator import reflection
from translator.cli.main import main
from translator.cli.translate import make_parser
from tree_ops.common.driver_constants import DRIVER_TYPES

ROOT = Path(__file__).resolve().parents[2]


def page(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def examples(name, language):
    blocks = re.findall(rf"```{language}\n(.*?)```", page(name), re.DOTALL)
    assert blocks
    return "".join(blocks)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


def test_api_examples_run():
    exec(examples("api.md", "python"), {})


def test_host_contract_example_runs():
    program = translator.link(translator.parse_glsl(Path("examples/lit.vert").read_text(), "vertex"), None)
    variant = eval(examples("host-contract.md", "python"), {"program": program})
    assert variant.startswith(b"DXBC")
    assert variant != program.bytecode("vertex")


def test_command_examples_run():
    for line in examples("command.md", "sh").splitlines():
        assert main(shlex.split(line)[1:]) == 0


def test_refusal_is_shown_as_printed(capsys):
    shown = examples("command.md", "text")
    Path("blur.frag").write_text(f"precision mediump float;\nuniform vec4 color;\n{shown.splitlines()[1]}\n")
    main(["blur.frag"])
    assert capsys.readouterr().err == shown


def test_every_flag_is_documented():
    flags = set(re.findall(r"--[a-z-]+", make_parser().format_help())) - {"--help"}
    assert flags == set(re.findall(r"--[a-z][a-z-]+", page("command.md")))


def test_every_reflection_field_and_driver_constant_is_documented():
    records = [value for value in vars(reflection).values() if isinstance(value, type) and attrs.has(value)]
    names = {field.name for record in records for field in attrs.fields(record)} | set(DRIVER_TYPES)
    assert [name for name in names if f"`{name}`" not in page("host-contract.md")] == []
