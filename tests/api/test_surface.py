"""Pins what users depend on. A change here breaks them, unless it only adds."""

import ast
import inspect
import re
import subprocess
import sys
from pathlib import Path

import attrs
import pytest

import translator
from translator import reflection
from translator.cli.main import SUBCOMMANDS
from translator.cli.translate import make_parser

ROOT = Path(__file__).resolve().parents[2]
LAYERS = ["tree_util", "tree_ops", "translator", "conformance"]


def test_public_names():
    expected = """
        CompileError CompiledShader Diagnostic HlslOptions Include Limits LinkError PreprocessedSource Program
        Reflection Shader compile_hlsl disassemble is_compiled link parse_glsl preprocess_hlsl
        reflect_bytecode strip_bytecode translate_hlsl"""
    assert sorted(translator.__all__) == expected.split()
    assert all(callable(getattr(translator, name)) for name in translator.__all__)


@pytest.mark.parametrize(
    ("function", "parameters"),
    [
        (translator.parse_glsl, "text stage spec extensions limits name"),
        (translator.link, "vertex fragment attribute_locations feedback_varyings feedback_mode"),
        (translator.Shader.transformed, "self op"),
        (translator.Program.hlsl, "self stage model primitive integer_attributes dump"),
        (translator.Program.bytecode, "self stage model primitive integer_attributes dump"),
        (translator.Program.reflect, "self model"),
    ],
)
def test_parameters(function, parameters):
    assert list(inspect.signature(function).parameters) == parameters.split()


def test_flags_and_subcommands():
    expected = """
        --bind --dump-ir --dump-tree --emit --extension --feedback --feedback-mode --help --integer-attribute
        --limit --model --output --spec --stage --version"""
    assert sorted(set(re.findall(r"--[a-z-]+", make_parser().format_help()))) == expected.split()
    assert list(SUBCOMMANDS) == ["fxc", "batch", "serve", "explain"]


JSON_FIELDS = {
    "Reflection": """version model attributes uniforms blocks constant_buffers driver_constants outputs
        writes_depth geometry_primitives point_sprites feedback_mode feedback_varyings stream_output
        stream_output_strides""",
    "Attribute": "name type size location semantic semantic_index",
    "Uniform": "name type size placements samplers block offset array_stride matrix_stride row_major",
    "Placement": "stage slot offset array_stride matrix_stride",
    "SamplerPlacement": "stage view texture sampler depth_sampler state",
    "UniformBlock": "name data_size placements",
    "BlockPlacement": "stage slot",
    "ConstantBuffer": "stage slot size",
    "DriverConstant": "name type stage slot offset",
    "Output": "name type size location",
    "FeedbackVarying": "name type size",
    "StreamOutputEntry": "semantic semantic_index start_component component_count output_slot",
}


@pytest.mark.parametrize("record", JSON_FIELDS)
def test_json_fields(record):
    assert list(attrs.fields_dict(getattr(reflection, record))) == JSON_FIELDS[record].split()


@pytest.mark.parametrize("layer", LAYERS[:-1])
def test_imports_point_one_way(layer):
    above = LAYERS[LAYERS.index(layer) + 1 :]
    for path in (ROOT / layer).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                names = (
                    [node.module or ""] if isinstance(node, ast.ImportFrom) else [a.name for a in node.names]
                )
                assert not [name for name in names if name.split(".")[0] in above], path


def test_importing_the_package_loads_nothing_else():
    script = "import sys, translator; print(*[m for m in sys.modules if m.startswith(('tr', 'attr'))])"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert set(loaded.split()) <= {"translator", "traceback"}
