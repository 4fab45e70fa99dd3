"""How a JSON Lines file was packed. Readers get its lines unpacked, and a marked copy is packed the same way."""

import codecs
import gzip
import io
import zlib
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from breathmark import limits

_UTF16 = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
_WITH_GZIP_HEADER = 31


class Envelope(NamedTuple):
    gzipped: bool = False
    utf16: str | None = None  # which byte order
    line_end: str = "\n"  # of UTF-16, whose lines reach the reader as UTF-8 ending in \n

    def pack(self, blocks: Iterable[bytes]) -> Iterator[bytes]:
        compressor = zlib.compressobj(wbits=_WITH_GZIP_HEADER) if self.gzipped else None
        for index, block in enumerate(blocks):
            if self.utf16:
                text = block.decode().replace("\r\n", "\n").replace("\n", self.line_end)
                block = (text if index else "\ufeff" + text).encode(self.utf16)
            yield compressor.compress(block) if compressor else block
        if compressor:
            yield compressor.flush()


def envelope_of(path: str) -> Envelope:
    """A file that cannot be read counts as plain; the reader reports it."""
    try:
        with open(path, "rb") as file:
            gzipped = file.peek(2)[:2] == b"\x1f\x8b"
            stream: Any = gzip.GzipFile(fileobj=file) if gzipped else file
            if utf16 := _UTF16.get(stream.peek(2)[:2]):
                line = io.TextIOWrapper(stream, utf16, newline="").readline(limits.TEXT_BYTES)
                return Envelope(gzipped, utf16, line[len(line.rstrip("\r\n")) :] or "\n")
            return Envelope(gzipped)
    except (OSError, EOFError, zlib.error, UnicodeError):
        return Envelope()
