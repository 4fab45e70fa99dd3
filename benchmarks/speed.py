"""The main job beside music21, in one run: python benchmarks/speed.py [essen] [cold] [commands] [long] [archive]"""

import json
import sys
import tempfile
from itertools import accumulate, cycle, islice
from pathlib import Path

import breathmark
from timing import BREATHMARK, corpora, music21_parsing, python, timed

FUNCTION = "import sys, breathmark; breathmark.{}"


def essen(_):
    folder = corpora() / "essen"
    theirs = timed(music21_parsing(folder))
    print(f"essen, music21 parsing only: {theirs.seconds:.1f} s")
    runs = {
        "segment --json": [*BREATHMARK, "segment", folder, "--json"],
        "segment --json --jobs 1": [*BREATHMARK, "segment", folder, "--json", "--jobs", 1],
        "breathmark.segment()": python(FUNCTION.format("segment(sys.argv[1])"), folder),
    }
    for name, command in runs.items():
        ours = timed(command, repeats=3)
        print(
            f"essen, {name}: {ours.seconds:.2f} s, {theirs.seconds / ours.seconds:.1f} times, {ours.megabytes:.0f} MB"
        )


def cold(_):
    song = corpora() / "essen" / "deut1435.krn"
    theirs, ours = (timed(command, 7).seconds for command in (music21_parsing(song), [*BREATHMARK, "segment", song]))
    print(f"one file, cold: {ours:.2f} s against {theirs:.2f} s, {theirs / ours:.1f} times")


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
        "motifs": (["motifs", path, "--json"], f"motifs({str(path)!r})"),
        "search": (["search", query, path, "--json"], f"search({str(query)!r}, {str(path)!r})"),
        "features": (["features", path, "-o", f"{out}.parquet"], f"features({str(path)!r})"),
        "report": (["report", path, "-o", f"{out}.html"], f"report({str(path)!r}, {f'{out}.html'!r})"),
        "evaluate": (["evaluate", path], f"evaluate({str(path)!r})"),
    }


def commands(scratch):
    """Command line and Python function, on a song, a long piece and a folder of 500 files."""
    folder = scratch / "songs"
    folder.mkdir()
    for path in sorted((corpora() / "mtc").glob("*.krn"))[::34][:500]:
        (folder / path.name).symlink_to(path)
    inputs = {"song": corpora() / "mtc" / "NLB072587_01.krn", "long piece": long_kern(scratch, 2000), "folder": folder}
    for size, path in inputs.items():
        print(f"{size}: music21 parsing only {timed(music21_parsing(path)).seconds:.2f} s")
        for name, (arguments, call) in command_lines(path, scratch / size).items():
            shell, function = timed([*BREATHMARK, *arguments]), timed(python(FUNCTION.format(call)))
            print(f"  {name:9} {shell.seconds:6.2f} s, in Python {function.seconds:6.2f} s", flush=True)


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


def compare(name, small, large):
    print(
        f"{name}: {small.seconds:.1f} s, {small.megabytes:.0f} MB; ten times as much: {large.seconds:.1f} s, "
        f"{large.megabytes:.0f} MB; {large.seconds / small.seconds:.1f} times the time",
        flush=True,
    )


def long(scratch):
    lines = [command_lines(long_kern(scratch, notes), scratch) for notes in (10_000, 100_000)]
    for name in ("notes", "segment", "annotate"):
        compare(f"{name}, 10,000 notes", *(timed([*BREATHMARK, *line[name][0]]) for line in lines))


def archive(scratch):
    """45,000 melodies in JSON Lines, and the same ten times over."""
    folder = scratch / "archive"
    folder.mkdir()
    melodies = breathmark.Batch([corpora() / name for name in ("essen", "mtc", "kolberg", "essen")]).map()
    fields = ("id", "pitch", "onset", "duration", "bar_position", "meter", "syllables", "word_end")
    with (folder / "all.jsonl").open("w") as file:
        for record in map(breathmark.to_record, islice(melodies, 45_000)):
            print(json.dumps({name: record.get(name) for name in fields}), file=file)
    melodies.close()
    compare("45,000 melodies", *(timed([*BREATHMARK, "segment", *[folder] * times, "--json"]) for times in (1, 10)))


with tempfile.TemporaryDirectory() as name:
    for part in (essen, cold, commands, long, archive):
        if part.__name__ in (sys.argv[1:] or [part.__name__]):
            part(Path(name))
