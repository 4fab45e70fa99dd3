"""Audacity's label tracks: a start, an end and a text on each line, with tabs between them. Times are seconds.

Our texts are such as ``cadence A: HC [by=model]``. Any other is a cadence if it names one, and otherwise a phrase.
"""

import re
from collections.abc import Iterator, Sequence
from urllib.parse import quote, unquote

from breathmark.errors import ReadError
from breathmark.exchange.frame import QUALIFIERS, Fields, Frame, qualifiers
from breathmark.music.labels import KINDS, Label, cadence_in

_TEXT = re.compile(rf"(?:(?i:({'|'.join(KINDS)}))\b:? *)?(.*?)(?: *\[((?:(?:{'|'.join(QUALIFIERS)})=\S+? ?)+)\])?")


def write(labels: Sequence[Label], frame: Frame) -> str:
    def line(label: Label) -> str:
        more = " ".join(f"{name}={quote(str(value), safe=chr(39))}" for name, value in qualifiers(label).items())
        return "{:.6f}\t{:.6f}\t".format(*frame.seconds(label)) + f"{label.kind} {label.text}".strip() + f" [{more}]\n"

    return "".join(map(line, labels))


def read(text: str, frame: Frame) -> Iterator[Fields]:
    """A line that opens with a backslash holds the frequencies of the label before it."""
    for number, line in enumerate(text.splitlines(), 1):
        if not line.strip() or line.startswith("\\"):
            continue
        start, end, words = [*line.split("\t", 2), "", ""][:3]
        try:
            onset, stop = (frame.at_seconds(float(time.replace(",", "."))) for time in (start, end or start))
        except (ValueError, OverflowError):
            raise ReadError(
                "a label needs its start and its end in seconds, and tabs after them", f"line {number}"
            ) from None
        kind, words, more = _TEXT.fullmatch(words.strip()).groups()  # type: ignore[union-attr]
        own = {name: unquote(value) for name, _, value in (pair.partition("=") for pair in (more or "").split())}
        numbers = {name: int(own[name]) for name in ("depth", "verse") if own.get(name, "").isdecimal()}
        kind = kind.lower() if kind else "cadence" if cadence_in(words) else "phrase"
        yield own | numbers | {"kind": kind, "text": words, "onset": onset, "end": stop}
