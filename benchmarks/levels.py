"""Levels, likeness and endings: python benchmarks/levels.py [--split dev] [--model FILE] [MEASURE ...]"""

import argparse
import json
import time
from bisect import bisect_left
from collections import Counter, defaultdict
from dataclasses import replace
from itertools import combinations, pairwise
from statistics import median

import numpy as np

import breathmark
from breathmark import Segmenter
from breathmark.evaluation.scoring import count, pooled
from breathmark.music.heard import whole_phrases
from breathmark.music.playing import play_out
from timing import corpora, labelled_corpora

AROUND = 16
TEMPO = 90


def read(path, **options):
    return breathmark.notes(path, jobs=1, on_problem=lambda problem: None, **options)


def phrased(melodies, model, **options):
    return [result for result in Segmenter(model=model, **options)(melodies) if not isinstance(result, Exception)]


def share(name, hits, total):
    print(f"  {name}: {hits / max(total, 1):.1%} ({hits:,} of {total:,})")


def best_level(items, results):
    print("F1 by default, and with the level whose count is nearest the editor's:")
    counts = defaultdict(list)
    for (melody, row), result in zip(items, results):
        marked = melody.phrase_ends
        nearest = min(result.levels, key=lambda level: abs(len(level) - len(marked)))
        for style in (row.style, "all"):
            counts[style].append([count(ends, marked, len(melody)) for ends in (result.phrase_ends, nearest)])
    for style, pairs in sorted(counts.items()):
        print(f"  {style}: " + "; ".join(f"{pooled(some).f1:.3f}" for some in zip(*pairs)))


def alike_pairs(melody):
    """The pairs of places with the same 16 notes on each side: pitch, rhythm and place in the bar."""
    notes = list(zip(melody.pitch, melody.duration_ticks, melody.position_ticks))
    gaps = np.diff(melody.onset_ticks).tolist()
    places = defaultdict(list)
    for last in range(AROUND - 1, len(melody) - AROUND):
        first, stop = last + 1 - AROUND, last + 1 + AROUND
        places[*notes[first:stop], *gaps[first : stop - 1]].append(last)
    return [pair for same in places.values() for pair in combinations(same, 2)]


def inside_words(melody):
    """The notes after which a word runs on, in any verse."""
    inside, running = set(), False
    for note, text in enumerate(melody.syllables or ()):
        running = not melody.word_end[note] if text and melody.word_end else running
        if running or ("mid_word" in melody.evidence and melody.evidence["mid_word"][note]):
            inside.add(note)
    return inside


def alike(name, results, free=False):
    """With ``free``, only the pairs of which neither place is inside a word."""
    counts = Counter()
    for result in results:
        inside = inside_words(result.melody) if free else set()
        pairs = [pair for pair in alike_pairs(result.melody) if inside.isdisjoint(pair)]
        for what, levels in (("phrases", [result.phrase_ends]), ("every level", result.levels)):
            for ends in map(set, levels if pairs else ()):
                counts.update((what, (a in ends) + (b in ends)) for a, b in pairs)
    for what in ("phrases", "every level"):
        share(f"{name}, {what}", counts[what, 2], counts[what, 1] + counts[what, 2])


def bar_ticks(melody, note):
    top, bottom = melody.meter[note].split("/")
    return 4 * melody.ticks_per_quarter * sum(map(int, top.split("+"))) / int(bottom)


def second_endings(name, results):
    """A hit: as the second ending is played, its next boundary lies within a bar of the first ending's next."""
    hits = total = 0
    for result in results:
        melody, ends = result.melody, result.phrase_ends
        endings = [sign for sign in melody.signs if sign.kind == "ending"]
        for first, second in pairwise(endings):
            if 1 in first.passes and 1 not in second.passes and second.tick <= melody.onset_ticks[-1]:
                notes = [bisect_left(melody.onset_ticks, sign.tick) for sign in (first, second)]
                closes = [ends[bisect_left(ends, note)] for note in notes]
                apart = melody.onset_ticks[closes[1]] - second.tick - (melody.onset_ticks[closes[0]] - first.tick)
                hits += closes[0] < notes[1] and abs(apart) <= bar_ticks(melody, notes[0])
                total += 1
    share(name, hits, total)


def all_played(result):
    played = f",{','.join(map(str, play_out(result.melody).written))},"
    rows = [row for ends in result.levels for row in whole_phrases(result.melody, ends)]
    runs = (run for row in rows for run in (row.notes, range(row.first, row.last + 1)))
    return all(f",{','.join(map(str, run))}," in played for run in runs)


def usual_bars(result):
    """The median length of a tune's written phrases, in whole bars."""
    melody = result.melody
    edges = [
        *(melody.onset_ticks[first] for first, _ in melody.spans),
        melody.onset_ticks[-1] + melody.duration_ticks[-1],
    ]
    return round(median(np.diff(edges)) / bar_ticks(melody, 0))


def tunes(model):
    melodies = [m for book in sorted((corpora() / "formats" / "nottingham").glob("*.abc")) for m in read(book)]
    melodies = [melody for melody in melodies if all(melody.meter)]
    default, four = phrased(melodies, model), phrased(melodies, model, phrase_length="4bars")
    print("Nottingham's second endings whose phrase closes where the first ending's does, to within a bar:")
    second_endings("by default", default)
    second_endings("at 4bars", four)
    print("Nottingham's tunes with endings in which every row of every level is played as it stands:")
    for length in (None, "shorter", "longer", "4bars", "12notes", "6s"):
        ended = [melody for melody in melodies if any(sign.kind == "ending" for sign in melody.signs)]
        results = phrased(ended, model, phrase_length=length, tempo=TEMPO)
        share(length or "by default", sum(map(all_played, results)), len(results))
    print("Tunes by the median length of their phrases, by default:")
    for kind in ("reels", "jigs"):
        lengths = Counter(usual_bars(result) for result in default if result.melody.id.startswith(kind))
        for bars in (2, 4, 8):
            share(f"{kind} in {bars} bars", lengths[bars], lengths.total())
    print("Alike:")
    alike("Nottingham", default)


def songs(model):
    results = phrased(read(sorted((corpora() / "lieder").rglob("*.mxl"))[::10]), model)
    print("Alike, in every tenth of the Lieder:")
    alike("whatever the words", results)
    alike("but for places inside a word", results, free=True)


def trees(items, results):
    """Each level of the analysts' grouping trees, against our level whose count is nearest."""
    path = next((corpora() / "gttm").glob("*.jsonl"))
    theirs = {record["id"]: record["levels"] for record in map(json.loads, path.read_text().splitlines())}
    counts = [
        count(min(result.levels, key=lambda ours: abs(len(ours) - len(level))), level, len(melody))
        for (melody, row), result in zip(items, results)
        if row.corpus == "gttm"
        for level in theirs[melody.id]
        if 1 < len(level) <= len(melody) / 3
    ]
    print(f"Levels of gttm's trees with three notes a group or more: F1 {pooled(counts).f1:.3f} ({len(counts)} levels)")


def labelled(model, split):
    items = labelled_corpora(split)
    results = phrased([item.melody.unmarked() for item in items], model)
    best_level(items, results)
    trees(items, results)
    print("Alike:")
    styles = ("german", "chinese", "polish", "dutch-vocal", "dutch-instrumental", "hymn")
    alike("songs and dance tunes", [result for item, result in zip(items, results) if item.row.style in styles])


def speed(model):
    folder = [melody.unmarked() for melody in read(sorted((corpora() / "essen").rglob("*.krn"))[::3])]
    folder = [melody for melody in folder if all(melody.meter)]
    columns = defaultdict(list)
    start = 0
    for melody in folder:
        columns["pitch"] += melody.pitch
        columns["duration"] += melody.duration
        columns["onset"] += [start + onset for onset in melody.onset]
        start = int(columns["onset"][-1] + melody.duration[-1]) + 1
    long = breathmark.from_record({name: values[:100_000] for name, values in columns.items()} | {"meter": "4/4"})
    print(f"CPU microseconds a note: {len(folder):,} songs; one melody of {len(long):,} notes")

    def cost(work, melodies):
        fresh = [replace(melody) for melody in melodies]
        begun = time.process_time()
        for first in range(0, len(fresh), 250):
            work(fresh[first : first + 250])
        return 1e6 * (time.process_time() - begun) / sum(map(len, melodies))

    def show(name, work):
        print(f"  {name}: {cost(work, folder):.2f}; {cost(work, [long]):.2f}")

    Segmenter(model=model)(folder[:250])
    show("the model alone", breathmark.load_model(model).score)
    for length in (None, "shorter", "longer", "4bars", "12notes", "500bars", "3s", "600s"):
        show(length or "by default", Segmenter(model=model, phrase_length=length, tempo=90))


MEASURES = ("labelled", "tunes", "songs", "speed")

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measures", nargs="*", metavar="MEASURE", help=", ".join(MEASURES) + " (default: all)")
    parser.add_argument("--split", default="test")
    parser.add_argument("--model", default="default")
    args = parser.parse_args()
    work = {
        "labelled": lambda model: labelled(model, args.split),
        "tunes": tunes,
        "songs": songs,
        "speed": speed,
    }
    for measure in args.measures or MEASURES:
        work[measure](args.model)
