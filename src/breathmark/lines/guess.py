"""The melody where a file does not say: the likeliest part of a band, and the tune inside a whole texture."""

from collections import defaultdict
from collections.abc import Sequence
from math import exp

import numpy as np

from breathmark.lines.line import MELODY, Line, is_chordal, usual_compass
from breathmark.music.arrays import distinct
from breathmark.music.heads import heads_of
from breathmark.music.score import QUARTER, TIE, Note, Part, Score, Time, Voice
from breathmark.music.voices import with_chord

_SPAN, _BASS = 16, 57  # a whole texture spans so many semitones, and reaches below this pitch
_SHORTEST_REST = QUARTER // 8


def _hides_tune(part: Part, alone: bool) -> bool:
    """Whether its top line may not be its tune. In a band, chords alone do not show that, but a whole texture does."""
    chordal = is_chordal(part)
    if alone or not chordal:
        return chordal
    low, high = usual_compass(heads_of(part.voices).pitch.tolist())
    return high - low >= _SPAN and low < _BASS


def _chance_of_being_right(expected_f1: float) -> float:
    """Fitted on the dev split. The network is surer of itself than it should be."""
    return 1 / (1 + exp(-24 * (expected_f1 - 0.78)))


def _tune(voices: Sequence[Voice], played: bool) -> tuple[list[Note], float]:
    """The heads of the tune, and the chance that they are the melody."""
    from breathmark.lines.tune import find_tune

    heads = heads_of(voices)
    sounding, first = heads.sounding()
    chosen, expected_f1 = find_tune(sounding)
    starts = distinct(first)[chosen]
    # A tied note gives way to the tune's next.
    until = np.full(len(first), -1)
    until[starts] = [*heads.onset[starts[1:]], heads.onset.max() + 1]
    rows = np.flatnonzero(heads.onset < until[first])
    rows = rows[heads.onset[rows].argsort(kind="stable")]

    notes = [note for voice in voices for note in voice.notes]
    chords: dict[tuple[int, Time], list[Note]] = defaultdict(list)
    owners = (heads.voice * (not played)).tolist()
    for owner, note in zip(owners, notes):
        if note.marks or note.lyrics:
            chords[owner, note.onset].append(note)
    tune = [with_chord(notes[row], chords.get((owners[row], notes[row].onset), ())) for row in rows.tolist()]
    for note, following, goes_on in zip(tune, tune[1:], (first[rows[1:]] == first[rows[:-1]]).tolist()):
        note.marks = note.marks & ~TIE | TIE * goes_on
        if played and following.onset - note.onset - note.duration < _SHORTEST_REST:
            note.duration = following.onset - note.onset
    return tune, _chance_of_being_right(expected_f1)


def _rated(line: Line, confidence: float, reason: str) -> Line:
    return line._replace(confidence=max(round(confidence, 2), 0.01), reason=reason)


def notated_tune(score: Score, top: Line) -> Line:
    """The tune, in whichever voice it lies."""
    notes, confidence = _tune([voice for voice in score.voices if voice.notes], played=False)
    return _rated(Line(MELODY, MELODY, notes, top.timeline), confidence, "found note by note")


def played_melody(score: Score, lines: Sequence[Line], named: Line | None = None, asked: bool = True) -> Line:
    """Of a score without written voices. Unless the melody is ``asked`` for, a copy opens at its marked line."""
    parts = [part for part in score.parts if part.voices]
    starts = score.phrase_starts or {}
    heeded = {} if asked or MELODY in starts else starts
    marked = [index for index, line in enumerate(lines) if line.number in heeded]
    if named or len(lines) == 1:
        line = named or lines[0]
        index = [each.number for each in lines].index(line.number)
    else:
        from breathmark.lines.band import guess_part

        index, confidence, reason = guess_part(parts, marked)
        line = _rated(lines[index], confidence, reason)
    if index in marked or not _hides_tune(parts[index], len(lines) == 1):
        return line
    notes, confidence = _tune(parts[index].voices, played=True)
    tune = Line(MELODY, MELODY, notes, line.timeline, within=line.number)
    return _rated(tune, confidence * (line.confidence or 1), "found note by note")
