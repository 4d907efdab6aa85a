"""Macro expansion, by C's rules.

Replacements wait on a stack and are read before the source. A macro is disabled while its own
replacement is on the stack, and a name met in that state is painted so that it never expands.
"""

from mypy_extensions import i64

from translator.base import codes
from translator.base.limits import Limits
from translator.front.preprocess import tokens as t
from translator.front.preprocess.limits import MAX_MACRO_NESTING
from translator.front.preprocess.macros import Macro
from translator.front.preprocess.scanner import Scanner
from translator.front.preprocess.tokens import Token
from translator.front.preprocess.words import Words
from tree_util.spans import SourceError, SourceFile, Span


class _Pending:
    def __init__(self, tokens: list[Token], macro: Macro | None) -> None:
        self.tokens = tokens
        self.position = 0
        self.macro = macro  # whose replacement this is


def _charizes(body: list[Token], position: int, parameters: dict[str, int]) -> bool:
    """Whether the `#` before `position` starts `#@parameter`, which makes a character constant."""
    mark = body[position]
    return (
        mark.text == "@"
        and not mark.spaced
        and position + 1 < len(body)
        and body[position + 1].text in parameters
    )


class Expander:
    def __init__(self, is_hlsl: bool, limits: Limits) -> None:
        self.macros: dict[str, Macro] = {}
        self._defined: i64 = 0  # counts the definitions of macros; see `Word.plain_at`
        self._words = Words()
        self._is_hlsl = is_hlsl  # only HLSL has `#`
        self._follows_c = False  # desktop GLSL has C's `##`, and reads `#if` as C does
        self._pending: list[_Pending] = []
        self._nesting = 0
        self._open_arguments = 0  # how many macro arguments are being expanded, one inside another
        self._token_count = 0
        self._character_count = 0
        self._max_tokens = limits.max_tokens
        self._max_characters = limits.max_source_length

    def _next_from_source(self) -> Token:
        raise NotImplementedError

    def _position_token(self, name: Token) -> Token:
        """The value of `__LINE__` or `__FILE__`."""
        raise NotImplementedError

    def _add_macro(self, macro: Macro) -> None:
        self.macros[macro.name] = macro
        self._defined += 1

    def _count_tokens(self, count: int, span: Span) -> None:
        self._token_count += count
        if self._token_count > self._max_tokens:
            raise SourceError(f"the source and its macros make more than {self._max_tokens:,} tokens", span)

    def _count_characters(self, count: int, span: Span) -> None:
        self._character_count += count
        if self._character_count > self._max_characters:
            message = f"the source and its macros make more than {self._max_characters:,} characters"
            raise SourceError(message, span)

    def _next_expanded(self) -> Token:
        while True:
            token = self._next_unexpanded()
            if token.kind != t.IDENTIFIER or token.painted:
                return token
            macro = self.macros.get(token.text)
            if macro is None:
                return token
            if macro.is_expanding:
                token.painted = True
                return token
            if macro.is_positional:
                return self._position_token(token)
            if not self._start_expansion(macro, token):
                return token

    def _expand(self, tokens: list[Token], end: Token) -> list[Token]:
        """Expand `tokens` by themselves: no macro among them finds its arguments beyond them."""
        if self._nesting >= MAX_MACRO_NESTING:
            raise SourceError(f"macro calls nest more than {MAX_MACRO_NESTING} deep", end.span)
        self._nesting += 1
        self._pending.append(_Pending(tokens + [end], None))
        expanded: list[Token] = []
        token = self._next_expanded()
        while token is not end:
            expanded.append(token)
            if (self._is_hlsl or self._follows_c) and token.text == "defined":
                self._shield_operand()
            token = self._next_expanded()
        self._nesting -= 1
        return expanded

    def _shield_operand(self) -> None:
        """Keep the name after a `defined` that came out of a macro from being expanded."""
        tokens = [self._next_unexpanded()]
        if tokens[0].kind == t.LEFT_PAREN:
            tokens.append(self._next_unexpanded())
        tokens[-1].painted = True
        self._pending.append(_Pending(tokens, None))

    def _next_unexpanded(self) -> Token:
        while self._pending:
            top = self._pending[-1]
            if top.position < len(top.tokens):
                top.position += 1
                return top.tokens[top.position - 1]
            self._pending.pop()
            if top.macro is not None:
                top.macro.is_expanding = False
        return self._next_from_source()

    def _start_expansion(self, macro: Macro, name: Token) -> bool:
        """Queue the macro's replacement. False for a function-like macro that is not being called."""
        arguments: list[list[Token]] = []
        if macro.parameters is not None:
            following = self._next_unexpanded()
            if following.kind != t.LEFT_PAREN:
                self._pending.append(_Pending([following], None))
                return False
            arguments = self._read_arguments(name, len(macro.parameters))
        replacement = self._substitute(macro, arguments, name.span)
        if replacement:
            replacement[0].spaced = name.spaced
        macro.is_expanding = True
        self._pending.append(_Pending(replacement, macro))
        return True

    def _read_arguments(self, name: Token, count: int) -> list[list[Token]]:
        arguments: list[list[Token]] = [[]]
        depth = 0
        while True:
            token = self._next_unexpanded()
            self._count_tokens(1, name.span)
            if token.kind == t.END:
                message = f"this call of the macro '{name.text}' has no closing ')'"
                raise SourceError(message, name.span, codes.UNTERMINATED_CALL)
            if depth == 0 and token.kind == t.RIGHT_PAREN:
                break
            if depth == 0 and token.kind == t.COMMA:
                arguments.append([])
                continue
            if token.kind == t.LEFT_PAREN:
                depth += 1
            elif token.kind == t.RIGHT_PAREN:
                depth -= 1
            elif token.kind == t.IDENTIFIER and token.text in self.macros:
                token.painted = token.painted or self.macros[token.text].is_expanding
            arguments[-1].append(token)
        given = 0 if count == 0 and len(arguments) == 1 and not arguments[0] else len(arguments)
        if given != count:
            message = f"the macro '{name.text}' takes {count} argument{'s' * (count != 1)}, not {given}"
            raise SourceError(message, name.span, codes.ARGUMENT_COUNT)
        return arguments

    def _substitute(self, macro: Macro, arguments: list[list[Token]], span: Span) -> list[Token]:
        body = macro.body
        parameters = macro.parameters
        self._count_tokens(len(body) + 1, span)
        expanded: dict[int, list[Token]] = {}
        result: list[Token] = []
        operand_start = 0  # where in `result` the left operand of a `##` would begin
        pastes = False
        # FXC pastes only while it fills in a call, so there the names around this `##` expand first.
        may_paste = self._follows_c or (
            self._is_hlsl and (parameters is not None or self._open_arguments == 0)
        )
        position = 0
        while position < len(body):
            token = body[position]
            position += 1
            following = body[position].kind if self._is_hlsl and position < len(body) else t.END
            if token.kind == t.PASTE and may_paste:
                pastes = True
                continue
            start = len(result)
            if parameters is not None and token.text in parameters:
                if self._follows_c and (pastes or (position < len(body) and body[position].kind == t.PASTE)):
                    argument = arguments[parameters[token.text]]
                else:
                    argument = self._argument(arguments, parameters[token.text], expanded, span)
                self._append_copies(argument, token.spaced, result, span)
            elif token.kind == t.HASH and following != t.END and body[position].text in (parameters or {}):
                assert parameters is not None
                argument = self._argument(arguments, parameters[body[position].text], expanded, span)
                result.append(self._stringify(argument, span))
                position += 1
            elif (
                parameters
                and token.kind == t.HASH
                and following != t.END
                and _charizes(body, position, parameters)
            ):
                argument = self._argument(arguments, parameters[body[position + 1].text], expanded, span)
                result.append(self._charize(argument, span))
                position += 2
            else:
                self._count_characters(len(token.text), span)
                result.append(Token(token.kind, token.text, span, token.spaced))
            if not pastes:
                operand_start = start
            elif operand_start < start < len(result):
                result[start - 1 : start + 1] = self._paste(result[start - 1], result[start])
            pastes = False
        return result

    def _argument(
        self, arguments: list[list[Token]], index: int, expanded: dict[int, list[Token]], span: Span
    ) -> list[Token]:
        """Unlike C, FXC expands an argument before `#` and `##` too."""
        if index not in expanded:
            self._open_arguments += 1
            tokens = self._expand(arguments[index], Token(t.END, "", span))
            self._open_arguments -= 1
            expanded[index] = self._paste_within(tokens) if self._is_hlsl else tokens
        return expanded[index]

    def _paste_within(self, tokens: list[Token]) -> list[Token]:
        result: list[Token] = []
        for token in tokens:
            if len(result) > 1 and result[-1].kind == t.PASTE:
                result[-2:] = self._paste(result[-2], token)
            else:
                result.append(token)
        return result

    def _append_copies(self, tokens: list[Token], spaced: bool, result: list[Token], span: Span) -> None:
        self._count_tokens(len(tokens), span)
        for position, token in enumerate(tokens):
            self._count_characters(len(token.text), span)
            copy = Token(token.kind, token.text, token.span, token.spaced if position else spaced)
            copy.painted = token.painted
            result.append(copy)

    def _stringify(self, tokens: list[Token], span: Span) -> Token:
        for token in tokens:
            self._count_characters(len(token.text) + 1, span)
        text = t.join(tokens).replace("\\", "\\\\").replace('"', '\\"')
        return Token(t.STRING, f'"{text}"', span, True)

    def _charize(self, tokens: list[Token], span: Span) -> Token:
        text = t.join(tokens)
        self._count_characters(len(text) + 2, span)
        return Token(t.CHARACTER, "'\\''" if text == "'" else f"'{text}'", span, True)

    def _paste(self, left: Token, right: Token) -> list[Token]:
        """The tokens that the two texts make together. Like FXC, and unlike C, allow more than one."""
        text = left.text + right.text
        self._count_characters(len(text), left.span)
        if text.startswith(("//", "/*")):
            return [left, right]
        scanner = Scanner(SourceFile("", text, left.span), self._is_hlsl, self._words)
        pasted: list[Token] = []
        token = scanner.next_on_line()
        token.spaced = left.spaced
        while token.kind != t.END:
            token.span = left.span
            pasted.append(token)
            token = scanner.next_on_line()
        if self._follows_c and len(pasted) != 1:
            raise SourceError(f"'##' makes {t.quoted(text)}, which is not one token", left.span)
        return pasted
