"""Each reader beside music21 on the same files, in one process, with imports and music21's cache left out.

Both sides make a whole score and analyse nothing. Only files that both read are counted.
music21 reads neither EsAC nor JSON Lines, so it gets the same songs in kern.
Verovio is the peer for the MEI files that music21 cannot read.
"""

import argparse
import csv
import re
import tempfile
import time
import warnings
from functools import cache
from pathlib import Path

import music21
import verovio

import breathmark
from breathmark.formats.jsonl import json_line
from timing import corpora

TARGET = 5


def ours(path):
    return breathmark.read(path, jobs=1, on_problem=lambda problem: None)


def by_music21(path):
    return music21.converter.parse(path, forceSource=True, storePickle=False)


@cache
def _toolkit():
    toolkit = verovio.toolkit()
    toolkit.setOptions({"breaks": "none"})
    return toolkit


def by_verovio(path):
    return _toolkit().loadFile(str(path))


def seconds(read, path):
    """Processor time, or None if the file is not read."""
    start = time.process_time()
    try:
        result = read(path)
    except Exception:
        return None
    return None if result is False or result == [] else time.process_time() - start


def spread(folder, pattern, count):
    """Files from all over a collection, leaving out any that would take the peer minutes."""
    paths = sorted(path for path in (corpora() / folder).rglob(pattern) if path.stat().st_size < 600_000)
    return paths[:: max(len(paths) // count, 1)][:count]


def single_tunes(count, scratch):
    """music21 takes minutes over a tune book, so tunes are cut out of them."""
    books = (path.read_text("latin-1") for path in spread("formats/nottingham", "*.abc", 99))
    tunes = [tune for book in books for tune in re.split(r"(?m)^(?=X:)", book)[1:]]
    for number, tune in enumerate(tunes[:: len(tunes) // count][:count]):
        (scratch / f"{number}.abc").write_text(tune, "latin-1")
        yield scratch / f"{number}.abc"


def esac_with_twins(count, scratch):
    with open(corpora() / "esac" / "kern-twins.csv", newline="") as file:
        twins = {row["esac_id"].encode(): row["kern_id"] for row in csv.DictReader(file)}
    kern = {path.stem: path for path in (corpora() / "essen").rglob("*.krn")}
    books = (path.read_bytes() for path in sorted((corpora() / "esac").glob("*.sm")))
    records = [record for book in books for record in re.split(rb"\n\s*\n", book)]
    keyed = [(record, key[1]) for record in records if (key := re.search(rb"KEY\[\s*(\S+)", record))]
    songs = [(record, kern[twins[key]]) for record, key in keyed if twins.get(key) in kern]
    for number, (record, twin) in enumerate(songs[:: len(songs) // count][:count]):
        (scratch / f"{number}.sm").write_bytes(record)
        yield scratch / f"{number}.sm", twin


def compare(name, pairs, peer):
    """Prints one row, and returns our files whose twin the peer could not read."""
    pairs = list(pairs)
    seconds(ours, pairs[0][0]), seconds(peer, pairs[0][1])  # each imports its reader
    times = [(seconds(ours, mine), seconds(peer, theirs)) for mine, theirs in pairs]
    both = [pair for pair in times if None not in pair]
    if both:
        mine, theirs = (1000 * sum(column) / len(both) for column in zip(*both))
        verdict = "" if peer is by_verovio or theirs >= TARGET * mine else f"  under {TARGET} times"
        label = peer.__name__.removeprefix("by_")
        print(f"{name:22}{len(both):6}{mine:10.2f}{theirs:10.1f}  {label:9}{theirs / mine:6.1f}{verdict}", flush=True)
    return [pair[0] for pair, (_, theirs) in zip(pairs, times) if theirs is None]


def main(count):
    warnings.simplefilter("ignore")
    verovio.enableLog(verovio.LOG_OFF)
    few = max(count // 5, 2)
    print(f"{'':22}{'files':>6}{'ours, ms':>10}{'peer, ms':>10}  {'peer':9}{'ratio':>6}")
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        collections = {
            "kern, Essen": spread("essen", "*.krn", count),
            "kern, with lyrics": spread("mtc", "*.krn", count),
            "kern, chorales": spread("chorales", "*.krn", few),
            "MusicXML, test suite": spread("formats/musicxml-test-suite", "*.xml", count),
            "MusicXML, Lieder": spread("formats/openscore-lieder", "*.mxl", few),
            "ABC, dance tunes": list(single_tunes(count, scratch)),
            "ABC, hymns": spread("formats/open-hymnal", "*.abc", few),
            "MIDI": spread("formats/nottingham", "*.mid", count),
            "MEI": spread("formats/mei-samples", "*.mei", few),
        }
        for name, paths in collections.items():
            unread = compare(name, zip(paths, paths), by_music21)
        if unread:
            compare("MEI, the others", zip(unread, unread), by_verovio)
        compare("EsAC", esac_with_twins(count, scratch), by_music21)
        songs = collections["kern, Essen"]
        for song in songs:
            (scratch / f"{song.stem}.jsonl").write_text(
                json_line(breathmark.to_record(breathmark.notes(song)[0])), "utf-8"
            )
        compare("JSON Lines", [(scratch / f"{song.stem}.jsonl", song) for song in songs], by_music21)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="10 files of a kind instead of 150")
    main(10 if parser.parse_args().quick else 150)
