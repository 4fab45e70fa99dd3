"""From the paths that a user names to sources, in a fixed order."""

import os
import sys
from collections.abc import Iterator
from typing import NamedTuple

from breathmark.errors import NotAScoreError, ReadError
from breathmark.formats import CLOSED_FORMATS, FORMATS, format_of
from breathmark.formats.loading import filled
from breathmark.formats.source import Source

STANDARD_INPUT = "-"


class Found(NamedTuple):
    path: str
    relative: str
    named: bool
    tune: str | None = None


def shown(path: str) -> str:
    """A path as text. In a locale without its letters, Python holds those as bytes."""
    return path if path.isascii() else os.fsencode(path).decode(errors="replace")


def on_disk(name: str) -> str:
    """The way back from `shown`."""
    return os.fsdecode(name.encode(errors="replace"))


def file_identity(path: str | int | os.PathLike[str]) -> str | None:
    """The same for all links to one file."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return f"{status.st_dev}:{status.st_ino}"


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
    name = "stdin" if piped else shown(found.path)
    try:
        format = _format_for(found, format)
        if not found.named and not os.path.isfile(found.path) and os.path.exists(found.path):
            raise NotAScoreError("not a regular file")
        with open(sys.stdin.fileno() if piped else found.path, "rb", closefd=not piped) as file:
            yield from filled(Source(name, format, b"", found.relative, found.named, tune=found.tune), file)
    except ReadError as error:
        if found.named or not isinstance(error, NotAScoreError):
            yield ReadError(error.cause, error.place, name)
        else:
            yield NotAScoreError(error.cause, error.place, name)
    except OSError as error:
        yield ReadError(f"cannot open: {error.strerror}", source=name)
