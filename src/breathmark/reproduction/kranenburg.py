"""Tables 1 to 4 of van Kranenburg (2020), under his protocol and ours."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from breathmark.descriptors.table import SUBSETS, FeatureTable
from breathmark.evaluation.corpus import group_of
from breathmark.evaluation.folds import melody_folds, stratified_folds
from breathmark.evaluation.scoring import Counts
from breathmark.reproduction import earlier, published
from breathmark.reproduction.cache import Cache, fingerprint
from breathmark.reproduction.datasets import Dataset
from breathmark.reproduction.learners import Learner
from breathmark.reproduction.results import Figure, Size

_HIS_GROUPER = "with the author's Grouper values, from an estimated metre, in the place of ours"
_HIS_IDYOM = "with the author's information content in the place of ours"


def _fractions(hundredths: Sequence[int]) -> tuple[float, ...]:
    return tuple(value / 100 for value in hundredths)


def _by_their_folds(learner: Learner, table: FeatureTable) -> Counts:
    rows = table.only(learner.features)
    if learner.name == "ripper":
        return learner.cross_validated(rows, stratified_folds(rows.labels, learner.seed))
    rows = rows.complete()
    return learner.cross_validated(rows, melody_folds(rows.melody, learner.seed))


def _by_our_folds(learner: Learner, dataset: Dataset) -> Counts:
    rows = dataset.our_table.only(learner.features)
    return learner.cross_validated(rows, dataset.folds[rows.melody])


class Experiments:
    def __init__(self, corpora: Path, cache: Cache, jobs: int | None) -> None:
        self.cache, self.jobs = cache, jobs
        self.sets = {name: Dataset(corpora, name, cache.seed, jobs) for name in published.SETS}

    def _cell(self, dataset: Dataset, key: Sequence[str], compute: Callable[[], Counts]) -> Counts:
        return Counts(*self.cache.counts([dataset.name, *key, dataset.fingerprint], compute))

    def _learner(self, name: str, subset: str) -> Learner:
        return Learner(name, SUBSETS[subset], self.cache.seed, self.jobs)

    def table_1(self) -> Iterator[Size]:
        def sizes(dataset: Dataset) -> tuple[int, int, int]:
            return len(dataset.items), dataset.their_table.labels.sum(), len(dataset.their_table)

        for name, dataset in self.sets.items():
            ours = self.cache.counts([name, "sizes", dataset.fingerprint], partial(sizes, dataset))
            for row in zip(("melodies", "boundaries", "5-grams"), published.TABLE_1[name], ours):
                yield Size("1", name, *row)

    def _learned(self, table: str, dataset: Dataset, model: str, subset: str, paper: Sequence[int]) -> Figure:
        learner = self._learner(model, subset)
        theirs = self._cell(dataset, [model, subset, "theirs"], lambda: _by_their_folds(learner, dataset.their_table))
        ours = self._cell(dataset, [model, subset, "ours"], partial(_by_our_folds, learner, dataset))
        figure = Figure(table, dataset.name, model, subset, _fractions(paper), theirs, ours)
        if not figure.agrees and "grouperthird" in learner.features:
            self._control(
                figure, _HIS_GROUPER, "grouper", lambda: _by_their_folds(learner, dataset.table_with_authors_grouper)
            )
        return figure

    def _control(self, figure: Figure, change: str, authors_feature: str, compute: Callable[[], Counts]) -> None:
        """Show the cause of a difference, by running the cell again on values from the author's own files."""
        dataset = self.sets[figure.dataset]
        key = [figure.model, figure.variant, change, fingerprint([dataset.authors_file(authors_feature)])]
        figure.controls[change] = self._cell(dataset, key, compute)

    def table_2(self) -> Iterator[Figure]:
        for name, dataset in self.sets.items():
            for subset, papers in published.TABLE_2[name].items():
                for model, paper in zip(published.LEARNERS, papers):
                    yield self._learned("2", dataset, model, subset, paper)

    def _earlier(self, dataset: Dataset, model: str, paper: Sequence[int]) -> Figure:
        theirs = self._cell(dataset, [model, "theirs"], partial(earlier.as_published, dataset, model))
        ours = self._cell(dataset, [model, "ours"], partial(earlier.on_our_folds, dataset, model))
        figure = Figure("3", dataset.name, model, "", _fractions(paper), theirs, ours)
        if not figure.agrees and model == "grouper":
            self._control(figure, _HIS_GROUPER, "grouper", partial(earlier.authors_grouper, dataset))
        if not figure.agrees and model == "idyom":
            self._control(figure, _HIS_IDYOM, "informationcontent", partial(earlier.authors_idyom, dataset))
        return figure

    def table_3(self) -> Iterator[Figure]:
        for name, dataset in self.sets.items():
            for model, paper in zip(published.LEARNERS, published.TABLE_2[name][published.ELEMENTARY]):
                yield self._learned("3", dataset, model, published.ELEMENTARY, paper)
            for model, paper in zip(published.EARLIER, published.TABLE_3[name]):
                yield self._earlier(dataset, model, paper)

    def _crossed(self, source: Dataset, target: Dataset, paper: Sequence[int]) -> Figure:
        learner = self._learner("forest", published.ELEMENTARY)

        def theirs() -> Counts:
            return learner.tried(*(d.their_table.only(learner.features).complete() for d in (source, target)))

        def ours() -> Counts:
            training, scored = (d.our_table.only(learner.features) for d in (source, target))
            scored_groups = set(map(group_of, target.items))
            unrelated = np.array([group_of(item) not in scored_groups for item in source.items])
            return learner.tried(training.where(unrelated[training.melody]), scored)

        counts = (self._cell(target, ["from", source.fingerprint, run.__name__], run) for run in (theirs, ours))
        return Figure("4", target.name, "forest", f"from {source.name}", _fractions(paper), next(counts), next(counts))

    def table_4(self) -> Iterator[Figure]:
        for name, source in self.sets.items():
            for target, paper in zip(self.sets.values(), published.TABLE_4[name]):
                if target is source:
                    figure = self._learned("4", source, "forest", published.ELEMENTARY, paper)
                    yield replace(figure, variant=f"from {name}")
                else:
                    yield self._crossed(source, target, paper)
