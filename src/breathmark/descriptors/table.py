"""Features as a table: a row for each note, and a column for each feature."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from breathmark.descriptors.catalogue import FEATURES, NEEDS_PHRASES, SUBSETS, Feature, choose_features
from breathmark.descriptors.idyom import Listener, shipped_listener
from breathmark.descriptors.lyrics import language_code
from breathmark.descriptors.sources import DECIMALS, SOURCES, Sources
from breathmark.errors import BreathmarkError
from breathmark.music.arrays import Flags, Floats, Integers
from breathmark.music.melody import Melody

__all__ = ["FEATURES", "NEEDS_PHRASES", "SUBSETS", "Feature", "FeatureTable", "choose_features", "feature_table"]


@dataclass
class FeatureTable:
    names: tuple[str, ...]
    values: Floats  # NaN is missing, and a nominal value is its place in `Feature.values`
    melody: Integers  # each row's melody
    note: Integers  # and its note in that melody
    labels: Flags  # whether a marked phrase ends with that note; false throughout an unmarked melody

    def __len__(self) -> int:
        return len(self.note)

    def column(self, name: str) -> Floats:
        return self.values[:, self.names.index(name)]

    def only(self, names: Sequence[str]) -> "FeatureTable":
        return replace(self, names=tuple(names), values=self.values[:, list(map(self.names.index, names))])

    def where(self, rows: Flags | Integers) -> "FeatureTable":
        return FeatureTable(self.names, self.values[rows], self.melody[rows], self.note[rows], self.labels[rows])

    def complete(self) -> "FeatureTable":
        """The rows in which no value is missing."""
        return self.where(np.isnan(self.values).sum(axis=1) == 0)


def feature_table(
    melodies: Sequence[Melody],
    names: Iterable[str],
    *,
    paper_rows: bool = False,
    language: str | None = None,
    idyom: Listener | None = None,
    information_content: Sequence[Floats] | None = None,
) -> FeatureTable:
    """These features of these melodies; with ``paper_rows``, from each one's third note to its last but one.

    The language of lyrics is guessed for each melody unless it is given. Information content comes from the shipped
    IDyOM, unless another is given, or the values themselves, an array a melody. Only the features in
    `NEEDS_PHRASES` see phrase marks, and they are missing in an unmarked melody.
    """
    names = tuple(names)
    if unknown := [name for name in names if name not in FEATURES]:
        raise BreathmarkError(f"there is no feature called {unknown[0]!r}")
    if not melodies:
        return FeatureTable(names, np.empty((0, len(names))), np.empty(0, int), np.empty(0, int), np.empty(0, bool))

    def surprise() -> Floats:
        given = information_content
        return np.concatenate((idyom or shipped_listener()).information_content(melodies) if given is None else given)

    notes = Sources(melodies)
    notes.language, notes.surprise = language_code(language), surprise
    rows = np.flatnonzero((notes.index >= 2) & (notes.remaining >= 1)) if paper_rows else slice(None)
    note = notes.index[rows]
    values = np.empty((len(note), len(names)), order="F")
    computed: dict[str, Floats] = {}
    for column, feature in enumerate(map(FEATURES.__getitem__, names)):
        if feature.source not in computed:
            computed[feature.source] = np.asarray(SOURCES[feature.source](notes), float).round(DECIMALS)
        source = computed[feature.source]
        if feature.is_change:
            source = np.sign(source - notes.shifted(source, -1)) + 1
        values[:, column] = notes.shifted(source, feature.offset)[rows]
    return FeatureTable(names, values, notes.melody[rows], note, notes.phrase_end[rows] == 1)
