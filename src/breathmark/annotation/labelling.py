"""The text that ``--with`` asks for, and that which goes with breaths, each piece of it at a note head."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from operator import attrgetter

from breathmark.analysis import Analysis
from breathmark.analysis.stage import first_fault
from breathmark.errors import BreathmarkError
from breathmark.formats.labels import LABEL_KINDS, NO_BREATH, STAGGER, Caption, Corrected, Remark, worded_as
from breathmark.lines.credit import written_voices
from breathmark.lines.line import MELODY
from breathmark.music.labels import TEXTS
from breathmark.music.melody import Author, Melody
from breathmark.music.provenance import noted_labels
from breathmark.music.score import HIDDEN, ticks
from breathmark.phrases.segmentation import Segmentation

NO_BREATHS = "no-breaths"  # among the kinds, it leaves the marks of phrases out


def kinds_named(names: str | Collection[str]) -> tuple[str, ...]:
    """The kinds of label in a list such as ``cadences,letters``, in the order in which they are written."""
    wanted = {
        kind.strip().lower() for name in ([names] if isinstance(names, str) else names) for kind in name.split(",")
    }
    known = *LABEL_KINDS, NO_BREATHS
    if unknown := wanted - {"", *known}:
        raise BreathmarkError(f"--with takes {', '.join(known)}, and not {min(unknown)!r}")
    if wanted - {""} == {NO_BREATHS}:
        raise BreathmarkError(f"--with {NO_BREATHS} would write nothing; add a kind of label, such as form")
    return tuple(kind for kind in known if kind in wanted)


def _corrected(analysis: Analysis, kind: str, by: Author, *lists: tuple[str, str | None]) -> Corrected | None:
    """None unless the user has corrected one of these lists."""
    given = analysis.piece.labels
    if not (name := next((name for name in lists if name in given), None)):
        return None
    return Corrected(kind, "model" if by == "model" else "user", given[name] is not analysis.score.labels.get(name))


def _under_the_score(kind: str, analysis: Analysis) -> Iterator[Caption]:
    """Cadences or keys, each under the lowest staff that strikes a note then."""
    voices = (voice for part in analysis.score.parts for voice in part.voices[::-1])
    heads = {note.onset: note.place for voice in voices for note in voice.notes}
    onsets = sorted(heads)
    for label in analysis.labels_of(kind):
        # A user may have put one where no note is struck.
        if place := heads[onsets[max(bisect_right(onsets, ticks(label.onset)) - 1, 0)]]:
            yield Caption(
                place, label.text, below=True, corrected=_corrected(analysis, f"{kind}s", label.by, (kind, None))
            )


def _letters(analysis: Analysis, lines: Sequence[Melody]) -> Iterator[Caption]:
    """Over the first note of each phrase, in the first of these lines on each staff.

    They go by the phrases that these lines have, which are usually the analysis's own.
    """
    results = analysis.known.get("phrases", ())
    found = set() if first_fault(results) else {(each.melody.part_number, each.phrase_ends) for each in results}
    if not found.issuperset((line.part_number, line.phrase_ends) for line in lines):
        analysis = analysis.with_lines(list(lines))
    tops = {line.staff: line for line in reversed(lines)}
    places = {line.part_number: line.place for line in tops.values()}
    for label in analysis.labels_of("letter"):
        if (own := places.get(label.part)) and label.first_note is not None:
            yield Caption(
                own[label.first_note][:2],
                label.text,
                line=label.part,
                corrected=_corrected(analysis, "letters", label.by, ("letter", label.part)),
            )


def _over_the_score(analysis: Analysis, kind: str) -> Iterator[Caption]:
    """Each at the first note from its time on: in the top staff, unless that is silent for a half note longer.

    The names that start together make one text, so that they cannot collide.
    """
    staves = [
        sorted(
            (note for voice in part.voices for note in voice.notes if not note.marks & HIDDEN), key=attrgetter("onset")
        )
        for part in analysis.score.parts
    ]
    captions, names = {}, analysis.outline.texts(kind)
    for onset, group in groupby(names, attrgetter("onset")):
        spans = list(group)
        text = ", ".join(names[span] for span in spans)
        text = text[0].upper() + text[1:] if worded_as(names[spans[0]]) == kind else text
        by: Author = "user" if any(span.by != "model" for span in spans) else "model"
        if corrected := _corrected(analysis, kind, by, ("form", None), (TEXTS, "form"), (TEXTS, "sections")):
            corrected = corrected._replace(depths="".join(str(span.depth) for span in spans))
        firsts = [
            notes[at]
            for notes in staves
            if (at := bisect_left(notes, ticks(onset), key=attrgetter("onset"))) < len(notes)
        ]
        soonest = min((note.onset for note in firsts), default=0)
        for note in [note for note in firsts if note.onset - soonest < (ticks(2) if analysis.score.voiced else 1)][:1]:
            captions[note.place] = Caption(note.place, text, corrected=corrected)
    yield from captions.values()


def breathing_remarks(result: Segmentation) -> Iterator[Remark]:
    """Where a choir staggers its breaths, and where it takes none."""
    for verse, (ends, too_long, no_breath) in result.verses.items():
        firsts = dict(zip(ends, (0, *(end + 1 for end in ends))))
        yield from (Remark(result.melody, verse, firsts[last], STAGGER) for last in too_long)
        yield from (Remark(result.melody, verse, note, NO_BREATH) for note in no_breath)


def captions_of(analysis: Analysis, kind: str, lines: Sequence[Melody]) -> list[Caption]:
    """The letters are for these ``lines``."""
    if kind in ("form", "sections"):
        return list(_over_the_score(analysis, kind))
    return list(_letters(analysis, lines) if kind == "letters" else _under_the_score(kind[:-1], analysis))


def outdated_lines(before: Analysis, after: Analysis, marked: Collection[str | None]) -> list[Melody]:
    """The lines whose letters are outdated by marking some parts.

    These have the phrases that they have ``after``, and the places that they had ``before``.
    """

    def lines(analysis: Analysis, numbers: Sequence[str]) -> list[Melody]:
        return [line for number in numbers for line in analysis.other_lines(number)]

    notes = noted_labels(before.score.comments)
    if "letters" not in notes:  # the other kinds are the whole score's, whatever its phrases
        return []
    noted = notes["letters"]
    old = [melody for melody in lines(before, noted.lines if noted else ()) if melody.phrase_ends]
    if not old:  # the note names no parts, or the staves have moved
        phrased = [number for number, voice in written_voices(before.score).items() if voice.melody.phrase_ends]
        old = lines(before, [MELODY] if MELODY in marked else phrased)
    new = lines(after, [melody.part_number or "" for melody in old])
    if any(was.part_number in marked or was.phrase_ends != now.phrase_ends for was, now in zip(old, new)):
        return [replace(now, place=was.place) for was, now in zip(old, new) if now.phrase_ends]
    return []
