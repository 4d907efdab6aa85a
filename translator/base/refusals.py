"""Why a source that may well be valid gave no code. Retries and the check of HLSL text decide by this."""

from enum import Enum

from tree_util.spans import SourceError, Span


class Obstacle(Enum):
    PROFILE = 0  # the profile lacks an operation, or room for the interface: any compiler would stop
    UNSUPPORTED = 1  # a feature that we lack, or a limit of our own
    # What ran out. Better code might fit.
    TEMPORARIES = 2
    CONSTANTS = 3
    SLOTS = 4
    DEPENDENT_READS = 5
    NESTING = 6
    # A compiler that unrolls more loops might not meet these.
    UNROLLING = 7  # a loop must be unrolled and cannot be
    NOT_CONSTANT = 8  # an object, a texel offset or an index is known only at run time


class Refusal(SourceError):
    def __init__(self, obstacle: Obstacle, message: str, span: Span, code: int = 0) -> None:
        super().__init__(message, span, code)
        self.obstacle = obstacle

    def copy(self) -> SourceError:
        return Refusal(self.obstacle, self.message, self.span, self.code)


class Misfit(Refusal):
    """The shader needs more than this Direct3D 9 profile has. Another attempt or profile may take it."""
