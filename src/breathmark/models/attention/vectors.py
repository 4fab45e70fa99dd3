"""A melody as Henel et al.'s four vectors, and their cleaning of a corpus."""

import operator
from collections import Counter
from collections.abc import Iterable, Sequence
from statistics import median_low
from typing import NamedTuple

import numpy as np

from breathmark.models.attention.windows import REST, Vectors
from breathmark.music.key import tonic_of
from breathmark.music.melody import Melody
from breathmark.music.meter import parse_meter

_MIDDLE_C = 60


def in_c(melody: Melody) -> list[int]:
    """The pitches with the tonic on C, in the octave that puts their median at or just above middle C."""
    tonic = tonic_of(melody)
    shift = _MIDDLE_C - tonic - 12 * ((median_low(melody.pitch) - tonic) // 12)
    return [min(max(pitch + shift, 0), REST - 1) for pitch in melody.pitch]


def vectors_of(melody: Melody) -> Vectors:
    """A rest is one token, or two if it crosses a barline. Without a metre, no token ends a bar."""
    quarter, ends = melody.ticks_per_quarter, set(melody.phrase_ends or ())
    bar_ticks = {meter: float(parse_meter(meter).bar * quarter) for meter in set(melody.meter) if meter}
    finish = melody.onset_ticks[-1] + melody.duration_ticks[-1] + melody.final_rest_ticks
    next_onsets, next_positions = (*melody.onset_ticks[1:], finish), (*melody.position_ticks[1:], 0)
    tokens: list[tuple[int, float, bool, bool]] = []
    for note, pitch in enumerate(in_c(melody)):
        meter, position, length = melody.meter[note], melody.position_ticks[note], melody.duration_ticks[note]
        rest = next_onsets[note] - melody.onset_ticks[note] - length
        to_barline = bar_ticks[meter] - position - length if meter and position is not None else np.inf
        downbeat_next = bool(meter) and next_positions[note] == 0
        tokens.append((pitch, length / quarter, to_barline <= 0 or (rest <= 0 and downbeat_next), note in ends))
        if 0 < to_barline < rest:
            tokens.append((REST, to_barline / quarter, True, False))
            tokens.append((REST, (rest - to_barline) / quarter, downbeat_next, False))
        elif rest > 0:
            tokens.append((REST, rest / quarter, downbeat_next or rest == to_barline, False))
    notes, durations, bars, phrases = zip(*tokens)
    return Vectors(notes, durations, tuple(map(int, bars)), tuple(map(int, phrases)))


class Cleaning(NamedTuple):
    of_common_length: list[Vectors]
    kept: list[Vectors]


def _common(lengths: Iterable[int], percent: float) -> set[int]:
    counts = Counter(lengths)
    return {length for length, count in counts.items() if 100 * count > percent * counts.total()}


def _phrase_lengths(piece: Vectors) -> list[int]:
    return np.diff(np.flatnonzero(piece.phrases), prepend=-1).tolist()


def clean(pieces: Sequence[Vectors], k: float, p: float) -> Cleaning:
    """Keep the pieces of common length whose phrases all end bars and are of common length.

    A length is common if over ``k`` percent of the pieces have it, or over ``p`` percent of the phrases.
    """
    lengths = _common((len(piece.notes) for piece in pieces), k)
    usual = [piece for piece in pieces if len(piece.notes) in lengths]
    phrase_lengths = _common((length for piece in usual for length in _phrase_lengths(piece)), p)
    kept = [
        piece
        for piece in usual
        if phrase_lengths.issuperset(_phrase_lengths(piece)) and all(map(operator.ge, piece.bars, piece.phrases))
    ]
    return Cleaning(usual, kept)
