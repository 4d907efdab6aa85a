"""What comes from outside the main file: the caller's macros, and `#include`."""

from translator.base import codes
from translator.base.limits import Limits
from translator.front.preprocess import tokens as t
from translator.front.preprocess.includes import IncludeResolver, Inclusion, identity_of
from translator.front.preprocess.limits import MAX_INCLUDE_DEPTH, MAX_INCLUDE_DIRECTIVES, MAX_INCLUDES
from translator.front.preprocess.macros import expected, read_macro
from translator.front.preprocess.preprocessor import OpenFile, Preprocessor
from translator.front.preprocess.tokens import Token
from tree_util.spans import SourceError, SourceMap


class IncludingPreprocessor(Preprocessor):
    """Without a resolver, every `#include` is an error."""

    def __init__(
        self,
        sources: SourceMap,
        is_hlsl: bool,
        defines: dict[str, str],
        resolver: IncludeResolver | None,
        limits: Limits,
    ) -> None:
        super().__init__(sources, is_hlsl, limits)
        self.includes: list[Inclusion] = []
        self._defines = defines
        self._resolver = resolver
        self._read_once: set[str] = set()  # identities
        self._guards: dict[str, str] = {}  # by a header's text, the macro that makes it void
        self._read_count = 0

    def _define_callers_macros(self) -> None:
        main = self._file
        for name, value in self._defines.items():
            self._open("<command line>", f"{name} {value}".replace("\n", " ").replace("\r", " "), None)
            macro = read_macro(self._read_line())
            self._add_macro(macro)
        self._file = main

    def _include(self, name: Token) -> None:
        written = self._read_include_name()
        is_system = written.startswith("<")
        written = written[1:-1]
        if self._resolver is None:
            raise SourceError("#include is not allowed here", name.span, codes.CANNOT_OPEN)
        parents: list[str] = []
        file: OpenFile | None = self._file
        while file is not None:
            parents.insert(0, file.scanner.file.name)
            file = file.parent
        if len(parents) > MAX_INCLUDE_DEPTH:
            message = f"includes nest more than {MAX_INCLUDE_DEPTH} deep"
            raise SourceError(message, name.span, codes.INCLUDES_TOO_DEEP)
        if len(self.includes) >= MAX_INCLUDE_DIRECTIVES:
            raise SourceError(f"there are more than {MAX_INCLUDE_DIRECTIVES:,} includes", name.span)
        failure = f"cannot open the included file {t.quoted(written)}"
        try:
            found = self._find(self._resolver, written, is_system, parents)
        except OSError as error:
            raise SourceError(f"{failure}: {error.strerror}", name.span, codes.CANNOT_OPEN) from None
        if found is None:
            raise SourceError(failure, name.span, codes.CANNOT_OPEN)
        path, text = found
        self.includes.append(Inclusion(written, path, len(parents), parents[-1]))
        if self._identity(path) in self._read_once or self._guards.get(text, "") in self.macros:
            return
        self._read_count += 1
        if self._read_count > MAX_INCLUDES:
            raise SourceError(f"there are more than {MAX_INCLUDES:,} includes to read", name.span)
        self._open(path, text, self._file)
        self._prepare_file()

    def _find(
        self, resolver: IncludeResolver, written: str, is_system: bool, parents: list[str]
    ) -> tuple[str, str] | None:
        return resolver(written, is_system, parents)

    def _prepare_file(self) -> None:
        """Set up the scanner of an included file."""
        self._file.scanner.join_continued_lines()

    def _pragma(self, name: Token) -> None:
        line = self._read_line()
        if line[0].text == "once":
            self._read_once.add(self._identity(self._file.scanner.file.name))
        else:
            self._pass_to_parser(name, line)

    def _identity(self, path: str) -> str:
        return identity_of(self._resolver, path)

    def _note_guard(self, text: str, macro: str) -> None:
        self._guards[text] = macro

    def _read_include_name(self) -> str:
        """The file's name with its quotes or angle brackets. A backslash in it escapes nothing."""
        written = self._file.scanner.header_name()
        line = self._read_expanded_line()
        if written:
            return written
        written = t.join(line[:-1])
        if written[:1] + written[-1:] not in ('""', "<>"):
            raise expected("a file name in quotes or angle brackets", line[0])
        return written
