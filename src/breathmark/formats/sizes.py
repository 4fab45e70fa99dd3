"""Refusing what is too large from a count of its bytes, before any time goes into reading it."""

from breathmark import limits
from breathmark.formats.source import Source

# For each format of plain text: what starts a tune, and the bytes of which each note needs one.
_COUNTED = {
    "kern": (b"**", b"\n\t ", "tokens"),
    "abc": (b"X:", b"ABCDEFGabcdefg", "note letters"),
    "esac": (b"KEY[", b"01234567^", "notes"),
}
_SIGNS_A_NOTE = 5


def largest_file(format: str) -> int:
    if format == "midi":
        return limits.MIDI_BYTES
    return limits.TEXT_BYTES if format in (*_COUNTED, "jsonl") else limits.XML_BYTES


def most_signs(most_notes: int, voices: int) -> int:
    """The count past which some voice has far more than ``most_notes``, even allowing for chords, ties and words."""
    return min(_SIGNS_A_NOTE * most_notes * max(voices, 1), limits.NOTES)


def check_tunes(source: Source, most_notes: int) -> None:
    fewest = most_signs(most_notes, 1)
    if len(source.data) <= fewest or source.format not in _COUNTED:
        return
    opening, counted, what = _COUNTED[source.format]
    for tune in source.data.replace(b"\0", b"").replace(b"\r\n", b"\n").replace(b"\r", b"\n").split(opening):
        if len(tune) > fewest:
            # In kern, a dot only keeps a spine's place.
            count = len(tune) - len(tune.translate(None, counted)) - tune.count(b"\t.")
            voices = 1 + tune.count(b"V:") + tune.count(b"\t") // (1 + tune.count(b"\n"))
            limits.check(count, most_signs(most_notes, voices), f"{what} in a tune")
