"""The directives that both languages have. `glsl.py` and `hlsl.py` add each one's own."""

from translator.base import codes
from translator.base.limits import Limits
from translator.front.preprocess import tokens as t
from translator.front.preprocess.conditions import Evaluator
from translator.front.preprocess.expander import Expander
from translator.front.preprocess.macros import Macro, expected, read_macro
from translator.front.preprocess.scanner import Scanner
from translator.front.preprocess.tokens import Directive, Token
from tree_util.spans import NO_SPAN, SourceError, SourceFile, SourceMap


class _Conditional:
    """An `#if` whose `#endif` is still to come."""

    def __init__(self, opener: Token, is_decided: bool) -> None:
        self.opener = opener
        self.is_decided = is_decided  # an arm was taken, or the whole is being skipped
        self.has_else = False


class OpenFile:
    def __init__(self, scanner: Scanner, parent: "OpenFile | None", text: str) -> None:
        self.scanner = scanner
        self.text = text  # as it was given
        self.parent = parent  # the file that includes it
        self.name = scanner.file.name  # as `#line` last gave it
        self.conditionals: list[_Conditional] = []
        # A file is guarded if it is all one `#ifndef` without another arm.
        self.guard = ""  # the macro of the one that the file starts with
        self.outer_count = 0  # the tokens and directives outside any conditional


def _guard_of(directive: str, line: list[Token]) -> str:
    """The X of `#ifndef X`, `#if !defined X` or `#if !defined(X)`; otherwise an empty string."""
    if directive == "ifndef":
        return line[0].text
    if directive != "if" or len(line) < 4 or line[0].kind != t.BANG or line[1].text != "defined":
        return ""
    if len(line) == 6 and line[2].kind == t.LEFT_PAREN:
        return line[3].text
    return line[2].text if len(line) == 4 else ""


class Preprocessor(Expander):
    """Good for one `run`. After an error, `tokens` holds all that came before it."""

    def __init__(self, sources: SourceMap, is_hlsl: bool, limits: Limits) -> None:
        super().__init__(is_hlsl, limits)
        self.tokens: list[Token] = []
        self.directives: list[Directive] = []
        self.warnings: list[SourceError] = []
        self._sources = sources
        self._file = OpenFile(Scanner(SourceFile("", "", 0), is_hlsl, self._words), None, "")
        for name in ("__LINE__", "__FILE__"):
            self._predefine(name, "").is_positional = True

    def run(self, name: str, text: str) -> list[Token]:
        """The tokens that the parser reads. The last is END."""
        self._open(name, text, None)
        self._start()
        return self._read_to_end()

    def expand(self, macro: str) -> list[Token]:
        """What a macro comes to, after `run`."""
        self.tokens = []
        self._open("<entry point>", macro, None)
        return self._read_to_end()

    def _read_to_end(self) -> list[Token]:
        while True:
            if not self._pending:  # most tokens need nothing done to them
                file = self._file
                count = file.scanner.read_plain(
                    self.tokens, self.macros, self._defined, self._max_tokens - self._token_count
                )
                self._token_count += count
                if not file.conditionals:
                    file.outer_count += count
            token = self._next_expanded()
            self.tokens.append(token)
            if token.kind == t.END:
                return self.tokens

    def _start(self) -> None:
        """Prepare to read the main file."""

    def _own_directive(self, name: Token) -> bool:
        """Obey a directive that only this language has. False if it has none of that name."""
        raise NotImplementedError

    def _check_macro_name(self, name: Token) -> None:
        """Refuse a name that the source may not define or undefine."""

    def _note_guard(self, text: str, macro: str) -> None:
        """Learn that an included text comes to nothing while `macro` is defined."""

    def _tolerate(self, fault: SourceError) -> None:
        """Report a fault that only HLSL lets pass, in silence."""
        raise fault

    def _tolerate_with_warning(self, fault: SourceError) -> None:
        """Report a fault that is only a warning in HLSL."""
        raise fault

    def _predefine(self, name: str, number: str) -> Macro:
        macro = Macro(name, None, [Token(t.NUMBER, number, NO_SPAN)] if number else [])
        macro.is_predefined = True
        self._add_macro(macro)
        return macro

    def _open(self, name: str, text: str, parent: OpenFile | None) -> None:
        clean = text[: self._max_characters + 1].removeprefix("\ufeff")
        if "\r" in clean:
            clean = clean.replace("\r\n", "\n").replace("\r", "\n")
        file = self._sources.add(name, clean)
        self._count_characters(len(text), file.start)
        # UTF-16 misread as UTF-8 has an undecodable byte order mark, and a null by each ASCII character.
        if "\0" in text[:4].removeprefix("\ufffd\ufffd")[:2]:
            raise SourceError("this file is UTF-16; save it as UTF-8", file.start)
        self._file = OpenFile(Scanner(file, self._is_hlsl, self._words), parent, text)

    def _next_from_source(self) -> Token:
        while True:
            file = self._file
            token = file.scanner.next()
            self._count_tokens(1, token.span)
            if not file.conditionals and token.kind != t.END:
                file.outer_count += 1
            if token.kind == t.HASH and file.scanner.starts_line:
                self._directive(file.scanner.next_on_line())
                continue
            if token.kind != t.END:
                return token
            null = file.scanner.cutting_null()
            if null != NO_SPAN:
                self.warnings.append(SourceError("a null character ends the file here, as in FXC", null))
            if file.conditionals:
                opener = file.conditionals[-1].opener
                raise SourceError(f"this #{opener.text} has no #endif", opener.span, codes.UNEXPECTED_END)
            if file.parent is None:
                return token
            if file.guard and file.outer_count == 1:
                self._note_guard(file.text, file.guard)
            self._file = file.parent

    def _directive(self, name: Token) -> None:
        text = name.text
        if text == "define":
            self._define(self._read_line())
        elif text == "if" or text == "ifdef" or text == "ifndef":
            line = self._read_line()
            if not self._file.conditionals:
                self._file.guard = _guard_of(text, line)
            holds = self._condition(line) if text == "if" else self._is_defined(line) == (text == "ifdef")
            self._file.conditionals.append(_Conditional(name, holds))
            if not holds:
                self._skip_arms()
        elif text == "endif" or text == "else" or text == "elif":
            self._end_arm(name, True)
            if text != "endif":
                self._skip_arms()
        elif text == "undef":
            macro = self._macro_name(self._read_line())
            self._check_macro_name(macro)
            self.macros.pop(macro.text, None)
        elif text == "error":
            message = self._file.scanner.rest_of_line()[:1024]
            raise SourceError(
                "#error " + "".join([c if c.isprintable() else " " for c in message]), name.span
            )
        elif name.kind != t.END and not self._own_directive(name):
            raise SourceError(f"unknown directive {t.quoted('#' + text)}", name.span, codes.UNKNOWN_DIRECTIVE)

    def _read_line(self) -> list[Token]:
        """The rest of a directive, and then END."""
        line: list[Token] = []
        while True:
            token = self._file.scanner.next_on_line()
            self._count_tokens(1, token.span)
            line.append(token)
            if token.kind == t.END:
                return line

    def _read_expanded_line(self) -> list[Token]:
        line = self._read_line()
        end = line.pop()
        return self._expand(line, end) + [end]

    def _expect_line_end(self, token: Token) -> None:
        if token.kind != t.END:
            message = f"expected the end of the line, found {t.quoted(token.text)}"
            self._tolerate(SourceError(message, token.span, codes.EXTRA_TOKENS))

    def _pass_to_parser(self, name: Token, line: list[Token]) -> None:
        self.directives.append(Directive(name.text, line[:-1], len(self.tokens), name.span))

    def _define(self, line: list[Token]) -> None:
        macro = read_macro(line)
        self._check_macro_name(line[0])
        if self._follows_c and macro.body and t.PASTE in (macro.body[0].kind, macro.body[-1].kind):
            raise SourceError("'##' needs a token on each side", line[0].span)
        earlier = self.macros.get(macro.name)
        if earlier is not None and not earlier.is_same_as(macro):
            message = f"the macro '{macro.name}' is already defined as something else"
            self._tolerate_with_warning(SourceError(message, line[0].span, codes.MACRO_REDEFINED))
        self._add_macro(macro)

    def _macro_name(self, line: list[Token]) -> Token:
        if line[0].kind != t.IDENTIFIER:
            raise expected("a macro name", line[0])
        self._expect_line_end(line[1])
        return line[0]

    def _is_defined(self, line: list[Token]) -> bool:
        return self._macro_name(line).text in self.macros

    def _condition(self, line: list[Token]) -> bool:
        end = line[-1]
        tokens = self._expand(self._replace_defined(line), end)
        if self._is_hlsl or self._follows_c:  # there `defined` may come out of a macro
            tokens = self._replace_defined(tokens + [end])
        evaluator = Evaluator(tokens + [end], self._is_hlsl, self._follows_c)
        value = evaluator.expression()
        self._expect_line_end(evaluator.following)
        return value != 0

    def _replace_defined(self, line: list[Token]) -> list[Token]:
        """`line` without its END, and with 0 or 1 for each `defined X` and `defined(X)`."""
        result: list[Token] = []
        position = 0
        while line[position].kind != t.END:
            token = line[position]
            if token.text == "defined":
                has_parentheses = line[position + 1].kind == t.LEFT_PAREN
                position += 2 if has_parentheses else 1
                name = line[position]
                if name.kind != t.IDENTIFIER:
                    raise expected("a macro name", name)
                if has_parentheses:
                    position += 1
                    if line[position].kind != t.RIGHT_PAREN:
                        raise expected("')'", line[position])
                token = Token(t.NUMBER, "1" if name.text in self.macros else "0", token.span)
            result.append(token)
            position += 1
        return result

    def _end_arm(self, name: Token, checks_line: bool) -> bool:
        """Obey `#elif`, `#else` or `#endif`. Says whether the text after it is to be read."""
        conditionals = self._file.conditionals
        is_else = name.text == "else"
        if not conditionals:
            code = (
                codes.STRAY_ELSE
                if is_else
                else codes.STRAY_ELIF
                if name.text == "elif"
                else codes.STRAY_ENDIF
            )
            raise SourceError(f"this #{name.text} has no #if", name.span, code)
        conditional = conditionals[-1]
        if checks_line and name.text != "elif":
            self._expect_line_end(self._read_line()[0])
        if name.text == "endif":
            conditionals.pop()
            return True
        if conditional.has_else:
            code = codes.ELSE_AFTER_ELSE if is_else else codes.ELIF_AFTER_ELSE
            raise SourceError(f"#{name.text} cannot follow #else", name.span, code)
        conditional.has_else = is_else
        if len(conditionals) == 1:
            self._file.guard = ""
        if conditional.is_decided:
            return False
        conditional.is_decided = is_else or self._condition(self._read_line())
        return conditional.is_decided

    def _skip_arms(self) -> None:
        """Skip to the arm of the innermost conditional that is taken, or past its `#endif`."""
        scanner = self._file.scanner
        conditionals = self._file.conditionals
        depth = len(conditionals)
        while scanner.skip_to_directive():
            name = scanner.next_on_line()
            self._count_tokens(1, name.span)
            text = name.text
            if text == "if" or text == "ifdef" or text == "ifndef":
                conditionals.append(_Conditional(name, True))
            elif text == "endif" or text == "else" or text == "elif":
                is_outermost = len(conditionals) == depth
                if self._end_arm(name, is_outermost) and is_outermost:
                    return
            if self._is_hlsl:  # FXC sees no comment in a directive that it skips, as in `#error a/*.dds`
                scanner.skip_line()
