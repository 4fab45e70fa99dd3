"""What each bar of a piece holds: its notes in all voices, its key, its cadences and its texture."""

from functools import cached_property

import numpy as np

from breathmark.harmony import Harmony
from breathmark.music.heads import score_times
from breathmark.music.melody import Melody
from breathmark.music.score import QUARTER, Score
from breathmark.networks.recurrence import Array
from breathmark.outline.grid import Grid
from breathmark.outline.likeness import STEPS, Likeness, Where, products, unit

_DOUBLE_STOPS = 0.1  # set by hand: the share of onsets at which a fiddler's tune may have two notes
_SONG = 16  # bars; most folk songs have no more, and a reel has twice as many
_CELLS = 24  # at which a bar is sampled
_DEGREES = np.array([0, 1, 1, 2, 2, 3, 3, 4, 5, 5, 6, 6])  # of each semitone, so that major and minor are alike
_ONE_STEP = np.eye(STEPS, dtype=np.float32) - np.float32(1 / STEPS)
_PERFECT, _IMPERFECT, _HALF = 1, 2, 3  # as `Curves.type` numbers them


def shifted(values: Array, by: int) -> Array:
    """For each edge, the value of the one that is ``by`` later, or 0."""
    padded = np.zeros(len(values) + 2 * abs(by))
    padded[abs(by) : abs(by) + len(values)] = values
    return padded[abs(by) + by :][: len(values)]


def mean(values: Array, first: Where, stop: Where) -> Array:
    """Over those of the bars from ``first`` to ``stop`` that there are."""
    totals = np.zeros((len(values) + 1, *values.shape[1:]))
    totals[1:] = values.cumsum(axis=0)
    first, stop = np.maximum(first, 0), np.minimum(stop, len(values))
    sums, sizes = totals.take(stop, 0, mode="clip") - totals.take(first, 0, mode="clip"), np.maximum(stop - first, 1)
    return sums / (sizes[..., None] if values.ndim > 1 else sizes)


class Piece:
    """Arrays have a value for each edge, which is that of the bar that starts there."""

    def __init__(self, score: Score, harmony: Harmony, tune: Melody) -> None:
        self.curves, self.sounds, self.tune = harmony.curves, harmony.sounds, tune
        self.single_line = harmony.single_line
        ticks, keys = self.curves.ticks, self.curves.key
        self.grid = grid = Grid(score.timeline, int(ticks[0]), int(self.sounds.held_until[-1]))
        self.count = grid.count
        self._times = grid.starts[:, None] + grid.lengths[:, None] * ((np.arange(_CELLS) + 0.01) / _CELLS)
        self._onset = (ticks.searchsorted(self._times, "right") - 1).clip(0)
        self._sounding = (self.sounds.held_until[self._onset] > self._times) & (self._times >= ticks[0])
        self._tonics = keys[self._onset] % 12
        # A piece ends at home more surely than it starts there.
        votes = np.bincount(self._tonics.ravel(), minlength=12) / self._tonics.size
        self.home = int(
            (votes + 0.2 * (np.arange(12) == keys[0] % 12) + 0.3 * (np.arange(12) == keys[-1] % 12)).argmax()
        )
        self.at_home = self._padded((self._tonics == self.home).mean(axis=1))
        self._bars, self._shares = grid.place(ticks)

        self.tune_times = score_times(tune)[:-1]
        self._note = (self.tune_times.searchsorted(self._times, "right") - 1).clip(0)
        releases = self.tune_times + np.array(tune.duration_ticks) * (QUARTER / tune.ticks_per_quarter)
        self._singing = (releases[self._note] > self._times) & (self._times >= self.tune_times[0])
        self._pitch = np.array(tune.pitch)[self._note]

    @staticmethod
    def _padded(values: Array) -> Array:
        return np.concatenate([values, [0]])

    def _steps(self, pitches: Array) -> Array:
        """Above the home tonic, by way of the local key."""
        return (_DEGREES[(self._tonics - self.home) % 12] + _DEGREES[(pitches - self._tonics) % 12]) % STEPS

    def _slots(self, cells: Array, heard: Array, slots: int) -> Array:
        return unit((cells * heard[..., None]).reshape(self.count, slots, -1, STEPS).sum(axis=2))

    @cached_property
    def _chords(self) -> Array:
        classes = self.sounds.classes[self._onset].astype(int)
        semitones = (classes | classes << 12)[..., None] >> (self._tonics[..., None] + np.arange(12)) & 1
        degrees = semitones.astype(np.float32) @ _ONE_STEP[_DEGREES]
        return np.take_along_axis(degrees, (np.arange(STEPS) - self._steps(self._tonics)[..., None]) % STEPS, axis=2)

    @cached_property
    def _bass(self) -> Array:
        return _ONE_STEP[self._steps(self.sounds.bass[self._onset])]

    @cached_property
    def _melody(self) -> Array:
        # A short rest does not change a tune.
        return self._slots(
            _ONE_STEP[self._steps(self._pitch)], np.maximum(self._singing, 0.3 * self.sung[:-1, None]), 12
        )

    def _attacks(self, times: Array) -> Array:
        bars, shares = self.grid.place(times)
        inside = (shares >= 0) & (shares < 0.985)
        attacks = np.zeros((self.count, 2 * _CELLS), np.float32)
        attacks[bars[inside], np.rint(shares[inside] * 2 * _CELLS).astype(int).clip(max=2 * _CELLS - 1)] = 1
        return attacks

    @cached_property
    def _tune_attacks(self) -> Array:
        return self._attacks(self.tune_times)

    @cached_property
    def _all_attacks(self) -> Array:
        return self._attacks(self.curves.ticks)

    @cached_property
    def sung(self) -> Array:
        """Whether the tune has a note in the bar."""
        return self._padded(self._singing.any(axis=1))

    @cached_property
    def is_dance_tune(self) -> bool:
        """Such a tune is its strains as they are played, even where one closes as another opens."""
        bare = (self.sounds.voices > 1).mean() <= _DOUBLE_STOPS
        return bool(bare) and not self.tune.syllables and bool(self.count > _SONG or self.grid.strains)

    @property
    def first_sung(self) -> int:
        """The tune's first bar, not counting an upbeat."""
        [bar], [share] = self.grid.place(self.tune_times[:1])
        return min(int(bar) + bool(share > 0.4), self.count - 1)

    @cached_property
    def rhythms(self) -> Likeness:
        attacks = unit(np.hstack([unit(self._tune_attacks), 0.6 * unit(self._all_attacks)]))
        return Likeness((2 * attacks @ attacks.T - 1)[None])

    @cached_property
    def music(self) -> Likeness:
        """By the tune, the chords, the bass and the rhythm together."""
        chords, bass = (self._slots(cells, self._sounding, 4) for cells in (self._chords, self._bass))
        notes = unit(np.concatenate([self._melody, 0.8 * chords, 0.6 * bass], axis=1))
        return Likeness(0.8 * products(notes) + 0.2 * self.rhythms.pairs)

    @cached_property
    def melodies(self) -> Likeness:
        return Likeness(products(self._melody))

    @cached_property
    def line(self) -> tuple[Likeness, Likeness]:
        """By the tune alone, whatever accompanies it: its notes with their rhythm, and its rhythm."""
        attacks = unit(self._tune_attacks)
        rhythms = (2 * attacks @ attacks.T - 1)[None]
        return Likeness(0.8 * products(self._melody) + 0.2 * rhythms), Likeness(rhythms)

    @cached_property
    def harmonies(self) -> Likeness:
        """By what a variation keeps."""
        chords, bass = (self._slots(cells, self._sounding, 2) for cells in (self._chords, self._bass))
        both = np.concatenate([chords, 0.6 * bass], axis=1)
        return Likeness(products(unit(both - 0.7 * both.mean(axis=0)), moves=1))

    def _total(self, values: Array) -> Array:
        return np.bincount(self._bars, values, self.count + 1)

    def _cadences(self, wanted: Array) -> Array:
        return self._total(self.curves.cadence * wanted).clip(max=1)

    @cached_property
    def perfect(self) -> Array:
        """The chance of such a cadence in the bar."""
        return self._cadences(self.curves.type == _PERFECT)

    @cached_property
    def perfect_at_home(self) -> Array:
        return self._cadences((self.curves.type == _PERFECT) & (self.curves.key % 12 == self.home))

    @cached_property
    def imperfect(self) -> Array:
        return self._cadences(self.curves.type == _IMPERFECT)

    @cached_property
    def half(self) -> Array:
        return self._cadences(self.curves.type == _HALF)

    def closes_at_home(self, edges: Array) -> Array:
        """The chance of a perfect cadence in the bar on either side."""
        return np.maximum(self.perfect_at_home[edges - 1], self.perfect_at_home[edges])

    def in_bass(self, pitch: int) -> Array:
        """How much of each bar has this pitch class in the bass."""
        return self._padded((self.sounds.bass[self._onset] % 12 == pitch % 12).mean(axis=1))

    @cached_property
    def on_tonic(self) -> Array:
        """Whether the bar starts with the tonic of the local key in the bass."""
        return self._padded((self.sounds.bass[self._onset] % 12 == self._tonics)[:, : _CELLS // 2].mean(axis=1))

    @cached_property
    def modulating(self) -> Array:
        return self._padded(np.append(0, np.diff(self._tonics[:, _CELLS // 2]) != 0))

    @cached_property
    def opening(self) -> Array:
        """The chance that a phrase starts on the downbeat, or with an upbeat to it."""
        return np.bincount(self._bars + (self._shares > 0.45), self.curves.start, self.count + 1).clip(1e-3, 1)

    @cached_property
    def fermata(self) -> Array:
        return self._total(self.sounds.fermata).clip(max=1)

    @cached_property
    def silence(self) -> Array:
        return self._padded(1 - self._sounding.mean(axis=1))

    @cached_property
    def rests(self) -> Array:
        """Of the tune, in each half of the bar."""
        return np.vstack([1 - self._singing.reshape(self.count, 2, -1).mean(axis=2), [1, 1]])

    @cached_property
    def texture(self) -> Array:
        """For each bar, how busy, thick and high the music is. A step of 1 in any is plain to hear."""
        sounds, onset = self.sounds, self._onset
        busy = (1.5 * np.log1p(attacks.sum(axis=1)) for attacks in (self._all_attacks, self._tune_attacks))
        lines = (pitches.mean(axis=1) / 9 for pitches in (sounds.top[onset], sounds.bass[onset], self._pitch))
        return np.column_stack([*busy, 2 * np.log(sounds.voices[onset].mean(axis=1)), *lines])

    @cached_property
    def minor(self) -> Array:
        return self._padded((self.curves.key[self._onset] >= 12).mean(axis=1))

    def in_key(self, key: int) -> Array:
        """How much of each bar has this key's tonic."""
        return self._padded((self._tonics == key % 12).mean(axis=1))

    def key_in(self, first: int, stop: int) -> int:
        """The commonest in these bars."""
        return int(np.bincount(self.curves.key[self._onset[first : max(stop, first + 1)]].ravel()).argmax())
