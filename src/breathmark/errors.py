"""What can go wrong, as one line that a user can act on."""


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


def printable(text: str) -> str:
    """Keep a user's text to one line, free of terminal control codes."""
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)
