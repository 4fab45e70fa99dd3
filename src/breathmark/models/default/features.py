"""The default model's view of each note: small whole numbers, none tied to a key or a note value."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from breathmark.descriptors.spelling import UNRHYMED_CLASSES, WORD_CLASSES
from breathmark.models.default.notes import ABSENT, CADENCES, EVIDENCE, SENSES, SIGN_CODES, WORDS, Notes
from breathmark.networks.recurrence import Array
from breathmark.repeats.index import equal_pairs
from breathmark.repeats.links import LEVELS, Link, find_links

BAR = 20160  # clock ticks; whole numbers keep a melody's features free of its place in a batch
STYLES = 16
_OCTAVE = 1024  # steps in a doubling of note value
_MAJOR_PROFILE = np.array([5, -3, 3, -3, 4, 2, -2, 5, -3, 3, -2, 2])
_KEY_FIT = np.array([np.roll(_MAJOR_PROFILE, tonic) for tonic in range(12)]).T
_DIATONIC_STEPS = np.array([0, 1, 1, 2, 2, 3, 3, 4, 5, 5, 6, 6, 7])

Field = tuple[Array, int]  # values from 0, and how many there can be


Fields = Iterator[tuple[str, Field]]
_CHANCE_STEPS = np.searchsorted([1, 3, 8, 15, 25, 40, 55, 70, 85, 95], np.arange(101), "right")


class Features(NamedTuple):
    fields: dict[str, Field]  # a model's file names those that it uses, so a field never changes its meaning
    partners: Array  # link, note: the note whose state this one may read
    link_levels: Array  # link, note: how good the link is; 0 for none
    clock: Array  # each onset, where a bar is BAR long
    clock_after: Array  # the next onset

    def links_of(self, rows: Array) -> tuple[Array, Array]:
        """For these notes and each link: the partner, and a row of the table with a gate for each link and level."""
        levels = self.link_levels[:, rows].T + LEVELS * np.arange(len(self.partners))
        return np.ascontiguousarray(self.partners[:, rows].T), np.ascontiguousarray(levels)


def _within(values: Array, low: int, high: int) -> Field:
    return np.minimum(np.maximum(values - low, 0), high - low), high - low + 1


def _only(where: Array, field: Field) -> Field:
    """A field that is 0 where it does not apply."""
    return (field[0] + 1) * where, field[1] + 1


def _both(first: Field, second: Field) -> Field:
    return first[0].astype(np.int64) * second[1] + second[0], first[1] * second[1]


def _log(values: Array) -> Array:
    return np.rint(np.log2(np.maximum(values, 1e-6)) * _OCTAVE).astype(np.int64)


def _steps(log_ratio: Array, per_octave: int) -> Array:
    return (log_ratio * per_octave + _OCTAVE // 2) // _OCTAVE


def _pitch_fields(notes: Notes, interval: Array) -> Fields:
    pitch = notes.pitch
    above_last = pitch - notes.spread(pitch[notes.lasts])
    yield "interval", _only(notes.index > 0, _within(interval, -13, 13))
    yield "next_interval", _only(notes.following(notes.index, 0) > 0, _within(notes.following(interval, 0), -13, 13))
    yield "above_last", _within(above_last, -13, 15)
    yield "above_median", _within(pitch - notes.median(pitch), -11, 11)
    # Released models were trained on this rough tonic, which is therefore not `breathmark.music.key`'s.
    counts = np.bincount(notes.melody * 12 + above_last % 12, minlength=12 * len(notes.lengths))
    tonic = (counts.reshape(-1, 12) @ _KEY_FIT).argmax(axis=1)
    yield "degree", ((above_last - notes.spread(tonic)) % 12, 12)


def _rhythm_fields(notes: Notes, log_gap: Array, median: Array) -> Fields:
    yield "gap", _within(_steps(log_gap - median, 4), -9, 15)
    yield "gap_change", _within(_steps(log_gap - notes.preceding(log_gap, 0), 3) * (notes.index > 0), -8, 9)
    rest = notes.gap - notes.duration
    # A player lifts each key a little early, which is no rest.
    rests = rest > np.where(notes.performed, 0.28, 0.001) * notes.gap
    yield "rest", _only(rests, _within(_steps(_log(rest) - median, 2), -4, 8))
    yield "rested_length", _only(rests, _within(_steps(_log(notes.duration) - median, 1), -2, 3))
    has_rests = notes.anywhere(rests)
    yield "texture", _both(_both((has_rests, 2), (notes.performed, 2)), (notes.fermata, 2))
    yield "usual_value", _only(~notes.performed, _within(_steps(median, 1), -3, 1))


def _metre_fields(notes: Notes, log_gap: Array, bar: Array, position: Array) -> Fields:
    metred = notes.bar > 0
    in_beats = position * notes.beats
    division = np.where(notes.compound, 3, 2)
    halves = (notes.beats % 2 == 0) & (position * 2 == BAR)
    grid = [
        position == 0,
        halves,
        *((in_beats * parts + 8) % BAR <= 16 for parts in (1, division, 2 * division)),
    ]
    weight, levels = _only(metred, (np.select(grid, range(5), 5), 6))
    yield "weights", _both((weight, levels), (notes.following(weight, 0), levels))
    yield "position", _only(metred, ((position * 24 + 8) // BAR % 24, 24))
    yield "beats", _only(metred, _both(_within(notes.beats, 1, 7), (notes.compound, 2)))
    yield "share_of_bar", _only(metred, _within(_steps(log_gap - _log(bar), 3), -14, 3))


def _form_fields(notes: Notes, clock: Array, after: Array, position: Array) -> Fields:
    """Where a note stands, counted from the start, from the end, and from the signs around it."""
    metred, written = notes.bar > 0, ~notes.performed
    twelfths = (after * 12 + BAR // 2) // BAR
    total = notes.spread(after[notes.lasts])
    yield "twelfth", _only(written, _both((metred, 2), (twelfths % 12, 12)))
    yield "half_bar", _only(written, _both((metred, 2), (twelfths // 6 % 16, 16)))
    yield "free_eighth", _only(written & ~metred, ((after * 8 + 8) // BAR % 24, 24))
    yield "bar_of_three", _only(written, (twelfths // 12 % 3, 3))
    yield "progress", _within(after * 32 // np.maximum(total, 1), 0, 32)
    opening = notes.spread(position[notes.starts])
    bar_number = (clock + opening + 8) // BAR - (opening > 0)
    bars_left = notes.spread(bar_number[notes.lasts]) - bar_number
    yield "bars_left", _only(metred, (np.where(bars_left < 8, bars_left, 8 + bars_left % 8), 16))
    yield "bar_of_eight", _only(metred, (bar_number % 8, 8))
    bars = (total + BAR // 2) // BAR
    yield "bars", _within(np.where(bars < 24, bars, 24 + bars % 4), 0, 27)

    signed = notes.anywhere(notes.sign)
    yield "sign", _only(signed, (notes.sign, SIGN_CODES))
    rows = np.arange(len(clock))
    closes = notes.sign > 2
    section_start = np.maximum.accumulate(rows * notes.preceding(closes, True))
    closes[notes.lasts] = True
    section_end = np.minimum.accumulate(np.where(closes, rows, len(rows))[::-1])[::-1]
    yield "section_age", _only(signed, (((after - clock[section_start]) * 2 + 8) // BAR % 16, 16))
    yield "section_left", _only(signed, _within(((after[section_end] - after) * 2 + 8) // BAR, 0, 17))


def _bar_links(notes: Notes, after: Array) -> Iterator[Link]:
    """The notes that close one, two and four bars before and after this one."""
    line = (notes.melody << 44) + after
    rows = np.arange(len(line))
    for bars in (-4, -2, -1, 1, 2, 4):
        target = line + bars * BAR
        found = np.minimum(np.searchsorted(line, target - 8), len(line) - 1)
        inside = (notes.melody[found] == notes.melody) & (after + bars * BAR > 0)
        inside &= after + bars * BAR <= after[found] + 8
        exact = np.abs(line[found] - target) <= 8
        yield Link(np.where(inside, found, rows), inside * (1 + exact + 2 * (notes.bar > 0)))


def _rhyme_links(notes: Notes, words: dict[str, Array]) -> Iterator[Link]:
    """The nearest words before and after that end alike, graded by distance and by being another word."""
    rhyme, word = words["rhyme"], words["word"]
    rows = np.flatnonzero(rhyme)
    rows = rows[~np.isin(words["word_class"][rows], UNRHYMED_CLASSES)]
    earlier, later = equal_pairs(rhyme[rows].astype(np.uint64), rows, notes.melody)
    grade = 1 + np.searchsorted([4, 13, 26], later - earlier) + 4 * (word[earlier] != word[later])
    for here, there in ((later, earlier), (earlier, later)):
        link = Link(np.arange(len(rhyme)), np.zeros(len(rhyme), np.int8))
        link.partner[here], link.level[here] = there, grade
        yield link


def _lyric_fields(notes: Notes, words: dict[str, Array], rhymes: list[Link]) -> Fields:
    yield "syllable", (words["state"], 5)
    yield "word_class", (words["word_class"], WORD_CLASSES)
    yield "next_word_class", (words["next_class"], WORD_CLASSES)
    yield "sense", (words["sense"], SENSES)
    # Whether the text uses capitals at all tells what their absence means.
    capital = words["capital_next"] + notes.anywhere(words["capital_next"])
    yield "typography", _only(words["state"] > 0, _both((words["punctuation"], 4), (capital, 3)))
    for name, link in zip(("rhyme_earlier", "rhyme_later"), rhymes):
        yield name, (link.level, LEVELS)


def _setting_fields(notes: Notes) -> Fields:
    """What the rest of the score says. Each is 0 where the score is silent on it."""
    said = dict(zip(EVIDENCE, np.ascontiguousarray(notes.evidence.T)))
    # Cadences add nothing to a song's words, so a sung line is phrased the same whether or not they were looked for.
    said |= {name: np.where(notes.words[:, 0] > 0, ABSENT, said[name]) for name in CADENCES}
    given = {name: values != ABSENT for name, values in said.items()}
    yield "slur", _only(given["slur"], _within(said["slur"], 0, 2))
    yield "other_verses", _only(given["mid_word"], _within(said["mid_word"], 0, 2))
    motion = _both(_within(said["accompaniment"], 0, 3), _within(said["fill"], 0, 5))
    yield "accompaniment", _only(given["accompaniment"], motion)
    yield "above_bass", _within(said["bass"], 0, 12)
    bass = np.where(said["bass"] > 0, notes.pitch - said["bass"], ABSENT - 100)
    before = notes.preceding(bass, ABSENT - 100)
    yield "bass_move", _only(np.minimum(bass, before) > -100, ((bass - before) % 12, 12))
    yield "cadence_type", _within(said["cadence_type"], 0, 6)
    for name in "cadence", "arrival", "opening":
        yield name, _only(given[name], (_CHANCE_STEPS[said[name]], int(_CHANCE_STEPS[-1]) + 1))


def note_features(notes: Notes, styles: Array) -> Features:
    """``styles`` has a number for each melody; 0 is unknown."""
    log_gap = _log(notes.gap)
    median = notes.median(log_gap)
    # With no metre, eight common notes stand in for a bar.
    common = np.exp2(np.where(notes.performed, median / _OCTAVE, _steps(median, 1)))
    bar = np.where(notes.bar > 0, notes.bar, 8 * common)
    span = np.rint(np.minimum(notes.gap / bar, 64) * BAR).astype(np.int64)
    clock = notes.total_before(span)
    after = clock + span
    position = np.rint(notes.position / bar * BAR).astype(np.int64) % BAR
    interval = (notes.pitch - notes.preceding(notes.pitch, 0)) * (notes.index > 0)
    words = dict(zip(WORDS, np.ascontiguousarray(notes.words.T)))
    rhymes = list(_rhyme_links(notes, words))
    fields = dict(
        [
            ("style", (notes.spread(styles), STYLES)),
            *_pitch_fields(notes, interval),
            *_rhythm_fields(notes, log_gap, median),
            *_metre_fields(notes, log_gap, bar, position),
            *_form_fields(notes, clock, after, position),
            *_lyric_fields(notes, words, rhymes),
            *_setting_fields(notes),
        ]
    )
    links = [*rhymes, *_bar_links(notes, after)]
    rhythm = _steps(log_gap - median, 2) + 100 + 200 * position
    contour = np.sign(interval) * _DIATONIC_STEPS[np.minimum(np.abs(interval), 12)] + 7
    for aspect, symbols in ("pitch", notes.pitch), ("contour", contour), ("rhythm", rhythm):
        repeats = find_links(notes, symbols)
        links += repeats[:4]
        levels = *(link.level for link in repeats[:4]), repeats.opening, repeats.closing
        fields |= {f"{aspect}_{name}": (level, LEVELS) for name, level in zip(repeats._fields, levels)}
    partners, link_levels = zip(*links)
    return Features(fields, np.array(partners, np.int32), np.array(link_levels, np.int8), clock, after)
