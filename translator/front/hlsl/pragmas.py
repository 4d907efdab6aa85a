"""`#pragma pack_matrix` and `#pragma warning`. Every other pragma is ignored."""

from bisect import bisect_right
from typing import Final

from translator.preprocess import tokens as tk
from translator.preprocess.tokens import Directive
from tree_util.spans import SourceError

_ORDERS: Final = ("row_major", "column_major")
_ACTIONS: Final = ("disable", "error", "once", "default")


class Pragmas:
    def __init__(self, directives: list[Directive], order: str) -> None:
        # The matrix order from each token position on.
        self._positions = [0]
        self._orders = [order]
        self._actions: dict[int, str] = {}  # by warning number; as in FXC, the last holds for the whole file
        for directive in directives:
            words = [token.text for token in directive.tokens]
            if words[:2] == ["pack_matrix", "("] and len(words) == 4 and words[2] in _ORDERS:
                self._positions.append(directive.position)
                self._orders.append(words[2])
            elif words[:2] == ["warning", "("]:
                self._read_warning(directive)

    def _read_warning(self, directive: Directive) -> None:
        action = "default"
        for token in directive.tokens:
            if token.text in _ACTIONS:
                action = token.text
            elif token.kind == tk.NUMBER and token.text.isdigit() and len(token.text) < 10:
                self._actions[int(token.text)] = action

    def order_at(self, position: int) -> str:
        return self._orders[bisect_right(self._positions, position) - 1]

    def is_order_set(self, position: int) -> bool:
        """Whether a pragma has chosen the order. A typedef then keeps it."""
        return len(self._positions) > 1 and self._positions[1] <= position

    def shown(self, warnings: list[SourceError]) -> list[SourceError]:
        shown: list[SourceError] = []
        seen: set[int] = set()
        for warning in warnings:
            action = self._actions.get(warning.code, "default")
            if action != "disable" and (action != "once" or warning.code not in seen):
                shown.append(warning)
            seen.add(warning.code)
        return shown

    def is_error(self, warning: SourceError) -> bool:
        return self._actions.get(warning.code, "") == "error"
