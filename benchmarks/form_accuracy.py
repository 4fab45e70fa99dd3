"""Returns and textbook names in whole scores: python benchmarks/form_accuracy.py [--tuning] [--verbose] [PART ...]

The rules were set on pieces of the train and dev splits. With --tuning, the test split is not read.
"""

import argparse
import json
import re
from collections import Counter
from itertools import pairwise

import breathmark
from patterns_accuracy import rows
from timing import corpora

OPENING = 16
MOZART, BEETHOVEN = "mozart_piano_sonatas-", "beethoven_piano_sonatas-"
# A piece's form, where its title or its signs give it away: patterns for the ids of `classical`.
KNOWN_FORMS = {
    # Bach's suites set out these dances as two repeated halves.
    "binary": r"bach_en_fr_suites-.*_(Allemande|Sarabande|Gigue)$",
    # Minuets and scherzos with a trio and a da capo.
    "ternary": rf"{MOZART}(K282-2|K331-2)|{BEETHOVEN}(01-3|02-3|03-3|07-3|09-2|18-3)",
    # Movements that their composers call rondos.
    "rondo": (
        rf"{MOZART}(K281-3|K284-2|K309-3|K311-3|K533-3)|{BEETHOVEN}(02-4|07-4|08-3|09-3|16-3|19-2|21-3)"
        r"|couperin_concerts-c11n08_Rondeau"
    ),
}


def classical():
    with (corpora() / "classical-labels.jsonl").open(encoding="utf-8") as file:
        return {record["id"]: record["split"] for record in map(json.loads, file)}


def forms_of(paths):
    return breathmark.form.stream(paths, jobs=1, on_problem=print)


def returns_of_opening(melody):
    """The later notes from which the first notes come back in any key and rhythm. None overlaps the one before."""
    moves = [after - before for before, after in pairwise(melody.pitch)]
    found = [0]
    for note in range(OPENING, len(melody) - OPENING + 1):
        if note >= found[-1] + OPENING and moves[note : note + OPENING - 1] == moves[: OPENING - 1]:
            found.append(note)
    return found[1:]


def returns(split, verbose):
    songs = {row["id"] for row in rows("lieder-splits.csv") if row["split"] == split}
    for name, paths in (
        ("lieder", [path for path in sorted((corpora() / "lieder").rglob("*.mxl")) if path.stem in songs]),
        ("classical", [corpora() / "classical" / f"{id}.mscx" for id, own in classical().items() if own == split]),
    ):
        counts = Counter()
        for form in forms_of(paths):
            letters = {first: letter for (first, _), letter in zip(form.melody.spans, form.phrase_letters)}
            for note in returns_of_opening(form.melody):
                right = letters.get(note, "").rstrip("'") == "A"
                counts[right] += 1
                if verbose and not right:
                    print(f"    {form.melody.id}, bar {form.melody.bar[note]}: {letters.get(note, 'inside a phrase')}")
        share = f"{counts[True]} of {counts.total()} ({counts[True] / counts.total():.3f})"
        yield f"{name}, {len(paths)} scores: {share} returns start a phrase with the opening's letter"


def names(split, verbose):
    ids = [id for id, own in classical().items() if (own == "test") == (split == "test")]
    for wanted, pattern in KNOWN_FORMS.items():
        counts = Counter()
        for form in forms_of([corpora() / "classical" / f"{id}.mscx" for id in ids if re.match(pattern, id)]):
            given = [name.name for name in form.names if name.name not in ("period", "sentence")]
            verdict = "unnamed" if not given else "right" if wanted in given[0] else "wrong"
            counts[verdict] += 1
            if verbose and verdict != "right":
                print(f"    {form.melody.id}: {given} {' '.join(form.level_letters[0])}")
        verdicts = ", ".join(f"{counts[verdict]} {verdict}" for verdict in ("right", "unnamed", "wrong"))
        yield f"{counts.total()} pieces in {wanted} form: {verdicts}"


PARTS = {"returns": returns, "names": names}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--tuning", action="store_true")
    parser.add_argument("--verbose", action="store_true", help="list the misses")
    args = parser.parse_args()
    for split in ["dev"] if args.tuning else ["dev", "test"]:
        print("tuning" if split == "dev" else "held out")
        for part in args.parts or PARTS:
            for line in PARTS[part](split, args.verbose):
                print(f"  {line}", flush=True)


if __name__ == "__main__":
    main()
