"""Whether the notes of MIDI files stand at their right places in the bar, as stated and as inferred.

A piece is right if nine in ten of its notes are. With abc2midi installed, Nottingham's ABC is also played by that.
"""

import argparse
import json
import re
import shutil
import subprocess
import tempfile
from dataclasses import replace
from difflib import SequenceMatcher
from pathlib import Path

import numpy as np

import breathmark
from breathmark.evaluation.lines import Tune
from breathmark.formats.midi import parse
from breathmark.formats.midi.clip import clip
from breathmark.formats.source import ReadOptions, Source
from breathmark.lines import melodies_of
from breathmark.music.heads import heads_of
from breathmark.music.meter import parse_meter
from breathmark.music.playing import play_out
from breathmark.training.corpora import records, scores
from breathmark.training.midi.metre import pop_bars, written_bars
from timing import corpora

ENOUGH = 0.9


def readings_of(data):
    return [next(parse(Source("song.mid", "midi", data), ReadOptions(), doubt)) for doubt in (False, True)]


def both_readings(path):
    return readings_of(path.read_bytes())


def share_in_place(found, written):
    blocks = SequenceMatcher(None, found.pitch, written.pitch, autojunk=False).get_matching_blocks()
    pairs = [(a + k, b + k) for a, b, size in blocks if size >= 8 for k in range(size)]
    return np.mean([found.bar_position[a] == written.bar_position[b] for a, b in pairs] or [0])


def show(name, shares):
    stated, inferred = (np.array(shares) >= ENOUGH).mean(axis=0)
    print(f"{name:44}{len(shares):5}{stated:10.1%}{inferred:10.1%}", flush=True)


def nottingham():
    folder = corpora() / "formats" / "nottingham"
    tunes = {}
    for book in sorted(folder.glob("*.abc")):
        for text in re.findall(r"(?ms)^X:.*?(?=^X:|\Z)", book.read_text("latin-1")):
            tunes[book.stem + re.match(r"X: *(\d+)", text)[1]] = text
    shares = {"Nottingham's own MIDI files": [], "Nottingham by abc2midi": [], "the same, without chords": []}
    with tempfile.TemporaryDirectory() as scratch:
        abc = Path(scratch, "tune.abc")
        for path in sorted(folder.glob("*.mid")):
            abc.write_text(tunes[path.stem], "latin-1")
            written = play_out(breathmark.notes(abc, jobs=1)[0]).melody
            files = [path]
            for name, text in ("with", tunes[path.stem]), ("without", re.sub(r'"[^"\n]*"', "", tunes[path.stem])):
                if shutil.which("abc2midi"):
                    abc.write_text(text, "latin-1")
                    files.append(Path(scratch, f"{name}.mid"))
                    subprocess.run(["abc2midi", abc, "-o", files[-1]], capture_output=True, check=True)
            for file, found in zip(files, shares.values()):
                found.append([share_in_place(melodies_of(score, "1")[0], written) for score in both_readings(file)])
    for name, found in shares.items():
        if found:
            show(name, found)


def pop_piano(split):
    lines = (corpora() / "pop909" / "pop909.jsonl").read_text().splitlines()
    songs = {song["id"]: song for song in map(json.loads, lines)}
    shares = []
    for score, row in scores(corpora(), "pop-piano", records(corpora(), "pop-piano", split)):
        notes = heads_of(score.voices)
        notes = notes.take(notes.onset.argsort(kind="stable"))
        meters, positions = pop_bars(score, notes, Tune.of(row["melody"]), songs[row["id"]])
        if (known := np.array([meter is not None for meter in meters])).any():
            found = (written_bars(each, notes) for each in both_readings(corpora() / "pop-piano" / f"{row['id']}.mid"))
            shares.append([((np.array(meter) == "4/4") & (place == positions))[known].mean() for meter, place in found])
    show(f"pop-piano, {split}", shares)


def band(split):
    rows = records(corpora(), "band", split)
    changed = [
        row["id"] for row in rows if both_readings(corpora() / "band" / f"{row['id']}.mid")[1].timeline.meter_inferred
    ]
    print(f"band, {split}: the stated bars are overruled in {len(changed)} of {len(rows)}", *changed)
    lines(f"band, {split}: the melody alone", [melodies_of(score)[0] for score, _ in scores(corpora(), "band", rows)])


def lines(name, melodies, padded=True):
    """Each melody as a file of its own, with or without silence that puts its first note in its place."""
    shares = []
    for melody in filter(has_even_bars, melodies):
        if padded or melody.position_ticks[0]:
            data = clip(melody if padded else replace(melody, position_ticks=(0, *melody.position_ticks[1:])), b"")
            found = (melodies_of(score, "1")[0].bar_position for score in readings_of(data))
            shares.append([np.mean([a == b for a, b in zip(places, melody.bar_position)]) for places in found])
    show(name, shares)


def has_even_bars(melody):
    if len(set(melody.meter)) > 1 or not melody.meter[0]:
        return False
    bar, first = parse_meter(melody.meter[0]).bar, melody.bar_position[0]
    return all(place == (first + onset) % bar for place, onset in zip(melody.bar_position, melody.onset))


def folk(split):
    rows = {corpus: records(corpora(), corpus, split) for corpus in ("essen", "mtc")}
    tunes = [melodies_of(score)[0] for corpus in rows for score, _ in scores(corpora(), corpus, rows[corpus])]
    lines(f"folk songs, {split}: right barlines", tunes)
    lines(f"folk songs, {split}: a pickup on tick 0", tunes, padded=False)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("split", choices=["dev", "test"])
    split = parser.parse_args().split
    print(f"{'':43}pieces as stated  inferred")
    if split == "test":
        nottingham()
    pop_piano(split)
    folk(split)
    band("train" if split == "dev" else split)
