"""Which part of a MIDI file is the melody: by its lyrics, then by its name, then by how it moves."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from math import log
from operator import mul
from typing import NamedTuple

from breathmark.formats.midi.tracks import Struck

# From the surest sign to the least sure.
_NAMES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"m[eé]lod(y|[iíi][ea])|\bmel\b|\b(tune|cantus|air)\b|lead ?vo|旋律|メロディ",
        r"vocal|\b(voice|voix|voce|voz|vox|voc|canto|chant|zang|sang|singer)\b|singstimme|gesang|ボーカル",
        r"sopran",
    )
]
_NOT_THE_TUNE = re.compile(
    r"back|\bb\.?[gv]|harmon|counter|contre|gegen|choir|chorus|ooh|aah|synth|descant|\b2nd|副|対", re.IGNORECASE
)
# Fitted and measured by benchmarks/midi_melody.py.
WEIGHTS = {
    "height": -0.35,
    "low": -0.88,
    "chords": -4.13,
    "notes": 0.46,
    "busy": -1.49,
    "sounding": -0.54,
    "steps": 2.76,
    "leaps": -0.23,
    "repeats": -1.98,
    "range": -2.35,
    "pitch_variety": 1.2,
    "rhythm_variety": 2.5,
    "ends_on_bass": 2.81,
    "lowest": -0.94,
    "highest": 0.98,
    "slow": -1.96,
}


class Candidate(NamedTuple):
    name: str
    line: Sequence[Struck]
    struck: int  # how many notes the part has, with all those of its chords
    sung: bool


def _entropy(values: Sequence[int]) -> float:
    return -sum(count / len(values) * log(count / len(values)) for count in Counter(values).values())


def describe(candidates: Sequence[Candidate], quarter: int) -> list[list[float]]:
    """Each part's value for each of `WEIGHTS`."""
    start = min(candidate.line[0].on for candidate in candidates)
    span = max(candidate.line[-1].off for candidate in candidates) - start
    heights = [sum(note.pitch for note in candidate.line) / len(candidate.line) for candidate in candidates]
    bass = candidates[heights.index(min(heights))].line
    most = max(len(candidate.line) for candidate in candidates)
    rows = []
    for (_, line, struck, _), height in zip(candidates, heights):
        pitches = [note.pitch for note in line]
        moves = [abs(after - before) for before, after in pairwise(pitches)]
        gaps = [round(12 * (after.on - before.on) / quarter) for before, after in pairwise(line)]
        features = {
            "height": min(height, 76) / 12,
            "low": max(57 - height, 0) / 12,
            "chords": 1 - len(line) / struck,
            "notes": log(len(line) / most),
            "busy": max(log(len(line) * quarter / span), 0),
            "sounding": min(sum(note.off - note.on for note in line) / span, 1),
            "steps": sum(0 < move <= 2 for move in moves) / len(line),
            "leaps": sum(move > 5 for move in moves) / len(line),
            "repeats": moves.count(0) / len(line),
            "range": max(max(pitches) - min(pitches) - 19, 0) / 12,
            "pitch_variety": _entropy([pitch % 12 for pitch in pitches]),
            "rhythm_variety": _entropy(gaps),
            "ends_on_bass": float(line is not bass and (pitches[-1] - bass[-1].pitch) % 12 == 0),
            "lowest": float(line is bass),
            "highest": float(height == max(heights)),
            "slow": max(-log(len(line) * quarter / span), 0),
        }
        rows.append([features[name] for name in WEIGHTS])
    return rows


def choose_melody(candidates: Sequence[Candidate], quarter: int) -> int:
    """An index into ``candidates``. Each test narrows the field, if any part passes it."""
    field = [index for index, part in enumerate(candidates) if part.sung] or list(range(len(candidates)))
    for pattern in _NAMES:
        names = ((index, candidates[index].name) for index in field)
        field = [index for index, name in names if pattern.search(name) and not _NOT_THE_TUNE.search(name)] or field
    if len(field) == 1:
        return field[0]
    rows = describe(candidates, quarter)
    return max(field, key=lambda index: sum(map(mul, rows[index], WEIGHTS.values())))
