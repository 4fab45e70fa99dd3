"""From the paths that a user names to sources, in a fixed order."""

import codecs
import gzip
import io
import os
import sys
import zlib
from collections.abc import Iterator
from typing import IO, Any, NamedTuple

from breathmark import limits
from breathmark.errors import NotAScoreError, ReadError
from breathmark.formats import CLOSED_FORMATS, FORMATS, format_of
from breathmark.formats.sizes import largest_file
from breathmark.formats.source import Source

STANDARD_INPUT = "-"
_BLOCK_BYTES = 512 * 1024


class Found(NamedTuple):
    path: str
    relative: str
    named: bool
    tune: str | None = None


def _walk(folder: str, relative: str, above: frozenset[str]) -> Iterator[Found | ReadError]:
    real = os.path.realpath(folder)
    if real in above:  # a link back into the tree
        return
    try:
        with os.scandir(folder) as entries:
            names = sorted((entry.name, entry.is_dir()) for entry in entries)
    except OSError as error:
        yield ReadError(f"cannot open the folder: {error.strerror}", source=folder)
        return
    for name, is_folder in names:
        # Hidden files are a system's own, such as the ._song.krn that macOS leaves in archives.
        if name.startswith(".") or name == "__MACOSX":
            continue
        path = os.path.join(folder, name)
        if is_folder:
            yield from _walk(path, f"{relative}{name}/", above | {real})
        else:
            yield Found(path, relative + name, named=False)


def split_tune(path: str) -> tuple[str, str | None]:
    """The file and the tune of ``jigs.abc#3``. A file's own name may hold a # too."""
    if "#" in path and not os.path.lexists(path):
        for cut in (index for index in reversed(range(len(path))) if path[index] == "#"):
            if os.path.isfile(path[:cut]):
                return path[:cut], path[cut + 1 :]
    return path, None


def find_files(path: str) -> Iterator[Found | ReadError]:
    """A file, or every file below a folder, by name."""
    if os.path.isdir(path):
        yield from _walk(path, "", frozenset())
    else:
        path, tune = split_tune(path)
        yield Found(path, os.path.basename(path), named=True, tune=tune)


def _line_blocks(file: IO[bytes], name: str, found: Found) -> Iterator[Source]:
    """JSON Lines in blocks of whole lines, so that a file of any length streams."""
    stream: Any = file
    if stream.peek(2)[:2] == b"\x1f\x8b":
        stream = gzip.GzipFile(fileobj=stream)
    if stream.peek(2)[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
        stream = io.TextIOWrapper(stream, "utf-16")
    line, record = 1, 0
    while True:
        block = stream.read(_BLOCK_BYTES) + stream.readline(limits.TEXT_BYTES)
        data = block.encode() if isinstance(block, str) else block
        limits.check(len(data), limits.TEXT_BYTES, "bytes in a line")
        if data.strip() or line == 1:
            yield Source(name, "jsonl", data, found.relative, found.named, line, record)
        if not data or len(block) < _BLOCK_BYTES:
            return
        line += max(data.count(b"\n"), 1)
        record += sum(1 for text in data.split(b"\n") if text.strip())


def _format_for(found: Found, stated: str | None) -> str:
    implied = format_of(found.path)
    if format := (stated or implied) if found.named else (implied or stated):
        return format
    if advice := CLOSED_FORMATS.get(os.path.splitext(found.path)[1].lower()):
        raise ReadError(f"this is {advice}")
    if found.path == STANDARD_INPUT:
        raise ReadError(f"give --format for standard input: one of {', '.join(FORMATS)}")
    if found.named:
        os.stat(found.path)
    raise NotAScoreError(f"not a known kind of score; if it is one, give --format ({', '.join(FORMATS)})")


def load_sources(found: Found, format: str | None) -> Iterator[Source | ReadError]:
    """Read a file's bytes. ``format`` overrules a named file's ending, and stands in for unknown endings."""
    piped = found.path == STANDARD_INPUT
    name = "stdin" if piped else os.fsencode(found.path).decode(errors="replace")
    try:
        format = _format_for(found, format)
        if not found.named and not os.path.isfile(found.path) and os.path.exists(found.path):
            raise NotAScoreError("not a regular file")
        with open(sys.stdin.fileno() if piped else found.path, "rb", closefd=not piped) as file:
            if format == "jsonl":
                blocks = _line_blocks(file, name, found)
                if found.tune is not None:
                    data = b"".join(block.data for block in blocks)
                    blocks = iter([Source(name, format, data, found.relative, tune=found.tune)])
                yield from blocks
                return
            size = os.fstat(file.fileno()).st_size
            limits.check(size, largest_file(format), "bytes in a file")
            data = file.read(size or largest_file(format) + 1)
            limits.check(len(data), largest_file(format), "bytes in a file")
        yield Source(name, format, data, found.relative, found.named, tune=found.tune)
    except ReadError as error:
        if found.named or not isinstance(error, NotAScoreError):
            yield ReadError(error.cause, error.place, name)
        else:
            yield NotAScoreError(error.cause, error.place, name)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        yield ReadError("the gzip archive is damaged or incomplete", source=name)
    except UnicodeError:
        yield ReadError("the UTF-16 text is damaged or incomplete", source=name)
    except OSError as error:
        yield ReadError(f"cannot open: {error.strerror}", source=name)
