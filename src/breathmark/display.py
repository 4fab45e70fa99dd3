"""Melodies as text for people."""

from collections.abc import Sequence
from itertools import groupby

from breathmark.errors import printable
from breathmark.music.heard import whole_phrases
from breathmark.music.melody import Melody

_OPENING_WIDTH = 44


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def heading(melody: Melody) -> str:
    """Which melody this is, and which part was taken."""
    name = f"{melody.title} ({melody.id})" if melody.title and melody.title != melody.id else melody.id
    details = [melody.source] if melody.source else []
    if melody.part:
        guess = f" (confidence {melody.part_confidence:.2f}: {melody.part_reason})" if melody.part_confidence else ""
        details.append(f"part {melody.part}{guess}")
    if melody.meter_inferred:
        details.append(f"bars of {melody.meter[0]} inferred")
    return printable(f"{name}: {', '.join(details)}" if details else name)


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


def table(rows: Sequence[Sequence[str]], indent: str = "") -> str:
    """Left-aligned columns."""
    widths = [max(map(len, column)) for column in zip(*rows)]
    return "\n".join((indent + "  ".join(map(str.ljust, row, widths))).rstrip() for row in rows)


def describe_notes(melody: Melody) -> str:
    """A melody bar by bar. A note is ``name:quarters``, and ``}`` closes a phrase."""
    facts = [counted(len(melody), "note"), ", ".join(filter(None, dict.fromkeys(melody.meter))) or "no metre"]
    if melody.key and melody.key.tonic:
        facts.append(f"{melody.key.tonic} {melody.key.mode or ''}".strip())
    if melody.phrase_ends:
        count = max(phrase.number for phrase in whole_phrases(melody))
        author = f"model {melody.model}" if melody.model else f"the {melody.phrases_from}"
        facts.append(f"{counted(count, 'phrase')} from {author}")
    marks = dict.fromkeys(melody.fermatas, " (fermata)") | dict.fromkeys(melody.breaths, " (breath)")
    for end in melody.phrase_ends or ():
        marks[end] = marks.get(end, "") + " }"
    names = melody.note_names

    def show(note: int) -> str:
        syllable = melody.syllables[note] if melody.syllables else None
        text = f"{names[note]}:{melody.duration[note]}" + (f' "{syllable}"' if syllable else "")
        text += marks.get(note, "")
        if note + 1 < len(melody):
            rest = melody.onset[note + 1] - melody.onset[note] - melody.duration[note]
            text += f"  rest:{rest}" if rest > 0 else ""
        return printable(text)

    rows = [
        (
            printable(f"bar {row}") if isinstance(row, str) else f"note {8 * row + 1}",
            "  ".join(map(show, notes)),
        )
        for row, notes in groupby(range(len(melody)), lambda note: melody.bar[note] or note // 8)
    ]
    return f"{heading(melody)}\n  {printable('; '.join(facts))}\n{table(rows, '  ')}"
