"""How well the MIDI reader recovers written rhythm, from simulated playing of Essen songs.

Every file says 120 beats a minute and has the song's time signature, as a sequencer would save it.
"""

import argparse
import random

import numpy as np

import breathmark
from breathmark.music.meter import parse_meter
from midi_rendering import read_midi, render
from timing import corpora

# The standard deviation of an onset in milliseconds (None: played freely), and the share of a note that is held.
PLAYERS = {
    "sequenced": (0, (1, 1)),
    "sequenced, 90% held": (0, (0.9, 0.9)),
    "click, 10 ms": (10, (0.85, 1.0)),
    "click, 20 ms": (20, (0.75, 1.0)),
    "click, 30 ms": (30, (0.75, 1.05)),
    "free": (None, (0.75, 1.0)),
}


def played(melody, jitter, held, chance):
    written = np.array(melody.onset, float) + float(_start(melody))
    stretch = 1
    if jitter is None:
        stretch = 120 / chance.uniform(60, 160)
        wander = np.exp(np.cumsum([chance.gauss(0, 0.01) for _ in written]))
        written = np.cumsum(np.diff(written, prepend=0) * wander * stretch)
    onsets = [time + chance.gauss(0, (12 if jitter is None else jitter) / 500) for time in written]
    lengths = [float(duration) * stretch * chance.uniform(*held) for duration in melody.duration]
    return [(onset, onset + length, pitch) for onset, length, pitch in zip(onsets, lengths, melody.pitch)]


def _notes(melody, start):
    return {(start + onset, pitch): length for onset, pitch, length in zip(melody.onset, melody.pitch, melody.duration)}


def _start(song):
    """After a bar's count-in."""
    return parse_meter(song.meter[0]).bar + song.bar_position[0]


def main(first, count):
    paths = sorted((corpora() / "essen").rglob("*.krn"))[first::25][:count]
    songs = [m for m in breathmark.notes(paths, jobs=1) if len(set(m.meter)) == 1 and m.meter[0]]
    songs = [song for song in songs if song.meter[0].endswith(("/2", "/4", "/8"))]
    print(f"{len(songs)} songs\n{'':22}{'taken as free':>14}{'onset right':>13}{'and duration':>14}")
    for name, (jitter, held) in PLAYERS.items():
        free, right, notes = 0, np.zeros(2), 0
        for song in songs:
            melody = read_midi(render([played(song, jitter, held, random.Random(song.id))], song.meter[0]))
            free += melody.performed
            notes += len(song)
            found, written = _notes(melody, melody.start), _notes(song, _start(song))
            right += len(found.keys() & written.keys()), len(found.items() & written.items())
        figures = "" if jitter is None else "{:13.1%}{:14.1%}".format(*right / notes)
        print(f"{name:22}{free / len(songs):14.1%}{figures}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=2, help="every 25th song from here; 0 and 1 served for tuning")
    parser.add_argument("--songs", type=int, default=300)
    arguments = parser.parse_args()
    main(arguments.first, arguments.songs)
