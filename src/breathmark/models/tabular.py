"""What the rule set and the forest share: both judge each note by its row of van Kranenburg's features."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from breathmark.descriptors.lyrics import language_code
from breathmark.descriptors.table import FEATURES, NEEDS_PHRASES, choose_features, feature_table
from breathmark.errors import BreathmarkError
from breathmark.models.conditions import hiding
from breathmark.music.arrays import Flags, Floats, Integers, portions
from breathmark.music.melody import Melody

DECIMALS = 6  # as in Weka's rules, so that a printed threshold is exact
_NOTES_AT_ONCE = 20_000


@dataclass(frozen=True)
class Reading:
    language: str = ""  # of the lyrics; guessed for each melody if empty

    def __post_init__(self) -> None:
        language_code(self.language or None)

    def rows(self, melodies: Sequence[Melody], names: Sequence[str]) -> Iterator[tuple[Floats, list[int]]]:
        """The rows of many melodies at a time, and where each melody but the first starts among them."""
        for some in portions(melodies, _NOTES_AT_ONCE):
            table = feature_table(some, names, language=self.language or None)
            yield table.values.round(DECIMALS), np.flatnonzero(table.note == 0)[1:].tolist()

    def examples(
        self, melodies: Sequence[Melody], names: Sequence[str], choose: Callable[[int], Integers] = np.arange
    ) -> tuple[Floats, Flags]:
        """Rows, and whether a phrase ends with each. ``choose`` picks from a melody's notes, less its last."""
        tables = (rows for values, starts in self.rows(melodies, names) for rows in np.split(values, starts))
        values, labels = [], []
        for melody, rows in zip(melodies, tables):
            notes = choose(len(melody) - 1)
            values.append(rows[notes])
            labels.append(np.isin(notes, melody.phrase_ends or ()))
        return np.concatenate(values), np.concatenate(labels)


@dataclass(frozen=True)
class Lesson(Reading):
    """Which rows and columns a model learns from."""

    features: str = ""  # by default all that need no labels, but for information content, which is slow
    hide: float = 0.0  # the chance that a melody loses its metre, and the chance that it loses its lyrics
    max_notes: int = 0  # of one melody, so that long ones do not swamp the rest; 0 is all

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 0 <= self.hide <= 1 or self.max_notes < 0:
            raise BreathmarkError("hide must be from 0 to 1, and max_notes 0 or more")
        for name in self.names:
            refuse_ground_truth(name)

    @property
    def names(self) -> tuple[str, ...]:
        if self.features:
            return choose_features(self.features)
        return tuple(n for n, f in FEATURES.items() if n not in NEEDS_PHRASES and f.source != "informationcontent")

    def drawn(self, melodies: Sequence[Melody], seed: int) -> tuple[Floats, Flags]:
        """The examples to learn from."""
        random = np.random.default_rng(seed)
        shown = [hiding(m, [what for what in ("metre", "lyrics") if random.random() < self.hide]) for m in melodies]
        limit = self.max_notes
        return self.examples(shown, self.names, lambda count: random.permutation(count)[: limit or None])


def refuse_ground_truth(name: str, place: str | None = None) -> None:
    if name in NEEDS_PHRASES:
        raise BreathmarkError(f"{name} is computed from the true phrases, so it cannot be used to find them", place)
