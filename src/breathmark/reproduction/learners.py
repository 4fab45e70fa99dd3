"""RIPPER and the forest on tables of features, with the paper's settings."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from breathmark.descriptors.table import FeatureTable
from breathmark.evaluation.scoring import Counts, pooled
from breathmark.models.ripper import nominal_sizes
from breathmark.models.ripper.learning import deciding_rule, learn
from breathmark.music.arrays import Flags
from breathmark.networks.recurrence import Array
from breathmark.networks.trees import grow


def tally(found: Flags, marked: Flags) -> Counts:
    return Counts(int((found & marked).sum()), int(found.sum()), int(marked.sum()))


class Learner(NamedTuple):
    name: str
    features: Sequence[str]
    seed: int
    jobs: int | None

    def tried(self, training: FeatureTable, scored: FeatureTable) -> Counts:
        if self.name == "ripper":
            rules = learn(training.values, nominal_sizes(self.features), training.labels, seed=self.seed)
            return tally(deciding_rule(rules, scored.values) < len(rules), scored.labels)
        forest = grow(training.values, training.labels, seed=self.seed, jobs=self.jobs)
        return tally(forest.predict(scored.values), scored.labels)

    def cross_validated(self, rows: FeatureTable, folds: Array) -> Counts:
        return pooled(self.tried(rows.where(folds != held), rows.where(folds == held)) for held in np.unique(folds))
