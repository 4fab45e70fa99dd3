"""How a JSON Lines file was packed. Readers get its lines unpacked, and a marked copy is packed the same way."""

import codecs
import gzip
import io
import zlib
from collections.abc import Iterable, Iterator
from typing import IO, Any, NamedTuple

from breathmark import limits
from breathmark.errors import ReadError

_UTF16 = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
_WITH_GZIP_HEADER = 31
_BLOCK_BYTES = 512 * 1024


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


def _unpacked(file: Any) -> tuple[Any, Envelope]:
    """A stream of the file's lines: of text if they are in UTF-16, and else of bytes."""
    gzipped = file.peek(2)[:2] == b"\x1f\x8b"
    stream = gzip.GzipFile(fileobj=file) if gzipped else file
    utf16 = _UTF16.get(stream.peek(2)[:2])
    return io.TextIOWrapper(stream, "utf-16") if utf16 else stream, Envelope(gzipped, utf16)


def blocks_of(file: IO[bytes]) -> Iterator[tuple[bytes, int, int]]:
    """Blocks of whole lines, so that a file of any length streams; each with its first line and first record."""
    line, record = 1, 0
    try:
        stream, _ = _unpacked(file)
        while True:
            block = stream.read(_BLOCK_BYTES) + stream.readline(limits.TEXT_BYTES)
            data = block.encode() if isinstance(block, str) else block
            limits.check(len(data), limits.TEXT_BYTES, "bytes in a line")
            if data.strip() or line == 1:
                yield data, line, record
            if len(block) < _BLOCK_BYTES:
                return
            line += max(data.count(b"\n"), 1)
            record += sum(1 for text in data.split(b"\n") if text.strip())
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise ReadError("the gzip archive is damaged or incomplete") from None
    except UnicodeError:
        raise ReadError("the UTF-16 text is damaged or incomplete") from None


def envelope_of(path: str) -> Envelope:
    """A file that cannot be read counts as plain; the reader reports it."""
    try:
        with open(path, "rb") as file:
            stream, envelope = _unpacked(file)
            if envelope.utf16 and stream.readline(limits.TEXT_BYTES) and stream.newlines:
                # Of several kinds of line end, the last named is the longest.
                return envelope._replace(
                    line_end=stream.newlines if isinstance(stream.newlines, str) else stream.newlines[-1]
                )
            return envelope
    except (OSError, EOFError, zlib.error, UnicodeError):
        return Envelope()
