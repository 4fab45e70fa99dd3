"""A random forest over van Kranenburg's features."""

from collections.abc import Sequence
from copy import copy
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from breathmark.descriptors.table import FEATURES
from breathmark.errors import BreathmarkError
from breathmark.models.base import Model, Scores, Settings, with_settings
from breathmark.models.tabular import Lesson, Reading, refuse_ground_truth
from breathmark.music.melody import Melody
from breathmark.networks.storage import Stored, pack
from breathmark.networks.trees import MOST_TREES, TREES, Trees, grow


@dataclass(frozen=True)
class _Options(Reading):
    threshold: float = 0.35

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 0 <= self.threshold <= 1:
            raise BreathmarkError("the threshold must be from 0 to 1")


class ForestModel(Model):
    name = "forest"

    def __init__(self, trees: Trees, header: dict[str, Any]) -> None:
        self.trees, self.header = trees, header
        self.features: list[str] = list(header["features"])
        self.options = _Options(str(header["language"]), float(header["threshold"]))
        self.threshold = self.options.threshold

    def configured(self, settings: Settings) -> "ForestModel":
        model = copy(self)
        model.options = with_settings(self.options, settings, f"model {self.name}")
        model.threshold = model.options.threshold
        return model

    def score(self, melodies: Sequence[Melody]) -> list[Scores]:
        tables = self.options.rows(melodies, self.features)
        return [Scores(part) for values, starts in tables for part in np.split(self.trees.probability(values), starts)]

    def to_bytes(self) -> bytes:
        return pack("forest", self.header | asdict(self.options), self.trees._asdict())


def load(stored: Stored) -> ForestModel:
    model = ForestModel(Trees(**stored.arrays), stored.header)
    if len(model.features) > len(FEATURES):
        raise ValueError("there are too many features")
    for name in model.features:
        refuse_ground_truth(FEATURES[name].name)
    model.trees.check(len(model.features))
    return model


@dataclass(frozen=True)
class _Recipe(Lesson, _Options):
    trees: int = TREES
    min_leaf: int = 5

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 1 <= self.trees <= MOST_TREES or self.min_leaf < 1:
            raise BreathmarkError(f"trees must be from 1 to {MOST_TREES:,}, and min_leaf 1 or more")


def fit(melodies: Sequence[Melody], *, seed: int, settings: Settings, progress: bool) -> ForestModel:
    recipe = with_settings(_Recipe(), settings, "training")
    values, labels = recipe.drawn(melodies, seed)
    trees = Trees.of(grow(values, labels, trees=recipe.trees, min_leaf=recipe.min_leaf, seed=seed))
    header = asdict(recipe) | {"features": recipe.names, "seed": seed, "melodies": len(melodies)}
    return ForestModel(trees, header)
