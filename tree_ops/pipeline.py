"""Runs ops in order, and checks that each finds the tree in the form that it requires."""

from collections.abc import Callable
from typing import TypeAlias

from tree_util.forms import Form
from tree_util.module import Module
from tree_util.traverser import Traverser

# Called after each op with its name, its result, and every form that the result must have.
Observer: TypeAlias = Callable[[str, Module, list[Form]], None]


def run_pipeline(module: Module, ops: list[Traverser], observer: Observer | None = None) -> Module:
    """A form holds from the op that ensures it to the end, so later ops must keep it."""
    forms: list[Form] = []
    for op in ops:
        kind = type(op)
        for form in kind.requires:
            if form not in forms:
                raise ValueError(f"{kind.__name__} must run after an op that ensures {form.description}")
        module = op.run(module)
        forms.extend(kind.ensures)
        if observer is not None:
            observer(kind.__name__, module, forms.copy())
    return module
