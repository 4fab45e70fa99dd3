"""Which melodies, and which parts of long ones, make up each batch of an epoch."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from breathmark.models.default.notes import Notes, gather_notes
from breathmark.music.arrays import ranges
from breathmark.music.melody import Melody
from breathmark.networks.recurrence import Array

ANY_LEVEL = "any-level"  # the style of marks that show a true level, but not the one that an editor would prefer
DANCE = "dance"  # a second style for wordless melodies in duple time whose phrases take four bars
_LONGEST = 400  # notes; a longer melody is learned from in excerpts
_EXCERPT_CHANCE = 0.1
_MOST_REPEATS = 4.0


class Excerpts(NamedTuple):
    melodies: Array
    first_rows: Array
    lengths: Array


class Pool:
    """Labelled melodies to draw from. Small styles are drawn more often, so that large ones do not swamp them."""

    def __init__(
        self,
        melodies: Sequence[Melody],
        styles: Sequence[str | None],
        names: Sequence[str],
        emphasis: Mapping[str, float],
        disputed: Collection[str] = (),
    ) -> None:
        self.notes = gather_notes(melodies)
        self.styles = np.array([names.index(style) + 1 if style in names else 0 for style in styles])
        self.preferred = np.array([style != ANY_LEVEL for style in styles])
        self.disputed = np.array([style in disputed for style in styles])
        self.ends = self.notes.marked(melody.phrase_ends or () for melody in melodies)
        lengths = self.notes.lengths
        sizes = np.bincount(self.styles, lengths)
        typical = sizes.sum() / np.count_nonzero(sizes)
        self.repeats = np.minimum(np.sqrt(typical / sizes[self.styles]), _MOST_REPEATS)
        self.repeats *= np.maximum(lengths / (0.8 * _LONGEST), 1) * [emphasis.get(style or "", 1) for style in styles]
        dance = names.index(DANCE) + 1 if DANCE in emphasis else self.styles
        self.as_dances = np.where(self._in_four_bars() & self.preferred, dance, self.styles)

    def _in_four_bars(self) -> Array:
        notes, firsts = self.notes, self.notes.starts
        phrases = np.add.reduceat(notes.gap, firsts) / np.maximum(np.add.reduceat(self.ends, firsts), 1)
        duple = notes.has_steady_bars() & np.isin(notes.beats[firsts], (2, 4)) & (notes.words[firsts, 0] == 0)
        return duple & (np.abs(phrases - 4 * notes.bar[firsts]) < 0.4 * notes.bar[firsts])

    def _excerpt(self, melody: int, random: np.random.Generator) -> tuple[int, int]:
        """A run of whole phrases: its first row and its length."""
        start, length = self.notes.starts[melody], self.notes.lengths[melody]
        edges = np.append(0, np.flatnonzero(self.ends[start : start + length]) + 1)
        wanted = _LONGEST if length > _LONGEST else int(length * random.uniform(0.6, 0.9))
        aim = np.clip(random.integers(-wanted // 2, length - wanted // 2), 0, length - wanted)
        first = min(int(np.abs(edges - aim).argmin()), len(edges) - 2)
        last = max(int(np.searchsorted(edges, edges[first] + wanted, side="right")) - 1, first + 2)
        return start + edges[first], edges[min(last, len(edges) - 1)] - edges[first]

    def epoch(self, notes_per_batch: int, random: np.random.Generator) -> list[Excerpts]:
        """Batches of excerpts of like length, in random order."""
        counts = (self.repeats + random.random(len(self.repeats))).astype(int)
        melodies = np.repeat(np.arange(len(counts)), counts)
        first_rows, lengths = self.notes.starts[melodies], self.notes.lengths[melodies]
        for draw in np.flatnonzero((lengths > _LONGEST) | (random.random(len(lengths)) < _EXCERPT_CHANCE)):
            first_rows[draw], lengths[draw] = self._excerpt(melodies[draw], random)
        order = np.argsort(lengths * random.uniform(0.95, 1.05, len(lengths)))
        batch_of = np.cumsum(lengths[order]) // notes_per_batch
        batches = np.split(order, np.flatnonzero(np.diff(batch_of)) + 1)
        shuffled = (batches[index] for index in random.permutation(len(batches)))
        return [Excerpts(melodies[draws], first_rows[draws], lengths[draws]) for draws in shuffled]

    def notes_of(self, excerpts: Excerpts) -> tuple[Notes, Array]:
        """The excerpts' notes, and which of them end phrases."""
        rows = ranges(excerpts.first_rows, excerpts.lengths)
        return self.notes.take(rows, excerpts.lengths), self.ends[rows]
