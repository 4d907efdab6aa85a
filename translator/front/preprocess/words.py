"""Gives each name in a source one string, so that what is known of a name is looked up once."""

from typing import Final

from mypy_extensions import i64

from translator.front.preprocess.tokens import IDENTIFIER, Token, Word

_ALPHABET: Final = b"0123456789_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
# Six bits for each character of a name, and 0 for any other.
NAME_CODES: Final = bytes([_ALPHABET.find(code) + 1 for code in range(128)])
FIRST_LETTER: Final = 11

_KEY_LENGTH: Final = 10  # a key holds the codes of a name's last characters
_ALL_BUT_ONE_CODE: Final = (1 << 54) - 1
_CELLS: Final = 1021


class Words:
    """A cache: where two names meet in one cell, the later takes it."""

    def __init__(self) -> None:
        self._cells: list[Word | None] = [None] * _CELLS

    def read(self, text: str, codes: bytes, start: i64) -> Word:
        """The name that starts there. `codes` has an ASCII byte for each character of `text`."""
        name_codes = NAME_CODES
        key: i64 = 0
        end = start
        while True:
            code: i64 = name_codes[codes[end]]
            if code == 0:
                break
            key = (key & _ALL_BUT_ONE_CODE) << 6 | code
            end += 1
        length = end - start
        cell = (key + length) % _CELLS
        word = self._cells[cell]
        if word is not None and word.key == key and word.length == length:
            if length <= _KEY_LENGTH or word.text == text[start:end]:
                return word
        word = self._cells[cell] = Word(text[start:end], key)
        return word


def mark_keywords(tokens: list[Token], kinds: dict[str, int]) -> None:
    for token in tokens:
        if token.kind == IDENTIFIER:
            word = token.word
            if word is None:
                token.kind = kinds.get(token.text, IDENTIFIER)
                continue
            if word.keywords is not kinds:
                word.keywords = kinds
                word.kind = kinds.get(word.text, IDENTIFIER)
            token.kind = word.kind
