"""Compiles the translator with mypyc, as one group, where a C compiler works.

Anywhere else, or with SHADER_TRANSLATOR_PLAIN=1, the same source installs as plain Python.
"""

import os
import tempfile
from pathlib import Path

from setuptools import Distribution, Extension, setup
from setuptools.errors import BaseError, CCompilerError


def compiled_sources() -> list[str]:
    """All but the API, the command and modules of attrs records, which mypyc would not speed up."""
    folders = [Path("tree_util"), Path("tree_ops"), *Path("translator").glob("*/")]
    paths = [path for folder in folders if folder.name != "cli" for path in folder.rglob("*.py")]
    return sorted(path.as_posix() for path in paths if path.name != "__init__.py")


def can_compile() -> bool:
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "probe.c")
        source.write_text("#include <Python.h>\nPyMODINIT_FUNC PyInit_probe(void) { return NULL; }\n")
        command = Distribution({"ext_modules": [Extension("probe", [str(source)])]}).get_command_obj(
            "build_ext"
        )
        command.build_lib = command.build_temp = folder
        try:
            command.ensure_finalized()
            command.run()
        except (BaseError, CCompilerError):
            return False
    return True


if os.environ.get("SHADER_TRANSLATOR_PLAIN") or not can_compile():
    setup()
else:
    from mypyc.build import mypycify

    options = ["--config-file=", "--strict", "--follow-imports=silent"]
    # Level 2 takes the C compiler over twice as long, for code that is about 3% faster.
    extensions = mypycify(
        [*options, *compiled_sources()], opt_level="1", debug_level="0", group_name="shader_translator"
    )
    setup(ext_modules=extensions, options={"build_ext": {"parallel": os.cpu_count()}})
