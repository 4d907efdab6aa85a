"""Whatever goes wrong with the compiled build, `setup.py` gives plain Python and says so."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

# Stands in for mypyc, which takes minutes. One extension builds, and the other has the source given.
MYPYC = """
from pathlib import Path
from setuptools import Extension
from __main__ import RARE_CALLS

def mypycify(*arguments, **options):
    {step}
    declarations = "".join(f"void {{name}}(void);" for name in RARE_CALLS.split())
    Path("good.c").write_text("int good;")
    Path("__native_a.c").write_text({source!r})
    Path(f"__native_{{options['group_name']}}.h").write_text(declarations)
    Path(f"__native_internal_{{options['group_name']}}.h").write_text("extern int CPyPy_f(void);")
    return [Extension("group", ["__native_a.c"]), Extension("package.module", ["good.c"])]
"""


def build(folder, step="pass", source="int a;"):
    """Gives the endings of the files that would be installed, and the messages."""
    shutil.copy(Path(__file__).parents[2] / "setup.py", folder)
    files = {
        "package/__init__.py": "",
        "setup.cfg": "[options]\npackages = package",
        "mypyc/__init__.py": "",
        "mypyc/build.py": MYPYC.format(step=step, source=source),
    }
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    environment = {name: value for name, value in os.environ.items() if name != "SHADER_TRANSLATOR_PLAIN"}
    environment["PYTHONPATH"] = str(folder)  # PYTHONSAFEPATH would otherwise hide the stand-in
    command = [sys.executable, "setup.py", "build", "--build-lib", "lib"]
    result = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return sorted(path.suffix for path in (folder / "lib").rglob("*.*")), result.stderr


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ({"step": "raise SystemExit(1)"}, "mypyc failed (SystemExit"),
        ({"step": "import absent"}, "mypyc failed (ModuleNotFoundError"),
        ({"source": "#error out of memory"}, "the C compiler failed"),
    ],
)
def test_failure_leaves_plain_python_and_no_part_of_the_compiled_build(tmp_path, fault, reason):
    endings, messages = build(tmp_path, **fault)
    assert endings == [".py"]
    assert (reason if shutil.which("cc") else "no C compiler works here") in messages
    assert "installing as plain Python" in messages


@pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")
def test_success_is_compiled(tmp_path):
    endings, messages = build(tmp_path)
    assert endings == [".py", ".so", ".so"]
    assert "plain Python" not in messages


@pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")
def test_acyclic_class_that_would_still_be_queued_is_not_built(tmp_path):
    endings, messages = build(tmp_path, source="void f(void) { g(); CPy_TRASHCAN_BEGIN(self, f) }")
    assert endings == [".py"]
    assert "an acyclic class is freed in an unknown way" in messages
