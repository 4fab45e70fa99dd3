"""How annotate's time grows with a melody's length, and what it costs beside segment on a folder."""

import json
import random
import shutil
import tempfile
from pathlib import Path

from midi_rendering import render
from timing import BREATHMARK, corpora, timed


def long_melodies(folder, count):
    """The same random tune of quarter notes as kern, MIDI and JSON Lines."""
    degrees = random.Random(0).choices(range(7), k=count)
    pitches = [(60, 62, 64, 65, 67, 69, 71)[degree] for degree in degrees]
    tokens = [("=\n" if note % 4 == 0 else "") + f"4{'cdefgab'[degree]}\n" for note, degree in enumerate(degrees)]
    record = {"pitch": pitches, "onset": list(range(count)), "duration": [1] * count, "meter": "4/4"}
    files = {
        "krn": f"**kern\n*M4/4\n{''.join(tokens)}*-\n".encode(),
        "mid": render([[(note, note + 1, pitch) for note, pitch in enumerate(pitches)]], "4/4"),
        "jsonl": json.dumps(record).encode(),
    }
    for ending, data in files.items():
        (folder / f"{count}.{ending}").write_bytes(data)


def main(folder):
    def annotate(path):
        return timed([*BREATHMARK, "annotate", path, "-o", folder / "out", "--replace", "--jobs", 1])

    counts = 10_000, 100_000
    for count in counts:
        long_melodies(folder, count)
    for ending in "krn", "mid", "jsonl":
        short, long = (annotate(folder / f"{count}.{ending}") for count in counts)
        print(f"{ending:6}{short.cpu_seconds:.1f} s for 10,000 notes, {long.cpu_seconds:.1f} s for 100,000")
    songs = folder / "songs"
    songs.mkdir()
    for path in sorted((corpora() / "essen").rglob("*.krn"))[::8]:
        shutil.copy(path, songs)
    runs = timed([*BREATHMARK, "segment", songs, "--jobs", 1]), annotate(songs), annotate(songs)
    for name, run in zip(("segment", "annotate", "annotate again"), runs):
        print(f"1,000 songs, {name}: {run.cpu_seconds:.1f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
