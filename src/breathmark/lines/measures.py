"""Measures of each part of a band, by which `breathmark.lines.band` tells the melody."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from breathmark.music.arrays import Flags, Floats, Integers, Runs
from breathmark.music.clock import USUAL_TEMPO
from breathmark.music.heads import heads_of
from breathmark.music.score import QUARTER, Part, Sound
from breathmark.networks.recurrence import Columns
from breathmark.repeats.index import RunIndex, equal_pairs

# The first program of each family of General MIDI.
_FAMILIES = {"piano": 0, "bells": 8, "organ": 16, "guitar": 24, "bass": 32, "strings": 40, "ensemble": 48}
_FAMILIES |= {"voice": 52, "brass": 56, "reed": 64, "pipe": 72, "lead": 80, "other": 88}
_INTERVALS = (0, 1, 3, 5, 8, 12, 13)  # the smallest of each class
_SECTIONS = 48
_STEP = QUARTER // 12


class Measures(NamedTuple):
    rows: Floats  # one for each part
    alike: Floats  # for each pair of parts, the F1 of one's notes against the other's, in any octave


class _Lines(Runs):
    """The top lines of the parts, end to end."""

    def __init__(self, parts: Sequence[Part]) -> None:
        super().__init__(np.array([len(part.voices[0].notes) for part in parts]))
        heads = heads_of([part.voices[0] for part in parts])
        self.part, self.pitch = heads.voice, heads.pitch
        self.step = (heads.onset + _STEP // 2) // _STEP
        self.onset, self.length = heads.onset / QUARTER, (heads.end - heads.onset) / QUARTER
        self.gap = np.maximum(self.following(self.onset, (self.onset + self.length)[self.lasts]) - self.onset, 1 / 48)
        self.move = self.following(self.pitch, self.pitch[self.lasts]) - self.pitch

    def mean(self, values: Floats | Integers | Flags) -> Floats:
        return np.add.reduceat(values, self.starts, dtype=float) / self.lengths

    def shares(self, classes: Integers, count: int) -> Floats:
        counts = np.bincount(self.part * count + classes, minlength=len(self.lengths) * count)
        return counts.reshape(-1, count) / self.lengths[:, None]

    def entropy(self, classes: Integers, count: int) -> Floats:
        shares = self.shares(classes, count)
        return -(shares * np.log(shares + 1e-9)).sum(axis=1)

    def novelty(self, classes: Integers, run: int) -> Floats:
        """The share of a line's runs of so many notes that it has not played before."""
        _, repeated = equal_pairs(RunIndex(np.resize(classes, self.count + run - 1)).every(run), groups=self.part)
        return self.mean(np.bincount(repeated, minlength=self.count) == 0)


def _pitch_measures(lines: _Lines) -> Columns:
    height = lines.mean(lines.pitch)
    size = np.abs(lines.move)
    intervals = lines.shares(np.searchsorted(_INTERVALS, size, "right") - 1, len(_INTERVALS)).T
    return {
        "height": height / 12,
        "off_singing_height": np.abs(height - 68) / 12,
        "spread": np.sqrt(lines.mean((lines.pitch - lines.spread(height)) ** 2)) / 4,
        "low": lines.mean(lines.pitch < 52),
        "high": lines.mean(lines.pitch > 84),
        "interval": lines.mean(np.minimum(size, 12)) / 3,
        **{f"intervals_from_{least}": share for least, share in zip(_INTERVALS, intervals)},
        "same_direction": lines.mean(lines.move * np.roll(lines.move, 1) > 0),
        "turns_back": lines.mean(lines.move == -np.roll(lines.move, 1)),
        "pitch_entropy": lines.entropy(lines.pitch, 128),
        "class_entropy": lines.entropy(lines.pitch % 12, 12),
        "interval_entropy": lines.entropy(lines.move.clip(-13, 13) + 13, 27),
        "new_fours": lines.novelty(lines.pitch, 4),
        "new_sevens": lines.novelty(lines.pitch, 7),
    }


def _time_measures(lines: _Lines, tempo: float) -> Columns:
    start, end = lines.onset.min(), (lines.onset + lines.length).max()
    span = end - start + 1e-6
    gap_seconds = lines.gap * 60 / tempo
    rhythm = np.rint(3 * np.log2(lines.gap)).clip(-12, 12).astype(np.int64) + 12
    pace = lines.mean(np.log(np.minimum(gap_seconds, 4)))
    rest = lines.gap - lines.length
    breath = np.cumsum(np.roll((rest >= 0.4) | (lines.gap >= 2), 1)) + lines.part
    in_one_breath = np.bincount(breath, np.minimum(gap_seconds, 1))[breath]
    section = ((lines.onset - start) * (_SECTIONS / span)).astype(np.int64)
    return {
        "notes": np.log(lines.lengths),
        "density": np.log(lines.lengths / (span * 60 / tempo)),
        "pace": pace,
        "off_singing_pace": np.abs(pace + 0.85),
        "fast": lines.mean(gap_seconds < 0.15),
        "long": lines.mean(lines.length >= 2),
        "length": lines.mean(np.log(lines.length.clip(1 / 16, 8))),
        "legato": lines.mean(np.minimum(lines.length / lines.gap, 1)),
        "rests": np.sqrt(lines.mean(rest >= 0.75)),
        "in_one_breath": lines.mean((in_one_breath > 1.5) & (in_one_breath < 8)),
        "long_before_rest": lines.mean((rest >= 0.4) & (rhythm > np.roll(rhythm, 1))),
        "sounding": lines.mean(np.minimum(lines.length, lines.gap)) * lines.lengths / span,
        "sections": (lines.shares(section, _SECTIONS) > 0).mean(axis=1),
        "late_entry": np.sqrt((lines.onset[lines.starts] - start) / span),
        "early_exit": np.sqrt(np.maximum(end - lines.onset[lines.lasts], 0) / span),
        "on_beat": lines.mean(lines.step % 12 == 0),
        "even": lines.mean(rhythm == np.roll(rhythm, 1)),
        "rhythm_entropy": lines.entropy(rhythm, 25),
        "new_rhythms": lines.novelty(rhythm, 6),
    }


def _company(lines: _Lines) -> tuple[Columns, Floats]:
    """How each line lies among the others, and how alike each pair is."""
    count = len(lines.lengths)
    moment = np.unique(lines.step, return_inverse=True)[1]
    highest, lowest = np.zeros(moment.max() + 1, np.int64), np.full(moment.max() + 1, 128)
    np.maximum.at(highest, moment, lines.pitch)
    np.minimum.at(lowest, moment, lines.pitch)
    together = np.bincount(moment)[moment]
    # Notes of one pitch class at one moment are neighbours in this order. Few are doubled more than thrice.
    keys, owner = np.divmod(np.sort((moment * 12 + lines.pitch % 12) * count + lines.part), count)
    shared = np.zeros(count * count)
    for distance in range(1, 4):
        same = keys[distance:] == keys[:-distance]
        shared += np.bincount((owner[distance:] * count + owner[:-distance])[same], minlength=count * count)
    alike = 2 * (shared.reshape(count, -1) + shared.reshape(count, -1).T) / np.add.outer(lines.lengths, lines.lengths)
    np.fill_diagonal(alike, 0)
    company = {
        "alone": lines.mean(together == 1),
        "on_top": lines.mean((lines.pitch == highest[moment]) & (together > 1)),
        "at_bottom": lines.mean((lines.pitch == lowest[moment]) & (together > 1)),
        "under_top": lines.mean(np.minimum(highest[moment] - lines.pitch, 12)) / 6,
        "doubled": alike.max(axis=1),
    }
    return company, alike + np.eye(count)


def columns_of(parts: Sequence[Part]) -> tuple[Columns, Floats]:
    """Most measures stand twice: as they are, and against the other parts of the song. Also how alike the parts are."""
    lines = _Lines(parts)
    program, velocity, volume, pan = np.array([part.sound or Sound() for part in parts]).T
    struck = np.array([sum(len(voice.notes) for voice in part.voices) for part in parts])
    company, alike = _company(lines)
    own = {
        "beneath": 1 - lines.lengths / struck,
        **_pitch_measures(lines),
        **_time_measures(lines, parts[0].timeline.tempo or USUAL_TEMPO),
        **company,
        "velocity": (velocity - velocity.mean()) / 32,
        "volume": (volume - volume.mean()) / 32,
        "loudness": np.log(velocity * volume + 500) - np.log(velocity * volume + 500).max(),
        "off_centre": np.minimum(np.abs(pan - 64), 32) / 32,
    }
    rows = np.array(list(own.values())).T
    relative = zip((f"relative_{name}" for name in own), ((rows - rows.mean(axis=0)) / (rows.std(axis=0) + 0.05)).T)
    family = np.searchsorted(list(_FAMILIES.values()), program, "right") - 1
    families = {f"is_{name}": family == index for index, name in enumerate(_FAMILIES)}
    return own | dict(relative) | families | {"parts": np.full(len(parts), np.log(len(parts)))}, alike


def measure(parts: Sequence[Part]) -> Measures:
    columns, alike = columns_of(parts)
    return Measures(np.array(list(columns.values())).T, alike)
