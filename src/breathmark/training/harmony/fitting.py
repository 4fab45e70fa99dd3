"""Training the two networks, one after the other."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import pairwise

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from breathmark.evaluation.analyses import Labels
from breathmark.harmony.features import cadence_features, cadence_steps, key_features, key_steps
from breathmark.harmony.model import heard_keys
from breathmark.harmony.outputs import HEADS
from breathmark.harmony.slices import Slices
from breathmark.harmony.texture import Texture
from breathmark.networks import tagger
from breathmark.networks.recurrence import Array
from breathmark.networks.tagger import Steps, softmax
from breathmark.training.harmony.augmentation import varied
from breathmark.training.harmony.targets import Example, targets
from breathmark.training.layers import PRECISION, dropped, stored_weights
from breathmark.training.loop import Run, learn
from breathmark.training.recipe import Recipe
from breathmark.training.tagger import Network, Sample

# Cadences and phrases are rare, so their losses are small beside those of the chords.
_WEIGHTS = {"cadence": 5.0, "type": 4.0, "arrival": 3.0, "start": 3.0, "root": 0.5}
_OTHER_WEIGHT = 0.3
_CHORALES_SHARE, _SONGS_SHARE = 0.5, 0.6  # in each version; all chorales are in one style
_VERSIONS = 8  # of each score, differently varied; each epoch takes the next
_FEATURE_DROPOUT = 0.6  # of the recipe's
_KEY_EXCERPT, _CADENCE_EXCERPT = 128, 384  # rows
_TOGETHER = 10  # scores that go through a network at once
_INNER = "embedding", "perceptrons", "recurrences"
# On `dev`, average precision is about 0.775 for a teacher, whether wider or longer trained, 0.80 for six together, and
# 0.81 for this student. It is 0.80 without the songs, and 0.785 with a teacher's dropout and a share of 0.6.
KEYS = Recipe(
    epochs=5, learning_rate=0.006, weight_decay=0.2, dropout=0.05, notes_per_batch=12 * 512, width=32, hidden=24
)
TEACHER = Recipe(epochs=18, learning_rate=0.006, weight_decay=0.4, dropout=0.25, notes_per_batch=4096, width=96)
STUDENT = replace(TEACHER, epochs=24, weight_decay=0.1, dropout=0.1, teachers_share=0.8)


def _cut(whole: Sample, first: int, stop: int, copies: int) -> Sample:
    """Some rows of each of the ``copies`` that lie end to end."""
    features = whole.features.reshape(copies, len(whole.targets), -1)[:, first:stop]
    insides = (firsts[(firsts > first) & (firsts < stop)] - first for firsts, *_ in whole.plan)
    plan = [Steps.of(np.append(0, inside), copies, stop - first) for inside in insides]
    return Sample(features.reshape(copies * (stop - first), -1), plan, whole.targets[first:stop])


def _batches(wholes: list[Sample], excerpt: int, rows: int, random: Generator) -> Iterator[list[Sample]]:
    """Excerpts in batches of one size, for which PyTorch then keeps its kernels."""
    spans = []
    for whole in wholes:
        length = len(whole.targets)
        cuts = np.arange(random.integers(excerpt), length, excerpt)
        edges = [0, *cuts[(cuts > excerpt // 3) & (cuts < length - excerpt // 3)].tolist(), length]
        spans += [(whole, first, stop) for first, stop in pairwise(edges)]
    batch: list[Sample] = []
    room = rows
    for index in random.permutation(len(spans)):
        whole, first, stop = spans[index]
        copies = len(whole.features) // len(whole.targets)
        while first < stop:
            taken = min(stop - first, room // copies)
            batch.append(_cut(whole, first, first + taken, copies))
            first, room = first + taken, room - copies * taken
            if not room:
                yield batch
                batch, room = [], rows


def _fitted(
    version_of: Callable[[int], list[Sample]],
    excerpt: int,
    outputs: int,
    loss: Callable[[Network, list[Sample]], Tensor],
    recipe: Recipe,
    run: Run,
) -> dict[str, Array]:
    versions = cache(version_of)
    network = learn(
        lambda: Network(versions(0)[0], recipe.width, recipe.hidden, outputs, recipe.dropout),
        lambda epoch, random: list(_batches(versions(epoch % _VERSIONS), excerpt, recipe.notes_per_batch, random)),
        lambda network, batch, *_: loss(network, batch),
        recipe,
        _INNER,
        run,
    )
    return stored_weights(network)


def _key_loss(network: Network, batch: list[Sample]) -> Tensor:
    features, plan, truth = Sample.joined(batch)
    outputs = network(torch.from_numpy(features).to(PRECISION), plan, PRECISION)
    excerpts = torch.split(outputs, [len(excerpt.features) for excerpt in batch])
    scores = torch.cat([each.view(12, -1, 2).permute(1, 2, 0).flatten(1) for each in excerpts])
    return functional.cross_entropy(scores, torch.from_numpy(truth))


def _cadence_loss(network: Network, batch: list[Sample]) -> Tensor:
    """A row's targets say how much each answer of each head counts."""
    features, plan, wanted = Sample.joined(batch)
    shown = dropped(torch.from_numpy(features).to(PRECISION), _FEATURE_DROPOUT * network.dropout)
    # Classes come first, which is several times faster for so few.
    heads = torch.split(network(shown, plan, PRECISION).T.contiguous(), list(HEADS.values()))
    logs = torch.cat([scores.log_softmax(dim=0) for scores in heads])
    return -(logs.T * torch.from_numpy(wanted)).sum() / len(features)


def _halved(features: Array) -> Array:
    return torch.from_numpy(features).half().numpy()


def _wanted(truth: Array | None, opinions: Sequence[Array], teachers_share: float) -> Array:
    """The labels, and the mean of the teachers' answers, each with its share and the weight of its head."""
    taught = 0 if not opinions else 1 if truth is None else teachers_share
    heard = [np.split(scores, np.cumsum(list(HEADS.values()))[:-1], axis=1) for scores in opinions]
    means = [np.mean([softmax(each[head]) for each in heard], axis=0) if heard else 0 for head in range(len(HEADS))]
    columns = []
    for head, ((name, size), mean) in enumerate(zip(HEADS.items(), means)):
        given = 0 if truth is None else truth[:, head, None] == np.arange(size)
        if name == "type" and heard:  # it is asked only where there is a cadence
            mean = mean * np.asarray(means[0])[:, 1:]
        columns.append(_WEIGHTS.get(name, _OTHER_WEIGHT) * ((1 - taught) * given + taught * mean))
    return np.hstack(columns, dtype=np.float16)


def fit_keys(examples: Sequence[Example], recipe: Recipe, run: Run) -> dict[str, Array]:
    def version(number: int) -> list[Sample]:
        random, samples = np.random.default_rng([recipe.seed, number]), []
        for texture, labels in examples:
            if len(labels.keys):
                slices = Slices(varied(texture, random))
                keys = labels.keys[labels.chord_at(slices.time[slices.beats])]
                samples.append(Sample(_halved(key_features(slices)), key_steps(slices), keys))
        return samples

    return {f"keys.{name}": array for name, array in _fitted(version, _KEY_EXCERPT, 2, _key_loss, recipe, run).items()}


def fit_cadences(
    examples: Sequence[Example],
    keys: dict[str, Array],
    recipe: Recipe,
    run: Run,
    teachers: Sequence[tagger.Network] = (),
    songs: Sequence[Texture] = (),
) -> dict[str, Array]:
    """The weights of both networks. The second learns from the first one's ``keys``, mistakes and all.

    The ``songs`` have no labels but those that the ``teachers`` give them.
    """
    first = tagger.Network(keys, "keys.")

    def samples(group: Sequence[tuple[Slices, Labels | None]]) -> Iterator[Sample]:
        pieces = [slices for slices, _ in group]
        heard = heard_keys(first, pieces)
        features, plans = list(map(cadence_features, pieces, heard)), list(map(cadence_steps, pieces))
        opinions = [teacher.each(features, plans) for teacher in teachers]
        for index, (slices, labels) in enumerate(group):
            truth = labels and targets(slices, labels, heard[index].argmax(axis=1))
            wanted = _wanted(truth, [each[index] for each in opinions], recipe.teachers_share)
            yield Sample(_halved(features[index]), plans[index], wanted)

    def version(number: int) -> list[Sample]:
        random = np.random.default_rng([recipe.seed, number])
        chosen: list[tuple[Texture, Labels | None]] = [
            *(each for each in examples if len(each.labels.chords) or random.random() < _CHORALES_SHARE),
            *((song, None) for song in songs if random.random() < _SONGS_SHARE),
        ]
        pieces = [(Slices(varied(texture, random)), labels) for texture, labels in chosen]
        return [sample for at in range(0, len(pieces), _TOGETHER) for sample in samples(pieces[at : at + _TOGETHER])]

    weights = _fitted(version, _CADENCE_EXCERPT, sum(HEADS.values()), _cadence_loss, recipe, run)
    return keys | {f"cadences.{name}": array for name, array in weights.items()}
