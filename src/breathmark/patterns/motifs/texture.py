"""The voices of a piece, and where a passage recurs in them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from breathmark.music.melody import Melody
from breathmark.music.score import Score
from breathmark.patterns.compare.alignment import Cost, Readings, Scoring, align, perfect_total
from breathmark.patterns.compare.passage import Line, Passage
from breathmark.patterns.compare.table import DOUBLE, Tabulated

# By intervals in steps, so that neither the key nor a tonal answer's change of level matters.
SCORING = Scoring(interval=Cost(1, 3.4), value=Cost(0.5, 6), skip=0.6, first_value=0.2, as_theme=True)
_OWN_VOICE_SHARE = 0.25
_EXACT_NOTES = 5  # a passage this short recurs by chance unless it is exact
_ERRORS_A_NOTE = 0.15
# How a passage may come back, besides transposed.
PLAIN = Readings(within_key=True)
INVERTED = PLAIN._replace(inverted=True)
WAYS = [
    *(way._replace(stretch=stretch) for stretch in (0, DOUBLE, -DOUBLE) for way in (PLAIN, INVERTED)),
    *(way._replace(backwards=True) for way in (PLAIN, INVERTED)),
]


class Hit(NamedTuple):
    errors: float  # about as many as the notes that differ
    line: int
    first: int
    last: int
    way: Readings
    model: int  # which of the sought passages it follows
    pairs: list[tuple[int, int]]  # its notes, counted as the alignment read them, with the line's


def voice_numbers(voices: Sequence[Melody]) -> list[int]:
    """From 0 at the top. A lower voice of a staff that sounds only briefly is counted as part of the voice above."""
    numbers: list[int] = []
    longest = max(sum(voice.duration_ticks) / voice.ticks_per_quarter for voice in voices)
    for voice in voices:
        brief = sum(voice.duration_ticks) / voice.ticks_per_quarter < _OWN_VOICE_SHARE * longest
        divided = brief and "." in (voice.part_number or "")
        numbers.append(numbers[-1] + (not divided) if numbers else 0)
    return numbers


def hidden_share(score: Score) -> float:
    """The share of a score's notes that lie under the top of a chord, and so are in none of its melodies."""
    # A voice that is drawn out of chords holds their lower notes again. Without voices, only the top line is read.
    heads = sum(len({(n.onset, n.pitch) for voice in part.voices for n in voice.notes}) for part in score.parts)
    read = (voice for part in score.parts for voice in part.voices[: None if score.voiced else 1])
    return max(1 - sum(len({note.onset for note in voice.notes}) for voice in read) / max(heads, 1), 0)


def allowed_errors(notes: int, way: Readings = PLAIN) -> float:
    """How far a recurrence may stray. Negative where even an exact one may be chance."""
    if way.devices and notes < _EXACT_NOTES - 1 + way.devices:
        return -1
    return 0.01 + _ERRORS_A_NOTE * max(notes - _EXACT_NOTES + 1 - 2 * way.devices, 0) / (1 + way.backwards)


def apart(hits: Iterable[Hit]) -> list[Hit]:
    """The best hits that share no more than a note."""
    taken: defaultdict[int, set[int]] = defaultdict(set)
    kept = []
    for hit in sorted(hits, key=lambda hit: (round(hit.errors, 2) + hit.way.devices / 2, hit.model, hit.first)):
        if taken[hit.line].isdisjoint(range(hit.first, hit.last)):
            taken[hit.line].update(range(hit.first, hit.last))
            kept.append(hit)
    return kept


class Texture:
    def __init__(self, voices: Sequence[Melody]) -> None:
        self.lines = [Line(voice) for voice in voices]
        self.numbers = voice_numbers(voices)
        self.starts = [voice.start for voice in voices]
        self.notes = Tabulated(self.lines)

    def time(self, line: int, note: int) -> Fraction:
        """A note's onset in quarters from the start of the score."""
        melody = self.lines[line].melody
        return melody.start + Fraction(melody.onset_ticks[note], melody.ticks_per_quarter)

    def passage(self, hit: Hit) -> Passage:
        return self.lines[hit.line].passage(hit.first, hit.last)

    def hits(self, models: Sequence[Passage], ways: Sequence[Readings] = WAYS, leeway: float = 0) -> list[Hit]:
        """Every place where one of the passages recurs. They may overlap."""
        trials = [
            (model, way, line)
            for model, passage in enumerate(models)
            for way in ways
            if allowed_errors(len(passage), way) > 0
            for line in range(len(self.lines))
        ]
        if not trials:
            return []
        which, how, where = zip(*trials)
        # A subject that the user gives is in none of the voices.
        sought = self.notes if models[0].line in self.lines else Tabulated(model.line for model in models)
        sources, targets = sought.stretches(models).pick(list(which)), self.notes.whole.pick(list(where))
        readings = Readings(*map(np.array, zip(*how)))
        allowed = np.array([allowed_errors(len(models[model]), way) for model, way, _ in trials]) + leeway
        # A first note is often shortened to fit its place, but a rest after it is part of the idea.
        scoring = SCORING._replace(first_value=1) if models[0].values[0] > 2 * models[0].durations[0] else SCORING
        found = []
        for pairs, alignments in align(sources, targets, readings, scoring):
            errors = perfect_total(sources.size[pairs], SCORING) - alignments.by_end
            around = np.pad(errors, ((1, 1), (0, 0)), constant_values=np.inf)
            best = (errors <= allowed[pairs]) & (errors <= around[:-2] + 0.01) & (errors <= around[2:] + 0.01)
            for pair in np.flatnonzero(best.any(axis=0)).tolist():
                model, way, line = trials[pairs[pair]]
                free, fewest = 0, 0.0
                for end in np.flatnonzero(best[:, pair]).tolist():
                    # In a run of equal notes, every place is as good as the one that it overlaps.
                    if end >= free or errors[end, pair] < fewest - 0.01:
                        free, fewest = end + len(models[model]) // 2, max(float(errors[end, pair]), 0)
                        notes = alignments.note_pairs(pair, end)
                        found.append(Hit(fewest, line, notes[0][1], end, way, model, notes))
        return found
