"""What the public functions share: which build runs, and how a fault in a shader leaves them."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Final

from translator.diagnostics import refusal
from tree_util import nodes
from tree_util.spans import SourceError, SourceMap

_RECURSION_LIMIT: Final = 20 * nodes.MAX_DEPTH


def is_compiled() -> bool:
    """Whether this is the mypyc build rather than plain Python."""
    return not nodes.__file__.endswith((".py", ".pyc"))


def allow_deep_trees() -> None:
    """Plain Python takes several frames for each level of a tree, none of them on the C stack.

    The limit is never lowered again, since another thread may be deep in a tree.
    """
    if sys.getrecursionlimit() < _RECURSION_LIMIT and not is_compiled():
        sys.setrecursionlimit(_RECURSION_LIMIT)


@contextmanager
def compiling(sources: SourceMap) -> Iterator[None]:
    """Turns a `SourceError` into the `CompileError` that users catch."""
    allow_deep_trees()
    try:
        yield
    except SourceError as error:
        raise refusal(error, sources) from None
