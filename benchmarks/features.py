"""All 162 features, from the files, against music21 only parsing them."""

import csv
import json
import random
import tempfile
from pathlib import Path

from timing import BREATHMARK, corpora, music21_parsing, python, timed

FRAME = "import sys, breathmark; breathmark.features(sys.argv[1:], jobs=1)"


def paper_set(corpus):
    with (corpora() / "splits.csv").open() as table:
        rows = [row for row in csv.DictReader(table) if row["corpus"] == corpus and row["fold"]]
    return [corpora() / corpus / f"{row['id']}.krn" for row in rows]


def long_melody(path, notes):
    """A seeded random walk, with words."""
    chance = random.Random(notes)
    record = {"pitch": [], "onset": [], "duration": [], "meter": "4/4", "syllables": []}
    pitch, onset = 67, 0
    for _ in range(notes):
        pitch, duration = min(max(pitch + chance.randint(-4, 4), 55), 79), chance.choice([0.5, 0.5, 1, 1, 2])
        for name, value in zip(("pitch", "onset", "duration"), (pitch, onset, duration)):
            record[name].append(value)
        record["syllables"].append(chance.choice(["the", "day", "way", "night", "and", "light", None]))
        onset += duration + (chance.random() < 0.05)
    path.write_text(json.dumps(record))
    return path


def show(label, run):
    print(f"{label:44} {run.seconds:6.2f} s {run.cpu_seconds:6.2f} s CPU {run.megabytes:5.0f} MB", flush=True)
    return run


def main(folder):
    def export(paths, ending):
        return timed([*BREATHMARK, "features", *paths, "--jobs", 1, "-o", folder / f"table.{ending}"])

    efsc = paper_set("essen")
    ours = show("EFSC to CSV", export(efsc, "csv"))
    show("EFSC to Parquet", export(efsc, "parquet"))
    show("MTC, with lyrics, to a DataFrame", timed(python(FRAME, *paper_set("mtc"))))
    show("one melody to CSV", export(efsc[:1], "csv"))
    for notes in (10_000, 100_000):
        show(f"one melody of {notes:,} notes to CSV", export([long_melody(folder / "long.jsonl", notes)], "csv"))

    show("music21, parsing one melody", timed(music21_parsing(efsc[0])))
    theirs = show("music21, parsing EFSC", timed(music21_parsing(*efsc)))
    print(f"EFSC to CSV is {theirs.cpu_seconds / ours.cpu_seconds:.1f} times as fast as music21 (target: over 1)")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
