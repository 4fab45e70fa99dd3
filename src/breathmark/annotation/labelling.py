"""The text that ``--with`` asks for, and that which goes with breaths, each piece of it at a note head."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from breathmark.analysis import Analysis
from breathmark.analysis.stage import first_fault
from breathmark.errors import BreathmarkError
from breathmark.formats.labels import LABEL_KINDS, NO_BREATH, STAGGER, Caption, Remark
from breathmark.lines.credit import written_voices
from breathmark.lines.line import MELODY
from breathmark.music.melody import Melody
from breathmark.music.provenance import noted_labels
from breathmark.music.score import ticks
from breathmark.phrases.segmentation import Segmentation

_OF_PHRASES = {"letters": "letter", "sections": "form"}  # with the kind of label that each shows


def kinds_named(names: str | Collection[str]) -> tuple[str, ...]:
    """The kinds of label in a list such as ``cadences,letters``, in the order in which they are written."""
    wanted = {
        kind.strip().lower() for name in ([names] if isinstance(names, str) else names) for kind in name.split(",")
    }
    if unknown := wanted - {"", *LABEL_KINDS}:
        raise BreathmarkError(f"--with takes {', '.join(LABEL_KINDS)}, and not {min(unknown)!r}")
    return tuple(kind for kind in LABEL_KINDS if kind in wanted)


def _cadences(analysis: Analysis) -> Iterator[Caption]:
    """Under the lowest staff that strikes a note at the cadence."""
    voices = (voice for part in analysis.score.parts for voice in part.voices[::-1])
    heads = {note.onset: note.place for voice in voices for note in voice.notes}
    for label in analysis.labels_of("cadence"):
        if place := heads.get(ticks(label.onset)):
            yield Caption(place, label.text, below=True)


def _letters(analysis: Analysis, kind: str, lines: Sequence[Melody]) -> Iterator[Caption]:
    """Over the first note of each phrase or section, in the first of these lines on each staff."""
    tops = {line.staff: line for line in reversed(lines)}
    places = {line.part_number: line.place for line in tops.values()}
    for label in analysis.labels_of(kind):
        if (own := places.get(label.part)) and label.first_note is not None and (kind == "letter" or label.depth):
            yield Caption(own[label.first_note][:2], label.text, line=label.part)


def breathing_remarks(result: Segmentation) -> Iterator[Remark]:
    """Where a choir staggers its breaths, and where it takes none."""
    for verse, (ends, too_long, no_breath) in result.verses.items():
        firsts = dict(zip(ends, (0, *(end + 1 for end in ends))))
        yield from (Remark(result.melody, verse, firsts[last], STAGGER) for last in too_long)
        yield from (Remark(result.melody, verse, note, NO_BREATH) for note in no_breath)


def captions_of(analysis: Analysis, kinds: Collection[str], lines: Sequence[Melody]) -> dict[str, list[Caption]]:
    """By kind. Letters go by the phrases that these ``lines`` have, which are usually the analysis's own."""
    if _OF_PHRASES.keys() & kinds:
        results = analysis.known.get("phrases", ())
        found = set() if first_fault(results) else {(each.melody.part_number, each.phrase_ends) for each in results}
        if not found.issuperset((line.part_number, line.phrase_ends) for line in lines):
            analysis = analysis.with_lines(list(lines))
    return {
        kind: list(_letters(analysis, _OF_PHRASES[kind], lines) if kind in _OF_PHRASES else _cadences(analysis))
        for kind in kinds
    }


def outdated_lines(before: Analysis, after: Analysis, marked: Collection[str | None]) -> dict[str, list[Melody]]:
    """The kinds of label that are outdated by marking some parts, each with the lines that it is over.

    These have the phrases that they have ``after``, and the places that they had ``before``.
    """

    def lines(analysis: Analysis, numbers: Sequence[str]) -> list[Melody]:
        return [line for number in numbers for line in analysis.other_lines(number)]

    outdated = {}
    for kind, noted in noted_labels(before.score.comments).items():
        if kind not in _OF_PHRASES:
            continue
        old = [melody for melody in lines(before, noted.lines if noted else ()) if melody.phrase_ends]
        if not old:  # the note names no parts, or the staves have moved
            phrased = [number for number, voice in written_voices(before.score).items() if voice.melody.phrase_ends]
            old = lines(before, [MELODY] if MELODY in marked else phrased)
        new = lines(after, [melody.part_number or "" for melody in old])
        if any(was.part_number in marked or was.phrase_ends != now.phrase_ends for was, now in zip(old, new)):
            outdated[kind] = [replace(now, place=was.place) for was, now in zip(old, new) if now.phrase_ends]
    return outdated
