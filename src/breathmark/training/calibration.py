"""Making the default model's probabilities honest, on melodies that it did not learn from."""

from collections.abc import Sequence

import numpy as np

from breathmark.evaluation.corpus import Labelled
from breathmark.evaluation.scoring import pooled
from breathmark.evaluation.trial import run_trial
from breathmark.models.default import DefaultModel
from breathmark.networks.logistic import fit_calibration
from breathmark.phrases.segmenter import Segmenter

_CAUTION = 100.0
_THRESHOLDS = 0.31, 0.34, 0.37, 0.4, 0.43, 0.46


def calibrate(model: DefaultModel, items: Sequence[Labelled]) -> DefaultModel:
    """Fit a slope and a shift to the log odds, with styles balanced as in training."""
    raw = DefaultModel(model.weights, model.header | {"calibration": [1, 0]})
    outcomes = run_trial(Segmenter(model=raw), items)
    probability = np.concatenate([outcome.probability for outcome in outcomes])
    truth = np.concatenate([outcome.truth for outcome in outcomes])
    styles = np.repeat([o.item.row.style for o in outcomes], [len(o.truth) for o in outcomes])
    _, style_of, sizes = np.unique(styles, return_inverse=True, return_counts=True)
    weight = (sizes.mean() / sizes[style_of]) ** 0.5

    open_question = (probability > 1e-4) & (probability < 1 - 1e-6)
    line = fit_calibration(probability[open_question], truth[open_question], _CAUTION, weight[open_question])
    return DefaultModel(model.weights, model.header | {"calibration": line})


def with_best_threshold(model: DefaultModel, items: Sequence[Labelled]) -> DefaultModel:
    """Of a calibrated model, the one that gives the best F1."""
    models = [DefaultModel(model.weights, model.header | {"threshold": threshold}) for threshold in _THRESHOLDS]
    return max(models, key=lambda each: pooled([o.counts for o in run_trial(Segmenter(model=each), items)]).f1)
