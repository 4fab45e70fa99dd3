"""What `breathmark evaluate --form` does not tell: python benchmarks/form_accuracy.py [--verbose] [PART ...]"""

import argparse
from collections import Counter
from itertools import pairwise

import numpy as np

import breathmark
from breathmark.evaluation.forms import FormEvaluation, compare
from breathmark.outline import load, outline_of
from breathmark.training.corpora import files, records
from timing import corpora

OPENING = 16
FOLDS = 5


def folds(verbose):
    """Weights are fitted on four fifths of the works of `train` and `dev`, and judged on the others, in turn."""
    from breathmark.training.outline import pieces
    from breathmark.training.outline.fitting import fit_judge

    analysed = [piece for split in ("train", "dev") for piece in pieces.analysed(corpora(), split)]
    examples = list(pieces.labelled(analysed))
    examples += (example for split in ("train", "dev") for example in pieces.of_known_kinds(corpora(), split))
    works = [work for _, work in sorted({(labels.form, labels.work) for _, labels in analysed})]
    fold_of = {work: n % FOLDS for n, work in enumerate(dict.fromkeys([*works, *(each.work for each in examples)]))}
    outcomes, hidden, named = [], [], []
    for fold in range(FOLDS):
        model = load()._replace(weights=fit_judge([each for each in examples if fold_of[each.work] != fold]))
        for heard, labels in (piece for piece in analysed if fold_of[piece[1].work] == fold):
            outline = outline_of(*heard, model)
            outcomes.append(compare(outline, labels))
            named += [(outline.confidence, outline.form == labels.form)] * bool(outline.form)
            if labels.form == "variations":
                hidden.append(outline_of(*heard.without_headings(), model).form)
            if verbose and outline.form != labels.form:
                yield f"{labels.id}: {labels.form}, but named {outline.form}"
    yield str(FormEvaluation.of(outcomes))
    yield f"With their headings hidden, {hidden.count('variations')} of {len(hidden)} sets of variations are named."
    chances, right = np.array(named).T
    for words, chosen in ("0.9 or more", chances >= 0.9), ("less", chances < 0.9):
        yield f"Of {chosen.sum()} names with a chance of {words}, {right[chosen].sum():.0f} are right."


def reels(_):
    books = sorted((corpora() / "formats").rglob("reels*.abc"))
    yield f"Nottingham's reels: {Counter(each.outline.form for each in breathmark.analyse(books)).most_common()}"


def returns_of_opening(melody):
    """The later notes from which the first notes come back in any key and rhythm. None overlaps the one before."""
    moves = [after - before for before, after in pairwise(melody.pitch)]
    found = [0]
    for note in range(OPENING, len(melody) - OPENING + 1):
        if note >= found[-1] + OPENING and moves[note : note + OPENING - 1] == moves[: OPENING - 1]:
            found.append(note)
    return found[1:]


def returns(verbose):
    for name in "lieder", "classical":
        paths, counts = files(corpora(), name, {row["id"] for row in records(corpora(), name, "test")}), Counter()
        for form in breathmark.form.stream(paths, outline=False, jobs=1, on_problem=print):
            letters = {first: letter for (first, _), letter in zip(form.melody.spans, form.phrase_letters)}
            for note in returns_of_opening(form.melody):
                right = letters.get(note, "").rstrip("'") == "A"
                counts[right] += 1
                if verbose and not right:
                    yield f"{form.melody.id}, bar {form.melody.bar[note]}: {letters.get(note, 'inside a phrase')}"
        yield f"{name}: {counts[True]} of {counts.total()} returns start a phrase with the opening's letter"


PARTS = {"folds": folds, "reels": reels, "returns": returns}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--verbose", action="store_true", help="list the misses")
    args = parser.parse_args()
    for part in args.parts or PARTS:
        for line in PARTS[part](args.verbose):
            print(line, flush=True)
