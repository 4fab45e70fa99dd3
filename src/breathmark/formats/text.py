"""Bytes to text, and edits to that text spliced back into the same bytes."""

import codecs
import re
from collections.abc import Iterable
from typing import NamedTuple

from breathmark.errors import ReadError

_LINE_END = re.compile(r"\r\n|\r|\n")


class Edit(NamedTuple):
    """Put ``text`` in place of the characters from ``start`` up to ``end``."""

    start: int
    end: int
    text: str


class Decoded(NamedTuple):
    data: bytes
    text: str
    encoding: str
    start: int  # the text's first byte, after any byte order mark

    @property
    def line_end(self) -> str:
        """The file's own way of ending a line."""
        match = _LINE_END.search(self.text)
        return match[0] if match else "\n"

    def lines(self) -> list[str]:
        # str.splitlines would also break at form feeds and other bytes that old titles hold.
        return _LINE_END.split(self.text) if "\r" in self.text else self.text.split("\n")

    def line_starts(self) -> list[int]:
        """Where in the text each of `lines` begins."""
        return [0, *(match.end() for match in _LINE_END.finditer(self.text))]

    def splice(self, edits: Iterable[Edit]) -> bytes:
        """The original bytes with these edits, which must not overlap."""
        body, pieces = self.data[self.start :], [self.data[: self.start]]
        character = byte = 0
        for start, end, text in sorted(edits, key=lambda edit: edit[:2]):
            kept = len(self.text[character:start].encode(self.encoding))
            pieces += body[byte : byte + kept], text.encode(self.encoding, "replace")
            byte += kept + len(self.text[start:end].encode(self.encoding))
            character = end
        return b"".join([*pieces, body[byte:]])


def decode(data: bytes, encoding: str | None = None, usual: str = "windows-1252") -> Decoded:
    """Text by its byte order mark; else as ``encoding`` if given; else as UTF-8 or the format's usual one."""
    if not data or (not encoding and data.isascii()):
        return Decoded(data, data.decode(), "utf-8", 0)
    from bs4.dammit import UnicodeDammit  # slow to import, and most files do without it

    wanted = [codecs.lookup(encoding).name] if encoding else ["utf-8", usual, "latin-1"]
    dammit = UnicodeDammit(data, user_encodings=wanted)
    if dammit.original_encoding not in (*wanted, dammit.detector.sniffed_encoding):
        raise ReadError(f"the text is not in the encoding {encoding}")
    return Decoded(data, dammit.unicode_markup or "", dammit.original_encoding or "", len(data) - len(dammit.markup))
