"""Measures of each part of a MIDI file, by which `breathmark.lines.band` tells the melody."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from breathmark.music.arrays import Flags, Floats, Integers, Runs
from breathmark.music.heads import heads_of
from breathmark.music.score import QUARTER, Part, Sound

# The first program of each family of General MIDI: piano, bells, organ, guitar, bass, strings, ensembles, voices,
# brass, reeds, pipes, synthesised leads, and the rest.
_FAMILIES = (0, 8, 16, 24, 32, 40, 48, 52, 56, 64, 72, 80, 88)
_INTERVALS = (0, 1, 3, 5, 8, 12, 13)  # the smallest of each class
_SECTIONS = 48
_USUAL_TEMPO = 120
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
        runs = self.part.copy()
        for offset in range(run):
            runs = runs << 7 | np.roll(classes, -offset)
        runs.sort()
        return self.mean(np.diff(runs, prepend=-1) != 0)


def _pitch_measures(lines: _Lines) -> list[Floats]:
    height = lines.mean(lines.pitch)
    size = np.abs(lines.move)
    return [
        height / 12,
        np.abs(height - 68) / 12,
        np.sqrt(lines.mean((lines.pitch - lines.spread(height)) ** 2)) / 4,
        lines.mean(lines.pitch < 52),
        lines.mean(lines.pitch > 84),
        lines.mean(np.minimum(size, 12)) / 3,
        *lines.shares(np.searchsorted(_INTERVALS, size, "right") - 1, len(_INTERVALS)).T,
        lines.mean(lines.move * np.roll(lines.move, 1) > 0),
        lines.mean(lines.move == -np.roll(lines.move, 1)),
        lines.entropy(lines.pitch, 128),
        lines.entropy(lines.pitch % 12, 12),
        lines.entropy(lines.move.clip(-13, 13) + 13, 27),
        lines.novelty(lines.pitch, 4),
        lines.novelty(lines.pitch, 7),
    ]


def _time_measures(lines: _Lines, tempo: float) -> list[Floats]:
    start, end = lines.onset.min(), (lines.onset + lines.length).max()
    span = end - start + 1e-6
    gap_seconds = lines.gap * 60 / tempo
    rhythm = np.rint(3 * np.log2(lines.gap)).clip(-12, 12).astype(np.int64) + 12
    pace = lines.mean(np.log(np.minimum(gap_seconds, 4)))
    rest = lines.gap - lines.length
    breath = np.cumsum(np.roll((rest >= 0.4) | (lines.gap >= 2), 1)) + lines.part
    in_one_breath = np.bincount(breath, np.minimum(gap_seconds, 1))[breath]
    return [
        np.log(lines.lengths),
        np.log(lines.lengths / (span * 60 / tempo)),
        pace,
        np.abs(pace + 0.85),
        lines.mean(gap_seconds < 0.15),
        lines.mean(lines.length >= 2),
        lines.mean(np.log(lines.length.clip(1 / 16, 8))),
        lines.mean(np.minimum(lines.length / lines.gap, 1)),
        np.sqrt(lines.mean(rest >= 0.75)),
        lines.mean((in_one_breath > 1.5) & (in_one_breath < 8)),
        lines.mean((rest >= 0.4) & (rhythm > np.roll(rhythm, 1))),
        lines.mean(np.minimum(lines.length, lines.gap)) * lines.lengths / span,
        (lines.shares(((lines.onset - start) * (_SECTIONS / span)).astype(np.int64), _SECTIONS) > 0).mean(axis=1),
        np.sqrt((lines.onset[lines.starts] - start) / span),
        np.sqrt(np.maximum(end - lines.onset[lines.lasts], 0) / span),
        lines.mean(lines.step % 12 == 0),
        lines.mean(rhythm == np.roll(rhythm, 1)),
        lines.entropy(rhythm, 25),
        lines.novelty(rhythm, 6),
    ]


def _company(lines: _Lines) -> tuple[list[Floats], Floats]:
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
    company = [
        lines.mean(together == 1),
        lines.mean((lines.pitch == highest[moment]) & (together > 1)),
        lines.mean((lines.pitch == lowest[moment]) & (together > 1)),
        lines.mean(np.minimum(highest[moment] - lines.pitch, 12)) / 6,
        alike.max(axis=1),
    ]
    return company, alike + np.eye(count)


def measure(parts: Sequence[Part]) -> Measures:
    """Each measure stands twice: as it is, and against the other parts of the song."""
    lines = _Lines(parts)
    program, velocity, volume, pan = np.array([part.sound or Sound() for part in parts]).T
    struck = np.array([sum(len(voice.notes) for voice in part.voices) for part in parts])
    company, alike = _company(lines)
    rows = np.array(
        [
            1 - lines.lengths / struck,
            *_pitch_measures(lines),
            *_time_measures(lines, parts[0].timeline.tempo or _USUAL_TEMPO),
            *company,
            (velocity - velocity.mean()) / 32,
            (volume - volume.mean()) / 32,
            np.log(velocity * volume + 500) - np.log(velocity * volume + 500).max(),
            np.minimum(np.abs(pan - 64), 32) / 32,
        ]
    ).T
    relative = (rows - rows.mean(axis=0)) / (rows.std(axis=0) + 0.05)
    family = np.eye(len(_FAMILIES))[np.searchsorted(_FAMILIES, program, "right") - 1]
    crowd = np.full((len(parts), 1), np.log(len(parts)))
    return Measures(np.hstack([rows, relative, family, crowd]), alike)
