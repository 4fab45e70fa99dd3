"""Training the two networks, one after the other."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from breathmark.harmony.features import cadence_features, cadence_steps, key_features, key_steps
from breathmark.harmony.model import heard_keys
from breathmark.harmony.outputs import HEADS
from breathmark.harmony.slices import Slices
from breathmark.networks import tagger
from breathmark.networks.recurrence import Array
from breathmark.networks.tagger import Steps, joined_plan
from breathmark.training.harmony.augmentation import varied
from breathmark.training.harmony.targets import UNKNOWN, Example, targets
from breathmark.training.layers import PRECISION, Descent, dropped
from breathmark.training.tagger import Network, Shape

# Cadences and phrases are rare, so their losses are small beside those of the chords.
_WEIGHTS = {"cadence": 5.0, "type": 4.0, "arrival": 3.0, "start": 3.0, "root": 0.5}
_OTHER_WEIGHT = 0.3


@dataclass(frozen=True)
class Recipe:
    epochs: int
    versions: int  # of each score, differently varied
    width: int
    hidden: int
    dropout: float
    feature_dropout: float
    weight_decay: float
    rows: int  # in a batch
    excerpt: int  # rows
    learning_rate: float = 0.006
    seed: int = 0


KEYS = Recipe(5, 3, width=32, hidden=24, dropout=0.05, feature_dropout=0, weight_decay=0.2, rows=12 * 512, excerpt=128)
CADENCES = Recipe(
    18, 6, width=96, hidden=48, dropout=0.25, feature_dropout=0.15, weight_decay=0.4, rows=4096, excerpt=384
)


class Excerpt(NamedTuple):
    features: Array
    targets: Array
    plan: list[Steps]


def _cut(whole: Excerpt, first: int, stop: int, copies: int) -> Excerpt:
    """Some rows of each of the ``copies`` that lie end to end."""
    features = whole.features.reshape(copies, len(whole.targets), -1)[:, first:stop]
    plan = []
    for firsts, *_ in whole.plan:
        inside = np.append(0, firsts[(firsts > first) & (firsts < stop)] - first)
        plan.append(Steps((inside + (stop - first) * np.arange(copies)[:, None]).ravel(), np.full(copies, len(inside))))
    return Excerpt(features.reshape(copies * (stop - first), -1), whole.targets[first:stop], plan)


def _batches(wholes: list[Excerpt], recipe: Recipe, random: Generator) -> Iterator[list[Excerpt]]:
    """Excerpts in batches of one size, for which PyTorch then keeps its kernels."""
    spans = []
    for whole in wholes:
        length = len(whole.targets)
        cuts = np.arange(random.integers(recipe.excerpt), length, recipe.excerpt)
        edges = [0, *cuts[(cuts > recipe.excerpt // 3) & (cuts < length - recipe.excerpt // 3)].tolist(), length]
        spans += [(whole, first, stop) for first, stop in pairwise(edges)]
    batch: list[Excerpt] = []
    room = recipe.rows
    for index in random.permutation(len(spans)):
        whole, first, stop = spans[index]
        copies = len(whole.features) // len(whole.targets)
        while first < stop:
            taken = min(stop - first, room // copies)
            batch.append(_cut(whole, first, first + taken, copies))
            first, room = first + taken, room - copies * taken
            if not room:
                yield batch
                batch, room = [], recipe.rows


def _fitted(
    versions: Sequence[list[Excerpt]], recipe: Recipe, outputs: int, loss_of: Callable[[Tensor, list[Excerpt]], Tensor]
) -> dict[str, Array]:
    """Each epoch takes the next of the ``versions``, each of which holds every score."""
    torch.manual_seed(recipe.seed)
    random = np.random.default_rng(recipe.seed)
    sample = versions[0][0]
    shape = Shape(sample.features.shape[1], recipe.width, recipe.hidden, len(sample.plan), outputs)
    network = Network(shape, recipe.dropout)
    descent = Descent(network, recipe.learning_rate, recipe.weight_decay, ("embedding", "perceptrons", "recurrences"))
    for epoch in range(recipe.epochs):
        batches = list(_batches(versions[epoch % len(versions)], recipe, random))
        for number, batch in enumerate(batches):
            features = torch.cat([torch.from_numpy(excerpt.features) for excerpt in batch]).to(PRECISION)
            plan = joined_plan([excerpt.plan for excerpt in batch], [len(excerpt.features) for excerpt in batch])
            loss = loss_of(network(dropped(features, recipe.feature_dropout), plan, PRECISION), batch)
            descent.step(loss, (epoch + number / len(batches)) / recipe.epochs)
    return descent.weights()


def _truth(batch: list[Excerpt]) -> Tensor:
    return torch.from_numpy(np.concatenate([excerpt.targets for excerpt in batch]))


def _key_loss(outputs: Tensor, batch: list[Excerpt]) -> Tensor:
    excerpts = torch.split(outputs, [len(excerpt.features) for excerpt in batch])
    scores = torch.cat([each.view(12, -1, 2).permute(1, 2, 0).flatten(1) for each in excerpts])
    return functional.cross_entropy(scores, _truth(batch))


def _cadence_loss(outputs: Tensor, batch: list[Excerpt]) -> Tensor:
    total = outputs.new_zeros(())
    for name, scores, truth in zip(HEADS, torch.split(outputs, list(HEADS.values()), dim=1), _truth(batch).T):
        # Classes come first, which is several times faster for so few.
        logs = scores.T.contiguous().log_softmax(dim=0)
        loss = functional.nll_loss(logs.T, truth, ignore_index=UNKNOWN, reduction="sum")
        total = total + _WEIGHTS.get(name, _OTHER_WEIGHT) * loss
    return total / len(outputs)


def _halved(features: Array) -> Array:
    return torch.from_numpy(features).half().numpy()


def for_keys(examples: Sequence[Example], random: Generator) -> list[Excerpt]:
    """One version of the examples for the first network."""
    version = []
    for texture, labels in examples:
        if len(labels.keys):
            slices = Slices(varied(texture, random))
            keys = labels.keys[labels.chord_at(slices.time[slices.beats])]
            version.append(Excerpt(_halved(key_features(slices)), keys, key_steps(slices)))
    return version


def for_cadences(examples: Sequence[Example], keys: dict[str, Array], random: Generator) -> list[Excerpt]:
    """One version for the second network, which learns from the first one's keys, mistakes and all."""
    first = tagger.Network(keys, "keys.")
    version = []
    for texture, labels in examples:
        slices = Slices(varied(texture, random))
        [heard] = heard_keys(first, [slices])
        truth = targets(slices, labels, heard.argmax(axis=1))
        version.append(Excerpt(_halved(cadence_features(slices, heard)), truth, cadence_steps(slices)))
    return version


def fit_keys(versions: Sequence[list[Excerpt]], recipe: Recipe = KEYS) -> dict[str, Array]:
    return {f"keys.{name}": array for name, array in _fitted(versions, recipe, 2, _key_loss).items()}


def fit_cadences(versions: Sequence[list[Excerpt]], recipe: Recipe = CADENCES) -> dict[str, Array]:
    weights = _fitted(versions, recipe, sum(HEADS.values()), _cadence_loss)
    return {f"cadences.{name}": array for name, array in weights.items()}
