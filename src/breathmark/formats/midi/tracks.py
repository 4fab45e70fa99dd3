"""What the tracks hold: notes, and texts and other meta events."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from breathmark.formats.midi.events import META, NOTE_ON, Events
from breathmark.music.arrays import Integers

CHANNELS = 16
Meta = defaultdict[int, list[tuple[int, bytes]]]  # for each kind of a track's meta events, ticks and contents


class Struck(NamedTuple):
    """Notes as played, in the file's own ticks: part by part, then in order of time, then from the bottom up."""

    part: Integers  # CHANNELS * track + channel, both from 0
    on: Integers
    off: Integers
    pitch: Integers
    velocity: Integers

    def take(self, rows: Integers) -> "Struck":
        return Struck(*(column[rows] for column in self))


def read_meta(data: bytes, events: Events, count: int) -> list[Meta]:
    tracks: list[Meta] = [defaultdict(list) for _ in range(count)]
    rows = np.flatnonzero(events.status == META)
    columns = events.track, events.first, events.tick, events.body, events.stop
    for track, kind, tick, body, stop in zip(*(column[rows].tolist() for column in columns)):
        tracks[track][kind].append((tick, data[body:stop]))
    return tracks


def _releases(key: Integers, tick: Integers, is_on: Integers, quarter: int) -> Integers:
    """When each note ends, from the switches of one key after another. The first on is the first off."""
    opens = np.diff(key, prepend=-1) != 0
    group, starts = opens.cumsum() - 1, np.flatnonzero(opens)
    step = 2 * is_on - 1
    depth = step.cumsum()
    depth -= (depth - step)[starts][group]
    # A release with nothing to release takes the depth to a new low. Sinking each key keeps their lows apart.
    sunk = len(key) * group
    low = np.minimum.accumulate(np.minimum(depth, 0) - sunk) + sunk
    offs = np.flatnonzero((is_on == 0) & (low == np.where(opens, 0, np.roll(low, 1))))
    ons = np.flatnonzero(is_on)
    turn = np.arange(len(ons)) + (offs.searchsorted(starts) - ons.searchsorted(starts))[group[ons]]
    paired = np.append(offs, len(key))[np.minimum(turn, len(offs))]
    # Where a release is missing, waiting for it would lengthen every later note of this pitch.
    end = np.where(np.add.reduceat(step, starts)[group[ons]] > 0, ons + 1, paired)
    exists, end = np.append(group, -1)[end] == group[ons], np.minimum(end, len(key) - 1)
    latest = tick[ons] + quarter
    return np.where(exists, np.where(is_on[end], np.minimum(tick[end], latest), tick[end]), latest)


def read_notes(events: Events, quarter: int) -> Struck:
    """A note of no length is dropped, and one that is never released lasts a ``quarter``."""
    rows = np.flatnonzero(events.status < NOTE_ON + CHANNELS)
    key = (events.track[rows] * CHANNELS + (events.status[rows] & 15)) << 8 | events.first[rows]
    order = key.argsort(kind="stable")
    rows, key = rows[order], key[order]
    tick, velocity = events.tick[rows], events.second[rows]
    is_on = (events.status[rows] >= NOTE_ON) & (velocity > 0)
    off = _releases(key, tick, is_on.astype(np.int64), quarter) if is_on.any() else tick[is_on]
    notes = Struck(key[is_on] >> 8, tick[is_on], off, key[is_on] & 255, velocity[is_on])
    order = np.lexsort((notes.on, notes.part))
    return notes.take(order[(notes.off > notes.on)[order]])


def _plain_and_tangled(notes: Struck) -> tuple[Integers, Integers]:
    """The top row of each chord that has a silence or a clean change on both sides, and the rows of all others."""
    shift = (np.diff(notes.part, prepend=-1) != 0).cumsum() * (notes.off.max() + 1)
    on, reach = notes.on + shift, np.maximum.accumulate(notes.off + shift)
    opens = np.diff(on, prepend=-1) != 0
    clean = np.append(on >= np.append(0, reach[:-1]), True)[np.append(opens, True)]
    plain = (clean[:-1] & clean[1:])[opens.cumsum() - 1]
    # Of a doubled top note, the first counts.
    rises = np.flatnonzero(opens | (np.diff(notes.pitch, prepend=-1) != 0))
    tops = rises[np.append(opens[rises[1:]], True)]
    return tops[plain[tops]], np.flatnonzero(~plain)


def skyline(notes: Struck, spread: float) -> Integers:
    """The rows of each part's top line: the top of each chord, and nothing that starts beneath a held note.

    The notes of a chord may start up to ``spread`` ticks apart.
    """
    plain, rows = _plain_and_tangled(notes)
    line: list[int] = []
    last_part = last_on = last_off = last_pitch = -1
    for row, part, on, off, pitch in zip(rows.tolist(), *(column[rows].tolist() for column in notes[:4])):
        gap = on - last_on
        if part == last_part and gap <= spread and 4 * gap <= last_off - last_on:
            if pitch <= last_pitch:
                continue
            line[-1] = row
        # A legato player releases a note a little after the next has begun.
        elif last_off <= on or pitch >= last_pitch or part != last_part or last_off - on < 0.6 * min(gap, off - on):
            line.append(row)
        else:
            continue
        last_part, last_on, last_off, last_pitch = part, on, off, pitch
    return np.sort(np.append(plain, np.array(line, np.int64)))
