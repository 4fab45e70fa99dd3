"""An ordered set of readable rules, learned by RIPPER or written by a person."""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass

import numpy as np

from breathmark.descriptors.table import FEATURES
from breathmark.errors import BreathmarkError
from breathmark.models.base import Model, Scores, Settings, with_settings
from breathmark.models.ripper.learning import MINIMUM_COVER, OPTIMISATIONS, learn
from breathmark.models.ripper.reading import read_rules
from breathmark.models.ripper.rules import Condition, Rule, RuleSet
from breathmark.models.tabular import Lesson, Reading, refuse_ground_truth
from breathmark.music.melody import Melody
from breathmark.networks.recurrence import Array

_BOUNDARIES_FOR_EACH_COVERED = 20


class RuleModel(Model):
    name = "ripper"

    def __init__(self, rules: RuleSet, reading: Reading | None = None) -> None:
        for rule in rules:
            for condition in rule.conditions:
                refuse_ground_truth(condition.feature, f"line {condition.line}")
        self.rules, self.reading = rules, reading or Reading()

    def configured(self, settings: Settings) -> "RuleModel":
        model = copy(self)
        model.reading = with_settings(self.reading, settings, f"model {self.name}")
        return model

    def _deciding(self, melodies: Sequence[Melody]) -> Iterator[Array]:
        names = self.rules.features
        for values, starts in self.reading.rows(melodies, names):
            yield from np.split(self.rules.deciding(values, names), starts)

    def score(self, melodies: Sequence[Melody]) -> list[Scores]:
        probability = np.array([rule.probability for rule in self.rules])
        boundary = np.array([rule.boundary for rule in self.rules])
        return [Scores(probability[d], np.flatnonzero(boundary[d]).tolist()) for d in self._deciding(melodies)]

    def own_reasons(self, melody: Melody, ends: Sequence[int]) -> list[list[str]]:
        (decided,) = self._deciding([melody])
        fired = (self.rules[decided[end]] for end in ends)
        return [[f"rule {rule.name} fires: {rule.reason}"] if rule.boundary else [] for rule in fired]

    def to_bytes(self) -> bytes:
        return f"{self.rules}\n".encode()


def parse(data: bytes) -> RuleModel:
    return RuleModel(read_rules(data))


@dataclass(frozen=True)
class _Recipe(Lesson):
    minimum_cover: int = MINIMUM_COVER
    optimisations: int = OPTIMISATIONS

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.minimum_cover < 1 or not 0 <= self.optimisations <= 100:
            raise BreathmarkError("minimum_cover must be 1 or more, and optimisations from 0 to 100")


def nominal_sizes(names: Sequence[str]) -> list[int]:
    return [len(FEATURES[name].values or ()) for name in names]


def fit(melodies: Sequence[Melody], *, seed: int, settings: Settings, progress: bool) -> RuleModel:
    """The minimum cover is the paper's, unless there are too few boundaries for any rule to reach it."""
    boundaries = sum(len(melody.spans) - 1 for melody in melodies)
    cover = min(max(boundaries // _BOUNDARIES_FOR_EACH_COVERED, 2), MINIMUM_COVER)
    recipe = with_settings(_Recipe(minimum_cover=cover), settings, "training")
    names = recipe.names
    values, labels = recipe.drawn(melodies, seed)
    learned = learn(
        values,
        nominal_sizes(names),
        labels,
        seed=seed,
        minimum=recipe.minimum_cover,
        optimisations=recipe.optimisations,
    )
    if not learned:
        raise BreathmarkError(
            f"no rule holds for {recipe.minimum_cover} of the {boundaries:,} boundaries: "
            "give more melodies, or a lower --set minimum_cover=N"
        )
    rules = []
    for number, tests in enumerate([*learned, ()]):
        conditions = tuple(Condition(names[column], operator, value) for column, operator, value in tests)
        rules.append(Rule(str(number) if tests else "default", conditions, number < len(learned)))
        if not tests:
            break
    return RuleModel(RuleSet(rules).counted_on(values, names, labels), Reading(recipe.language))
