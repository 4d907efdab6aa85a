"""Source positions.

A span is one integer: an offset into the texts of a compilation, laid end to end. It becomes a
file, line and column only when a message needs one.
"""

from bisect import bisect_right
from typing import Final, TypeAlias

Span: TypeAlias = int

NO_SPAN: Final = -1


class Location:
    def __init__(self, file: str, line: int, column: int, text: str) -> None:
        self.file = file
        self.line = line  # from 1, following `#line`; 0 when there is no position
        self.column = column  # from 1
        self.text = text  # the source line, without its line break


class SourceFile:
    def __init__(self, name: str, text: str, start: Span) -> None:
        self.name = name
        self.text = text  # lines end in "\n"
        self.start = start
        # The `#line` directives, in order: from this offset on, this line number and file name.
        self._offsets: list[int] = [0]
        self._origins: list[tuple[int, str]] = [(1, name)]
        self._line_starts: list[int] = []  # found when first needed
        self._lines: list[str] = []  # shared by the messages about each, since one can be the whole file

    def renumber(self, offset: int, line: int, name: str) -> None:
        """Make the line that starts at `offset` count as `line` of the file `name`."""
        self._offsets.append(offset)
        self._origins.append((line, name))

    def _split(self) -> None:
        if not self._line_starts:
            starts = [0]
            self._lines = self.text.split("\n")
            for line in self._lines:
                starts.append(starts[-1] + len(line) + 1)
            self._line_starts = starts

    def line_at(self, offset: int) -> int:
        if not self._line_starts and 0 <= offset < self.text.find("\n"):  # as for each `#version`
            return 1
        self._split()
        index = bisect_right(self._offsets, offset) - 1
        first = bisect_right(self._line_starts, self._offsets[index])
        return self._origins[index][0] + bisect_right(self._line_starts, offset) - first

    def locate(self, offset: int) -> Location:
        self._split()
        line = self.line_at(offset)
        name = self._origins[bisect_right(self._offsets, offset) - 1][1]
        index = bisect_right(self._line_starts, offset) - 1
        return Location(name, line, offset - self._line_starts[index] + 1, self._lines[index])


class SourceMap:
    """The texts of one compilation. The first is the main file."""

    def __init__(self) -> None:
        self.files: list[SourceFile] = []
        self._starts: list[Span] = []
        self._end: Span = 0

    def add(self, name: str, text: str) -> SourceFile:
        file = SourceFile(name, text, self._end)
        self.files.append(file)
        self._starts.append(self._end)
        self._end += len(text) + 1
        return file

    def locate(self, span: Span) -> Location:
        if span == NO_SPAN:
            return Location(self.files[0].name if self.files else "", 0, 0, "")
        file = self.files[bisect_right(self._starts, span) - 1]
        return file.locate(span - file.start)


class SourceError(Exception):
    """A fault in the user's shader. The public API turns it into a diagnostic."""

    def __init__(self, message: str, span: Span, code: int = 0) -> None:
        super().__init__(message)
        self.message = message
        self.span = span
        self.code = code  # FXC's number for this message, or 0

    def copy(self) -> "SourceError":
        """To keep or raise a fault that a tree holds: a traceback would lead back to that tree."""
        return SourceError(self.message, self.span, self.code)
