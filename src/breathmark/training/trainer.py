"""One default network with its optimisers, learning a batch at a time."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch.nn import functional

from breathmark.models.default import DefaultModel, log_odds
from breathmark.models.default.crf import Lattice, loss_and_gradient
from breathmark.models.default.features import Features, note_features
from breathmark.models.default.network import Sieve
from breathmark.models.default.notes import ABSENT, EVIDENCE, Notes
from breathmark.networks.recurrence import Array
from breathmark.training.augmentation import augment
from breathmark.training.divisions import as_dance_tunes
from breathmark.training.layers import PRECISION, Descent
from breathmark.training.network import Network, Shape
from breathmark.training.objective import USUAL_LENGTHS, levels_loss
from breathmark.training.recipe import Recipe
from breathmark.training.sampling import Excerpts, Pool

DANCE = "dance"
_STYLE_CHANCE = 0.25  # how often the network is told the style
_LEVELS_WEIGHT = 0.3
_SIEVE_WEIGHT = 0.2
_STYLE_WEIGHT = 0.15
_TEACHERS_SHARE = 0.7  # of a student's target; the labels are the rest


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
        self.afresh = start is None
        hidden = (recipe.first_hidden, *[recipe.hidden] * (recipe.layers - 1))
        shape = Shape.of(start.weights) if start else Shape(recipe.width, hidden, recipe.message, 0)
        shape = shape._replace(levels=len(USUAL_LENGTHS)) if recipe.renew or not start else shape
        self.network = Network(
            shape, sample_features(pool), header["features"], Sieve(*header["sieve"]), recipe.dropout
        )
        if start:
            self.network.take_over(start)
        self.descent = Descent(self.network, recipe.learning_rate, recipe.weight_decay, ("recurrences", "exchanges"))

    def _taught(self, notes: Notes, features: Features) -> tuple[Array, Array]:
        """For each note, the teachers' mean and its share. One that cannot hear an accompaniment has no say there."""
        alone = notes.evidence[:, EVIDENCE.index("accompaniment")] == ABSENT
        total, voices = np.zeros((2, notes.count))
        for teacher in self.teachers:
            fit = alone | ("accompaniment" in teacher.header["features"])
            total += fit * teacher.hear(notes, features)[0]
            voices += fit
        return total / np.maximum(voices, 1), _TEACHERS_SHARE * (voices > 0)

    def step(self, excerpts: Excerpts, done: float, random: np.random.Generator) -> float:
        """Learn from one batch when ``done`` of all training is over. Returns the loss for each note."""
        phrased, styles = self.pool.notes_of(excerpts), self.pool.styles[excerpts.melodies]
        preferred = self.pool.preferred[excerpts.melodies]
        if random.random() < self.recipe.dance_share and (dances := as_dance_tunes(*phrased, random)):
            phrased, styles = dances, np.full(len(dances[0].lengths), self.header["styles"].index(DANCE) + 1)
            preferred = np.ones(len(styles), bool)
        notes, ends = augment(*phrased, done, random)
        features = note_features(notes, styles * (random.random(len(styles)) < _STYLE_CHANCE))
        heard = self.network(notes, features, PRECISION)
        candidates, rows = heard.candidates, heard.candidates.rows
        taught, taught_share = self._taught(notes, features)
        shares = notes.spread(preferred) * (1 - taught_share), notes.spread(preferred) * taught_share
        lattice = Lattice(candidates, features, self.header["reach"])
        # Marks that the sieve dropped are left out.
        loss, gradient, chance = loss_and_gradient(
            lattice, heard.lengths.detach().numpy(), ends[rows], taught[rows], (shares[0][rows], shares[1][rows])
        )
        objective = (heard.lengths * torch.from_numpy(gradient).float()).sum()
        if len(heard.offsets) > 1:
            odds = heard.offsets + torch.from_numpy(log_odds(chance)).float()
            mean_lengths = notes.lengths / np.add.reduceat(ends, notes.starts)
            objective += _LEVELS_WEIGHT * levels_loss(odds, candidates, ends[rows], mean_lengths)
        if self.network.sifting.least:
            target = torch.from_numpy(ends + taught_share * (taught - ends)).float()
            missed = functional.binary_cross_entropy_with_logits(heard.sieve, target, reduction="sum")
            objective += _SIEVE_WEIGHT * missed
        if self.afresh:
            objective += _STYLE_WEIGHT * functional.cross_entropy(heard.style, torch.tensor(styles), reduction="sum")
        self.descent.step(objective / self.recipe.notes_per_batch, done)
        return loss / len(ends)
