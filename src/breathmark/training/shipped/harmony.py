"""The steps that make the model of keys and cadences: its keys, several teachers, and the student that is shipped."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from zlib import crc32

import numpy as np

from breathmark.errors import ReadError
from breathmark.evaluation.analyses import Labels, read_labels
from breathmark.evaluation.cadences import compare
from breathmark.evaluation.scoring import pooled
from breathmark.harmony import harmony_of
from breathmark.harmony.model import KIND, Model, load
from breathmark.harmony.texture import Reading, Texture
from breathmark.music.score import Score, Time
from breathmark.networks.logistic import fit_calibration
from breathmark.networks.recurrence import Array
from breathmark.networks.storage import pack, unpack
from breathmark.training.corpora import records, scores
from breathmark.training.harmony.fitting import KEYS, STUDENT, TEACHER, fit_cadences, fit_keys
from breathmark.training.harmony.targets import Example, from_fermatas
from breathmark.training.loop import Run
from breathmark.training.shipped.cards import card
from breathmark.training.shipped.schedule import Workshop

CORPORA = "classical", "chorales", "lieder"
FOLDS = 4  # the first so many teachers each leave out one, whose scores they can then hear as new
TEACHERS = [f"work/cadences-{number}.npz" for number in range(6)]
KEYS_FILE = "work/keys.npz"


def fold_of(work: str) -> int:
    return crc32(work.encode()) % FOLDS


def labelled(corpora: Path, split: str) -> Iterator[tuple[Score, Labels]]:
    labels = read_labels(str(corpora / "classical-labels.jsonl"))
    return (
        (score, labels[row["id"]]) for score, row in scores(corpora, "classical", records(corpora, "classical", split))
    )


def is_in_time(score: Score, length: Time) -> bool:
    """Where the two lengths differ, the labels' times have drifted from the score's."""
    return -1 <= length - score.timeline.end <= 1


def _in_time(corpora: Path, split: str) -> Iterator[tuple[Score, Labels]]:
    return ((score, labels) for score, labels in labelled(corpora, split) if is_in_time(score, labels.length))


def examples(corpora: Path, wanted: Callable[[Labels], bool] = lambda _: True) -> list[Example]:
    pairs = _in_time(corpora, "train")
    movements = [Example(Reading(score).texture, labels) for score, labels in pairs]
    chorales = scores(corpora, "chorales", records(corpora, "chorales", "train"))
    found = movements + [from_fermatas(row["group"], Reading(score).texture) for score, row in chorales]
    return [example for example in found if wanted(example.labels)]


def _songs(corpora: Path) -> Iterator[Texture]:
    for score, _ in scores(corpora, "lieder", records(corpora, "lieder", "train")):
        try:
            yield Reading(score).texture
        except ReadError:
            continue


def fitted_on_dev(weights: dict[str, Array], corpora: Path) -> dict[str, object]:
    """The calibration, and the threshold: for calibrated chances, F1 is best at about half of itself."""
    dev = list(_in_time(corpora, "dev"))
    header: dict[str, object] = {"threshold": 0.5, "calibration": [1, 0]}
    outcomes = [compare(harmony_of(score, model=Model(weights, header)), labels) for score, labels in dev]
    probability, truth = (np.concatenate([getattr(o, name) for o in outcomes]) for name in ("probability", "truth"))
    f1 = pooled([outcome.counts["any"] for outcome in outcomes]).f1
    return {"threshold": round(f1 / 2, 2), "calibration": fit_calibration(probability, truth)}


def _keys_of(shop: Workshop) -> dict[str, Array]:
    return unpack((shop.folder / KEYS_FILE).read_bytes()).arrays


def keys(shop: Workshop) -> bytes:
    return pack("keys", {}, fit_keys(examples(shop.corpora), replace(KEYS, seed=shop.seed), Run(shop.checkpoint)))


def teacher(shop: Workshop) -> bytes:
    number = TEACHERS.index(shop.name)
    learned = examples(shop.corpora, lambda labels: fold_of(labels.work) != number)
    recipe = replace(TEACHER, seed=shop.seed + 1 + number)
    weights = fit_cadences(learned, _keys_of(shop), recipe, Run(shop.checkpoint))
    return pack(KIND, fitted_on_dev(weights, shop.corpora), weights)


def student(shop: Workshop) -> bytes:
    teachers = [load(shop.folder / name).cadences for name in TEACHERS]
    recipe, songs = replace(STUDENT, seed=shop.seed), list(_songs(shop.corpora))
    weights = fit_cadences(examples(shop.corpora), _keys_of(shop), recipe, Run(shop.checkpoint), teachers, songs)
    about = ["This model finds keys and cadences.", *card(*CORPORA)]
    return pack(KIND, fitted_on_dev(weights, shop.corpora) | {"card": about}, weights)
