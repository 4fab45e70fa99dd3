"""Logistic regression, for the few parameters that turn a model's scores into probabilities."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

_MOST_STEPS = 60


def logistic(inputs: Floats, weights: Floats) -> Floats:
    # A matrix product would round differently in batches of different sizes.
    return 0.5 + 0.5 * np.tanh((inputs * weights).sum(axis=1) / 2)


def fit_logistic(
    inputs: Floats, truth: NDArray[Any], prior: Floats, caution: float = 1.0, importance: Floats | float = 1.0
) -> Floats:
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
