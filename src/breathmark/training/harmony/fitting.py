"""Training the two networks, one after the other."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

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
from breathmark.networks.tagger import Steps
from breathmark.training.harmony.augmentation import varied
from breathmark.training.harmony.targets import UNKNOWN, Example, targets
from breathmark.training.layers import PRECISION, Descent, dropped, stored_weights
from breathmark.training.tagger import Network, Sample

# Cadences and phrases are rare, so their losses are small beside those of the chords.
_WEIGHTS = {"cadence": 5.0, "type": 4.0, "arrival": 3.0, "start": 3.0, "root": 0.5}
_OTHER_WEIGHT = 0.3
_CHORALES_SHARE = 0.5  # in each version, since all are in one style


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


_Loss = Callable[[Tensor, Tensor, list[Sample]], Tensor]  # from the outputs, the targets and the excerpts


def _cut(whole: Sample, first: int, stop: int, copies: int) -> Sample:
    """Some rows of each of the ``copies`` that lie end to end."""
    features = whole.features.reshape(copies, len(whole.targets), -1)[:, first:stop]
    insides = (firsts[(firsts > first) & (firsts < stop)] - first for firsts, *_ in whole.plan)
    plan = [Steps.of(np.append(0, inside), copies, stop - first) for inside in insides]
    return Sample(features.reshape(copies * (stop - first), -1), plan, whole.targets[first:stop])


def _batches(wholes: list[Sample], recipe: Recipe, random: Generator) -> Iterator[list[Sample]]:
    """Excerpts in batches of one size, for which PyTorch then keeps its kernels."""
    spans = []
    for whole in wholes:
        length = len(whole.targets)
        cuts = np.arange(random.integers(recipe.excerpt), length, recipe.excerpt)
        edges = [0, *cuts[(cuts > recipe.excerpt // 3) & (cuts < length - recipe.excerpt // 3)].tolist(), length]
        spans += [(whole, first, stop) for first, stop in pairwise(edges)]
    batch: list[Sample] = []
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


def _fitted(name: str, versions: list[list[Sample]], recipe: Recipe, outputs: int, loss_of: _Loss) -> dict[str, Array]:
    """Each epoch takes the next of the ``versions``, each of which holds every score."""
    torch.manual_seed(recipe.seed)
    random = np.random.default_rng(recipe.seed)
    network = Network(versions[0][0], recipe.width, recipe.hidden, outputs, recipe.dropout)
    descent = Descent(network, recipe.learning_rate, recipe.weight_decay, ("embedding", "perceptrons", "recurrences"))
    for epoch in range(recipe.epochs):
        batches = list(_batches(versions[epoch % len(versions)], recipe, random))
        for number, batch in enumerate(batches):
            features, plan, truth = Sample.joined(batch)
            shown = dropped(torch.from_numpy(features).to(PRECISION), recipe.feature_dropout)
            loss = loss_of(network(shown, plan, PRECISION), torch.from_numpy(truth), batch)
            descent.step(loss, (epoch + number / len(batches)) / recipe.epochs)
    return {f"{name}.{part}": array for part, array in stored_weights(network).items()}


def _key_loss(outputs: Tensor, truth: Tensor, batch: list[Sample]) -> Tensor:
    excerpts = torch.split(outputs, [len(excerpt.features) for excerpt in batch])
    scores = torch.cat([each.view(12, -1, 2).permute(1, 2, 0).flatten(1) for each in excerpts])
    return functional.cross_entropy(scores, truth)


def _cadence_loss(outputs: Tensor, truth: Tensor, batch: list[Sample]) -> Tensor:
    total = outputs.new_zeros(())
    for name, scores, answers in zip(HEADS, torch.split(outputs, list(HEADS.values()), dim=1), truth.T):
        # Classes come first, which is several times faster for so few.
        logs = scores.T.contiguous().log_softmax(dim=0)
        loss = functional.nll_loss(logs.T, answers, ignore_index=UNKNOWN, reduction="sum")
        total = total + _WEIGHTS.get(name, _OTHER_WEIGHT) * loss
    return total / len(outputs)


def _halved(features: Array) -> Array:
    return torch.from_numpy(features).half().numpy()


def _for_keys(examples: Sequence[Example], random: Generator) -> list[Sample]:
    """One version of the examples for the first network."""
    version = []
    for texture, labels in examples:
        if len(labels.keys):
            slices = Slices(varied(texture, random))
            keys = labels.keys[labels.chord_at(slices.time[slices.beats])]
            version.append(Sample(_halved(key_features(slices)), key_steps(slices), keys))
    return version


def _for_cadences(examples: Sequence[Example], keys: dict[str, Array], random: Generator) -> list[Sample]:
    """One version for the second network, which learns from the first one's keys, mistakes and all."""
    first = tagger.Network(keys, "keys.")
    version = []
    for texture, labels in examples:
        slices = Slices(varied(texture, random))
        [heard] = heard_keys(first, [slices])
        truth = targets(slices, labels, heard.argmax(axis=1))
        version.append(Sample(_halved(cadence_features(slices, heard)), cadence_steps(slices), truth))
    return version


def fit(examples: list[Example], chorales: list[Example], first: Recipe, second: Recipe) -> dict[str, Array]:
    """The weights of both networks."""
    random = np.random.default_rng(second.seed)
    keys = _fitted("keys", [_for_keys(examples, random) for _ in range(first.versions)], first, 2, _key_loss)
    versions = [
        _for_cadences(examples + [each for each in chorales if random.random() < _CHORALES_SHARE], keys, random)
        for _ in range(min(second.versions, second.epochs))
    ]
    return keys | _fitted("cadences", versions, second, sum(HEADS.values()), _cadence_loss)
