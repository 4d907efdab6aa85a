"""The `shader-translator` command. It loads only the subcommand that it runs."""

import atexit
import gc
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Final

SUBCOMMANDS: Final = {
    "fxc": "compile HLSL, with FXC's options",
    "batch": "build folders or manifests of shaders",
    "serve": "answer JSON requests on standard input",
    "explain": "write a page that shows each step for one shader",
}


def main(argv: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if argv is None else argv)
    name = arguments.pop(0) if arguments and arguments[0] in SUBCOMMANDS else "translate"
    status: int = import_module(f"translator.cli.{name}").main(arguments)
    return status


def run(*prefix: str) -> int:
    """`main`, in a process of its own. Most of a short run is imports, which leave no garbage to look for."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    return main([*prefix, *sys.argv[1:]])


def run_fxc() -> int:
    return run("fxc")
