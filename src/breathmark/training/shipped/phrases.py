"""The steps that make the phrase models."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np
import orjson

from breathmark.evaluation.corpus import Labelled, Row
from breathmark.evaluation.trial import run_trial
from breathmark.formats.jsonl import from_record, json_line, to_record
from breathmark.harmony import harmony_of
from breathmark.harmony.evidence import with_cadences
from breathmark.harmony.model import load
from breathmark.models import Model, load_model
from breathmark.models.default import DefaultModel
from breathmark.models.earlier import best_threshold
from breathmark.music.score import ticks
from breathmark.networks.storage import pack, unpack
from breathmark.phrases.segmenter import Segmenter
from breathmark.training.calibration import calibrate, with_best_threshold
from breathmark.training.corpora import records, scores
from breathmark.training.default import Lessons
from breathmark.training.files import with_card
from breathmark.training.fitting import fit, sampled, usable
from breathmark.training.loop import Run
from breathmark.training.recipe import Recipe
from breathmark.training.sampling import DANCE
from breathmark.training.shipped import harmony, melodies
from breathmark.training.shipped.cards import card
from breathmark.training.shipped.schedule import Workshop

CORPORA = *melodies.FOLK, "art-songs", "classical", "lieder", "band"
LESSONS = "work/melodies.jsonl"
TEACHERS = [f"work/default-{number}.npz" for number in range(4)]
_TEACHER = Recipe(epochs=10, teachers=0, learning_rate=0.005)
_STUDENT = Recipe(epochs=20, teachers=0, learning_rate=0.003)
# A student that saw their labels for 16 epochs lost 0.015 and 0.027 on `dev`, while the other styles gained.
_DISPUTED = "chinese", "lied"
# The Dutch sets are at the limit of their editors' agreement. In short runs, more of `chinese` and `lied` gave each
# 0.01 or more on `dev`. The rest is set by hand, so that those do not crowd out the others.
_EMPHASIS = {"lied": 2, "chorale": 2, DANCE: 1} | dict.fromkeys(("chinese", "analyst", "classical", "hymn"), 1.5)
_EMPHASIS |= dict.fromkeys(("german", "polish"), 1.25)
_TABULAR = {"hide": 0.25, "max_notes": 100}
_AIDED = {"aided": True, "epochs": 1, "hidden": 80, "embedding": 16, "batch": 256, "learning_rate": 0.007}
# How many melodies each of the papers' models learns from, and its settings.
OTHERS: dict[str, tuple[int | None, dict[str, Any]]] = {
    "attention": (None, _AIDED),
    "ripper": (4000, _TABULAR),
    "forest": (4000, _TABULAR | {"min_leaf": 10}),
    **{name: (8000, {}) for name in ("idyom", "lbdm", "grouper", "gpr", "tenney", "rest", "always")},
}


def _as_if_new(shop: Workshop, corpus: str, items: Iterable[Labelled]) -> Iterator[Labelled]:
    """With cadences from a teacher that did not learn this score's, lest the phrase model trust them too far."""
    by_id = {item.row.id: item for item in items}
    models = [load(shop.folder / name) for name in harmony.TEACHERS[: harmony.FOLDS]]
    for score, record in scores(shop.corpora, corpus, records(shop.corpora, corpus, "train")):
        in_time = "length" not in record or harmony.is_in_time(score, ticks(Fraction(record["length"])))
        if in_time and (item := by_id.get(record["id"])):
            curves = harmony_of(score, model=models[harmony.fold_of(item.row.group)]).curves
            yield (
                item._replace(melody=with_cadences(item.melody, curves)) if "cadence" in item.melody.evidence else item
            )


def lessons(shop: Workshop) -> bytes:
    """All that the default model learns from, as a row and a melody on each line."""
    corpora = shop.corpora
    items = [
        *melodies.marked(corpora, "train", [*(name for name in melodies.FOLK if name != "chorales"), "art-songs"]),
        *_as_if_new(shop, "chorales", melodies.marked(corpora, "train", ["chorales"])),
        *_as_if_new(shop, "classical", (item for item, _ in melodies.analysed(corpora, "train"))),
        *melodies.lieder(corpora),
        *(item for item, _ in melodies.band(corpora, "train", heard=False)),
        *melodies.trees(corpora),
    ]
    return "".join(json_line([[*row], to_record(replace(m, place=None))]) for m, row in usable(items)).encode()


def _default(shop: Workshop, recipe: Recipe, teachers: list[Any]) -> DefaultModel:
    lines = map(orjson.loads, (shop.folder / LESSONS).read_bytes().splitlines())
    tunes, styles = zip(*((from_record(record), Row(*row).style) for row, record in lines))
    lessons = Lessons(tunes, styles, recipe, emphasis=_EMPHASIS, disputed=_DISPUTED)
    return lessons.learned(recipe, Run(shop.checkpoint), teachers)


def teacher(shop: Workshop) -> bytes:
    return _default(shop, replace(_TEACHER, seed=shop.seed + 1 + TEACHERS.index(shop.name)), []).to_bytes()


def student(shop: Workshop) -> bytes:
    model = _default(shop, replace(_STUDENT, seed=shop.seed), [load_model(shop.folder / name) for name in TEACHERS])
    dev = melodies.marked(shop.corpora, "dev", [*melodies.FOLK, "art-songs"])
    model = with_best_threshold(calibrate(model, dev), dev)
    return with_card(model.to_bytes(), model.header["melodies"], "\n".join(card(*CORPORA)))


def _with_threshold_of_dev(model: Model, corpora: Path) -> bytes:
    outcomes = run_trial(Segmenter(model=model), melodies.marked(corpora, "dev"))
    probability, truth = (np.concatenate([getattr(o, name) for o in outcomes]) for name in ("probability", "truth"))
    kind, header, arrays = unpack(model.to_bytes())
    return pack(kind, header | {"threshold": round(best_threshold(probability, truth), 2)}, arrays)


def other(shop: Workshop) -> bytes:
    name = Path(shop.name).stem
    size, settings = OTHERS[name]
    items = sampled(usable(melodies.marked(shop.corpora, "train")), size, shop.seed)
    model = fit(name, items, seed=shop.seed, settings=settings)
    data = _with_threshold_of_dev(model, shop.corpora) if name in ("forest", "attention") else model.to_bytes()
    return with_card(data, len(items), "\n".join(card(*melodies.FOLK)))
