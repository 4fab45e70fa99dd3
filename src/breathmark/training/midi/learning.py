"""How the tune's and the metre's networks draw their batches."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial

import numpy as np
import torch
from torch.nn import functional

from breathmark.networks.recurrence import Array
from breathmark.networks.tagger import Steps
from breathmark.training.layers import PRECISION, stored_weights
from breathmark.training.loop import Run, learn
from breathmark.training.recipe import Recipe
from breathmark.training.tagger import Network, Sample

UNKNOWN = -1
_ROUND = 256
_BATCHES = 100  # in an epoch


Example = tuple[str, Callable[[np.random.Generator], Sample]]  # a piece's corpus, and what draws samples from it


Corpora = Mapping[str, tuple[int, float]]  # every so many pieces of each, and its share of the samples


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


def fit_tagger(
    examples: Sequence[Example], shares: Corpora, classes: int, recipe: Recipe, run: Run
) -> dict[str, Array]:
    """A sample's targets are the class of each row, or `UNKNOWN`."""
    corpora, samplers = zip(*examples)
    counts = Counter(corpora)
    edges = np.cumsum([shares[corpus][1] / counts[corpus] for corpus in corpora])

    def draw(random: np.random.Generator) -> Sample:
        sample: Sample = samplers[edges.searchsorted(random.random() * edges[-1])](random)
        return sample

    def loss(network: Network, _: int, __: float, random: np.random.Generator) -> torch.Tensor:
        features, plan, truth = _batch(partial(draw, random), recipe.notes_per_batch)
        outputs = network(torch.from_numpy(features), plan, PRECISION)
        total = functional.cross_entropy(outputs, torch.from_numpy(truth), ignore_index=UNKNOWN, reduction="sum")
        return total / recipe.notes_per_batch

    build = partial(Network, draw(np.random.default_rng(0)), recipe.width, recipe.hidden, classes, recipe.dropout)
    return stored_weights(learn(build, lambda *_: range(_BATCHES), loss, recipe, ("recurrences", "perceptrons"), run))
