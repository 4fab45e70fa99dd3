"""Whole scores read back from their engraving: every printed note's pitch from the drawing, and its time from Verovio.

The pieces are those of a split of `classical` and `lieder`.
"""

import argparse
import sys
from collections import Counter
from pathlib import Path

import verovio

from breathmark.reporting.engraving.drawing import draw_scores
from breathmark.reporting.engraving.mei import to_mei
from breathmark.reporting.engraving.notation import notate
from breathmark.reporting.engraving.staves import staves_of
from breathmark.reporting.packing import strip_fields
from breathmark.training.corpora import records, scores
from timing import corpora

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from reporting.sightreading import misread


def outcome(score, toolkit):
    (strip,) = draw_scores([score])
    if isinstance(strip, str):
        return f"not engraved, as {strip}", ""
    wrong = misread(score, strip_fields(strip), to_mei(notate(staves_of(score))), toolkit)
    return ("with wrong notes", f"{len(wrong)} of {len(score.notes)}, such as {wrong[0]}") if wrong else ("right", "")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("split", nargs="?", default="test")
    split, toolkit = parser.parse_args().split, verovio.toolkit()
    for corpus in "classical", "lieder":
        counts = Counter()
        for score, _ in scores(corpora(), corpus, records(corpora(), corpus, split)):
            kind, detail = outcome(score, toolkit)
            counts[kind] += 1
            if kind != "right":
                print(f"{score.id}: {kind}: {detail}", flush=True)
        print(f"{corpus}, {counts.total()} pieces:", "; ".join(f"{n} {kind}" for kind, n in counts.most_common()))


if __name__ == "__main__":
    main()
