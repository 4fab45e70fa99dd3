"""What is sung and heard in a passage of a melody, for people to read."""

from collections.abc import Sequence

from breathmark.errors import printable
from breathmark.music.melody import Melody

_OPENING_WIDTH = 44
_LISTED = 40  # per cent, from which the shipped model lists a cadence


def sung_on(melody: Melody, runs: Sequence[range]) -> str:
    """The words sung on these runs of notes, or an empty string."""
    texts, word_end = melody.syllables, melody.word_end
    if texts is None:
        return ""
    notes = (note for run in runs for note in run)
    return "".join([text + " " * (not word_end or word_end[n]) for n in notes if (text := texts[n])]).strip()


def lyrics_of(melody: Melody, first: int, last: int) -> str:
    return sung_on(melody, [range(first, last + 1)])


def opening_on(melody: Melody, runs: Sequence[range]) -> str:
    """How a passage starts: its words, or else its notes."""
    text = printable(sung_on(melody, runs)) or " ".join([" ".join(melody.note_names[r.start : r.stop]) for r in runs])
    return text if len(text) <= _OPENING_WIDTH else text[:_OPENING_WIDTH].rsplit(" ", 1)[0] + " ..."


def opening_of(melody: Melody, first: int, last: int) -> str:
    return opening_on(melody, [range(first, last + 1)])


def bars_of(melody: Melody, first: int, last: int) -> str:
    """The printed bar numbers that a passage covers, such as ``3-4``."""
    start, end = melody.bar[first], melody.bar[last]
    if start is None or end is None:
        return "-"
    return printable(start if start == end else f"{start}-{end}")


def cadences_on(melody: Melody) -> Sequence[int] | None:
    """For each note, the `cadence_type` of the one that `cadences` lists there, or 0. None if none were sought."""
    evidence = melody.evidence
    if "cadence_listed" in evidence or not evidence.keys() >= {"cadence", "cadence_type"}:
        return evidence.get("cadence_listed")
    # A stored record may hold only the chances.
    return [kind * (chance >= _LISTED) for chance, kind in zip(evidence["cadence"], evidence["cadence_type"])]
