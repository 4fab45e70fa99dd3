"""What the two networks see. Neither sees an absolute pitch class, so a transposed score gets the same answer.

A key is a number from 0 to 23: the tonic's pitch class, and 12 more if it is minor.
Fermatas and phrase marks are left out, since they are labels. So is spelling, which the networks do as well without.
"""

import numpy as np

from breathmark.harmony.repetition import repetition
from breathmark.harmony.slices import CLASSES, Slices, extreme
from breathmark.music.score import QUARTER, SLUR_END, SLUR_START, TRILL
from breathmark.networks.recurrence import Array
from breathmark.networks.tagger import Steps

TURNS = (np.arange(12)[:, None] + np.arange(12)) % 12  # row n: the pitch classes from n upwards
_MOVES = np.eye(17, dtype=np.float32)
_FOURS = np.eye(4, dtype=np.float32)


def _turned(planes: list[Array], origin: Array) -> Array:
    """Rows of twelve pitch classes, counted from each row's origin."""
    cells = TURNS[origin % 12] + 12 * np.arange(len(origin))[:, None]
    return np.hstack([plane.take(cells) for plane in planes])


def _size(ratio: Array) -> Array:
    size: Array = np.log2(ratio + 1 / 16).clip(max=4) / 2
    return size


def _time(slices: Slices) -> list[Array]:
    """The metre, the place in the bar and in the section, and the silence that follows."""
    time, bar, beat, position = slices.time, slices.bar, slices.beat, slices.position
    metre = [
        position == 0,
        2 * position % bar == 0,
        position % beat == 0,
        2 * position % beat == 0,
        3 * position % beat == 0,
        position == beat,
        position >= bar - beat,
        position / bar,
        bar == 2 * beat,
        bar == 3 * beat,
        beat % (3 * QUARTER // 4) == 0,
        _size(beat / QUARTER),
    ]
    section = np.searchsorted(slices.edges, time, "right")
    since, until = (time - slices.edges[section - 1]) / bar, (slices.edges[section] - time) / bar
    downbeat = position / bar
    silence = np.maximum(time + slices.gap - slices.held_until, 0) / beat
    return [
        np.column_stack(metre) * slices.metred[:, None],
        ~slices.metred,
        np.column_stack([1 / (1 + since), 1 / (1 + until), until <= 1, np.diff(section, prepend=0) > 0]),
        1 / (1 + (slices.end - time) / bar),
        _FOURS[np.floor(since - downbeat + 0.01).astype(int) % 4] * (since < 32)[:, None],
        _FOURS[np.floor(until + downbeat + 0.49).astype(int) % 4] * (until < 32)[:, None],
        np.column_stack([silence > 0, np.minimum(silence, 3), _size(slices.gap / beat)]),
        np.full(len(slices), slices.single_line),
    ]


def key_features(slices: Slices) -> Array:
    """A row for each beat as heard from each of the twelve tonics: all the beats from C, then from C sharp..."""
    beats, bass = slices.beats, CLASSES[slices.bass % 12]
    heard = np.hstack([slices.sounding, bass, CLASSES[slices.top % 12]])
    windows = [(beats, np.append(beats[1:], len(slices)))]
    windows += [(np.array([0]), np.array([stop])) for stop in (len(slices), slices.ahead(4 * slices.bar)[1][0])]
    in_beat, whole, opening = slices.means(heard, windows)
    signature = slices.notes.signature[slices.lowest[beats]]
    last_bass = slices.bass[slices.time >= slices.time[-1] - slices.bar[-1] // 2].min()
    everywhere = np.hstack([3 * whole[0, :24], 2 * opening[0, :12], CLASSES[last_bass % 12]])
    planes = np.hstack(
        [
            in_beat,
            slices.sounding[beats],
            bass[beats],
            (7 * signature[:, None] % 12 == np.arange(12)),
            np.broadcast_to(everywhere, (len(beats), len(everywhere))),
        ],
        dtype=np.float32,
    )
    columns = np.hstack([TURNS + first for first in range(0, planes.shape[1], 12)])
    timing = np.column_stack(_time(slices))[beats]
    rows = np.empty((12, len(beats), planes.shape[1] + timing.shape[1]), np.float32)
    rows[..., : planes.shape[1]] = planes.T[columns].transpose(0, 2, 1)
    rows[..., planes.shape[1] :] = timing
    return rows.reshape(12 * len(beats), -1)


def _moves(line: Array) -> Array:
    """The interval from the onset before, in semitones up to a fifth."""
    moves: Array = _MOVES[np.diff(line, prepend=line[0]).clip(-8, 8) + 8]
    return moves


def _staves(slices: Slices) -> tuple[Array, list[Array]]:
    """The pitch class of the top staff's top note, and what the outer staves do. All is zero with one staff."""
    notes = slices.notes
    several = notes.staff.max() > notes.staff.min()
    upper, lower = ((notes.staff == staff) & several for staff in (notes.staff.min(), notes.staff.max()))
    roll = slices.roll(np.flatnonzero(upper))
    columns = [np.full(len(slices), several)]
    for chosen in (upper, lower):
        struck = slices.any_note(chosen)
        held = np.maximum.accumulate(notes.end * chosen)[slices.highest]
        following = np.minimum.accumulate(np.where(struck, slices.time, slices.end)[::-1])[::-1]
        following = np.append(following[1:], slices.end)
        rests = struck & (following > held)
        columns += [struck, held > slices.time, rests, struck * _size((following - slices.time) / slices.beat)]
    return CLASSES[slices.top_of(roll) % 12] * roll.any(axis=1, keepdims=True), columns


def _outer_voices(slices: Slices) -> list[Array]:
    notes = slices.notes
    columns = []
    for line, note in ((slices.bass, slices.lowest), (slices.top, slices.highest)):
        length = (notes.end[note] - slices.time) / slices.beat
        height = (line - line.mean()) / 8
        columns += [_moves(line), height, notes.pitch[note] == line, _size(length), length >= 1]
    columns += [slices.any_note(notes.marks & mark > 0) for mark in (SLUR_START, SLUR_END, TRILL)]
    columns += [notes.marks[slices.highest] & SLUR_END > 0, np.full(len(slices), (notes.marks & SLUR_END).any())]
    return columns


def _changes_of_texture(slices: Slices) -> list[Array]:
    """How thick, busy and high the music is, and how that differs between before and after."""
    struck = np.minimum(slices.highest - slices.lowest + 1, 8)
    spread = np.minimum(slices.top - slices.bass, 48) / 24
    qualities = np.column_stack(
        [np.minimum(slices.voices, 8) / 3, struck / 3, _size(slices.gap / slices.beat), slices.bass / 8, slices.top / 8]
    )
    windows = [side(length) for length in (slices.beat, 2 * slices.bar) for side in (slices.behind, slices.ahead)]
    beat_before, beat_after, bars_before, bars_after = slices.means(qualities, windows)
    changes = [beat_after - beat_before, bars_after - bars_before, qualities - bars_before]
    return [qualities[:, :2], spread, slices.voices == 1, bars_after[:, :3], *changes, abs(changes[1])]


def cadence_features(slices: Slices, keys: Array) -> Array:
    """A row for each onset. ``keys`` holds the probability of each key there, as the first network hears it."""
    key, home = keys.argmax(axis=1), int((keys * slices.weight).sum(axis=0).argmax())
    beat, bar = slices.ahead(slices.beat), slices.ahead(slices.bar)
    last_beat, last_bar = slices.behind(slices.beat), slices.behind(slices.bar)
    spans = slices.means(slices.sounding, [beat, last_beat, bar, last_bar])
    # In broken chords the true bass and the tune are the extremes of a beat or a bar.
    low, last_low, bar_low = (extreme(np.minimum, slices.bass, window) for window in (beat, last_beat, bar))
    high, last_high = (extreme(np.maximum, slices.top, window) for window in (beat, last_beat))
    lines = [CLASSES[line % 12] for line in (slices.top, high, slices.bass, low, last_low, bar_low)]
    tune, staves = _staves(slices)
    other_keys = [keys[:, :12], keys[:, 12:], CLASSES[np.full(len(key), home % 12)], CLASSES[np.roll(key, 1) % 12]]
    columns = [
        _turned([slices.sounding, slices.struck, *spans, *lines, tune, *other_keys], key),
        _turned([slices.sounding, lines[0]], slices.bass),
        _turned([spans[0], lines[4]], low),
        np.column_stack([key >= 12, np.full(len(key), home >= 12), slices.bass == bar_low, slices.bass == low]),
        np.column_stack([low - last_low, high - last_high, slices.bass - bar_low]).clip(-24, 24) / 8,
        *_outer_voices(slices),
        *staves,
        *_changes_of_texture(slices),
        *_time(slices),
        repetition(slices),
    ]
    return np.hstack([column.reshape(len(key), -1) for column in columns], dtype=np.float32)


def cadence_steps(slices: Slices) -> list[Steps]:
    onsets = np.arange(len(slices))
    return [Steps(firsts, np.array([len(firsts)])) for firsts in (onsets, slices.beats, slices.bars, onsets)]


def key_steps(slices: Slices) -> list[Steps]:
    """The rows are beats, and each tonic is a sequence of its own."""
    beats = np.arange(len(slices.beats))
    bars = np.unique(np.searchsorted(slices.beats, slices.bars, "right") - 1)
    tonics = len(beats) * np.arange(12)[:, None]
    return [Steps((tonics + firsts).ravel(), np.full(12, len(firsts))) for firsts in (beats, bars)]
