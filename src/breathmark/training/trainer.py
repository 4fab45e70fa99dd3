"""One default network with its optimisers, learning a batch at a time."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch.nn import functional

from breathmark.models.default import DefaultModel, Hierarchy
from breathmark.models.default.crf import Lattice
from breathmark.models.default.features import Features, note_features
from breathmark.models.default.notes import ABSENT, EVIDENCE, Notes
from breathmark.training.augmentation import augment
from breathmark.training.divisions import as_dance_tunes
from breathmark.training.layers import PRECISION, Descent
from breathmark.training.network import Network, Shape
from breathmark.training.objective import USUAL_LENGTHS, Lesson, gradient
from breathmark.training.recipe import Recipe
from breathmark.training.sampling import Excerpts, Pool

DANCE = "dance"
_STYLE_CHANCE = 0.25  # how often the network is told the style
_SIEVE_WEIGHT = 0.4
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
        self.adapting = bool(start and not teachers)
        hidden = (recipe.first_hidden, *[recipe.hidden] * (recipe.layers - 1))
        shape = Shape.of(start.weights) if start else Shape(recipe.width, hidden, recipe.message, 0)
        shape = shape if self.adapting else shape._replace(levels=len(USUAL_LENGTHS))
        self.network = Network(shape, sample_features(pool), header["features"], header["sieve"], recipe.dropout)
        if start:
            self.network.take_over(start)
        self.descent = Descent(self.network, recipe.learning_rate, recipe.weight_decay, ("recurrences", "exchanges"))

    def _lessons(self, notes: Notes, features: Features) -> Iterator[Lesson]:
        """One from the teachers of each kind. Those that cannot hear an accompaniment teach only lines without one."""
        kinds = {bool(teacher.header["sieve"]) for teacher in self.teachers}
        alone = notes.evidence[notes.starts, EVIDENCE.index("accompaniment")] == ABSENT
        for kind in sorted(kinds):
            teachers = [teacher for teacher in self.teachers if bool(teacher.header["sieve"]) == kind]
            heard = [teacher.hierarchy(notes, features) for teacher in teachers]
            fit = alone | ("accompaniment" in teachers[0].header["features"])
            yield Lesson(
                Hierarchy(*(np.mean(each, axis=0) for each in zip(*heard))), fit * _TEACHERS_SHARE / len(kinds)
            )

    def step(self, excerpts: Excerpts, done: float, random: np.random.Generator) -> float:
        """Learn from one batch when ``done`` of all training is over. Returns the loss for each note."""
        phrased, styles = self.pool.notes_of(excerpts), self.pool.styles[excerpts.melodies]
        preferred = self.pool.preferred[excerpts.melodies]
        if random.random() < self.recipe.dance_share and (dances := as_dance_tunes(*phrased, random)):
            phrased, styles = dances, np.full(len(dances[0].lengths), self.header["styles"].index(DANCE) + 1)
            preferred = np.ones(len(styles), bool)
        notes, ends = augment(*phrased, done, random)
        features = note_features(notes, styles * (random.random(len(styles)) < _STYLE_CHANCE))
        heard, lessons = self.network(notes, features, PRECISION), list(self._lessons(notes, features))
        outputs = heard.lengths, heard.offsets, heard.wanted * torch.from_numpy(preferred)
        lengths, offsets, wanted = (output.detach().numpy() for output in outputs)
        lattice = Lattice(heard.candidates, features, self.header["reach"])
        loss, *gradients = gradient(lattice, (lengths, offsets, wanted), notes, ends, lessons)
        objective = torch.stack(
            [(out * torch.from_numpy(by).float()).sum() for out, by in zip(outputs, gradients)]
        ).sum()
        if self.header["sieve"]:
            taught = (notes.spread(share) * (lesson.overall(notes) - ends) for lesson, share in lessons)
            target = torch.from_numpy(ends + sum(taught, np.zeros(len(ends)))).float()
            objective += _SIEVE_WEIGHT * functional.binary_cross_entropy_with_logits(
                heard.sieve, target, reduction="sum"
            )
        if not self.adapting:
            objective += _STYLE_WEIGHT * functional.cross_entropy(
                heard.style, torch.from_numpy(styles), reduction="sum"
            )
        self.descent.step(objective / self.recipe.notes_per_batch, done)
        return loss / len(ends)
