"""Tokens. A kind is a plain integer, as parsers compare kinds more often than they do anything else."""

import re
from typing import Final

from mypy_extensions import i64, mypyc_attr

from translator.base import codes
from tree_util.spans import SourceError, Span

END: Final = 0  # after the last token
IDENTIFIER: Final = 1  # keywords too: they mean nothing to the preprocessor
NUMBER: Final = 2  # C's preprocessing number, suffix and all; the parser decides if it is well formed
STRING: Final = 3  # HLSL only; the text keeps its quotes and escapes
CHARACTER: Final = 4  # HLSL only: 'a'
OTHER: Final = 5  # a character that starts no token

LEFT_PAREN: Final = 6
RIGHT_PAREN: Final = 7
LEFT_BRACKET: Final = 8
RIGHT_BRACKET: Final = 9
LEFT_BRACE: Final = 10
RIGHT_BRACE: Final = 11
DOT: Final = 12
COMMA: Final = 13
COLON: Final = 14
SEMICOLON: Final = 15
QUESTION: Final = 16
BANG: Final = 17
TILDE: Final = 18
INCREMENT: Final = 19
DECREMENT: Final = 20
HASH: Final = 21
PASTE: Final = 22
SCOPE: Final = 23  # HLSL only: "::"

# The binary operators, STAR to OR, and then the assignments, ASSIGN to PIPE_ASSIGN.
STAR: Final = 24
SLASH: Final = 25
PERCENT: Final = 26
PLUS: Final = 27
MINUS: Final = 28
SHIFT_LEFT: Final = 29
SHIFT_RIGHT: Final = 30
LESS: Final = 31
GREATER: Final = 32
LESS_EQUAL: Final = 33
GREATER_EQUAL: Final = 34
EQUAL: Final = 35
NOT_EQUAL: Final = 36
AMPERSAND: Final = 37
CARET: Final = 38
PIPE: Final = 39
AND: Final = 40
XOR: Final = 41  # GLSL only: "^^"
OR: Final = 42
ASSIGN: Final = 43
STAR_ASSIGN: Final = 44
SLASH_ASSIGN: Final = 45
PERCENT_ASSIGN: Final = 46
PLUS_ASSIGN: Final = 47
MINUS_ASSIGN: Final = 48
SHIFT_LEFT_ASSIGN: Final = 49
SHIFT_RIGHT_ASSIGN: Final = 50
AMPERSAND_ASSIGN: Final = 51
CARET_ASSIGN: Final = 52
PIPE_ASSIGN: Final = 53

FIRST_KEYWORD: Final = 64  # a parser may give its keywords kinds from this one on

# By kind, from LEFT_PAREN on.
PUNCTUATORS: Final = (
    "( ) [ ] { } . , : ; ? ! ~ ++ -- # ## :: * / % + - << >> < > <= >= == != & ^ | && ^^ || "
    "= *= /= %= += -= <<= >>= &= ^= |="
).split()

# How tightly the binary operators bind, from STAR on. C, GLSL and HLSL agree.
_PRECEDENCE: Final = bytes([11, 11, 11, 10, 10, 9, 9, 8, 8, 8, 8, 7, 7, 6, 5, 4, 3, 2, 1])

_ESCAPES: Final = {"a": 7, "b": 8, "t": 9, "n": 10, "v": 11, "f": 12, "r": 13}
_NUMERIC_ESCAPE: Final = r"\\(x[0-9a-fA-F]+|[0-7]+)"


@mypyc_attr(acyclic=True)
class Word:
    """A name, which its tokens share. See `words.py`."""

    def __init__(self, text: str, key: i64) -> None:
        self.text = text
        self.key = key
        self.length: i64 = len(text)
        self.plain_at: i64 = -1  # it named no macro when this many had been defined
        self.keywords: dict[str, int] | None = None  # the table that gave `kind`
        self.kind: i64 = IDENTIFIER


@mypyc_attr(acyclic=True)
class Token:
    """No token appears twice in the preprocessor's output, so a parser may change `kind`."""

    def __init__(self, kind: int, text: str, span: Span, spaced: bool = False) -> None:
        self.kind: i64 = kind
        self.text = text
        self.span: i64 = span  # for a token from a macro's body, that of the macro's use
        self.spaced = spaced  # white space comes before it
        self.painted = False  # it names a macro, but arose inside that macro and never expands
        self.word: Word | None = None  # of most identifiers

    def __repr__(self) -> str:
        return f"<token {self.text}>"


class Directive:
    """A `#pragma`, or GLSL's `#extension`, for the parser to act on."""

    def __init__(self, name: str, tokens: list[Token], position: int, span: Span) -> None:
        self.name = name  # "pragma" or "extension"
        self.tokens = tokens  # the rest of the line, with no macro expanded
        self.position = position  # how many tokens of the output come before it
        self.span = span


def precedence(kind: int) -> int:
    """From 1 for `||` to 11 for `*`, or 0 for anything but a binary operator."""
    return _PRECEDENCE[kind - STAR] if STAR <= kind <= OR else 0


def spelling(kind: int) -> str:
    """The text of a punctuator."""
    return PUNCTUATORS[kind - LEFT_PAREN]


def quoted(text: str) -> str:
    """Source text for a message: shortened, and with nothing that a terminal would act on."""
    return ascii(text if len(text) <= 64 else text[:61] + "...")


def join(tokens: list[Token]) -> str:
    """The tokens as text, with one space wherever the source had any."""
    return "".join([" " + token.text if token.spaced else token.text for token in tokens]).lstrip()


def short_decimal(text: str) -> int | float | None:
    """The value of a number like `12` or `0.25`, as most are; None for any other form."""
    size: i64 = len(text)
    if size > 15:  # the digits and their scale must be exact as doubles, so that dividing rounds once
        return None
    digits: i64 = 0
    scale: i64 = 0  # 0 before the point
    position: i64 = 0
    while position < size:
        code: i64 = ord(text[position])
        if 48 <= code <= 57:
            digits = 10 * digits + code - 48
            scale *= 10
        elif code == 46 and scale == 0 and size > 1:
            scale = 1
        else:
            return None
        position += 1
    if scale:
        return float(int(digits)) / float(int(scale))
    return int(digits) if size == 1 or (1 < size < 10 and ord(text[0]) != 48) else None


def integer_value(text: str) -> int:
    """The value of a decimal, octal or hexadecimal integer without its suffix; -1 for other text."""
    if "_" in text or len(text) > 1024 or text[1:2] in ("o", "O"):  # Python's own forms, and its limit
        return -1
    try:
        return int(text, 16 if text[1:2] in ("x", "X") else 8 if text.startswith("0") else 10)
    except ValueError:
        return -1


def character_value(token: Token) -> int:
    """The code of HLSL's `'a'`."""
    inner = token.text[1:-1]
    if re.fullmatch(_NUMERIC_ESCAPE, inner):
        return int(inner[2:], 16) if inner[1] == "x" else int(inner[1:], 8)
    if len(inner) == 2 and inner[0] == "\\":
        return _ESCAPES.get(inner[1], ord(inner[1]))
    if len(inner) != 1:
        message = "syntax error: a character constant holds one character"
        raise SourceError(message, token.span, codes.BAD_CHARACTER_CONSTANT)
    return ord(inner)
