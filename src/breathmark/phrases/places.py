"""The place after each note of a batch, and all that is known of it as a boundary."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from breathmark.models import Scores
from breathmark.music.arrays import Flags, Floats, Integers, NoteArrays
from breathmark.music.melody import Melody
from breathmark.music.playing import bar_ticks_at
from breathmark.phrases.alike import alike_places, first_of_chain
from breathmark.phrases.cutting import phrases_of
from breathmark.phrases.route import Route, Turn
from breathmark.phrases.voices import followings
from breathmark.phrases.words import Words

LEVEL_THRESHOLD = 0.5  # for a level of the model's own
_LEAST = 1e-9
_CONCEIVABLE = 0.01  # below this, the music plainly runs on through a repeat sign or an ending
_ONE_MOVEMENT = 20_000  # notes at most; a longer melody has no one form to find
_LIKELY = 0.25
_PARALLEL = 10  # how much likelier an ending closes just where the one before it did
_DIVIDING = 0.1
_HELD_BY_ANOTHER = 3.0


class Places(NoteArrays):
    """Rows are the notes of the routes. Boundaries are flags over them, and a melody's last note is always one.

    Places that must be phrased alike are linked: ``like`` is the row whose decision each row copies.
    """

    def __init__(
        self, written: Sequence[Melody], routes: Sequence[Route], scores: Sequence[Scores], kept: Sequence[bool]
    ) -> None:
        super().__init__([route.melody for route in routes])
        self.written, self.routes, self.kept = written, routes, kept
        self.words = Words(self)
        self.known = self.marked(melody.breaths for melody in self.melodies)
        self.known[self.lasts] = True
        self.barred, self.held, self.closes = np.zeros((3, self.count), bool)
        # The model's probability, that of the level which it chose, and those of all its levels.
        table = [np.concatenate([some.probability for some in scores])]
        if scores[0].levels is not None:
            levels = np.concatenate([some.levels for some in scores], axis=1)
            table += [levels[self.spread([some.level for some in scores]), np.arange(self.count)], *levels]
        self._table = np.array(table, float)
        self._table[:, self.known] = 1
        self.first_time = np.arange(self.count)  # for a row of a lead-in, the row at which its note came first
        for route, start in zip(routes, self.starts.tolist()):
            if route.written is not None:
                _, rows, notes = np.unique(route.written, return_index=True, return_inverse=True)
                self.first_time[start : start + len(notes)] = start + rows[notes]
        self.like = self.first_time.copy()

    @property
    def probability(self) -> Floats:
        return self._table[0]

    @property
    def chosen(self) -> Floats:
        """The probabilities by which the phrases are decided."""
        return self._table[min(len(self._table) - 1, 1)]

    @property
    def levels(self) -> Floats:
        """The model's own levels, if it has any, coarsest first."""
        return self._table[2:]

    @cached_property
    def given(self) -> Flags:
        """The rows of melodies whose phrases are not to be changed."""
        return self.spread(self.kept)

    @cached_property
    def as_written(self) -> Flags:
        """The way back: the rows that are no lead-in."""
        return self.first_time == np.arange(self.count)

    def rows_of(self, melody: int) -> Integers:
        """The row of each written note."""
        return self.starts[melody] + np.flatnonzero(self.as_written[self.starts[melody] : self.lasts[melody] + 1])

    def longer_than(self, notes: int) -> Flags:
        """The melodies that repay work of their own: those of so many notes, or a third as many if accompanied."""
        weights = [3 if "accompaniment" in melody.evidence else 1 for melody in self.written]
        return (self.lengths * weights > notes) & (self.lengths <= _ONE_MOVEMENT)

    def notes_in(self, flags: Flags, melody: int) -> list[int]:
        """The written notes of one melody that are flagged."""
        notes: list[int] = np.flatnonzero(flags[self.rows_of(melody)]).tolist()
        return notes

    def keep_words_whole(self) -> None:
        """A boundary that would break a word goes to a neighbouring place after a longer note, or else is dropped."""
        if not self.words.sung:
            return
        self.barred |= (broken := self.words.broken() & ~self.known)
        likely = rows = np.flatnonzero(broken & (self._table.max(axis=0) > _LIKELY))
        for step in (-1, 1):
            near = rows + step
            fits = (
                ~broken[near] & (self.melody[near] == self.melody[rows]) & (self.gap_ticks[near] > self.gap_ticks[rows])
            )
            self._table[:, near[fits]] = np.maximum(self._table[:, near[fits]], self._table[:, rows[fits]])
            rows = rows[~fits]
        self._table[:, likely] = 0

    def pool_alike(self) -> None:
        # Where a phrase must take its upbeat with it, equal music elsewhere need not.
        turning = self.marked([n for turn in route.turns if turn.whole for n in turn.notes] for route in self.routes)
        like = alike_places(self, self.known + 2 * self.barred + 4 * turning, self.probability)
        self.like = first_of_chain(np.where(self.as_written, like, self.first_time))
        later = np.flatnonzero(self.like != np.arange(self.count))
        firsts, kind, others = np.unique(self.like[later], return_inverse=True, return_counts=True)
        for row in self._table if len(later) else ():
            row[firsts] = (row[firsts] + np.bincount(kind, row[later])) / (others + 1)
            row[later] = row[firsts][kind]

    def _close(self, rows: Integers, weights: Floats, sure: bool) -> int | None:
        """Close a phrase at the likeliest of these rows, and at all that are like it."""
        weights = (
            weights * (self.probability[rows] + _LEAST * self.gap_ticks[rows]) * np.where(self.barred[rows], _LEAST, 1)
        )
        if not len(rows) or not (sure or self.probability[rows].max() > _CONCEIVABLE):
            return None
        best = int(rows[weights.argmax()])
        self.closes[self.like[best]] = True
        self._table[0, self.like[best]] = max(self.probability[best], weights.max() / weights.sum())
        return best

    def _close_with_upbeat(self, rows: Integers, close: int) -> None:
        """Move the close to the last of these rows, and allow no other among them."""
        inner, last, sure = self.like[rows[:-1]], self.like[rows[-1]], self.probability[close]
        self.closes[inner], self.barred[inner], self._table[0, inner] = False, True, 0
        self.closes[last], self.barred[last], self._table[0, last] = True, False, sure

    def _close_turn(self, melody: Melody, start: int, turn: Turn) -> None:
        rows = start + np.array(turn.notes)
        if (close := self._close(rows, np.ones(len(rows)), turn.skips)) is None:
            return
        self.barred[self.like[close + 1 : rows[-1] + 1]] = True
        if turn.whole:
            self._close_with_upbeat(rows, close)
        if turn.again:
            self._close_again(melody, start, turn, melody.onset_ticks[close - start] + turn.again - turn.tick)

    def _without_upbeat(self, rows: Integers, last: int, since: float) -> Integers:
        """The rows up to a likely boundary from which only shorter notes, after ``since``, lead to ``last``; or all."""
        for row in rows[(rows < last) & (self.probability[rows] > _LIKELY)].tolist():
            if self.onset_ticks[row + 1] >= since and self.gap_ticks[row] > self.gap_ticks[row + 1 : last + 1].max():
                return rows[rows <= row]
        return rows

    def _close_again(self, melody: Melody, start: int, turn: Turn, parallel: int) -> None:
        """A later ending closes on a note of its own, within a bar of the time at which the earlier one did."""
        bar, onsets = bar_ticks_at(melody, turn.notes[-1]), melody.onset_ticks
        divisions = self.routes[self.melody[start]].divisions
        signs = divisions[bisect_right(divisions, parallel) : bisect_right(divisions, parallel + bar)]
        until = signs[0] if signs else turn.again
        last = start + melody.note_before(until)
        rows = start + np.arange(bisect_left(onsets, parallel - bar + 1), bisect_right(onsets, parallel + bar))
        closed_already = (~self.as_written[rows] & (self.onset_ticks[rows] == parallel)).any()
        rows = rows[self.as_written[rows]]
        final = last == start + len(melody) - 1 and last in rows
        rows = rows[-1:] if final else self._without_upbeat(rows, last, until - bar / 2)
        weights = np.where(self.onset_ticks[rows] == parallel, _PARALLEL, 1.0)
        if (close := self._close(rows, weights, bool(signs) and not closed_already)) is not None:
            # Neither the closing notes nor the upbeat after them are a phrase of their own.
            first = start + bisect_right(onsets, onsets[close - start] - bar // 2)
            self.barred[self.like[[*range(first, close), *range(close + 1, last + 1)]]] = True

    def close_turns(self) -> None:
        """A phrase closes before the music goes back, and each later ending closes where the first did."""
        turning = [
            (route, start)
            for route, start, kept in zip(self.routes, self.starts.tolist(), self.kept)
            if route.turns and not kept
        ]
        for route, start in turning:
            for turn in route.turns:
                self._close_turn(route.melody, start, turn)
        if turning:
            self.closes, self.barred = self.closes[self.like], self.barred[self.like]
            self._table[0] = np.where(self.known, 1, self.probability[self.like])

    def join_voices(self) -> None:
        def written(melody: int) -> Floats:
            return self.probability[self.rows_of(melody)]

        for follower, leader, places, leading, held in list(followings(self.written, written)):
            rows, lead = self.rows_of(follower)[places], self.rows_of(leader)
            rows, idle, theirs = rows[leading >= 0], rows[leading < 0], lead[leading[leading >= 0]]
            self.like[rows], self.like[idle] = theirs, idle
            self._table[:, rows], self._table[:, idle] = self._table[:, theirs], 0
            self.barred[idle] = self.held[lead[held]] = True
            self.held[theirs] |= self.barred[rows]
            self.closes[rows], self.closes[idle] = self.closes[theirs], False
        self.like = first_of_chain(self.like)
        self._table[:, self.known] = 1

    def agreed(self, ends: Flags) -> Flags:
        """These boundaries, the same at places that are alike, with all that are certain and none that is barred."""
        return np.where(self.given, self.known, ends[self.like] & ~self.barred | self.known | self.closes)

    def at_every_pass(self, ends: Flags) -> Flags:
        """A boundary that one pass needs is written, and so holds for all."""
        written = np.zeros(self.count, bool)
        written[self.first_time[ends]] = True
        return written[self.first_time]

    def merit(self, ends: Flags) -> Floats:
        """How good each place is as a boundary. Among sure ones, a long note or the final's pitch wins."""
        probability = np.maximum(self._table[2:].mean(axis=0) if len(self.levels) else self.probability, _LEAST)
        # However sure the model is that a phrase is whole, it still knows the best place to divide it.
        inner = np.where(ends, _LEAST, probability)
        phrases = phrases_of(ends)
        share = _DIVIDING * inner / phrases.spread(np.add.reduceat(inner, phrases.starts))
        merit: Floats = np.log(np.maximum(probability, share))
        length = np.log2(np.maximum(self.gap_ticks, 1))
        usual = self.spread(np.add.reduceat(length, self.starts) / self.lengths)
        merit += 0.3 * np.clip(length - usual - 2, -3, 0)
        merit -= 0.2 * ((self.pitch - self.spread(self.pitch[self.lasts])) % 12 != 0)
        merit[self.held] -= _HELD_BY_ANOTHER
        return merit
