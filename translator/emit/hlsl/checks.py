"""Finds the faults of a source that only compiling it shows, so that no text is written for it.

The text is for another compiler, so our own back end's limits are not among them.
"""

from typing import Final

from translator.backend.compile import compile_module
from translator.base.profiles import Profile
from translator.base.refusals import Obstacle, Refusal
from tree_util import features as feature
from tree_util.module import Module
from tree_util.spans import SourceError

# Another compiler may have the feature, or write shorter code.
_OUR_LIMITS: Final = (
    Obstacle.UNSUPPORTED,
    Obstacle.TEMPORARIES,
    Obstacle.CONSTANTS,
    Obstacle.SLOTS,
    Obstacle.DEPENDENT_READS,
    Obstacle.NESTING,
)
# A count, an object or an offset that must be a constant, and may become one where a loop is unrolled.
_NOT_CONSTANT: Final = (Obstacle.UNROLLING, Obstacle.NOT_CONSTANT)


def check_source(module: Module, profile: Profile, max_steps: int, warnings: list[SourceError]) -> None:
    try:
        warnings += compile_module(
            module, profile, max_steps=max_steps, models=()
        ).interface.warnings.values()
    except Refusal as error:
        has_loop = any([definition.body.features & feature.LOOP for definition in module.definitions])
        if error.obstacle not in _OUR_LIMITS and not (has_loop and error.obstacle in _NOT_CONSTANT):
            raise
        # The tree has only a stand-in for a feature that is refused by name, and it may be able to run.
        for definition in module.definitions:
            refusal = definition.function.refusal
            if isinstance(refusal, Refusal) and refusal.obstacle is Obstacle.UNSUPPORTED:
                raise refusal.copy() from None
