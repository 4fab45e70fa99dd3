"""One default network with its optimisers, learning a batch at a time."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch.nn import functional

from breathmark.models.default import DefaultModel
from breathmark.models.default.crf import lattice, loss_and_gradient, marginals
from breathmark.models.default.features import Features, note_features
from breathmark.models.default.notes import Notes
from breathmark.networks.recurrence import Array
from breathmark.training.augmentation import augment
from breathmark.training.divisions import as_dance_tunes
from breathmark.training.layers import PRECISION, Descent
from breathmark.training.network import Network, Shape, padded
from breathmark.training.recipe import Recipe
from breathmark.training.sampling import Excerpts, Pool

_STYLE_CHANCE = 0.25  # how often the network is told the style
_AID_WEIGHT = 0.15
_TEACHERS_SHARE = 0.6  # of a student's target; the labels are the rest
_GRID = (8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 384)


def shape_of(weights: Mapping[str, Array]) -> Shape:
    layers = sum(name.endswith(".merge.weight") for name in weights)
    width, both_ways = weights["recurrences.0.merge.weight"].shape
    return Shape(width, both_ways // 2, layers, len(weights["exchanges.0.message.weight"]))


class Trainer:
    def __init__(
        self, pool: Pool, recipe: Recipe, start: DefaultModel | None, teachers: Sequence[DefaultModel], dance_style: int
    ) -> None:
        self.pool, self.recipe, self.teachers, self.dance_style = pool, recipe, teachers, dance_style
        self.aided = start is None
        sample = note_features(pool.notes.take(np.arange(1), np.array([1])), np.zeros(1, int))
        shape = shape_of(start.weights) if start else Shape(recipe.width, recipe.hidden, recipe.layers, recipe.message)
        self.network = Network(shape, sample.vocabulary, len(sample.partners), recipe.dropout)
        if start:
            weights = {name: torch.from_numpy(array.astype(np.float32)) for name, array in start.weights.items()}
            self.network.load_state_dict(weights, strict=False)
        self.descent = Descent(self.network, recipe.learning_rate, recipe.weight_decay, ("recurrences", "exchanges"))

    def _taught(self, notes: Notes, features: Features) -> Array | None:
        """The teachers' part of the target."""
        lattices = [lattice(teacher.network(notes, features), notes, features) for teacher in self.teachers]
        if not lattices:
            return None
        return _TEACHERS_SHARE * np.mean([marginals(each.scores, notes).phrases for each in lattices], axis=0)

    def step(self, excerpts: Excerpts, done: float, random: np.random.Generator) -> float:
        """Learn from one batch when ``done`` of all training is over. Returns the loss for each note."""
        phrased, styles = self.pool.notes_of(excerpts), self.pool.styles[excerpts.melodies]
        if random.random() < self.recipe.dance_share and (dances := as_dance_tunes(*phrased, random)):
            phrased, styles = dances, np.full(len(dances[0].lengths), self.dance_style)
        notes, ends = augment(*phrased, random)
        told = random.random(len(styles)) < _STYLE_CHANCE
        features = note_features(notes, styles * told)
        batch = padded(notes, features)
        outputs = self.network(batch, PRECISION)
        loss, gradient = loss_and_gradient(
            outputs.crf.detach().numpy(), notes, features, ends, self._taught(notes, features)
        )
        objective = (outputs.crf * torch.from_numpy(gradient.astype(np.float32))).sum()
        if self.aided:
            truth = torch.from_numpy(ends).float()[:, None].expand_as(outputs.early)
            aid = functional.binary_cross_entropy_with_logits(outputs.early, truth, reduction="sum")
            aid += functional.cross_entropy(outputs.style[: len(styles)], torch.from_numpy(styles), reduction="sum")
            objective += _AID_WEIGHT * aid
        self.descent.step(objective / self.recipe.notes_per_batch, done)
        return loss / len(ends)
