"""The loop in which the tune's and the metre's networks learn."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, Protocol, TypeVar

import numpy as np
import torch
from torch.nn import functional
from tqdm import trange

from breathmark.networks.recurrence import Array
from breathmark.networks.tagger import Steps
from breathmark.training.layers import PRECISION, Descent
from breathmark.training.tagger import Network, Shape

UNKNOWN = -1
_ROUND = 256


class _FromCorpus(Protocol):
    @property
    def corpus(self) -> str: ...


_Example = TypeVar("_Example", bound=_FromCorpus)


class Sample(NamedTuple):
    features: Array
    plan: list[Steps]
    classes: Array  # of each row, or UNKNOWN


class Recipe(NamedTuple):
    width: int
    hidden: int
    classes: int
    steps: int
    rows: int  # the fewest in a batch
    rate: float = 0.004
    dropout: float = 0.04


def _batch(draw: Callable[[], Sample], rows: int) -> Sample:
    """Samples end to end. Blank rows round the size up, since few sizes keep PyTorch's kernels cached."""
    samples, starts = [], [0]
    while starts[-1] < rows:
        samples.append(draw())
        starts.append(starts[-1] + len(samples[-1].classes))
    blank = 1 + (-starts[-1] - 1) % _ROUND
    one_step = [Steps(np.zeros(1, int), np.ones(1, int))] * len(samples[0].plan)
    samples.append(
        Sample(np.zeros((blank, samples[0].features.shape[1]), np.float32), one_step, np.full(blank, UNKNOWN))
    )
    plan = []
    for layer in zip(*(sample.plan for sample in samples)):
        firsts = np.concatenate([steps.firsts + start for steps, start in zip(layer, starts)])
        orders = [
            np.arange(len(each.classes)) if steps.order is None else steps.order for steps, each in zip(layer, samples)
        ]
        order = np.concatenate([order + start for order, start in zip(orders, starts)])
        plan.append(Steps(firsts, np.concatenate([steps.lengths for steps in layer]), order))
    features, _, classes = zip(*samples)
    return Sample(np.concatenate(features), plan, np.concatenate(classes).astype(np.int64))


def learn(
    examples: Sequence[_Example],
    shares: Mapping[str, tuple[int, float]],
    sample: Callable[[_Example, np.random.Generator], Sample],
    recipe: Recipe,
) -> dict[str, Array]:
    """Each corpus gives its share of the samples, which is the second of its two numbers."""
    random = np.random.default_rng(0)
    corpora = [example.corpus for example in examples]
    counts = {corpus: corpora.count(corpus) for corpus in shares}
    edges = np.cumsum([shares[corpus][1] / counts[corpus] for corpus in corpora])

    def draw() -> Sample:
        return sample(examples[edges.searchsorted(random.random() * edges[-1])], random)

    torch.manual_seed(0)
    features, plan, _ = draw()
    network = Network(Shape(features.shape[1], recipe.width, recipe.hidden, len(plan), recipe.classes), recipe.dropout)
    descent = Descent(network, recipe.rate, 0.05, ("recurrences", "perceptrons"))
    for step in trange(recipe.steps, disable=None):
        features, plan, classes = _batch(draw, recipe.rows)
        outputs = network(torch.from_numpy(features), plan, PRECISION)
        loss = functional.cross_entropy(outputs, torch.from_numpy(classes), ignore_index=UNKNOWN, reduction="sum")
        descent.step(loss / recipe.rows, step / recipe.steps)
    return descent.weights()
