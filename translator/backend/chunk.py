"""Builds a table of words, strings and the offsets between them, as RDEF and CTAB are."""

from struct import pack, pack_into


def pack_words(words: list[int]) -> bytes:
    return pack(f"<{len(words)}I", *words)


class ChunkWriter:
    """Each method that adds something returns its offset."""

    def __init__(self) -> None:
        self.data = bytearray()
        self._strings: dict[str, int] = {}
        self._shared: dict[bytes, int] = {}

    def align(self) -> int:
        self.data += b"\xab" * (-len(self.data) & 3)
        return len(self.data)

    def reserve(self, words: int) -> int:
        offset = self.align()
        self.data += bytes(4 * words)
        return offset

    def fill(self, offset: int, words: list[int]) -> None:
        pack_into(f"<{len(words)}I", self.data, offset, *words)

    def add_words(self, words: list[int]) -> int:
        """Equal records are stored once."""
        record = pack_words(words)
        offset = self._shared.get(record, -1)
        if offset < 0:
            offset = self._shared[record] = self.align()
            self.data += record
        return offset

    def add_string(self, text: str) -> int:
        offset = self._strings.get(text, -1)
        if offset < 0:
            offset = self._strings[text] = len(self.data)
            self.data += text.encode() + b"\0"
        return offset

    def finish(self) -> bytes:
        self.align()
        return bytes(self.data)
