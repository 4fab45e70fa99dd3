"""The loop in which the tune's and the metre's networks learn."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch.nn import functional
from tqdm import trange

from breathmark.networks.recurrence import Array
from breathmark.networks.tagger import Steps
from breathmark.training.layers import PRECISION, Descent, stored_weights
from breathmark.training.tagger import Network, Sample

UNKNOWN = -1
_ROUND = 256


Example = tuple[str, Callable[[np.random.Generator], Sample]]  # a piece's corpus, and what draws samples from it


class Recipe(NamedTuple):
    corpora: Mapping[str, tuple[int, float]]  # every so many pieces of each, and its share of the samples
    width: int
    hidden: int
    classes: int
    steps: int
    rows: int  # the fewest in a batch
    rate: float = 0.004
    dropout: float = 0.04


def some_rows(count: int, length: int, random: np.random.Generator) -> Array:
    """A run of at most this length, from anywhere among ``count`` rows."""
    start = int(random.integers(max(count - length, 0) + 1))
    return np.arange(start, min(start + length, count))


def _batch(draw: Callable[[], Sample], rows: int) -> Sample:
    """Samples end to end. Blank rows round the size up, since few sizes keep PyTorch's kernels cached."""
    samples, size = [], 0
    while size < rows:
        samples.append(draw())
        size += len(samples[-1].targets)
    blank = 1 + (-size - 1) % _ROUND
    features = np.zeros((blank, samples[0].features.shape[1]), np.float32)
    one_step = [Steps.of(np.zeros(1, int))] * len(samples[0].plan)
    return Sample.joined([*samples, Sample(features, one_step, np.full(blank, UNKNOWN, np.int64))])


def learn(examples: Sequence[Example], recipe: Recipe) -> dict[str, Array]:
    """A sample's targets are the class of each row, or `UNKNOWN`."""
    random = np.random.default_rng(0)
    corpora, samplers = zip(*examples)
    counts = Counter(corpora)
    edges = np.cumsum([recipe.corpora[corpus][1] / counts[corpus] for corpus in corpora])

    def draw() -> Sample:
        return samplers[edges.searchsorted(random.random() * edges[-1])](random)

    torch.manual_seed(0)
    network = Network(draw(), recipe.width, recipe.hidden, recipe.classes, recipe.dropout)
    descent = Descent(network, recipe.rate, 0.05, ("recurrences", "perceptrons"))
    for step in trange(recipe.steps, disable=None):
        features, plan, classes = _batch(draw, recipe.rows)
        outputs = network(torch.from_numpy(features), plan, PRECISION)
        loss = functional.cross_entropy(outputs, torch.from_numpy(classes), ignore_index=UNKNOWN, reduction="sum")
        descent.step(loss / recipe.rows, step / recipe.steps)
    return stored_weights(network)
