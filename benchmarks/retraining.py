"""Figures of the default model that need models of their own: the papers' test sets, and styles left out.

    python benchmarks/retraining.py CACHE [folds] [henel] [adaptation]

All start from one base model. It learns from the train split, without Kolberg, without Dutch instrumental tunes,
and without any group that occurs in EFSC, MTC or CHOR. Models are kept in the folder CACHE, so a run resumes.
"""

import json
import random
import sys
import time
from collections import Counter
from fractions import Fraction
from itertools import accumulate, pairwise
from pathlib import Path

from breathmark import Segmenter, from_record, load_model
from breathmark.evaluation.corpus import Labelled, Row
from breathmark.evaluation.scoring import Counts
from breathmark.evaluation.trial import run_trial, score_of
from breathmark.models.conditions import hiding
from breathmark.training.fitting import fit
from timing import corpora, labelled_corpora

LEFT_OUT = ("polish", "dutch-instrumental")
PAPER_SETS = {"essen": "efsc", "mtc": "mtc", "chorales": "chor"}
FOLD_CONDITIONS = {
    "EFSC": ("efsc", []),
    "CHOR": ("chor", []),
    "MTC": ("mtc", ["lyrics"]),
    "MTC, plain lyrics": ("mtc", ["typography"]),
    "MTC, lyrics as written": ("mtc", []),
}
REST = 128
CACHE = Path(sys.argv[1] if sys.argv[1:] else sys.exit(__doc__))


def trained(name, items, start=None, **settings):
    path = CACHE / f"{name}.npz"
    if not path.exists():
        model = fit("default", items, settings=settings, start=start, checkpoint=path.with_suffix(".checkpoint"))
        path.write_bytes(model.to_bytes())
    return load_model(path)


def show(name, outcomes):
    score = score_of("", "", outcomes)
    print(f"{name:50} {score.f1:.3f} ({score.f1_low:.3f}-{score.f1_high:.3f})", flush=True)
    return score.f1


def hidden(items, evidence):
    return [Labelled(hiding(melody, evidence), row) for melody, row in items]


def folds(everything, base):
    """Each fold's model goes on to learn German and Dutch songs and chorales, but no group of that fold."""
    songs = [item for item in everything if item.row.style in ("german", "dutch-vocal", "chorale", "hymn")]
    songs = [Labelled(m, row._replace(style=PAPER_SETS[row.corpus]) if row.fold else row) for m, row in songs]
    songs = hidden(songs, ["rests", "fermatas"])
    outcomes = {name: [] for name in FOLD_CONDITIONS}
    for fold in "01234":
        groups = {item.row.group for item in everything if item.row.fold == fold}
        allowed = [item for item in songs if item.row.group not in groups]
        model = trained(f"fold{fold}", allowed, base, epochs=7, learning_rate=0.003, weight_decay=0.05)
        # The chorales are so few that they gain from a last round on their own.
        chorale_model = trained(f"chor{fold}", [item for item in allowed if item.row.style == "chor"], model, epochs=4)
        for name, (style, evidence) in FOLD_CONDITIONS.items():
            segmenter = Segmenter(model=chorale_model if style == "chor" else model, style=style)
            scored = [item for item in songs if item.row.fold == fold and item.row.style == style]
            outcomes[name] += run_trial(segmenter, hidden(scored, evidence))
    for name, results in outcomes.items():
        show(f"five folds, {name} ({len(results)} melodies)", results)


def henel_piece(line):
    """A melody from the four vectors. The commonest length of a bar stands in for the time signature."""
    piece = json.loads(line)
    lengths = [Fraction(length).limit_denominator(48) for length in piece["durations"]]
    times = list(accumulate(lengths, initial=0))
    barlines = [0, *(time for time, closes in zip(times[1:], piece["bars"]) if closes)]
    bar = Counter(b - a for a, b in pairwise(barlines)).most_common(1)[0][0]
    unit = max(bar.denominator, 1) * 4
    tokens = [token for token, pitch in enumerate(piece["notes"]) if pitch != REST and lengths[token]]
    lead = max(bar - barlines[1], 0)
    positions = [
        (times[token] - start + (lead if start == 0 else 0)) % bar
        for token in tokens
        for start in [max(barline for barline in barlines if barline <= times[token])]
    ]
    closing = [token for token, closes in enumerate(piece["phrases"]) if closes and token >= tokens[0]]
    record = {
        "id": piece["id"],
        "pitch": [piece["notes"][token] for token in tokens],
        "onset": [times[token] for token in tokens],
        "duration": [lengths[token] for token in tokens],
        "meter": f"{bar * unit // 4}/{unit}",
        "bar_position": positions,
        "phrase_ends": [sum(token <= end for token in tokens) - 1 for end in closing],
    }
    return Labelled(from_record(record), Row("henel", piece["id"], "henel"))


def henel(_, base):
    train, test = (
        list(map(henel_piece, (corpora() / "henel" / name).read_text().splitlines()))
        for name in ("train.jsonl", "test.jsonl")
    )
    model = trained("henel", train, base, epochs=14, learning_rate=0.003, weight_decay=0.05)
    outcomes = run_trial(Segmenter(model=model), test)
    show(f"Henel's test set ({len(test)} pieces), our rule", outcomes)
    with_last = [outcome._replace(counts=Counts(*(n + 1 for n in outcome.counts))) for outcome in outcomes]
    show("Henel's test set, last notes counted", with_last)


def adaptation(everything, base, split="test", **settings):
    """The base model has seen neither style. Five draws of 30 melodies each adapt it; the shipped model is the top."""
    for style in LEFT_OUT:
        own = [item for item in everything if item.row.style == style]
        train, test = ([item for item in own if item.row.split == name] for name in ("train", split))
        before = show(f"{style}, left out", run_trial(Segmenter(model=base), test))
        outcomes, started = [], time.process_time()
        for seed in range(5):
            model = fit("default", random.Random(seed).sample(train, 30), start=base, settings=settings)
            outcomes += run_trial(Segmenter(model=model), test)
        after = show(f"{style}, adapted on 30 ({(time.process_time() - started) / 5:.0f} s each)", outcomes)
        full = show(f"{style}, the shipped model", run_trial(Segmenter(), test))
        print(f"{style}: {(after - before) / (full - before):.0%} of the gap closed")


def main():
    CACHE.mkdir(parents=True, exist_ok=True)
    everything = hidden(labelled_corpora(), ["setting"])  # the papers hear one line
    scored_groups = {item.row.group for item in everything if item.row.fold}
    unrelated = [
        item
        for item in everything
        if item.row.split == "train" and item.row.style not in LEFT_OUT and item.row.group not in scored_groups
    ]
    base = trained("base", unrelated, epochs=14, teachers=0)
    for part in (folds, henel, adaptation):
        if part.__name__ in (sys.argv[2:] or [part.__name__]):
            part(everything, base)


if __name__ == "__main__":
    main()
