"""Promises about the shape of a tree, which ops make and rely on."""

from collections.abc import Callable

from tree_util.nodes import Node


class Form:
    """`Form("no comma operator", lambda node: isinstance(node, Comma))`.

    The pipeline checks the order of ops by their forms, and the validator checks the tree.
    """

    def __init__(self, description: str, is_broken_by: Callable[[Node], bool] | None = None) -> None:
        self.description = description
        self.is_broken_by = is_broken_by  # None for a promise that no single node can break
