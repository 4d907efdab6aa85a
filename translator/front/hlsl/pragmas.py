"""HLSL's pragmas. Source: the reference's "#pragma Directive"."""

import re
from bisect import bisect_right
from typing import Final

from translator.base import codes
from translator.front.hlsl.context import Context
from translator.front.hlsl.faults import PROFILE, Fault
from translator.front.preprocess import tokens as tk
from translator.front.preprocess.tokens import Directive
from tree_util.nodes import Declare
from tree_util.qualifiers import Qualifiers, Reservation
from tree_util.spans import SourceError
from tree_util.symbols import Origin, Storage, Variable
from tree_util.types import FLOAT4

_ORDERS: Final = ("row_major", "column_major")
_ACTIONS: Final = ("disable", "error", "once", "default")
_DEFINITION: Final = r"def\((\w+),[cC]([0-9]{1,9}),"


class Pragmas:
    def __init__(self, directives: list[Directive], order: str) -> None:
        # The matrix order from each token position on.
        self._positions = [0]
        self._orders = [order]
        self._actions: dict[int, str] = {}  # by warning number; as in FXC, the last holds for the whole file
        self.notes: list[SourceError] = []  # from `#pragma message`
        self._others: list[Directive] = []
        for directive in directives:
            words = [token.text for token in directive.tokens]
            if words[:1] == ["pack_matrix"]:
                chosen = order if words[1:] == ["(", ")"] else words[2] if len(words) == 4 else ""
                if chosen in _ORDERS:
                    self._positions.append(directive.position)
                    self._orders.append(chosen)
            elif words[:2] == ["warning", "("]:
                self._read_warning(directive)
            elif words[:1] == ["message"]:
                texts = [token.text[1:-1] for token in directive.tokens if token.kind == tk.STRING]
                self.notes += [SourceError("".join(texts)[:1024], directive.span)] if texts else []
            elif words and words[0] != "warning" and directive.tokens[0].kind == tk.IDENTIFIER:
                self._others.append(directive)

    def apply(self, context: Context) -> None:
        """Obey `#pragma def`, and warn of the rest."""
        for directive in self._others:
            name = directive.tokens[0].text
            if name == "def":
                _reserve_constant(directive, context)
            else:
                context.warn(f"unknown pragma '{name}' is ignored", directive.span, codes.UNKNOWN_PRAGMA)

    def _read_warning(self, directive: Directive) -> None:
        action = "default"
        for token in directive.tokens:
            if token.text in _ACTIONS:
                action = token.text
            elif token.kind == tk.NUMBER and token.text.isdigit() and len(token.text) < 10:
                self._actions[int(token.text)] = action

    def order_at(self, position: int) -> str:
        if len(self._orders) == 1:
            return self._orders[0]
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


def _reserve_constant(directive: Directive, context: Context) -> None:
    """`#pragma def(vs, c0, 0, 1, 2, 0.5)` says what the application keeps in a register.

    FXC may read its literals from there. We bring our own, and only keep other uniforms away.
    """
    span = directive.span
    if not context.dialect.is_direct3d9:
        if not context.is_compatible:
            message = f"'#pragma def' needs compatibility mode in {PROFILE}"
            context.errors.append(Fault(message, span, codes.DEF_PRAGMA))
        return
    match = re.match(_DEFINITION, "".join([token.text for token in directive.tokens]))
    if match is None:
        context.warn(
            "this '#pragma def' is ignored: it takes a profile, a c register and four numbers", span, 0
        )
    else:
        qualifiers = Qualifiers(reservations=(Reservation("c", int(match.group(2))),))
        variable = Variable("reserved", FLOAT4, Storage.UNIFORM, span, qualifiers, Origin.GENERATED)
        context.reserved[variable] = match.group(1)
        context.globals.append(Declare(variable, None, span))
