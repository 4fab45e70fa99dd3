"""Whole processes beside music21, in one run.

    python benchmarks/speed.py [PART ...] [--every N]

The parts are essen, lieder, cold, long, report, sonata, commands and archive; by default all. Times are CPU seconds on
one core. --every N takes each Nth file of the corpora, for a quick look; start-up then weighs more.
"""

import argparse
import os
import subprocess
import tempfile
from itertools import accumulate, cycle, islice
from pathlib import Path

import breathmark
from timing import BREATHMARK, corpora, folder_of, music21_parsing, python, side_by_side, timed

FUNCTION = "import sys, breathmark; breathmark.{}"
SONATA = "mozart_piano_sonatas-K333-1.mscx"


def ours(*arguments):
    return [*BREATHMARK, *arguments, "--jobs", 1]


def against_music21(name, path, commands, repeats=1):
    theirs, *times = side_by_side([music21_parsing(path), *commands.values()], repeats)
    for command, seconds in zip(commands, times):
        print(f"{name}, {command}: {seconds:.3f} s against {theirs:.3f} s, {theirs / seconds:.2f} times", flush=True)


def corpus(scratch, name, pattern):
    paths = sorted((corpora() / name).rglob(pattern))[:: options.every]
    folder = folder_of(scratch, name, paths)
    function = python(FUNCTION.format("segment(sys.argv[1], jobs=1)"), folder)
    commands = {"segment --json": ours("segment", folder, "--json"), "breathmark.segment()": function}
    against_music21(f"{len(paths):,} files of {name}", folder, commands)


def essen(scratch):
    corpus(scratch, "essen", "*.krn")


def lieder(scratch):
    corpus(scratch, "lieder", "*.mxl")


def cold(_):
    song = corpora() / "essen" / "deut1435.krn"
    commands = {"segment": ours("segment", song), "in Python": python(FUNCTION.format("segment(sys.argv[1])"), song)}
    against_music21("one file, cold", song, commands, repeats=9)


def long(scratch):
    """The cost of a note in one long melody, and in a folder of songs with about as many."""
    songs = folder_of(scratch, "short", sorted((corpora() / "essen").glob("deut*.krn"))[:2000])
    inputs = long_kern(scratch, 100_000), songs
    notes = [sum(map(len, breathmark.notes(path, jobs=1))) for path in inputs]
    runs = [timed(ours("segment", path, "--json"), repeats=2) for path in inputs]
    one, many = (1e6 * run.cpu_seconds / count for run, count in zip(runs, notes))
    print(
        f"a note: {one:.1f} µs in one melody of {notes[0]:,}, {many:.1f} µs in songs, {one / many:.2f} times the cost"
    )
    small = timed(ours("segment", long_kern(scratch, 10_000), "--json"))
    print(f"memory: {small.megabytes:.0f} MB for 10,000 notes, {runs[0].megabytes:.0f} MB for 100,000")


def report(scratch):
    folder = folder_of(scratch, "reported", sorted((corpora() / "mtc").glob("*.krn"))[::17][:1000])
    commands = ours("report", folder, "-o", scratch / "songs.html"), ours("segment", folder, "--json")
    page, phrases = side_by_side(commands, repeats=1)
    print(f"1,000 melodies: report {page:.2f} s, segment {phrases:.2f} s, {page / phrases:.1f} times the time")


def sonata(scratch):
    """music21 cannot read MuseScore's files, so both get the export, which needs mscore3 on PATH."""
    score = scratch / "sonata.musicxml"
    export = ["mscore3", "-f", "-o", score, corpora() / "classical" / SONATA]
    subprocess.run(export, env=os.environ | {"QT_QPA_PLATFORM": "offscreen"}, capture_output=True, check=True)
    commands = {name: ours(name, score, "--json") for name in ("segment", "cadences", "form")}
    against_music21(SONATA, score, commands | {"report": ours("report", score, "-o", scratch / "sonata.html")}, 15)


def command_lines(path, scratch):
    """Each command's arguments, and the same as a call."""
    query, out = corpora() / "essen" / "deut1435.krn", scratch / "out"
    return {
        "notes": (["notes", path, "--json"], f"notes({str(path)!r})"),
        "segment": (["segment", path, "--json"], f"segment({str(path)!r})"),
        "annotate": (
            ["annotate", path, "--replace", "-o", out],
            f"annotate({str(path)!r}, {f'{out}2'!r}, replace=True)",
        ),
        "form": (["form", path, "--json"], f"form({str(path)!r})"),
        "cadences": (["cadences", path, "--json"], f"cadences({str(path)!r})"),
        "labels": (["labels", path, "--json"], f"labels({str(path)!r})"),
        "motifs": (["motifs", path, "--json"], f"motifs({str(path)!r})"),
        "search": (["search", query, path, "--json"], f"search({str(query)!r}, {str(path)!r})"),
        "families": (["families", path, "--json"], f"families({str(path)!r})"),
        "features": (["features", path, "-o", f"{out}.parquet"], f"features({str(path)!r})"),
        "report": (["report", path, "-o", f"{out}.html"], f"report({str(path)!r}, {f'{out}.html'!r})"),
        "evaluate": (["evaluate", path], f"evaluate({str(path)!r})"),
    }


def commands(scratch):
    """Command line and Python function, on a song, a long piece and a folder of 500 files."""
    folder = folder_of(scratch, "songs", sorted((corpora() / "mtc").glob("*.krn"))[::34][:500])
    inputs = {"song": corpora() / "mtc" / "NLB072587_01.krn", "long piece": long_kern(scratch, 2000), "folder": folder}
    for size, path in inputs.items():
        print(f"{size}: music21 parsing only {timed(music21_parsing(path)).cpu_seconds:.2f} s")
        for name, (arguments, call) in command_lines(path, scratch / size).items():
            shell, function = timed(ours(*arguments)), timed(python(FUNCTION.format(f"{call[:-1]}, jobs=1)")))
            print(f"  {name:9} {shell.cpu_seconds:6.2f} s, in Python {function.cpu_seconds:6.2f} s", flush=True)


def long_kern(scratch, notes):
    """One melody of German songs in 4/4, end to end."""
    tokens = []
    for path in sorted((corpora() / "essen").glob("deut*.krn")):
        lines = path.read_text(encoding="latin-1").splitlines()
        if [line for line in lines if line.startswith("*M")] == ["*M4/4"]:
            tokens += ["=" if line[0] == "=" else line for line in lines if line and line[0] not in "!*"]
    counts = accumulate(token != "=" and not set("r_]") & set(token) for token in cycle(tokens))
    length = next(index for index, count in enumerate(counts, 1) if count == notes)
    path = scratch / f"long{notes}.krn"
    path.write_text("\n".join(["**kern", "*M4/4", *islice(cycle(tokens), length), "*-"]), encoding="latin-1")
    return path


def archive(scratch):
    """Memory for the files of Essen, and for the same ten times over."""
    folder = folder_of(scratch, "archive", sorted((corpora() / "essen").glob("*.krn"))[:: options.every])
    for times in (1, 10):
        run = timed(ours("segment", *[folder] * times, "--json"))
        print(f"{times * len(os.listdir(folder)):,} files: {run.cpu_seconds:.1f} s, {run.megabytes:.0f} MB", flush=True)


PARTS = {part.__name__: part for part in (essen, lieder, cold, long, report, sonata, commands, archive)}
parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("parts", nargs="*", default=PARTS)
parser.add_argument("--every", type=int, default=1)
options = parser.parse_args()
with tempfile.TemporaryDirectory() as name:
    for part in options.parts:
        PARTS[part](Path(name))
