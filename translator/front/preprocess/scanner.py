"""Splits one file into tokens, and skips the text that a false `#if` guards without making any.

The loops read one byte at a time, which mypyc compiles to a plain memory access.
"""

from bisect import bisect_right
from typing import Final

from mypy_extensions import i64

from translator.base.codes import UNTERMINATED_COMMENT, UNTERMINATED_STRING
from translator.front.preprocess import tokens as t
from translator.front.preprocess.limits import MAX_TOKEN_LENGTH
from translator.front.preprocess.macros import Macro
from translator.front.preprocess.tokens import Token, Word
from translator.front.preprocess.words import FIRST_LETTER, NAME_CODES, Words
from tree_util.spans import NO_SPAN, SourceError, SourceFile, Span

_NUL: Final = 0
_TAB: Final = 9
_NEWLINE: Final = 10
_FORM_FEED: Final = 12
_SPACE: Final = 32
_QUOTE: Final = 34
_HASH: Final = 35
_APOSTROPHE: Final = 39
_STAR: Final = 42
_PLUS: Final = 43
_MINUS: Final = 45
_DOT: Final = 46
_SLASH: Final = 47
_EQUALS: Final = 61
_QUESTION: Final = 63
_BACKSLASH: Final = 92


def _kinds_by_first_character(second: str) -> bytes:
    """The kind of each character followed by `second`, where "." repeats it; OTHER if there is none."""
    table = bytearray([t.OTHER]) * 128
    for kind, text in enumerate(t.PUNCTUATORS, t.LEFT_PAREN):
        if text[1:] == second.replace(".", text[0]):
            table[ord(text[0])] = kind
    return bytes(table)


_SINGLE: Final = _kinds_by_first_character("")
_DOUBLED: Final = _kinds_by_first_character(".")
_WITH_EQUALS: Final = _kinds_by_first_character("=")
# The kinds of the characters that are always a whole token, and otherwise 0.
_ALONE: Final = bytes([_SINGLE[code] if chr(code) in "()[]{},;" else 0 for code in range(128)])


def _is_digit(code: i64) -> bool:
    return 48 <= code <= 57


def _is_letter(code: i64) -> bool:
    return NAME_CODES[code] >= FIRST_LETTER


def _codes_of(text: str) -> bytes:
    """A byte for each character, which is a question mark for one outside ASCII."""
    return text.encode("ascii", "replace")


class Scanner:
    def __init__(self, file: SourceFile, is_hlsl: bool, words: Words) -> None:
        self.file = file
        self.starts_line = True  # whether the token that `next` gave last is the first on its line
        self.max_token_length: i64 = MAX_TOKEN_LENGTH
        self._is_hlsl = is_hlsl
        self._text = file.text + "\n\n"  # so that looking ahead needs no test for the end
        self._codes = _codes_of(self._text)
        self._words = words
        self._end: i64 = len(file.text)
        self._position: i64 = 0
        self._first: i64 = file.start  # the span of position 0
        self._at_line_start = True
        self._splices: list[int] = []  # where each backslash and line break was taken out

    def join_continued_lines(self) -> None:
        """From here on, make a backslash at the end of a line join it to the next."""
        if (
            self._splices or "\\" not in self._text or "\\\n" not in self._text
        ):  # one character is found sooner
            return
        pieces = self.file.text[self._position :].split("\\\n")
        offset = int(self._position)
        for piece in pieces[:-1]:
            offset += len(piece)
            self._splices.append(offset)
        self._text = self.file.text[: self._position] + "".join(pieces) + "\n\n"
        self._codes = _codes_of(self._text)
        self._end = len(self._text) - 2

    def next(self) -> Token:
        """The next token, on this line or a later one."""
        while True:
            before = self._position
            start = self._skip_blanks(before)
            code: i64 = self._codes[start]
            if start >= self._end or (code == _NUL and self._is_hlsl):  # FXC stops at a null as well
                self._position = start
                return Token(t.END, "", self._span(self._end))
            if code != _NEWLINE:
                self.starts_line = self._at_line_start
                self._at_line_start = False
                return self._token(start, start > before or self.starts_line)
            self._position = start + 1
            self._at_line_start = True

    def cutting_null(self) -> Span:
        """After END, the place of a null character that kept text from being read; otherwise NO_SPAN."""
        is_cut = self._position < self._end and self._text[self._position :].strip("\0\x1a \t\n") != ""
        return self._span(self._position) if is_cut else NO_SPAN

    def read_plain(self, tokens: list[Token], macros: dict[str, Macro], defined: i64, most: i64) -> int:
        """Add what `next` would give, up to a `#`, a macro's name or the end. Gives their count.

        `defined` grows with each macro that is defined.
        """
        codes, alone, name_codes = self._codes, _ALONE, NAME_CODES
        position = self._position
        starts_line = self._at_line_start
        count: i64 = 0
        while count < most:
            start = position
            code: i64 = codes[start]
            while code == _SPACE or code == _TAB:
                start += 1
                code = codes[start]
            if code == _SLASH:
                start = self._skip_blanks(start)
                code = codes[start]
            if code == _NEWLINE and start < self._end:
                position = start + 1
                starts_line = True
                continue
            if code < _SPACE or code == _HASH:
                break
            spaced = starts_line or start > position
            kind: i64 = alone[code]
            if kind != 0:
                tokens.append(Token(kind, t.PUNCTUATORS[kind - t.LEFT_PAREN], self._span(start), spaced))
                position = start + 1
            elif name_codes[code] >= FIRST_LETTER:
                word = self._words.read(self._text, codes, start)
                if word.plain_at != defined:
                    if word.text in macros:
                        break
                    word.plain_at = defined
                tokens.append(self._name(word, start, spaced))
                position = self._position
            else:
                tokens.append(self._token(start, spaced))
                position = self._position
            count += 1
            starts_line = False
        self._position = position
        self._at_line_start = starts_line
        return count

    def next_on_line(self) -> Token:
        """The next token of this line; END once the line has no more."""
        before = self._position
        start = self._skip_blanks(before)
        if self._codes[start] == _NEWLINE:
            self._position = start
            return Token(t.END, "", self._span(start))
        return self._token(start, start > before)

    def rest_of_line(self) -> str:
        """The text up to the line's end or a comment, which need not be made of tokens."""
        codes = self._codes
        start = end = self._skip_blanks(self._position)
        while codes[end] != _NEWLINE and not self._starts_comment(end):
            end += 1
        self._position = end
        return self._text[start:end].rstrip()

    def header_name(self) -> str:
        """The `"name"` or `<name>` that comes next on this line, or an empty string."""
        text = self._text
        start = self._skip_blanks(self._position)
        closer = {'"': '"', "<": ">"}.get(text[start], "")
        end: i64 = text.find(closer, start + 1, text.find("\n", start)) if closer else -1
        if end < 0:
            return ""
        self._position = end + 1
        return text[start : end + 1]

    def skip_to_directive(self) -> bool:
        """Move past the `#` of the next directive. False if the file has no more."""
        codes = self._codes
        end = self._end
        position = self._position
        while position < end:
            code: i64 = codes[position]
            if code > _SLASH or code == _SPACE:
                position += 1
            elif code == _NEWLINE:
                position = self._skip_blanks(position + 1)
                if codes[position] == _HASH:
                    self._position = position + 1
                    return True
            elif code == _SLASH and self._starts_comment(position):
                position = self._skip_blanks(position)
            elif self._is_hlsl and (code == _QUOTE or code == _APOSTROPHE):
                position = self._skip_quoted(position, code)
            else:
                position += 1
        self._position = end
        return False

    def skip_line(self) -> None:
        """Move to the end of this line, whatever it holds."""
        self._position = self._text.find("\n", self._position)

    def _skip_quoted(self, start: i64, quote: i64) -> i64:
        """Skipped text is often prose, so a quote that is left open is no error here."""
        codes = self._codes
        if quote == _APOSTROPHE:
            end = start + (3 if codes[start + 1] == _BACKSLASH else 2)
            is_closed = codes[end] == _APOSTROPHE and codes[end - 1] != _NEWLINE
            return end + 1 if is_closed else start + 1
        end = self._closing_quote(start, quote)
        return end + int(codes[end] == _QUOTE)

    def line_for(self, token: Token) -> int:
        """The line that the token is written on. For one out of a macro's body, the line being read."""
        offset = token.span - self.file.start
        if offset < 0 or not self.file.text.startswith(token.text, offset):
            offset = self._span(self._position) - self.file.start
        return self.file.line_at(offset)

    def renumber(self, line: int, name: str) -> None:
        """At the end of a `#line` directive, give the next line its number and file name."""
        self.file.renumber(self._span(self._position) - self.file.start + 1, line, name)

    def _span(self, position: i64) -> i64:
        return self._first + position + (self._spliced_before(position) if self._splices else 0)

    def _spliced_before(self, position: i64) -> i64:
        return 2 * bisect_right(self._splices, position)

    def _starts_comment(self, position: i64) -> bool:
        following = self._codes[position + 1]
        return self._codes[position] == _SLASH and (following == _SLASH or following == _STAR)

    def _skip_blanks(self, position: i64) -> i64:
        """Skip spaces and comments, up to a token or a line break."""
        codes = self._codes
        while True:
            code: i64 = codes[position]
            if code == _SPACE or (_TAB <= code <= _FORM_FEED and code != _NEWLINE):
                position += 1
            elif code != _SLASH or not self._starts_comment(position):
                return position
            elif codes[position + 1] == _SLASH:
                return self._text.find("\n", position)
            else:
                close = self._text.find("*/", position + 2)
                if close < 0:
                    raise SourceError(
                        "this comment has no closing '*/'", self._span(position), UNTERMINATED_COMMENT
                    )
                position = close + 2

    def _token(self, start: i64, spaced: bool) -> Token:
        codes = self._codes
        code: i64 = codes[start]
        if _is_letter(code):
            return self._name(self._words.read(self._text, codes, start), start, spaced)
        end = start + 1
        following: i64 = codes[end]
        kind = t.OTHER
        if _is_digit(code) or (code == _DOT and _is_digit(following)):
            end = self._number_end(start)
            kind = t.NUMBER
        elif _SINGLE[code] != t.OTHER and (code != _QUESTION or self._text[start] == "?"):
            return self._punctuator(start, code, following, spaced)
        elif self._is_hlsl and (code == _QUOTE or code == _APOSTROPHE):
            end = self._quoted_end(start, code)
            kind = t.OTHER if end == start + 1 else t.STRING if code == _QUOTE else t.CHARACTER
        if end - start > self.max_token_length and kind != t.STRING:
            raise self._too_long(start, end)
        self._position = end
        return Token(kind, self._text[start:end], self._span(start), spaced)

    def _name(self, word: Word, start: i64, spaced: bool) -> Token:
        if word.length > self.max_token_length:
            raise self._too_long(start, start + word.length)
        self._position = start + word.length
        token = Token(t.IDENTIFIER, word.text, self._span(start), spaced)
        token.word = word
        return token

    def _too_long(self, start: i64, end: i64) -> SourceError:
        message = f"{t.quoted(self._text[start:end])} is longer than {self.max_token_length:,} characters"
        return SourceError(message, self._span(start))

    def _punctuator(self, start: i64, code: i64, following: i64, spaced: bool) -> Token:
        kind = t.OTHER
        end = start + 2
        if following == _EQUALS:
            kind = _WITH_EQUALS[code]
        elif following == code:
            kind = _DOUBLED[code]
            if kind == (t.XOR if self._is_hlsl else t.SCOPE):
                kind = t.OTHER
            elif (kind == t.SHIFT_LEFT or kind == t.SHIFT_RIGHT) and self._codes[end] == _EQUALS:
                kind = t.SHIFT_LEFT_ASSIGN if kind == t.SHIFT_LEFT else t.SHIFT_RIGHT_ASSIGN
                end += 1
        if kind == t.OTHER:
            kind = _SINGLE[code]
            end = start + 1
        self._position = end
        return Token(kind, t.PUNCTUATORS[kind - t.LEFT_PAREN], self._span(start), spaced)

    def _number_end(self, start: i64) -> i64:
        codes = self._codes
        is_hexadecimal = codes[start + 1] | 32 == ord("x")
        only_digits = True
        end = start
        while True:
            code: i64 = codes[end]
            if code == _DOT and only_digits and _is_digit(codes[end + 1]):
                pass  # a plain fraction, spared the tests below
            elif code == _DOT:
                # In HLSL a number can take a swizzle: `1.xxx`, `0.5.rr`.
                if self._is_hlsl and (not only_digits or self._text[end + 1] in "xyzwrgba"):
                    return end
                if not only_digits and self._text[end + 1] in "xrs":  # as in GLSL 4.20: `0.5.xx`
                    return end
                if self._is_hlsl and self._text.startswith(("#INF", "#IND", "#QNAN", "#SNAN"), end + 1):
                    end += 1
            elif code == _PLUS or code == _MINUS:
                if is_hexadecimal or codes[end - 1] | 32 != ord("e"):
                    return end
            elif not _is_digit(code) and not _is_letter(code):
                return end
            only_digits = only_digits and _is_digit(code)
            end += 1

    def _quoted_end(self, start: i64, quote: i64) -> i64:
        """Where a string or character ends. A lone apostrophe is a token by itself."""
        end = self._closing_quote(start, quote)
        if self._codes[end] == quote:
            return end + 1
        if quote == _QUOTE:
            raise SourceError("this string has no closing quote", self._span(start), UNTERMINATED_STRING)
        return start + 1

    def _closing_quote(self, start: i64, quote: i64) -> i64:
        """Its position, or that at which the search gave up."""
        codes = self._codes
        end = start + 1
        while codes[end] != _NEWLINE and codes[end] != quote and (quote == _QUOTE or end < start + 5):
            end += 2 if codes[end] == _BACKSLASH else 1
        return end
