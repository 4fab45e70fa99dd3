"""The earlier models of Table 3: in the paper's corpus-wide forms, and as breathmark runs them."""

from collections.abc import Iterable, Sequence

import numpy as np

from breathmark.descriptors.idyom import peak_ends
from breathmark.descriptors.lbdm import top_share_ends
from breathmark.evaluation.scoring import Counts, count, pooled
from breathmark.evaluation.trial import run_trial
from breathmark.music.arrays import Floats
from breathmark.phrases.segmenter import Segmenter
from breathmark.reproduction.datasets import Dataset
from breathmark.reproduction.learners import tally
from breathmark.reproduction.published import LBDM_SHARE


def _scored(dataset: Dataset, found: Iterable[Sequence[int]]) -> Counts:
    return pooled(count(ends, melody.phrase_ends or (), len(melody)) for melody, ends in zip(dataset.melodies, found))


def _peaks(dataset: Dataset, information: Iterable[Floats]) -> Counts:
    """IDyOM's own evaluation counts the start of each melody as a boundary that was found."""
    starts = len(dataset.items)
    return pooled([_scored(dataset, map(peak_ends, information)), Counts(starts, starts, starts)])


def as_published(dataset: Dataset, model: str) -> Counts:
    if model == "idyom":
        return _peaks(dataset, dataset.corpus_wide_information)
    if model == "lbdm":
        return _scored(dataset, top_share_ends(dataset.melodies, LBDM_SHARE[dataset.name]))
    table = dataset.their_table
    found = {"grouper": table.column("grouperthird"), "rest": table.column("nextisrestthird")}
    return tally(found.get(model, np.ones(len(table))) == 1, table.labels)


def authors_grouper(dataset: Dataset) -> Counts:
    table = dataset.table_with_authors_grouper
    return tally(table.column("grouperthird") == 1, table.labels)


def authors_idyom(dataset: Dataset) -> Counts:
    pairs = zip(dataset.authors_values("informationcontent"), dataset.corpus_wide_information)
    return _peaks(dataset, (ours if his is None else his for his, ours in pairs))


def on_our_folds(dataset: Dataset, model: str) -> Counts:
    trials = (run_trial(Segmenter(model=m), [dataset.items[i] for i in held]) for m, held in dataset.held_out(model))
    return pooled(outcome.counts for outcomes in trials for outcome in outcomes)
