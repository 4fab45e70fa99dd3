"""Logistic regression, for the few parameters that turn a model's scores into probabilities."""

import numpy as np

from breathmark.networks.recurrence import Array

_MOST_STEPS = 60
_SURE = 1e-3


def sigmoid(log_odds: Array) -> Array:
    return 0.5 + 0.5 * np.tanh(log_odds / 2)


def bounded_log_odds(chances: Array) -> Array:
    bounded = chances.clip(_SURE, 1 - _SURE)
    return np.log(bounded / (1 - bounded))


def logistic(inputs: Array, weights: Array) -> Array:
    # A matrix product would round differently in batches of different sizes.
    return sigmoid((inputs * weights).sum(axis=1))


def fit_logistic(
    inputs: Array, truth: Array, prior: Array, caution: Array | float = 1, importance: Array | float = 1
) -> Array:
    """Weights for the columns of ``inputs``, pulled towards ``prior`` by ``caution``. Rows count by ``importance``."""
    weights, pull = prior.astype(float), caution * np.eye(len(prior))
    for _ in range(_MOST_STEPS):  # Newton's method, in half steps so that it cannot overshoot
        guess = logistic(inputs, weights)
        curvature = (inputs.T * (importance * guess * (1 - guess))) @ inputs + pull
        step = np.linalg.solve(curvature, inputs.T @ (importance * (guess - truth)) + pull @ (weights - prior))
        weights -= step / 2
        if np.abs(step).max() < 1e-7:
            break
    return weights.round(4)


def fit_offset_logistic(log_odds: Array, inputs: Array, truth: Array, prior: Array, caution: float) -> Array:
    """Weights for columns that are added to given log odds."""
    held = np.append(1e12, np.full(len(prior), caution))
    return fit_logistic(np.column_stack([log_odds, inputs]), truth, np.append(1, prior), held)[1:]


def with_log_odds(chance: Array) -> Array:
    """The inputs of a calibration, which is a slope and a shift."""
    return np.column_stack([np.log(chance / (1 - chance)), np.ones(len(chance))])


def fit_calibration(chance: Array, truth: Array, caution: float = 1, importance: Array | float = 1) -> list[float]:
    """Pulled towards leaving the chances as they are."""
    return fit_logistic(with_log_odds(chance), truth, np.array([1, 0]), caution, importance).tolist()
