"""What the two networks see. Neither sees an absolute pitch class, so a transposed score gets the same answer.

A key is a number from 0 to 23: the tonic's pitch class, and 12 more if it is minor.
Fermatas and phrase marks are left out, since they are labels. So is spelling, which the networks do as well without.
A block of columns, such as one for each pitch class, has one name.
"""

import numpy as np

from breathmark.harmony.repetition import echoes, returns
from breathmark.harmony.slices import CLASSES, Slices, extreme
from breathmark.music.arrays import distinct
from breathmark.music.score import QUARTER, SLUR_END, SLUR_START, TRILL
from breathmark.networks.recurrence import Array, Columns
from breathmark.networks.tagger import Steps

TURNS = (np.arange(12)[:, None] + np.arange(12)) % 12  # row n: the pitch classes from n upwards
_MOVES = np.eye(17, dtype=np.float32)
_FOURS = np.eye(4, dtype=np.float32)
_MARKS = {"slur_starts": SLUR_START, "slur_ends": SLUR_END, "trill": TRILL}


def _side_by_side(columns: Columns) -> Array:
    blocks = [column[:, None] if column.ndim == 1 else column for column in columns.values()]
    return np.concatenate(blocks, axis=1, dtype=np.float32)


def _turned(planes: Columns, origin: Array) -> Columns:
    """Rows of twelve pitch classes, counted from each row's origin."""
    cells = TURNS[origin % 12] + 12 * np.arange(len(origin))[:, None]
    return {name: plane.take(cells) for name, plane in planes.items()}


def _size(ratio: Array) -> Array:
    return np.minimum(np.log2(ratio + 1 / 16), 4) / 2


def _time(slices: Slices) -> Columns:
    """The metre, the place in the bar and in the section, and the silence that follows."""
    time, bar, beat, position = slices.time, slices.bar, slices.beat, slices.position
    in_bar = position / bar
    metre = {
        "downbeat": position == 0,
        "on_half_bar": 2 * position % bar == 0,
        "on_beat": position % beat == 0,
        "on_half_beat": 2 * position % beat == 0,
        "on_third_of_beat": 3 * position % beat == 0,
        "second_beat": position == beat,
        "last_beat": position >= bar - beat,
        "place_in_bar": in_bar,
        "duple": bar == 2 * beat,
        "triple": bar == 3 * beat,
        "compound": beat % (3 * QUARTER // 4) == 0,
        "beat_length": _size(beat / QUARTER),
    }
    section = np.searchsorted(slices.edges, time, "right")
    since, until = (time - slices.edges[section - 1]) / bar, (slices.edges[section] - time) / bar
    silence = np.maximum(time + slices.gap - slices.held_until, 0) / beat
    return {name: column * slices.metred for name, column in metre.items()} | {
        "no_metre": ~slices.metred,
        "near_section_start": 1 / (1 + since),
        "near_section_end": 1 / (1 + until),
        "last_bar_of_section": until <= 1,
        "opens_section": np.diff(section, prepend=0) > 0,
        "near_end": 1 / (1 + (slices.end - time) / bar),
        "bar_of_four": _FOURS[np.floor(since - in_bar + 0.01).astype(int) % 4] * (since < 32)[:, None],
        "bar_of_four_from_end": _FOURS[np.floor(until + in_bar + 0.49).astype(int) % 4] * (until < 32)[:, None],
        "silence_follows": silence > 0,
        "silence": np.minimum(silence, 3),
        "gap": _size(slices.gap / beat),
        "single_line": np.full(len(slices), slices.single_line),
    }


def _key_planes(slices: Slices) -> Columns:
    """Twelve pitch classes from C for each beat."""
    beats, bass = slices.beats, CLASSES[slices.bass % 12]
    heard = np.hstack([slices.sounding, bass, CLASSES[slices.top % 12]])
    windows = [(beats, np.append(beats[1:], len(slices)))]
    windows += [(np.array([0]), np.array([stop])) for stop in (len(slices), slices.ahead(4 * slices.bar)[1][0])]
    in_beat, whole, opening = slices.means(heard, windows)
    last_bass = slices.bass[slices.time >= slices.time[-1] - slices.bar[-1] // 2].min()
    everywhere = {
        "sounding_and_bass_in_piece": 3 * whole[:, :24],
        "sounding_in_opening": 2 * opening[:, :12],
        "last_bass": CLASSES[[last_bass % 12]],
    }
    return {
        "sounding_bass_and_top_in_beat": in_beat,
        "sounding": slices.sounding[beats],
        "bass": bass[beats],
        "signature": 7 * slices.notes.signature[slices.lowest[beats], None] % 12 == np.arange(12),
    } | {name: row.repeat(len(beats), axis=0) for name, row in everywhere.items()}


def key_features(slices: Slices) -> Array:
    """A row for each beat as heard from each of the twelve tonics: all the beats from C, then from C sharp..."""
    planes, timing = _side_by_side(_key_planes(slices)), _side_by_side(_time(slices))[slices.beats]
    columns = np.hstack([TURNS + first for first in range(0, planes.shape[1], 12)])
    rows = np.empty((12, len(planes), planes.shape[1] + timing.shape[1]), np.float32)
    rows[..., : planes.shape[1]] = planes.T[columns].transpose(0, 2, 1)
    rows[..., planes.shape[1] :] = timing
    return rows.reshape(12 * len(planes), -1)


def _outer_voices(slices: Slices) -> Columns:
    notes = slices.notes
    columns: Columns = {}
    for voice, line, note in ("bass", slices.bass, slices.lowest), ("top", slices.top, slices.highest):
        length = (notes.end[note] - slices.time) / slices.beat
        columns |= {
            f"{voice}_move": _MOVES.take(np.diff(line, prepend=line[0]) + 8, 0, mode="clip"),  # up to a fifth
            f"{voice}_height": (line - line.mean()) / 8,
            f"{voice}_struck": notes.pitch[note] == line,
            f"{voice}_length": _size(length),
            f"{voice}_lasts_a_beat": length >= 1,
        }
    return columns | {
        **{name: slices.any_note(notes.marks & mark > 0) for name, mark in _MARKS.items()},
        "top_ends_slur": notes.marks[slices.highest] & SLUR_END > 0,
        "has_slurs": np.full(len(slices), (notes.marks & SLUR_END).any()),
    }


def _staves(slices: Slices) -> tuple[Array, Columns]:
    """The pitch class of the top staff's top note, and what the outer staves do. All is zero with one staff."""
    notes = slices.notes
    several = notes.staff.max() > notes.staff.min()
    upper, lower = ((notes.staff == staff) & several for staff in (notes.staff.min(), notes.staff.max()))
    columns = {"several_staves": np.full(len(slices), several)}
    for staff, chosen in ("upper", upper), ("lower", lower):
        struck = slices.any_note(chosen)
        held = np.maximum.accumulate(notes.end * chosen)[slices.highest]
        following = np.minimum.accumulate(np.where(struck, slices.time, slices.end)[::-1])[::-1]
        following = np.append(following[1:], slices.end)
        columns |= {
            f"{staff}_struck": struck,
            f"{staff}_sounds": held > slices.time,
            f"{staff}_rest_follows": struck & (following > held),
            f"{staff}_gap": struck * _size((following - slices.time) / slices.beat),
        }
    tune = slices.top_of_upper_staff
    return CLASSES[tune % 12] * ((tune >= 0) & several)[:, None], columns


def _changes_of_texture(slices: Slices) -> Columns:
    """How thick, busy and high the music is, and how that differs between before and after."""
    voices, struck = np.minimum(slices.voices, 8) / 3, np.minimum(slices.highest - slices.lowest + 1, 8) / 3
    texture = np.column_stack([voices, struck, _size(slices.gap / slices.beat), slices.bass / 8, slices.top / 8])
    windows = [side(length) for length in (slices.beat, 2 * slices.bar) for side in (slices.behind, slices.ahead)]
    beat_before, beat_after, bars_before, bars_after = slices.means(texture, windows)
    return {
        "voices": voices,
        "notes_struck": struck,
        "spread": np.minimum(slices.top - slices.bass, 48) / 24,
        "one_voice": slices.voices == 1,
        "voices_struck_and_gap_ahead": bars_after[:, :3],
        "texture_change_by_beat": beat_after - beat_before,
        "texture_change_by_bars": bars_after - bars_before,
        "texture_against_bars_before": texture - bars_before,
        "size_of_texture_change": abs(bars_after - bars_before),
    }


def cadence_columns(slices: Slices, keys: Array) -> Columns:
    """``keys`` holds the probability of each key at each onset, as the first network hears it."""
    key, home = keys.argmax(axis=1), np.full(len(keys), (keys * slices.weight).sum(axis=0).argmax())
    beat, bar = slices.ahead(slices.beat), slices.ahead(slices.bar)
    last_beat, last_bar = slices.behind(slices.beat), slices.behind(slices.bar)
    windows = {"in_beat": beat, "in_last_beat": last_beat, "in_bar": bar, "in_last_bar": last_bar}
    # In broken chords the true bass and the tune are the extremes of a beat or a bar.
    low, last_low, bar_low = (extreme(np.minimum, slices.bass, window) for window in (beat, last_beat, bar))
    high, last_high = (extreme(np.maximum, slices.top, window) for window in (beat, last_beat))
    lines = {"top": slices.top, "high": high, "bass": slices.bass, "low": low, "last_low": last_low, "bar_low": bar_low}
    tune, staves = _staves(slices)
    planes = {
        "sounding": slices.sounding,
        "struck": slices.struck,
        **dict(zip(windows, slices.means(slices.sounding, list(windows.values())))),
        **{name: CLASSES[line % 12] for name, line in lines.items()},
        "tune": tune,
        "major_keys": keys[:, :12],
        "minor_keys": keys[:, 12:],
        "home_tonic": CLASSES[home % 12],
        "last_tonic": CLASSES[np.roll(key, 1) % 12],
    }
    leaps = {"low_move": low - last_low, "high_move": high - last_high, "bass_above_bar_low": slices.bass - bar_low}
    return {
        **_turned(planes, key),
        **_turned({f"{name}_from_bass": planes[name] for name in ("sounding", "top")}, slices.bass),
        **_turned({f"{name}_from_low": planes[name] for name in ("in_beat", "last_low")}, low),
        "minor": key >= 12,
        "home_minor": home >= 12,
        "bass_is_bar_low": slices.bass == bar_low,
        "bass_is_low": slices.bass == low,
        **{name: semitones.clip(-24, 24) / 8 for name, semitones in leaps.items()},
        **(_outer_voices(slices) | staves | _changes_of_texture(slices)),
        **(_time(slices) | echoes(slices) | returns(slices)),
    }


def cadence_features(slices: Slices, keys: Array) -> Array:
    """A row for each onset."""
    return _side_by_side(cadence_columns(slices, keys))


def cadence_steps(slices: Slices) -> list[Steps]:
    onsets = np.arange(len(slices))
    return [Steps.of(firsts) for firsts in (onsets, slices.beats, slices.bars, onsets)]


def key_steps(slices: Slices) -> list[Steps]:
    """The rows are beats, and each tonic is a sequence of its own."""
    beats = np.arange(len(slices.beats))
    bars = distinct(np.searchsorted(slices.beats, slices.bars, "right") - 1)
    return [Steps.of(firsts, copies=12, rows=len(beats)) for firsts in (beats, bars)]
