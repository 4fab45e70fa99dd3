"""The shipped model on one split: python benchmarks/accuracy.py [SPLIT [MODEL]]"""

import sys

import numpy as np

import whole_scores
from breathmark import Segmenter
from breathmark.evaluation.corpus import Labelled
from breathmark.evaluation.scoring import f1_interval, pooled
from breathmark.evaluation.trial import Evaluation, run_trial, score_of, scores_by_style
from breathmark.models.conditions import hiding
from timing import labelled_corpora

POORER = [
    ("dutch-vocal", "lyrics"),
    ("dutch-vocal", "typography"),
    ("hymn", "lyrics"),
    ("chorale", "setting"),
    ("dutch-instrumental", "signs"),
    ("german", "rests"),
    ("german", "metre"),
    ("german", "notation"),
]
split, model = [*sys.argv[1:], *["test", "default"][len(sys.argv) - 1 :]]
items = labelled_corpora(split)
segmenter = Segmenter(model=model)
outcomes = run_trial(segmenter, items)
scores = scores_by_style("as given", outcomes)
for style in sorted({item.row.style for item in items}):
    own = [item for item in items if item.row.style == style]
    scores.append(score_of("told the style", style, run_trial(Segmenter(model=model, style=style), own)))
for style, evidence in POORER:
    poorer = [Labelled(hiding(melody, [evidence]), row) for melody, row in items if row.style == style]
    scores.append(score_of(f"no {evidence}", style, run_trial(segmenter, poorer)))
lieder = list(whole_scores.lieder(split))
for name, hidden in ("no lyrics", ["lyrics"]), ("no typography", ["typography"]):
    poorer = [Labelled(hiding(melody, hidden), row) for melody, row in lieder]
    scores.append(score_of(name, "lied", run_trial(segmenter, poorer)))
if band := list(whole_scores.band(split)):
    scores.append(score_of("no lyrics", "band", run_trial(segmenter, band)))
print(Evaluation(scores, []))

movements = list(whole_scores.classical(split))
found = segmenter([item.melody.unmarked() for item, _ in movements])
counts = [whole_scores.classical_counts(i.melody, labels, r.phrase_ends) for (i, labels), r in zip(movements, found)]
low, high = f1_interval(counts, [item.row.group for item, _ in movements], 0)
print(
    f"\nThe analysts' phrases in {len(counts)} classical movements: F1 {pooled(counts).f1:.3f} ({low:.3f}-{high:.3f})"
)

probability, truth = (np.concatenate([getattr(o, name) for o in outcomes]) for name in ("probability", "truth"))
print(f"\nOf notes given 0.75 to 0.85, {truth[np.abs(probability - 0.8) <= 0.05].mean():.1%} end a phrase.")
doubt = np.array([result.doubt for result in segmenter([item.melody.unmarked() for item in items])])
errors = np.array([o.counts.found + o.counts.marked - 2 * o.counts.hits for o in outcomes])
for name, fifth in (("most", np.argsort(-doubt)), ("least", np.argsort(doubt))):
    wrong = errors[fifth[: len(fifth) // 5]] > 0
    print(f"Of the fifth of melodies with the {name} doubt, {wrong.mean():.0%} have an error.")
