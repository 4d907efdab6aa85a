"""Compiles the translator with mypyc, as one group, where that works.

After any failure, or with SHADER_TRANSLATOR_PLAIN=1, the same source installs as plain Python.
"""

import os
import re
import subprocess
import sys
import sysconfig
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from setuptools import Distribution, Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import BaseError, CCompilerError

GROUP = "shader_translator"
JOBS = min(os.cpu_count() or 1, 8)

# The way from GLSL ES and HLSL to bytecode and to HLSL text. Every other folder stays plain Python.
HOT = """
    tree_util/*  tree_ops/*  tree_ops/{direct3d,fxc,hlsl,safety,text}/*
    translator/base/{codes,profiles,refusals,reservations,runtime}
    translator/formats/{chunk,variables}  translator/formats/d3d9/{isa,slots}
    translator/formats/dxbc/{checksum,container,isa,opcodes,statistics}
    translator/front/*  translator/front/*/*  translator/linker/*  translator/gl_on_d3d/*
    translator/backend/*  translator/backend/*/*  translator/emit/{listing,names}  translator/emit/hlsl/*
"""
# What those folders load late, for rare features, and that does little work for each line of a shader.
COLD = """
    tree_util/{printer,validator,operand_rules}
    tree_ops/direct3d/{bind_memory_arguments,bind_separate_resources,byte_places,byte_transfers,emulated_bits}
    tree_ops/direct3d/{expand_built_ins,expand_double_functions,gathers,interlocked,lower_*,memory_views}
    tree_ops/direct3d/{pass_streams,resize_input_patch,select_array_elements,select_indexed_objects}
    tree_ops/direct3d/{serialize_invocations,split_at_barriers,unpack_tight_blocks}
    translator/front/glsl/{compatibility,later_*,memory_functions,vulkan}
    translator/front/hlsl/{clip_planes,effect*,interfaces,method_objects,root_signature,tessellation}
    translator/front/preprocess/printer
    translator/linker/{feedback_layouts,fixed_function,plain_interface}
    translator/backend/{hull,state_expressions}  translator/backend/abi/{patch_signatures,register_spaces}
    translator/backend/ir/{printer,register_check,validator}
    translator/backend/lower/{descriptors,tessellation_factors}  translator/backend/passes/doubles
    translator/backend/sm2/preshader  translator/backend/sm4/{doubles,hull_encoder}
    translator/gl_on_d3d/{geometry_entry,memory*,tessellation_entries,vulkan_reflection}
"""
# The busiest modules. Level 2 takes the C compiler twice as long, so only these get it. Each entry is one
# file of C, so that its modules' small functions are inlined into each other.
HOTTEST = {
    "front": """
        tree_util/{build,nodes,symbols,types,walk}  translator/front/token_reader
        translator/front/preprocess/{expander,preprocessor,scanner,tokens,words}
        translator/front/glsl/{calls,context,expressions,operators,scopes,specifiers,state}
        translator/front/hlsl/{declarators,expressions,names,parser,scopes,type_syntax}
    """,
    "back": """
        translator/backend/ir/{builder,homes,lane_index,lanes,nodes,simplify}
        translator/backend/lower/{expressions,state,variables}  translator/backend/sm4/{encoder,operands}
        translator/backend/passes/{allocation,intervals,liveness,packing,scheduling,slotting,vectorising}
        translator/formats/dxbc/checksum
    """,
}
# For the group's library, where the C compiler takes them. The second moves `RARE_CALLS` aside.
LAYOUT_FLAGS = ["-fno-plt", "-freorder-blocks-and-partition"]
# What mypyc's code calls only for errors and long integers.
RARE_CALLS = """
    CPy_AddTraceback  CPy_TypeErrorTraceback  CPy_AttributeError  CPy_TypeError  CPy_DecRef  CPy_XDecRef
    CPyTagged_IncRef  CPyTagged_DecRef  CPyTagged_XDecRef  CPyTagged_Add_  CPyTagged_Subtract_
    CPyTagged_Multiply_  CPyTagged_BitwiseLongOp_  CPyTagged_IsLt_  CPyTagged_IsEq_  CPyTagged_Lshift_
    CPyTagged_Rshift_  PyErr_SetString
"""


def find_modules(patterns: str) -> set[str]:
    """A pattern is a glob without `.py`, with at most one pair of braces, as in a shell."""
    found: set[str] = set()
    for pattern in patterns.split():
        head, _, rest = pattern.partition("{")
        choices, _, tail = rest.partition("}")
        for choice in choices.split(","):
            found |= {path.as_posix() for path in Path().glob(f"{head}{choice}{tail}.py")}
    return {path for path in found if not path.endswith("__init__.py")}


def compiled_sources() -> list[str]:
    return sorted(find_modules(HOT) - find_modules(COLD))


def can_compile(*flags: str) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "probe.c")
        source.write_text("#include <Python.h>\nPyMODINIT_FUNC PyInit_probe(void) { return NULL; }\n")
        probe = Extension("probe", [str(source)], extra_compile_args=list(flags))
        distribution = Distribution({"ext_modules": [probe]})
        command = distribution.get_command_obj("build_ext")
        command.build_lib = command.build_temp = folder
        try:
            command.ensure_finalized()
            command.run()
        except (BaseError, CCompilerError):
            return False
    return True


def announce_plain_build(reason: str) -> None:
    print(f"shader-translator: {reason}; installing as plain Python, which is slower", file=sys.stderr)


def hints_for_gcc(folder: Path) -> str:
    """A third of the C runs once, on import, or only unpacks the arguments of a call from Python.

    Much of the rest handles errors and long integers, and would crowd the usual paths out of the cache.
    """
    header = f"__native_internal_{GROUP}.h"
    glue = re.findall(r"^(extern .*(?:__top_level__\(|CPyPy_).*);$", (folder / header).read_text(), re.M)
    lines = ["#if defined(__GNUC__) && !defined(__clang__)"]
    lines += [f'#include "__native_{GROUP}.h"', f'#include "{header}"']
    lines += [f'{declaration} __attribute__((optimize("O0")));' for declaration in glue]
    lines += [f"extern __typeof__({name}) {name} __attribute__((cold));" for name in RARE_CALLS.split()]
    return "\n".join([*lines, "#endif", ""])


def free_acyclic_objects_at_once(code: str) -> str:
    """mypyc queues any object that is freed deep in a tree, through a header that an acyclic one lacks."""
    code = re.sub(r"\{\s+CPy_TRASHCAN_BEGIN.*((?:\n.*){2})\n.*CPy_TRASHCAN_END.*", r"{\1", code)
    if code.count("CPy_TRASHCAN_BEGIN") > code.count("PyObject_GC_UnTrack(self)"):
        raise ValueError("an acyclic class is freed in an unknown way")
    return code


def bundle_modules(library: Extension) -> None:
    """Each module's C file includes the whole group's declarations, so a few bundles build much sooner."""
    modules = [Path(source) for source in library.sources if Path(source).name.startswith("__native_")]
    modules.sort(key=lambda path: path.stat().st_size)
    library.sources = [source for source in library.sources if Path(source) not in modules]
    library.depends += map(str, modules)
    for module in modules:
        module.write_text(free_acyclic_objects_at_once(module.read_text("utf-8")), "utf-8")
    preamble = hints_for_gcc(modules[0].parent)
    bundles: dict[str, list[Path]] = {}
    for name, patterns in HOTTEST.items():
        files = {f"__native_{path[:-3].replace('/', '___')}.c" for path in find_modules(patterns)}
        bundles[f"hottest_{name}"] = [module for module in modules if module.name in files]
    others = [module for module in modules if not any(module in bundle for bundle in bundles.values())]
    bundles = {f"bundle_{number}": others[number :: 2 * JOBS] for number in range(2 * JOBS)} | bundles
    for name, members in bundles.items():
        bundle = modules[0].with_name(f"{name}.c")
        bundle.write_text(preamble + "".join([f'#include "{module.name}"\n' for module in members]))
        library.sources.append(str(bundle))


class BuildInParallel(build_ext):
    """setuptools builds several extensions at once, but one extension's files in turn."""

    def build_extensions(self) -> None:
        compile_in_turn = self.compiler.compile
        is_unix = self.compiler.compiler_type == "unix"
        if is_unix and self.extensions and can_compile("-Werror", *LAYOUT_FLAGS):
            library = self.extensions[0]
            library.extra_compile_args = library.extra_compile_args + LAYOUT_FLAGS
        with ThreadPoolExecutor(JOBS) as pool:

            def compile_at_once(sources: list[str], extra_postargs: list[str], **options: Any) -> list[str]:
                def compile_one(source: str) -> str:
                    is_hot = Path(source).name.startswith("hottest_") or source.endswith("_ops.c")
                    flags = extra_postargs + ["-O2"] * (is_unix and is_hot)
                    return compile_in_turn([source], extra_postargs=flags, **options)[0]

                return list(pool.map(compile_one, sources))

            self.compiler.compile = compile_at_once
            self.parallel = JOBS
            try:
                self.precompile_python_header()
                super().build_extensions()
            except Exception as error:
                announce_plain_build(f"the C compiler failed ({error})")
                # A module that did build would shadow its source, and then miss the rest of the group.
                for extension in self.extensions:
                    Path(self.get_ext_fullpath(extension.name)).unlink(missing_ok=True)
                self.extensions = []

    def precompile_python_header(self) -> None:
        """Each module has a stub of a few lines, for which GCC would otherwise parse that header again."""
        stubs = self.extensions[1:]
        if stubs and self.compiler.compiler_type == "unix":
            folder = Path(self.build_temp, "precompiled")
            folder.mkdir(parents=True, exist_ok=True)
            header = Path(sysconfig.get_path("include"), "Python.h")
            command = [*self.compiler.compiler_so, *stubs[0].extra_compile_args, "-x", "c-header", header]
            if subprocess.run([*command, "-o", folder / "Python.h.gch"], capture_output=True).returncode == 0:
                for stub in stubs:
                    stub.include_dirs = [str(folder), *stub.include_dirs]


def generate_extensions() -> list[Extension]:
    from mypyc.build import mypycify

    extensions = mypycify(
        ["--config-file=", "--strict", "--follow-imports=silent", *compiled_sources()],
        opt_level="1",
        debug_level="0",
        multi_file=True,
        group_name=GROUP,
    )
    bundle_modules(extensions[0])
    return extensions


def choose_extensions() -> list[Extension]:
    if os.environ.get("SHADER_TRANSLATOR_PLAIN"):
        return []
    try:
        if can_compile():
            return generate_extensions()
        announce_plain_build("no C compiler works here")
    except (Exception, SystemExit) as error:  # mypyc exits at what it takes for a type error
        announce_plain_build(f"mypyc failed ({error!r})")
    return []


if __name__ == "__main__":
    setup(ext_modules=choose_extensions(), cmdclass={"build_ext": BuildInParallel})
