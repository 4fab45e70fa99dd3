"""The network of `breathmark.patterns.families.hearing` learns to tell each melody's variant from other melodies."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from breathmark.music.arrays import Integers, Runs, ranges
from breathmark.networks.recurrence import Array
from breathmark.patterns.compare.table import Stretches
from breathmark.patterns.families.features import Inputs, Notes, inputs_of
from breathmark.patterns.families.hearing import NOTE_SIZE
from breathmark.training import tagger
from breathmark.training.families.variation import varied
from breathmark.training.layers import PRECISION, stored_weights
from breathmark.training.loop import Run, learn
from breathmark.training.recipe import Recipe

RECIPE = Recipe(epochs=45, learning_rate=0.006, width=128, hidden=64)
_BATCHES = 100  # in an epoch
_STYLES, _PAIRS = 2, 32  # in a batch, and of each style
_UNLABELLED = 0.12  # what near copies and made-up variants count, beside a family that experts have named
_TRAITS = 128
_RIVALS = 4  # the melodies of a batch whose notes are compared with each one's, its own variant among them
_WHOLE_SHARPNESS, _NOTE_SHARPNESS, _NOTES_COUNT = 20, 33, 3
_EVEN, _SCALE_COUNTS = 0.65, 0.5


class Kin(NamedTuple):
    """Versions of one tune. A lone one is paired with itself, varied."""

    members: Sequence[int]
    style: str
    by_experts: bool


class _Network(tagger.Network):
    def __init__(self, sample: Inputs, recipe: Recipe) -> None:
        outputs = NOTE_SIZE + 1 + _TRAITS
        super().__init__(tagger.Sample(*sample), recipe.width, recipe.hidden, outputs, recipe.dropout)
        self.head.reset_parameters()
        self.whole = nn.Linear(_TRAITS, _TRAITS)

    def hear(self, notes: Notes) -> tuple[Tensor, Tensor, Tensor]:
        features, plan, lengths = inputs_of(notes)
        outputs, melody = self(torch.from_numpy(features), plan, PRECISION), torch.from_numpy(notes.runs.melody)

        def total(values: Tensor) -> Tensor:
            return values.new_zeros(len(notes.runs.lengths), *values.shape[1:]).index_add_(0, melody, values)

        weights = torch.from_numpy(lengths) * (outputs[:, NOTE_SIZE].sigmoid() + 1e-6)
        weights = weights / total(weights)[melody]
        traits = total(outputs[:, NOTE_SIZE + 1 :].relu().square() * weights[:, None])
        wholes = functional.normalize(self.whole((traits + 1e-4).sqrt()))
        return functional.normalize(outputs[:, :NOTE_SIZE]), weights, wholes


def _echoes(vectors: Tensor, weights: Tensor, runs: Runs, rivals: Integers) -> Tensor:
    """Each note's likest is found without gradients, which then flow through those pairs alone."""
    pairs = np.column_stack([np.repeat(np.arange(len(rivals)), rivals.shape[1]), rivals.ravel()])
    each, likest = [part.T for part in runs.split(vectors.detach().numpy().T)], list[Integers]()
    for one, other in pairs.tolist():
        likeness = each[one] @ each[other].T
        likest += runs.starts[other] + likeness.argmax(axis=1), runs.starts[one] + likeness.argmax(axis=0)
    sides = Runs(runs.lengths[pairs.ravel()])
    rows = torch.from_numpy(ranges(runs.starts[pairs.ravel()], sides.lengths))
    found = (vectors.index_select(0, rows) * vectors.index_select(0, torch.from_numpy(np.concatenate(likest)))).sum(1)
    totals = found.new_zeros(len(pairs)).index_add_(0, torch.from_numpy(sides.melody // 2), found * weights[rows] / 2)
    return totals.view(rivals.shape)


def _loss(network: _Network, notes: Notes) -> Tensor:
    """The melodies come in pairs of variants."""
    vectors, weights, wholes = network.hear(notes)
    partner = torch.arange(len(wholes)) ^ 1
    likeness = wholes @ wholes.T - 9 * torch.eye(len(wholes))
    rivals = (likeness.detach() + 9 * functional.one_hot(partner)).topk(_RIVALS).indices.numpy()
    log_odds = _NOTE_SHARPNESS * (_echoes(vectors, weights, notes.runs, rivals) - _EVEN)
    by_notes = -log_odds.log_softmax(dim=1)[:, 0].mean()
    # Ranking alone would let each style have its own scale.
    by_notes += (
        _SCALE_COUNTS * (functional.softplus(-log_odds[:, 0]) + functional.softplus(log_odds[:, 1:]).sum(1)).mean()
    )
    return functional.cross_entropy(_WHOLE_SHARPNESS * likeness, partner) + _NOTES_COUNT * by_notes


def fit(melodies: Stretches, kin: Sequence[Kin], recipe: Recipe, run: Run) -> dict[str, Array]:
    styles = [[each for each in kin if each.style == style] for style in sorted({each.style for each in kin})]
    # A large family has more to teach, but less than in proportion.
    shares = [np.array([len(k.members) ** 0.7 * (1 if k.by_experts else _UNLABELLED) for k in own]) for own in styles]
    totals = np.array([share.sum() for share in shares])

    def pairs(style: int, random: Generator) -> Iterator[Integers]:
        own, share = styles[style], shares[style]
        for family in random.choice(len(own), min(_PAIRS, len(own)), False, share / share.sum()):
            yield random.choice(own[family].members, 2, replace=len(own[family].members) == 1)

    def loss(network: _Network, _: int, __: float, random: Generator) -> Tensor:
        # Melodies of one style are the hard ones to tell apart.
        drawn = random.choice(len(styles), min(_STYLES, len(styles)), False, totals / totals.sum())
        chosen = np.concatenate([pair for style in drawn for pair in pairs(style, random)])
        return _loss(network, varied(melodies.pick(chosen), random))

    sample, inner = inputs_of(Notes.of(melodies.pick([0]))), ("perceptrons", "recurrences")
    return stored_weights(learn(lambda: _Network(sample, recipe), lambda *_: range(_BATCHES), loss, recipe, inner, run))
