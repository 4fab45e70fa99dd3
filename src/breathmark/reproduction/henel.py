"""Henel et al.'s (2023) cleaning and their F1 of 0.68."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache as once
from pathlib import Path

import numpy as np
import orjson

from breathmark.analysis.batch import Batch
from breathmark.display import counted
from breathmark.errors import BreathmarkError
from breathmark.evaluation.scoring import Counts
from breathmark.models.attention.network import Network
from breathmark.models.attention.recipe import Recipe
from breathmark.models.attention.vectors import clean, vectors_of
from breathmark.models.attention.windows import Vectors, windows_of
from breathmark.reproduction import published
from breathmark.reproduction.cache import Cache, fingerprint
from breathmark.reproduction.learners import tally
from breathmark.reproduction.results import Figure, Size


def read_pieces(path: Path) -> dict[int, Vectors]:
    """By their numbers in the authors' own order."""
    try:
        records = map(orjson.loads, path.read_bytes().splitlines())
        return {int(r["id"].rpartition("-")[2]): Vectors(*(r[name] for name in Vectors._fields)) for r in records}
    except (ValueError, LookupError, TypeError):
        raise BreathmarkError("the file does not hold Henel et al.'s four vectors", source=str(path)) from None


def scored(network: Network, pieces: Sequence[Vectors], *, with_last: bool) -> Counts:
    judged = np.concatenate([np.arange(len(p.notes)) < len(p.notes) - (not with_last) for p in pieces])
    marked = np.concatenate([piece.phrases for piece in pieces]) == 1
    return tally(network(windows_of(pieces)[judged]) > 0.5, marked[judged])


def _cleaning(corpora: Path, cache: Cache, recipe: Recipe, jobs: int | None) -> Iterator[Size]:
    files = sorted((corpora / "kolberg").glob("*.jsonl")) or [corpora / "kolberg"]

    def sizes() -> tuple[int, int, int]:
        batch = Batch(files, jobs=jobs)
        pieces = batch.collect(batch.map(then=vectors_of))
        cleaning = clean(pieces, recipe.k, recipe.p)
        return len(pieces), len(cleaning.of_common_length), len(cleaning.kept)

    ours = cache.counts(["cleaning", recipe.k, recipe.p, fingerprint(files)], sizes)
    for (what, paper), size in zip(published.HENEL_CLEANING.items(), ours):
        yield Size("henel", "Kolberg", what, paper, size)


def henel(corpora: Path, cache: Cache, recipe: Recipe, jobs: int | None, progress: bool) -> Iterator[Size | Figure]:
    """The network learns from the authors' own training pieces, which they have already cleaned."""
    training, test = (corpora / "henel" / f"{split}.jsonl" for split in ("train", "test"))
    inputs = fingerprint([training, test])
    yield from _cleaning(corpora, cache, recipe, jobs)

    @once
    def network() -> Network:
        from breathmark.training.attention import train_weights

        checkpoint = cache.path(["attention", repr(replace(recipe, epochs=1)), inputs], ".checkpoint")
        pieces = list(read_pieces(training).values())
        return Network(train_weights(pieces, recipe, cache.seed, progress=progress, checkpoint=checkpoint))

    def theirs() -> Counts:
        first = [piece for number, piece in read_pieces(test).items() if number < published.HENEL_TEST_PIECES]
        return scored(network(), first, with_last=True)

    def ours() -> Counts:
        return scored(network(), list(read_pieces(test).values()), with_last=False)

    counts = (Counts(*cache.counts(["attention", repr(recipe), run.__name__, inputs], run)) for run in (theirs, ours))
    variant = f"{counted(recipe.epochs, 'epoch')}, width {recipe.hidden}"
    yield Figure("henel", "Kolberg", "attention", variant, (published.HENEL_F1,), next(counts), next(counts))
