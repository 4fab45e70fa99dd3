"""What the rest of a score says about each note of a line, as the whole numbers of `Melody.evidence`.

docs/json.md lists their names and values. A kind of evidence that a score lacks is left out.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import inf

import numpy as np

from breathmark.lines.line import MELODY, is_chordal, usual_compass
from breathmark.music.arrays import Floats, Integers, distinct, ranges
from breathmark.music.heads import heads_of, score_times
from breathmark.music.melody import Melody
from breathmark.music.score import LINE_END, QUARTER, SLUR_END, SLUR_START, TIE, Note, Score

SLURRED, SLUR_ENDS = 1, 2
SILENT, STOPS, HOLDS, STRIKES = range(4)  # what the accompaniment does between a note and the next
_MOST_FILL = 8
_MOST_PARTS = 4  # of a played piece that is not a band
# These three were chosen on `train`, to take no instrumental piece for a song: ``benchmarks/midi_songs.py``.
_INTRODUCTION, _CUE = 8, 2  # quarters; a cue is enough for a single line beside chords
_SUNG = 19  # semitones
_HANDS = 2
_NO_PITCH = 128
_LONGEST_HOLD = 64  # notes of the line under which one bass note is followed


def _slurs(notes: Sequence[Note]) -> Iterator[int]:
    running = False
    for note in notes:
        if note.marks & (SLUR_START | SLUR_END):
            # With both marks, one slur ends and the next starts, unless a whole slur lies within a tie.
            running = bool(note.marks & SLUR_START) and (running or not note.marks & SLUR_END)
        yield SLURRED if running else SLUR_ENDS if note.marks & SLUR_END else 0


def written_evidence(notes: Sequence[Note], marks: int) -> dict[str, tuple[int, ...]]:
    """From a line's own sounding notes, which have these ``marks`` between them."""
    evidence = {}
    if marks & SLUR_END:
        evidence["slur"] = tuple(_slurs(notes))
    if marks & LINE_END:
        evidence["line_end"] = tuple([int(bool(note.marks & LINE_END)) for note in notes])
    return evidence


def _lowest_sounding(times: Floats, starts: Integers, stops: Integers, pitch: Integers) -> Integers:
    first = np.searchsorted(times, starts)
    counts = np.clip(np.searchsorted(times, stops) - first, 0, _LONGEST_HOLD)
    lowest = np.full(len(times), _NO_PITCH)
    np.minimum.at(lowest, ranges(first, counts), np.repeat(pitch, counts))
    return lowest


def accompanied(melodies: Sequence[Melody], score: Score) -> list[Melody]:
    """These lines with what the score's other heads do under them. Those of a single line come back as they are."""
    count = sum(len(voice.notes) for voice in score.voices)
    if all(4 * count < 5 * len(melody) for melody in melodies):
        return list(melodies)
    heads = heads_of(score.voices)
    heads = heads.take(np.argsort(heads.onset, kind="stable"))
    starts, stops, pitch, tied = heads.onset, heads.end, heads.pitch, heads.marks & TIE > 0
    struck = ~np.isin(starts * _NO_PITCH + pitch, (stops * _NO_PITCH + pitch)[tied])
    lines = []
    for melody in melodies:
        times, own = score_times(melody), np.array(melody.pitch)
        under = np.clip(np.searchsorted(times, starts, "right") - 1, 0, len(own) - 1)
        others = (pitch != own[under]) | (struck & (starts != times[under]))
        if 4 * others.sum() < len(own):
            lines.append(melody)
            continue
        # How far the heads that start before each time reach, and how many different onsets they have.
        reach = np.append(0, np.maximum.accumulate(stops[others]))[np.searchsorted(starts[others], times[1:])]
        attacks = distinct(starts[others & struck])
        before, up_to = np.searchsorted(attacks, times), np.searchsorted(attacks, times, "right")
        joins = np.where(up_to[1:] > before[1:], STRIKES, HOLDS)
        bass = _lowest_sounding(times[:-1], starts[others], stops[others], pitch[others])
        evidence = {
            "accompaniment": np.where(reach >= times[1:], joins, np.where(reach > times[:-1], STOPS, SILENT)),
            "fill": np.minimum(before[1:] - up_to[:-1], _MOST_FILL),
            "bass": np.where(bass == _NO_PITCH, 0, 1 + (own - bass) % 12),
        }
        columns = {name: tuple(values.tolist()) for name, values in evidence.items()}
        lines.append(replace(melody, evidence={**melody.evidence, **columns}))
    return lines


def _singers_wait(line: Melody, score: Score) -> float:
    """After how many quarters this line's entry is a singer's. A piano may have a part for each hand."""
    if line.part_number == MELODY:
        return _INTRODUCTION
    others = {str(number): part for number, part in enumerate(score.parts, 1) if part.voices}
    own = others.pop(line.staff, None)
    if not own or is_chordal(own) or len(others) > _HANDS:
        return inf
    if any(map(is_chordal, others.values())):
        return _CUE
    return _INTRODUCTION if len(others) == 1 else inf  # broken chords, but not a trio


def is_song_tune(line: Melody, score: Score) -> bool:
    """Whether a played tune waits for its accompaniment, and keeps to a singer's range. It is phrased by the breath."""
    if score.voiced or (wait := _singers_wait(line, score)) == inf:
        return False
    (low, high), first = usual_compass(line.pitch), heads_of(score.voices).onset.min() / QUARTER
    return bool(line.start - first >= wait and high - low <= _SUNG)


def worth_cadences(line: Melody, score: Score) -> bool:
    """Only accompanied lines have cadences worth hearing. A band's are not: its melody is phrased by the breath."""
    return "accompaniment" in line.evidence and (score.voiced or len(score.parts) <= _MOST_PARTS)
