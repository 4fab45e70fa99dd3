"""Shared by the benchmarks: whole-process timing, and the corpora's folder."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

BREATHMARK = [sys.executable, "-m", "breathmark"]
ONE_THREAD = os.environ | {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}  # for us and our peers alike


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float  # the peak of the largest process


def corpora():
    folder = os.environ.get("BREATHMARK_CORPORA")
    if not folder:
        sys.exit("Set BREATHMARK_CORPORA to the folder of the research corpora.")
    return Path(folder)


def folder_of(scratch, name, paths):
    folder = scratch / name
    folder.mkdir(exist_ok=True)
    for path in paths:
        (folder / path.name).symlink_to(path)
    return folder


def labelled_corpora(*splits):
    """The melodies with phrase labels in these splits; by default in all."""
    from breathmark import Batch
    from breathmark.evaluation.corpus import load_labelled

    names = ("essen", "mtc", "kolberg", "chorales", "makam", "gttm", "wjazzd", "hymns")
    return load_labelled(Batch([corpora() / name for name in names], jobs=1), corpora() / "splits.csv", splits)


def side_by_side(commands, repeats):
    """The least CPU seconds of each command. They take turns, so that other load slows them alike."""
    rounds = [[timed(command).cpu_seconds for command in commands] for _ in range(repeats)]
    return [min(seconds) for seconds in zip(*rounds)]


def timed(command, repeats=1, check=True):
    """The fastest of some runs of a command, whose output is thrown away."""
    runs = []
    for _ in range(repeats):
        start = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, env=ONE_THREAD
        )
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if check and process.returncode:
            sys.exit(f"{' '.join(map(str, command))[:200]} failed with status {process.returncode}")
        runs.append(Run(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024))
    return min(runs)


def python(code, *arguments):
    return [sys.executable, "-c", code, *arguments]


def music21_parsing(*paths):
    """A command that only parses these files, or the files in these folders, with music21's cache off."""
    code = """
import pathlib, sys, music21
for path in map(pathlib.Path, sys.argv[1:]):
    for file in sorted(path.rglob("*.krn")) + sorted(path.rglob("*.mxl")) if path.is_dir() else [path]:
        try:
            music21.converter.parse(file, forceSource=True, storePickle=False)
        except Exception:
            pass
"""
    return python(code, *paths)
