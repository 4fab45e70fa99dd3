"""All that the default model may see of its melodies, in flat arrays that training can change at random."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np

from breathmark.descriptors.gaps import Gap, gaps_after
from breathmark.descriptors.spelling import WORD_COLUMNS, word_codes
from breathmark.music.arrays import NoteArrays, Runs
from breathmark.music.melody import Melody
from breathmark.music.meter import parse_meter
from breathmark.networks.recurrence import Array

_SIGN_CODES = {"ending_end": 1, "ending": 2, "double_bar": 3, "repeat_start": 4, "repeat_end": 5}
SIGN_CODES = len(_SIGN_CODES) + 1
CADENCES = ("cadence", "cadence_type", "arrival", "opening")
ACCOMPANIMENT = ("accompaniment", "fill", "bass")
EVIDENCE = ("slur", "mid_word", *ACCOMPANIMENT, *CADENCES)
ABSENT = -1
WORDS = (*WORD_COLUMNS, "sense")
_PARTING, _JOINING = (0.03, 0.15, 0.5, 0.85), (0.1, 0.5, 0.9)  # steps in the chances of a wide gap and a close one
SENSES = 1 + (len(_PARTING) + 1) * (len(_JOINING) + 1)


@dataclass
class Notes(Runs):
    """Times are in quarter notes."""

    lengths: Array  # notes in each melody; every other field has one row a note
    pitch: Array
    gap: Array  # to the next onset
    duration: Array
    position: Array  # in the bar
    bar: Array  # its length; 0 with no metre
    beats: Array  # in a bar
    compound: Array  # whether a beat divides in three
    performed: Array
    sign: Array  # after the note
    fermata: Array
    words: Array  # a column for each of WORDS
    evidence: Array  # a column for each of EVIDENCE, or ABSENT

    def __post_init__(self) -> None:
        super().__init__(self.lengths)

    def has_steady_bars(self) -> Array:
        """Whether each melody has a metre, and bars of one length."""
        shortest = np.minimum.reduceat(self.bar, self.starts)
        return (shortest > 0) & (shortest == np.maximum.reduceat(self.bar, self.starts))

    def stretch(self, scale: Array) -> None:
        for times in (self.gap, self.duration, self.position, self.bar):
            times *= scale

    def take(self, rows: Array, lengths: Array) -> "Notes":
        return Notes(lengths, *(getattr(self, field.name)[rows] for field in fields(self)[1:]))


def _is_performed(melody: Melody) -> bool:
    """Also true of played timing that arrives without saying so, such as a list of times in seconds."""
    if melody.performed or melody.ticks_per_quarter < 96 or melody.meter[0]:
        return melody.performed
    gaps = np.diff(melody.onset_ticks[:64])
    return len(set(gaps.tolist())) > max(len(gaps) // 2, 6)


def _bar_and_beats(signature: str | None) -> tuple[float, float, float]:
    if not signature:
        return 0, 0, 0
    meter = parse_meter(signature)
    return float(meter.bar), meter.beats, meter.beats != meter.numerator


def _senses(chances: Array) -> Array:
    """How far grammar parts or joins two words; 0 in an unknown language. Punctuation has a column of its own."""
    wide, close = chances[:, Gap.CLAUSE], chances[:, : Gap.BOUND].sum(axis=1)
    return (1 + np.searchsorted(_PARTING, wide) * (len(_JOINING) + 1) + np.searchsorted(_JOINING, close)) * (wide > 0)


def gather_notes(melodies: Sequence[Melody]) -> Notes:
    arrays = NoteArrays(melodies)
    gap = arrays.gap_ticks.copy()
    gap[arrays.lasts] = arrays.duration_ticks[arrays.lasts]
    bar, beats, compound = arrays.by_meter(_bar_and_beats).T
    metred = (bar > 0) & ~np.isnan(arrays.position)

    sign = np.zeros(arrays.count, np.int8)
    words = np.zeros((arrays.count, len(WORDS)), np.uint32)
    words[:, :-1] = word_codes(arrays)
    evidence = np.full((arrays.count, len(EVIDENCE)), ABSENT, np.int8)
    for melody, start in zip(melodies, arrays.starts.tolist()):
        for tick, kind, _ in melody.signs:
            if kind in _SIGN_CODES and 0 <= (note := melody.note_before(tick)) < len(melody) - 1:
                sign[start + note] = max(sign[start + note], _SIGN_CODES[kind])
        for name in melody.evidence.keys() & EVIDENCE if melody.evidence else ():
            evidence[start : start + len(melody), EVIDENCE.index(name)] = np.clip(melody.evidence[name], 0, 100)
    # Where a file does not join its syllables, they are no words, and have no grammar.
    if (ends := (words[:, 0] > 2) & arrays.anywhere(words[:, 0] == 2)).any():
        words[ends, -1] = _senses(gaps_after(arrays, melodies, ends, plain=True)[ends])
    return Notes(
        lengths=arrays.lengths,
        pitch=arrays.pitch,
        gap=gap / arrays.quarter,
        duration=arrays.duration,
        position=np.where(metred, arrays.position, 0),
        bar=bar * metred,
        beats=beats.astype(np.int64),
        compound=compound > 0,
        performed=arrays.spread(list(map(_is_performed, melodies))),
        sign=sign,
        fermata=arrays.marked(melody.fermatas for melody in melodies),
        words=words,
        evidence=evidence,
    )
