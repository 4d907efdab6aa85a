"""Steps through the preprocessor's tokens, for both parsers."""

from mypy_extensions import i64

from translator.front.preprocess import tokens as t
from translator.front.preprocess.tokens import Token
from tree_util.spans import SourceError


class TokenReader:
    def __init__(self, tokens: list[Token]) -> None:
        self.tokens = tokens  # the last is END, which is never passed
        self.position: i64 = 0
        self.token = tokens[0]  # the one at `position`
        self._last: i64 = len(tokens) - 1

    def unexpected(self, wanted: str) -> SourceError:
        """The language's syntax error for the current token."""
        raise NotImplementedError

    def advance(self) -> Token:
        """Step over the current token, and give it."""
        token = self.token
        position = self.position + 1
        if position <= self._last:
            self.position = position
            self.token = self.tokens[position]
        return token

    def peek(self, distance: int = 1) -> Token:
        return self.tokens[min(self.position + distance, self._last)]

    def accept(self, kind: int) -> bool:
        if self.token.kind != kind:
            return False
        self.advance()
        return True

    def expect(self, kind: int) -> Token:
        if self.token.kind != kind:
            raise self.unexpected(f"'{t.spelling(kind)}'")
        return self.advance()
