"""The shipped model on one split: python benchmarks/accuracy.py [SPLIT [MODEL]]"""

import sys

import numpy as np

from breathmark import Segmenter
from breathmark.evaluation.corpus import Labelled
from breathmark.evaluation.trial import Evaluation, run_trial, score_of, scores_by_style
from breathmark.models.conditions import hiding
from timing import labelled_corpora

POORER = [
    ("dutch-vocal", "lyrics"),
    ("dutch-vocal", "typography"),
    ("hymn", "lyrics"),
    ("chorale", "signs"),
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
print(Evaluation(scores, []))

probability, truth = (np.concatenate([getattr(o, name) for o in outcomes]) for name in ("probability", "truth"))
print(f"\nOf notes given 0.75 to 0.85, {truth[np.abs(probability - 0.8) <= 0.05].mean():.1%} end a phrase.")
doubt = np.array([result.doubt for result in segmenter([item.melody.unmarked() for item in items])])
errors = np.array([o.counts.found + o.counts.marked - 2 * o.counts.hits for o in outcomes])
for name, fifth in (("most", np.argsort(-doubt)), ("least", np.argsort(doubt))):
    wrong = errors[fifth[: len(fifth) // 5]] > 0
    print(f"Of the fifth of melodies with the {name} doubt, {wrong.mean():.0%} have an error.")
