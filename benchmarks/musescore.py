"""The MuseScore reader and writer against independent answers, and beside ms3.

exports    each .mscz and older .mscx of `musescore` against MuseScore 4's own export
classical  every head of `classical` against DCML's reading, with MuseScore 3 as the judge where the times drift
copies     marked copies, read back and opened in MuseScore 3, which must be on PATH as mscore3
speed      reading `classical`; --ms3 names a Python that has ms3
"""

import argparse
import json
import os
import re
import subprocess
import tempfile
import zipfile
from collections import Counter
from fractions import Fraction
from functools import cache
from operator import attrgetter
from pathlib import Path

import breathmark
from breathmark.formats import read_scores
from breathmark.formats.source import ReadOptions, Source
from breathmark.music.score import ticks
from timing import BREATHMARK, corpora, python, timed

COMPARED = attrgetter("part_number", "pitch", "onset", "duration", "bar_position", "syllables")
# DCML gives the notes under an 8va line as they are written.
OTTAVA = re.compile(rb'<Spanner type="Ottava">.*?</Spanner>', re.DOTALL)
# In these, DCML's times drift from the score: it does not stretch a staff that has a time signature of its own,
STRETCHED = [f"corelli-{name}" for name in ("op03n10d", "op04n06g", "op04n07e")]
# or it gives a bar the length of the courtesy signature at its end.
COURTESY = ["cpe_bach_keyboard-wq56n01"] + [
    f"liszt_pelerinage-{name}"
    for name in ("160_02_Au_Lac_de_Wallenstadt", "160_08_Le_Mal_du_Pays__Heimweh_", "161_01_Sposalizio")
]
MS3 = """
import logging, sys, ms3
logging.disable()
for path in sys.argv[1:]:
    ms3.Score(path, read_only=True).mscx.notes()
"""
OURS = """
import sys, breathmark
for score in breathmark.read.stream(sys.argv[1:], jobs=1):
    pass
"""


def heads(path):
    [score] = breathmark.read(path, jobs=1)
    return Counter((note.onset, note.duration, note.pitch) for note in score.notes)


def exports(args):
    same = {"the melody": 0, "every voice": 0}
    counts = {}
    paths = sorted(corpora().glob("musescore/*.mxl"))[:: args.step]
    for export in paths:
        for name, part in ("the melody", None), ("every voice", "all"):
            read = (breathmark.notes(path, part=part, jobs=1) for path in (export, export.with_suffix(".mscz")))
            theirs, ours = (list(map(COMPARED, melodies)) for melodies in read)
            same[name] += theirs == ours
            if theirs != ours:
                print(f"{export.stem}, {name}: parts {sorted({line[0] for line in set(theirs) ^ set(ours)})} differ")
        theirs, older = heads(export), heads(export.with_suffix(".mscx"))
        counts[export.stem] = 2 * (theirs & older).total(), older.total() + theirs.total()
        if (theirs & older).total() < 0.99 * theirs.total():
            print(f"{export.stem}.mscx: {(theirs - older).total()} of {theirs.total()} heads differ")
    print(f".mscz the same as its export, of {len(paths)}: {same}")
    worst = min(counts, key=lambda name: counts[name][0] / counts[name][1])
    for title, names in ("all", counts), (f"without {worst}", counts.keys() - {worst}):
        hits, count = map(sum, zip(*(counts[name] for name in names)))
        print(f".mscx, F1 on heads (onset, duration, pitch), {title}: {hits / count:.4f}")


def classical(args):
    time = cache(lambda text: ticks(Fraction(text)))
    results = {}
    with (corpora() / "classical-notes.jsonl").open() as file:
        for record in map(json.loads, file.readlines()[:: args.step]):
            data = OTTAVA.sub(b"", (corpora() / "classical" / f"{record['id']}.mscx").read_bytes())
            [score] = read_scores(Source(record["id"], "musescore", data), ReadOptions())
            ours = Counter(
                (note.onset, note.duration, note.pitch, staff)
                for staff, part in enumerate(score.parts, 1)
                for voice in part.voices
                for note in voice.notes
            )
            theirs = Counter((time(note[0]), time(note[1]), note[2], note[3]) for note in record["notes"])
            results[record["id"]] = (ours & theirs).total(), max(theirs.total(), ours.total())
    for name, (hits, count) in results.items():
        if hits < count:
            print(f"{name}: {count - hits} of {count} differ")
    for title, names in ("all", results), ("without those whose times drift", results.keys() - {*STRETCHED, *COURTESY}):
        hits, count = map(sum, zip(*(results[name] for name in names)))
        print(f"{title}: {len(names)} files, {hits:,} of {count:,} heads agree ({hits / count:.3%})")
    with tempfile.TemporaryDirectory() as folder:
        saves = [(corpora() / "classical" / f"{name}.mscx", Path(folder, f"{name}.musicxml")) for name in COURTESY]
        saved_by_musescore(saves)
        for path, export in saves:
            ours, theirs = heads(path), heads(export)
            print(f"{path.stem}: {(ours & theirs).total()} of {ours.total()} agree with MuseScore 3's export")


def saved_by_musescore(pairs):
    with tempfile.NamedTemporaryFile("w", suffix=".json") as job:
        json.dump([{"in": str(source), "out": str(target)} for source, target in pairs], job)
        job.flush()
        environment = os.environ | {"QT_QPA_PLATFORM": "offscreen"}
        subprocess.run(["mscore3", "-f", "-j", job.name], env=environment, capture_output=True, check=False)


def marked_times(melody):
    """Where the phrases end, as onsets, and whose they are. MuseScore may drop or add a note elsewhere."""
    return [melody.start + melody.onset[end] for end in melody.phrase_ends or ()], melody.phrases_from


def other_members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist() if not name.endswith(".mscx")}


def copies(args):
    paths = [path for end in ("mscx", "mscz") for path in sorted(corpora().glob(f"musescore/*.{end}"))[:: args.step]]
    tally = Counter()
    with tempfile.TemporaryDirectory() as folder:
        marked = {}
        for result in breathmark.annotate(paths, folder, jobs=1):
            [found], [back] = breathmark.segment(result.source, jobs=1), breathmark.notes(result.path, jobs=1)
            same = COMPARED(back) == COMPARED(found.melody) and back.phrase_ends == found.phrase_ends
            if result.path.suffix == ".mscz":
                same &= other_members(result.path) == other_members(result.source)
            else:
                marked[result.path] = back
            tally["read back with the same notes and phrases"] += same
        saves = [(path, Path(f"{path}.{ending}")) for path in marked for ending in ("mscz", "musicxml")]
        saved_by_musescore(saves)
        for path, saved in saves:
            back = breathmark.notes(saved, jobs=1, on_problem=print)
            same = bool(back) and marked_times(back[0]) == marked_times(marked[path])
            tally[f"saved by MuseScore 3 as {saved.suffix}, with the same marks and credit"] += same
            if back and not same:
                print(f"{saved.name} differs")
    print(f"{len(paths)} files, of which {len(marked)} are of version 2 or 3")
    for what, count in tally.items():
        print(f"{what}: {count}")


def speed(args):
    paths = sorted(corpora().glob("classical/*.mscx"))[:: args.step]
    print(f"CPU seconds for {len(paths)} files, {sum(path.stat().st_size for path in paths) / 1e6:.0f} MB, imports too")
    ours = timed(python(OURS, *paths)).cpu_seconds
    print(f"breathmark.read: {ours:.1f}")
    print(f"breathmark notes: {timed([*BREATHMARK, 'notes', *paths, '--json', '--jobs', 1]).cpu_seconds:.1f}")
    if args.ms3:
        peer = timed([args.ms3, "-c", MS3, *paths]).cpu_seconds
        print(f"ms3: {peer:.1f}, which is {peer / ours:.0f} times as long")


if __name__ == "__main__":
    checks = {check.__name__: check for check in (exports, classical, copies, speed)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("check", choices=checks)
    parser.add_argument("--step", type=int, default=1, help="take one file in so many")
    parser.add_argument("--ms3", metavar="PYTHON")
    args = parser.parse_args()
    checks[args.check](args)
