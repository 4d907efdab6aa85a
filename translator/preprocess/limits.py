"""Bounds on the work that one source can cause. They hold for both languages."""

from typing import Final

MAX_SOURCE_LENGTH: Final = 16 * 1024 * 1024  # characters; an included file counts each time it is read
MAX_TOKENS: Final = 2_000_000  # those read from the source, and each copy that a macro makes
MAX_TOKEN_LENGTH: Final = 1024  # of a name or number
MAX_WEBGL_1_TOKEN_LENGTH: Final = 256
MAX_INCLUDE_DEPTH: Final = 64
MAX_INCLUDES: Final = 10_000

# These two bound recursion, which must fit the stack of a small thread.
MAX_MACRO_NESTING: Final = 64  # macro calls in the arguments of macro calls
MAX_CONDITION_NESTING: Final = 64  # parentheses and prefix operators in `#if`
