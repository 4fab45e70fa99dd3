"""What can go wrong, as one line that a user can act on."""

import os
from collections.abc import Iterator
from contextlib import contextmanager


class BreathmarkError(Exception):
    """A fault in the user's input or options. Prints as ``file: place: cause``."""

    def __init__(self, cause: str, place: str | None = None, source: str | None = None) -> None:
        super().__init__(cause, place, source)
        self.cause = cause
        self.place = place
        self.source = source

    def __str__(self) -> str:
        line = ": ".join(part for part in (self.source, self.place, self.cause) if part)
        return printable(line)


class ReadError(BreathmarkError):
    """A file, or one tune in it, cannot be read."""


class NotAScoreError(ReadError):
    """The file holds something other than music: passed over in a folder, refused when named."""


@contextmanager
def opening(path: str | os.PathLike[str]) -> Iterator[None]:
    """Whatever goes wrong meanwhile is told as a fault of this file."""
    try:
        yield
    except OSError as error:
        raise BreathmarkError(f"cannot open: {error.strerror}", source=os.fspath(path)) from None
    except BreathmarkError as error:
        raise BreathmarkError(error.cause, error.place, os.fspath(path)) from None


def printable(text: str) -> str:
    """Keep a user's text to one line, free of terminal control codes."""
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)
