"""One default network, and what it is to learn from each batch."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch.nn import functional

from breathmark.models.default import DefaultModel, log_odds
from breathmark.models.default.crf import Lattice, loss_and_gradient
from breathmark.models.default.features import Features, note_features
from breathmark.models.default.network import Sieve
from breathmark.training.augmentation import augment
from breathmark.training.layers import PRECISION
from breathmark.training.network import Network, Shape
from breathmark.training.objective import USUAL_LENGTHS, levels_loss
from breathmark.training.recipe import Recipe
from breathmark.training.sampling import Excerpts, Pool

_STYLE_CHANCE = 0.25  # how often the network is told the style
_DANCE_CHANCE = 0.5  # how often a melody in four-bar phrases is then called a dance
_LEVELS_WEIGHT = 0.3
_SIEVE_WEIGHT = 0.2
_STYLE_WEIGHT = 0.15


def sample_features(pool: Pool) -> Features:
    return note_features(pool.notes.take(np.arange(1), np.array([1])), np.zeros(1, int))


class Trainer:
    def __init__(
        self,
        pool: Pool,
        recipe: Recipe,
        header: Mapping[str, Any],
        start: DefaultModel | None,
        teachers: Sequence[DefaultModel],
    ) -> None:
        self.pool, self.recipe, self.header, self.teachers = pool, recipe, header, teachers
        self.start = start

    def network(self) -> Network:
        recipe, start = self.recipe, self.start
        hidden = (recipe.first_hidden, *[recipe.hidden] * (recipe.layers - 1))
        shape = Shape.of(start.weights) if start else Shape(recipe.width, hidden, recipe.message, len(USUAL_LENGTHS))
        sieve = Sieve(*self.header["sieve"])
        network = Network(shape, sample_features(self.pool), self.header["features"], sieve, recipe.dropout)
        if start:
            network.load_state_dict({name: torch.tensor(array) for name, array in start.weights.items()}, strict=False)
        return network

    def loss(self, network: Network, excerpts: Excerpts, done: float, random: np.random.Generator) -> torch.Tensor:
        """Of one batch, when ``done`` of all training is over. Only its gradient has a meaning."""
        phrased, styles = self.pool.notes_of(excerpts), self.pool.styles[excerpts.melodies]
        preferred = self.pool.preferred[excerpts.melodies]
        notes, ends = augment(*phrased, done, random)
        told = np.where(random.random(len(styles)) < _DANCE_CHANCE, self.pool.as_dances[excerpts.melodies], styles)
        features = note_features(notes, told * (random.random(len(styles)) < _STYLE_CHANCE))
        heard = network(notes, features, PRECISION)
        candidates, rows = heard.candidates, heard.candidates.rows
        # Over many batches, one teacher at a time teaches what their mean would.
        taught, taught_share = ends.astype(float), np.zeros(len(ends))
        if self.teachers:
            taught_share = notes.spread(np.where(self.pool.disputed[excerpts.melodies], 1, self.recipe.teachers_share))
            taught = self.teachers[int(random.integers(len(self.teachers)))].hear(notes, features)[0]
        shares = notes.spread(preferred) * (1 - taught_share), notes.spread(preferred) * taught_share
        lattice = Lattice(candidates, features, self.header["reach"])
        # Marks that the sieve dropped are left out.
        _, gradient, chance = loss_and_gradient(
            lattice, heard.lengths.detach().numpy(), ends[rows], taught[rows], (shares[0][rows], shares[1][rows])
        )
        objective = (heard.lengths * torch.from_numpy(gradient).float()).sum()
        if len(heard.offsets) > 1:
            odds = heard.offsets + torch.from_numpy(log_odds(chance)).float()
            mean_lengths = notes.lengths / np.add.reduceat(ends, notes.starts)
            objective += _LEVELS_WEIGHT * levels_loss(odds, candidates, ends[rows], mean_lengths)
        if network.sifting.least:
            target = torch.from_numpy(ends + taught_share * (taught - ends)).float()
            missed = functional.binary_cross_entropy_with_logits(heard.sieve, target, reduction="sum")
            objective += _SIEVE_WEIGHT * missed
        if not self.start:
            objective += _STYLE_WEIGHT * functional.cross_entropy(heard.style, torch.tensor(styles), reduction="sum")
        total: torch.Tensor = objective / self.recipe.notes_per_batch
        return total
