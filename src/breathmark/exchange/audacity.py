"""Audacity's label tracks: a start, an end and a text on each line, with tabs between them. Times are seconds.

Our texts are such as ``cadence A: HC [by=model check=c1f2e]``. Any other names a cadence, or else a phrase.
"""

import re
from collections.abc import Iterator, Sequence
from urllib.parse import quote, unquote

from breathmark.errors import ReadError
from breathmark.exchange.frame import QUALIFIERS, Fields, Frame, cadence_named, check, checked, qualifiers
from breathmark.music.labels import KINDS, Label, key_in

_NAMES = "|".join((*QUALIFIERS, "tempo", "check"))
_TEXT = re.compile(rf"(?:({'|'.join(KINDS)})\b:? *)?(.*?)(?: *\[((?: *(?:{_NAMES})=[^\s\]]+)+) *\])?")
_TEMPO = re.compile(r" tempo=([0-9.]+) check=")


def write(labels: Sequence[Label], frame: Frame) -> str:
    def line(label: Label) -> str:
        start, end = frame.seconds(label)
        own = qualifiers(label) | ({"tempo": frame.tempo} if frame.tempo and label.onset == labels[0].onset else {})
        own["check"] = check(label.text, start, end)
        more = " ".join(f"{name}={quote(str(value), safe=chr(39))}" for name, value in own.items())
        return f"{start:.6f}\t{end:.6f}\t" + f"{label.kind} {label.text}".strip() + f" [{more}]\n"

    return "".join(map(line, labels))


def read(text: str, frame: Frame) -> Iterator[Fields]:
    """A line that opens with a backslash holds the frequencies of the label before it."""
    frame.timed_at((found := _TEMPO.search(text)) and found[1])
    for number, line in enumerate(text.splitlines(), 1):
        if not line.strip() or line.startswith("\\"):
            continue
        start, end, words = [*line.split("\t", 2), "", ""][:3]
        try:
            seconds = [float(time.replace(",", ".")) for time in (start, end or start)]
            onset, stop = map(frame.at_seconds, seconds)
        except (ValueError, OverflowError):
            raise ReadError(
                "a label needs its start and its end in seconds, and tabs after them", f"line {number}"
            ) from None
        kind, words, more = _TEXT.fullmatch(words.strip()).groups()  # type: ignore[union-attr]
        own = {name: unquote(value) for name, _, value in (pair.partition("=") for pair in (more or "").split())}
        numbers = {name: int(own[name]) for name in ("depth", "verse") if own.get(name, "").isdecimal()}
        own = checked(own, own.get("check"), words, *seconds)
        if not kind or (kind == "key" and not more and not key_in(words)):
            kind, words = ("cadence", cadence) if (cadence := cadence_named(words)) else ("phrase", words)
        yield own | numbers | {"kind": kind, "text": words, "onset": onset, "end": stop}
