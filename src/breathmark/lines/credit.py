"""Whose marks each voice of a score has, by annotate's notes, even after staves have been added or moved."""

from dataclasses import replace
from functools import cache

from breathmark.lines.assembly import assemble
from breathmark.lines.line import Line
from breathmark.lines.parts import choose_lines
from breathmark.music.heads import onset_of, release_of
from breathmark.music.melody import Melody
from breathmark.music.provenance import (
    STAFF,
    Mark,
    Shown,
    WrittenVoice,
    apply_notes,
    fits,
    for_part,
    has_fingerprints,
    noted_part,
)
from breathmark.music.score import BREATH, PHRASE_END, Score, Time
from breathmark.music.underlay import Underlay


def _melody(line: Line) -> Melody:
    return assemble(line.notes, line.timeline, part_number=line.number)


def with_notes_placed(score: Score) -> Score:
    """The score with each note given to the voice that has most of its marks, which is usually the one it names."""
    notes = list(filter(has_fingerprints, score.comments))
    if not notes or score.phrase_starts is not None:  # markers name their parts themselves
        return score
    free = {line.number: _melody(line) for line in choose_lines(replace(score, comments=[]), "all")}
    named = {note: noted_part(note) or "" for note in notes}
    stale = [note for note in notes if named[note] not in free or not fits(note, free[named[note]])]
    taken = {named[note] for note in named.keys() - stale}
    moved: dict[str, str] = {}
    for note in stale:
        if number := next((number for number in free if number not in taken and fits(note, free[number])), None):
            moved[note] = for_part(note, number)
            taken.add(number)
    homeless = {note for note in stale if note not in moved and named[note] in taken}
    return replace(score, comments=[moved.get(note, note) for note in score.comments if note not in homeless])


def shown_for(line: Line, score: Score) -> Shown:
    """A comma on the line's staff shows its end, and so does a tick after the word that it is singing."""

    @cache
    def commas() -> set[Time]:
        heads = (head for voice in score.parts[int(line.staff) - 1].voices for head in voice.notes)
        return {head.onset + head.duration for head in heads if head.marks & BREATH}

    underlay, heads = Underlay(score), {note.place for note in line.notes}

    def shown(melody: Melody, mark: Mark) -> bool:
        note, verse = mark
        if verse == STAFF:
            return line.staff.isdecimal() and release_of(melody, note) in commas()
        return any(printed.syllable.breath for printed in underlay.under(melody, note, verse, heads))

    return shown


def _written_voice(line: Line, score: Score) -> WrittenVoice:
    written = _melody(line)
    last = onset_of(written, len(written) - 1)
    if written.phrase_ends and not any(note.marks & PHRASE_END for note in line.notes if note.onset >= last):
        written = replace(written, phrase_ends=written.phrase_ends[:-1])
    melody = apply_notes(written, score.comments, shown_for(line, score), closed=False)
    return WrittenVoice(melody, {note.place for note in line.notes}, set(written.breaths) - set(melody.breaths))


def written_voices(score: Score) -> dict[str, WrittenVoice]:
    """Every voice, by its number."""
    score = with_notes_placed(score)
    return {line.number: _written_voice(line, score) for line in choose_lines(score, "all")}
