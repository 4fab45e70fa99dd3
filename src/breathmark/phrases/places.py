"""The place after each note of a batch: what the model says of it, and what is required of it."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from breathmark.models import Scores
from breathmark.music.arrays import Flags, Floats, Integers, NoteArrays
from breathmark.music.melody import Melody
from breathmark.networks.logistic import bounded_log_odds, sigmoid
from breathmark.phrases.route import Route

EVEN = 0.5  # the chance above which a place is a boundary
LIKELY = 0.25  # half of that: the report calls a place doubtful from here
_ONE_MOVEMENT = 20_000  # notes at most, as for `form`; a longer melody has no one form to find


def _chosen(scores: Scores, threshold: float) -> Floats:
    """The chances by which a melody's phrases are decided, on a scale on which the model's threshold is `EVEN`."""
    if scores.levels is not None:
        level: Floats = scores.levels[scores.level]
        return level
    if scores.ends is not None:
        return np.bincount(np.array(scores.ends, int), minlength=len(scores.probability)).astype(float)
    chance = scores.probability
    chosen = np.interp(chance, [0, threshold, 1], [0, EVEN, 1])
    chosen[chance <= threshold] = np.minimum(chosen[chance <= threshold], EVEN)
    # Two neighbours that only share one boundary between them give one.
    for note in np.flatnonzero((np.minimum(chosen[:-1], chosen[1:]) > EVEN) & (chance[:-1] + chance[1:] <= 1)).tolist():
        if chosen[note] > EVEN:
            chosen[note + int(chance[note + 1] <= chance[note])] = EVEN
    return chosen


class Places(NoteArrays):
    """Rows are the notes of the routes. Boundaries are flags over them, and a melody's last note is always one.

    The constraints are ``known`` and ``closes``, which must be boundaries, ``barred``, which must not, and ``like``,
    the row whose decision each row copies. A promise that holds only for the model's own level sets `chosen`.
    """

    def __init__(
        self, routes: Sequence[Route], scores: Sequence[Scores], threshold: float, given: Sequence[bool]
    ) -> None:
        """The melodies that are ``given`` have a person's phrases, and get no other boundaries than the known."""
        super().__init__([route.melody for route in routes])
        self.routes, self.given = routes, self.spread(given)
        self.known = self.marked(melody.breaths for melody in self.melodies)
        self.known[self.lasts] = True
        self.barred, self.closes = np.zeros((2, self.count), bool)
        self.in_words = np.zeros(self.count, bool)  # those that are barred for the sake of the words of some verse
        self.held = np.zeros(self.count, bool)  # where a voice that follows this one could not breathe
        table = [np.concatenate([some.probability for some in scores])]
        table.append(np.concatenate([_chosen(some, threshold) for some in scores]))
        if scores[0].levels is not None:
            table += list(np.concatenate([some.levels for some in scores], axis=1))
        self.chances = np.array(table, float)
        self.chances[:, self.known] = 1
        # Rows of that table: the confidence, the chances at the model's level, and at all its levels, coarsest first.
        self.probability, self.chosen, self.levels = self.chances[0], self.chances[1], self.chances[2:]
        self.first_time = np.arange(self.count)  # for a row of a lead-in, the row at which its note came first
        for route, start in zip(routes, self.starts.tolist()):
            if route.notes is not None:
                _, rows, notes = np.unique(route.notes, return_index=True, return_inverse=True)
                self.first_time[start : start + len(notes)] = start + rows[notes]
        self.like = self.first_time.copy()
        self.led = self.first_time.copy()  # as `like`, but only between voices, and to a lead-in's first time
        self.idle = np.zeros(self.count, bool)  # where the voice that this one follows is in mid-note

    def heed(self, log_odds: Floats) -> None:
        """Add these, one for each written note, to the confidence and to the chances at the model's own level."""
        added = np.zeros(self.count)
        added[self.as_written] = log_odds
        added = added[self.first_time] * ~self.known
        for chances in self.probability, self.chosen:
            # Advice is weighed against bounded odds, and raises a chance by as much as it would raise the bound.
            raised = sigmoid(bounded_log_odds(chances) + added) - sigmoid(bounded_log_odds(chances))
            chances[:] = (chances + raised).clip(0, 1)

    @property
    def written(self) -> list[Melody]:
        return [route.written for route in self.routes]

    @cached_property
    def as_written(self) -> Flags:
        """The way back: the rows that are no lead-in."""
        return self.first_time == np.arange(self.count)

    def rows_of(self, melody: int) -> Integers:
        """The row of each written note."""
        return self.starts[melody] + np.flatnonzero(self.as_written[self.starts[melody] : self.lasts[melody] + 1])

    def longer_than(self, notes: int) -> Flags:
        """The melodies that repay work of their own: those of so many notes, or a third as many if accompanied."""
        weights = [3 if "accompaniment" in melody.evidence else 1 for melody in self.melodies]
        return (self.lengths * weights > notes) & (self.lengths <= _ONE_MOVEMENT)

    def notes_in(self, flags: Flags, melody: int) -> list[int]:
        """The written notes of one melody that are flagged."""
        notes: list[int] = np.flatnonzero(flags[self.rows_of(melody)]).tolist()
        return notes
