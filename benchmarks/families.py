"""Tune families: python benchmarks/families.py [PART ...] [--split dev] [--style NAME]

The parts are speed, corrections, copies, books and formulae; by default all. `rebuild` gives the families' accuracy.
"""

import argparse
import re
import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from random import Random
from statistics import mean

import breathmark
from patterns_accuracy import tune_families
from search_order import ORDERS, can_be_rearranged, nottingham, rebuilt, strains
from timing import BREATHMARK, corpora, folder_of, labelled_corpora, python, timed

CORRECTED, DRAWS, ROUNDS = 80, 10, 3


def speed():
    """Random shares of MTC, on one core. They take turns, and the fastest round counts."""
    paths = sorted((corpora() / "mtc").glob("*.krn"))
    Random(0).shuffle(paths)
    call = "import sys, breathmark; breathmark.families(sys.argv[1], jobs=1)"
    with tempfile.TemporaryDirectory() as scratch:
        commands = {}
        for count in (len(paths) // share for share in (4, 2, 1)):
            folder = folder_of(Path(scratch), str(count), paths[:count])
            commands[f"{count:,} melodies"] = [*BREATHMARK, "families", folder, "--json", "-j", 1]
        commands["the same in Python"] = python(call, folder)
        rounds = [list(map(timed, commands.values())) for _ in range(ROUNDS)]
    for name, run in zip(commands, map(min, zip(*rounds))):
        print(f"{name}: {run.cpu_seconds:.1f} s and {run.megabytes:.0f} MB")


def corrections():
    """The editors' phrases stand in for corrections. An error is a boundary that is missed or added."""
    songs = [melody for melody, row in labelled_corpora(options.split) if row.style == options.style]
    bare, number_of = [song.unmarked() for song in songs], {song.id: number for number, song in enumerate(songs)}
    unaided = breathmark.segment(bare)

    def errors(corrected, as_examples=True):
        examples = [songs[n].with_phrases(songs[n].phrase_ends, "user") for n in corrected]
        results = enumerate(breathmark.segment(bare, examples=examples) if corrected and as_examples else unaided)
        return sum(len({*r.phrase_ends} ^ {*songs[n].phrase_ends}) for n, r in results if n not in corrected)

    def left(name, *choices):
        alone, helped = ([errors({*chosen}, helped) for chosen in choices] for helped in (False, True))
        print(f"{name}: {mean(helped):,.0f} ({min(helped):,}-{max(helped):,}), or {mean(alone):,.0f} if none carried")

    print(f"{len(songs):,} songs have {errors(()):,} errors. Those left after {CORRECTED} are corrected:")
    ordered = breathmark.segment(bare, sort="doubt")
    for name, order in ("--sort doubt", ordered), ("most doubt", sorted(ordered, key=lambda result: -result.doubt)):
        left(name, [number_of[result.melody.id] for result in order[:CORRECTED]])
    left(f"{DRAWS} random draws", *(Random(seed).sample(range(len(songs)), CORRECTED) for seed in range(DRAWS)))


def copies():
    """Every other tune of Nottingham, transposed and set out in another way, among all of them."""
    tunes = nottingham()
    chosen = [number for number, tune in enumerate(tunes) if can_be_rearranged(tune)][1::2]
    for name, order in ORDERS.items():
        found = breathmark.families([*tunes, *(rebuilt(tunes[n], order(*strains(tunes[n]))) for n in chosen)])
        pairs = [(found[number], copy) for number, copy in zip(chosen, found[len(tunes) :])]
        together = sum(tune.family == copy.family for tune, copy in pairs)
        duplicates = sum(copy.verdict == "duplicate" for _, copy in pairs)
        print(f"{name}: of {len(pairs)}, {together} are in their tune's family, and {duplicates} are duplicates")


def books():
    """Nobody has labelled these. Tunes of one title are often, but not always, settings of one tune."""
    import music21

    oneill = Path(music21.__file__).parent / "corpus" / "oneills1850"
    for name, folder in ("Nottingham", corpora() / "formats" / "nottingham"), ("O'Neill", oneill):
        found = breathmark.families(sorted(folder.glob("*.abc")), on_problem=lambda _: None)
        sizes = Counter(each.family for each in found if each.size > 1)
        titles = defaultdict(list)
        for each in found:
            titles[re.sub(r"\bthe\b|\W", "", (each.title or each.id).lower())].append(each.family)
        shared = [families for families in titles.values() if len(families) > 1]
        print(
            f"{name}: of {len(found):,} tunes, {sizes.total()} are in {len(sizes)} families of up to {sizes[1]}, and "
            f"{sum(each.verdict == 'duplicate' for each in found)} are duplicates. "
            f"Of {len(shared)} titles that recur, {sum(len({*own}) == 1 for own in shared)} lie in one family."
        )


def formulae():
    """MTC-ANN's songs, whose families the experts know."""
    family = tune_families()
    clusters = breathmark.motifs([corpora() / "mtc" / f"{id}.krn" for id in family], across=True)
    wide = [len({family[member.melody.id] for member in cluster.members}) > 1 for cluster in clusters]
    said = [own for own, cluster in zip(wide, clusters) if cluster.families > 1]
    print(f"Of {len(wide)} clusters, {sum(wide)} span true families. {len(said)} are said to, {sum(said)} rightly.")


PARTS = {part.__name__: part for part in (speed, corrections, copies, books, formulae)}
parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("parts", nargs="*", default=PARTS)
parser.add_argument("--split", default="test")
parser.add_argument("--style", default="polish")
options = parser.parse_args()
for part in options.parts:
    PARTS[part]()
