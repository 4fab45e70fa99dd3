"""How often the MIDI reader takes the right part when there are no names or lyrics to go by.

Scores whose melody is known are rendered with their tracks shuffled, both as written and with the melody moved beneath
other parts. The pop melodies are real, but their band is generated. The rule's weights are fitted (--fit) on every
second piece, and the figures are for the rest.
"""

import argparse
import random
from collections import defaultdict
from itertools import islice, pairwise

import numpy as np

from breathmark import Batch
from breathmark.formats import format_module, format_of
from breathmark.formats.midi.choice import WEIGHTS, Candidate, describe
from breathmark.formats.midi.events import read_layout
from breathmark.formats.midi.tracks import read_track, skyline
from breathmark.formats.source import ReadOptions, Source
from breathmark.music.score import QUARTER, Score
from midi_rendering import RESOLUTION, read_midi, render
from timing import corpora

COLLECTIONS = {
    "Nottingham": ("formats/nottingham", "*.mid"),
    "hymns": ("formats/open-hymnal", "*.abc"),
    "chorales": ("chorales", "*.krn"),
    "Lieder": ("formats/openscore-lieder", "*.mxl"),
}
MOST_PIECES = 160


def _midi_tracks(data):
    layout = read_layout(data)
    tracks = [read_track(data, *span, layout.ticks_per_quarter) for span in layout.tracks]
    return [notes for track in tracks for notes in track.channels.values()], layout.ticks_per_quarter


def _parts(path, collection):
    """Each part's notes, the melody first; or nothing if the melody is not beyond doubt."""
    if collection == "Nottingham":
        tracks, quarter = _midi_tracks(path.read_bytes())
        return [[(on / quarter, off / quarter, pitch) for on, pitch, off in notes] for notes in tracks]
    source = Source(path.name, format_of(path.name), path.read_bytes())
    piece = next(iter(format_module(source.format).parse(source, ReadOptions())))
    if not isinstance(piece, Score):
        return []
    if collection == "Lieder":
        # A piano's voices are shared out between two tracks, as its hands usually are.
        sung = [part for part in piece.parts if any(note.syllable for voice in part.voices for note in voice.notes)]
        if len(sung) != 1:
            return []
        groups = [[note for voice in sung[0].voices for note in voice.notes]]
        for part in piece.parts:
            voices = [] if part is sung[0] else [voice.notes for voice in part.voices if voice.notes]
            upper = [np.mean([note.pitch for note in notes]) >= 58 for notes in voices]
            groups += [[n for notes, high in zip(voices, upper) if high == hand for n in notes] for hand in (1, 0)]
    else:
        groups = [voice.notes for part in piece.parts for voice in part.voices]
    return [
        [(float(n.onset / QUARTER), float((n.onset + n.duration) / QUARTER), n.pitch) for n in notes if n.duration]
        for notes in groups
        if notes
    ]


def _moved(parts, shifts):
    return [[(on, off, pitch + shifts.get(index, 0)) for on, off, pitch in notes] for index, notes in enumerate(parts)]


def _arrangements(parts, collection):
    """A man sings the song; the tenor takes the tune; the chords lie above it."""
    lowered = {"Nottingham": {0: -12, 1: 24}, "Lieder": {0: -12}, "pop": {0: -12}}.get(collection, {0: -12, 2: 12})
    return {"as written": parts, "melody lowered": _moved(parts, lowered)}


def _with_band(song):
    """A pop melody with a generated bass, chords, broken chords, a high held line, and fills in its rests."""
    chance = random.Random(song.id)
    tune = [(float(on), float(on + length), p) for on, length, p in zip(song.onset, song.duration, song.pitch)][:150]
    scale = sorted(p for p in range(72, 90) if p % 12 in {pitch % 12 for *_, pitch in tune})
    bass, chords, broken, held, fills = ([] for _ in range(5))
    pulse, hold, degree = chance.choice([0.5, 1, 2]), chance.choice([1, 2, 4]), len(scale) // 2

    def wander():
        nonlocal degree
        degree = min(max(degree + chance.choice([-2, -1, -1, 0, 1, 1, 2]), 0), len(scale) - 1)
        return scale[degree]

    for bar in range(0, int(tune[-1][1]), 4):
        root = chance.choice([p for on, _, p in tune if bar <= on < bar + 4] or [tune[0][2]]) % 12
        bass += [(on, on + pulse, 36 + root) for on in np.arange(bar, bar + 4, pulse).tolist()]
        chords += [(on, on + 2, 55 + root + step) for on in (bar, bar + 2) for step in (0, 4, 7)]
        broken += [(bar + n / 2, bar + n / 2 + 0.5, 64 + root + (0, 4, 7, 12, 7, 4)[n % 6]) for n in range(8)]
        held += [(on, on + hold, wander()) for on in range(bar, bar + 4, hold)]
    for (_, off, _), (on, _, _) in pairwise(tune):
        fills += [(time, time + 0.5, wander()) for time in np.arange(off, on - 1, 0.5).tolist()]
    return [tune, bass, chords, *(part for part in (broken, held, fills) if part and chance.random() < 0.7)]


def _pieces(half):
    for collection, (folder, pattern) in COLLECTIONS.items():
        for path in sorted((corpora() / folder).rglob(pattern))[:MOST_PIECES][half::2]:
            yield collection, path.name, _parts(path, collection)
    for song in islice(Batch(corpora() / "pop909", jobs=1).map(), half, MOST_PIECES, 2):
        yield "pop", song.id, _with_band(song)


def examples(half):
    """Collection, arrangement, tracks, and which of them is the melody."""
    for collection, name, parts in _pieces(half):
        for arrangement, tracks in _arrangements(parts, collection).items() if len(parts) > 1 else ():
            order = random.Random(name + arrangement).sample(range(len(tracks)), len(tracks))
            yield collection, arrangement, [tracks[index] for index in order], order.index(0)


def fit():
    """A conditional logit with an L2 penalty, in which each collection counts the same, and as written thrice."""
    groups = defaultdict(list)
    for collection, arrangement, tracks, melody in examples(0):
        parts = [Candidate("", skyline(n, RESOLUTION / 10), len(n), False) for n in _midi_tracks(render(tracks))[0]]
        groups[collection] += [(np.array(describe(parts, RESOLUTION)), melody)] * (
            3 if arrangement == "as written" else 1
        )
    weights = np.zeros(len(WEIGHTS))
    for _ in range(12):
        slope, curvature = -0.01 * weights, 0.01 * np.eye(len(weights))
        for group in groups.values():
            for rows, melody in group:
                odds = np.exp(rows @ weights - (rows @ weights).max())
                chances = odds / odds.sum()
                centred = rows - chances @ rows
                slope += centred[melody] / len(group)
                curvature += centred.T * chances @ centred / len(group)
        weights += np.linalg.solve(curvature, slope)
    print(dict(zip(WEIGHTS, weights.round(2).tolist())))


def measure():
    tally = defaultdict(list)
    for collection, arrangement, tracks, melody in examples(1):
        highest = np.argmax([np.mean([pitch for *_, pitch in notes]) for notes in tracks])
        right = read_midi(render(tracks)).part_number == str(melody + 1), highest == melody
        tally[collection, arrangement].append(right)
        tally["all", ""].append(right)
    print(f"{'':28}{'files':>6}{'our rule':>10}{'top part':>10}")
    for names, results in sorted(tally.items(), key=lambda item: item[0][0] == "all"):
        ours, top = np.mean(results, axis=0)
        print(f"{' '.join(names):28}{len(results):6}{ours:10.1%}{top:10.1%}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fit", action="store_true", help="print weights for formats/midi/choice.py")
    fit() if parser.parse_args().fit else measure()
