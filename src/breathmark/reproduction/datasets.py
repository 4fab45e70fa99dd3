"""Van Kranenburg's three sets of melodies, and their features under each protocol."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np
import orjson

from breathmark.analysis.batch import Batch
from breathmark.descriptors.idyom import cross_validated_information
from breathmark.descriptors.table import FEATURES, FeatureTable, feature_table
from breathmark.errors import BreathmarkError
from breathmark.evaluation.corpus import Labelled, load_labelled
from breathmark.evaluation.folds import PAPERS_FOLDS, assign_folds, cross_validated
from breathmark.evaluation.splits import read_splits
from breathmark.models import Model
from breathmark.models.conditions import without_typography
from breathmark.music.arrays import Floats
from breathmark.music.melody import Melody
from breathmark.networks.recurrence import Array
from breathmark.reproduction.cache import fingerprint
from breathmark.training.fitting import fit

_CORPORA = {"MTC": "mtc", "EFSC": "essen", "CHOR": "chorales"}


class Dataset:
    """Everything is made when first asked for, so that a cached run reads no melody."""

    def __init__(self, corpora: Path, name: str, seed: int, jobs: int | None) -> None:
        self.corpora, self.name, self.seed, self.jobs = corpora, name, seed, jobs
        self.splits = corpora / "splits.csv"
        self._fitted: dict[str, list[tuple[Model, list[int]]]] = {}

    @cached_property
    def files(self) -> list[Path]:
        corpus = _CORPORA[self.name]
        rows = (row for row in read_splits(self.splits).rows if row.corpus == corpus and row.fold)
        if not (files := sorted(self.corpora / corpus / f"{row.id}.krn" for row in rows)):
            raise BreathmarkError(f"no melody of {corpus} has a fold", source=str(self.splits))
        return files

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint([self.splits, *self.files])

    @cached_property
    def items(self) -> list[Labelled]:
        """Without capitals and punctuation, which the paper did not see."""
        batch = Batch(self.files, jobs=self.jobs, on_remark=lambda _: None)  # the table lists more than these
        items = load_labelled(batch, self.splits)
        if batch.problems:
            raise batch.problems[0]
        return [Labelled(without_typography(melody), row) for melody, row in items]

    @property
    def melodies(self) -> list[Melody]:
        return [item.melody for item in self.items]

    @cached_property
    def folds(self) -> Array:
        """Each melody's fold under our protocol."""
        return np.array(assign_folds(self.items, PAPERS_FOLDS, self.seed))

    def held_out(self, model: str) -> list[tuple[Model, list[int]]]:
        """For each of our folds, a model fitted to the others, and the fold's melodies."""

        def learn(rest: list[int]) -> Model:
            return fit(model, [self.items[index] for index in rest], seed=self.seed)

        if model not in self._fitted:
            self._fitted[model] = list(cross_validated(range(len(self.items)), self.folds, learn))
        return self._fitted[model]

    @cached_property
    def corpus_wide_information(self) -> list[Floats]:
        return cross_validated_information(self.melodies, seed=self.seed)

    def _table(self, information: list[Floats], *, paper_rows: bool) -> FeatureTable:
        return feature_table(
            self.melodies, FEATURES, paper_rows=paper_rows, language="nl", information_content=information
        )

    @cached_property
    def their_table(self) -> FeatureTable:
        return self._table(self.corpus_wide_information, paper_rows=True)

    @cached_property
    def our_table(self) -> FeatureTable:
        """Every note but each melody's last. IDyOM has heard no melody of the same fold."""
        information: dict[int, Floats] = {}
        for idyom, held in self.held_out("idyom"):
            information |= zip(held, idyom.listener.information_content([self.items[i].melody for i in held]))  # type: ignore[attr-defined]
        table = self._table([information[index] for index in sorted(information)], paper_rows=False)
        return table.where(np.roll(table.note, -1) > 0)

    def authors_file(self, feature: str) -> Path:
        name = f"mtc-{feature}" if self.name == "MTC" else f"{self.name.lower()}-features"
        return self.corpora / "ismir2020" / f"{name}.jsonl"

    def authors_values(self, feature: str) -> list[Floats | None]:
        """His own ``grouper`` or ``informationcontent``; None for a melody whose notes have changed since."""
        path = self.authors_file(feature)
        try:
            records = map(orjson.loads, path.read_bytes().splitlines())
            given = {r["id"].removesuffix("-sop"): np.array(r["features"][feature], float) for r in records}
        except (ValueError, LookupError, TypeError):
            raise BreathmarkError(f"the file does not hold the author's {feature} values", source=str(path)) from None
        return [given[m.id] if len(given.get(m.id, ())) == len(m) else None for m in self.melodies]

    @cached_property
    def table_with_authors_grouper(self) -> FeatureTable:
        table = replace(self.their_table, values=self.their_table.values.copy())
        for melody, ends in enumerate(self.authors_values("grouper")):
            if ends is not None:
                rows = slice(*table.melody.searchsorted([melody, melody + 1]))
                for feature in (feature for feature in FEATURES.values() if feature.source == "grouper"):
                    table.column(feature.name)[rows] = np.append(ends, np.nan)[table.note[rows] + feature.offset]
        return table
