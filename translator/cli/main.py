"""The `shader-translator` command. It loads only the subcommand that it runs."""

from __future__ import annotations

import atexit
import gc
import os
import sys
from importlib import import_module

from translator.cli import streams

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Final, NoReturn

SUBCOMMANDS: Final = {
    "fxc": "compile HLSL, with FXC's options",
    "batch": "build folders or manifests of shaders",
    "serve": "answer JSON requests on standard input",
    "explain": "write a page that shows each step for one shader",
}
_MAY_LEAVE_WORK: Final = ("translator.api.named_ops", "translator.batch")  # users' open files, and workers


def main(argv: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if argv is None else argv)
    name = arguments.pop(0) if arguments and arguments[0] in SUBCOMMANDS else "translate"
    status: int = import_module(f"translator.cli.{name}").main(arguments)
    return status


def run(*prefix: str) -> int:
    """`main`, in a process of its own. Most of a short run is imports, which leave no garbage to look for."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    streams.tolerate_any_text()
    try:
        status = main([*prefix, *sys.argv[1:]])
        if sys.stdout:
            sys.stdout.flush()
    except BrokenPipeError:
        streams.abandon_output()
        # That is how a host says that it is done. Any other command has lost a part of its result.
        return 0 if sys.argv[1:2] == ["serve"] else 1
    return status


def run_and_exit(*prefix: str) -> NoReturn:
    """The installed commands. Taking the interpreter apart would be a fifteenth of a short run."""
    status = run(*prefix)
    if sys.modules.keys() & _MAY_LEAVE_WORK:
        sys.exit(status)
    if sys.stderr:
        sys.stderr.flush()
    os._exit(status)


def run_fxc() -> NoReturn:
    run_and_exit("fxc")
