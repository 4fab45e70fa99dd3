"""Whose marks each voice of a score has, by annotate's notes, even after staves have been added or moved."""

from collections import Counter
from dataclasses import replace

from breathmark.lines.assembly import assemble
from breathmark.lines.line import Line
from breathmark.lines.parts import choose_lines
from breathmark.music.melody import Melody
from breathmark.music.provenance import (
    WrittenVoice,
    apply_notes,
    fingerprints_in,
    fingerprints_of,
    for_part,
    noted_part,
)
from breathmark.music.score import BREATH, PHRASE_END, Score, ticks


def _melody(line: Line) -> Melody:
    return assemble(line.notes, line.timeline, part_number=line.number)


def with_notes_placed(score: Score) -> Score:
    """The score with each note given to the voice that has most of its marks, which is usually the one it names."""
    prints = {note: Counter(found) for note in score.comments if (found := fingerprints_in(note))}
    if not prints or score.phrase_starts is not None:  # markers name their parts themselves
        return score
    lines = choose_lines(replace(score, comments=[]), "all")
    marked = [line for line in lines if any(note.marks & BREATH for note in line.notes)]
    free = {line.number: Counter(fingerprints_of(_melody(line))) for line in marked}

    def fits(note: str, number: str) -> bool:
        return 2 * (prints[note] & free.get(number, Counter())).total() > prints[note].total()

    named = {note: noted_part(note) or "" for note in prints}
    stale = [note for note in prints if not fits(note, named[note])]
    taken = {named[note] for note in prints.keys() - stale}
    moved: dict[str, str] = {}
    for note in stale:
        if number := next((number for number in free if number not in taken and fits(note, number)), None):
            moved[note] = for_part(note, number)
            taken.add(number)
    homeless = {note for note in stale if note not in moved and named[note] in taken}
    return replace(score, comments=[moved.get(note, note) for note in score.comments if note not in homeless])


def _written_voice(line: Line, comments: list[str]) -> WrittenVoice:
    melody = apply_notes(_melody(line), comments)
    last = ticks(melody.start + melody.onset[-1]) if melody.phrase_ends else None
    if last is not None and not any(note.marks & (BREATH | PHRASE_END) for note in line.notes if note.onset >= last):
        melody = replace(melody, phrase_ends=(melody.phrase_ends or ())[:-1])
    return WrittenVoice(melody, {note.place for note in line.notes})


def written_voices(score: Score) -> dict[str, WrittenVoice]:
    """Every voice, by its number."""
    score = with_notes_placed(score)
    return {line.number: _written_voice(line, score.comments) for line in choose_lines(score, "all")}
