"""Training the model that finds the tune of a texture note by note."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from breathmark.evaluation.lines import Tune, matches
from breathmark.lines.texture import Texture
from breathmark.music.heads import Heads, heads_of
from breathmark.music.score import QUARTER, Score
from breathmark.networks.recurrence import Array
from breathmark.training.corpora import KEYBOARD, SECONDS_A_QUARTER, records, scores, tune_of, written_melody
from breathmark.training.loop import Run
from breathmark.training.midi.learning import UNKNOWN, Example, fit_tagger, some_rows
from breathmark.training.recipe import Recipe
from breathmark.training.tagger import Sample

CORPORA = {"pop-piano": (1, 0.62), "classical": (1, 0.25), "lieder": (3, 0.1), "chorales": (3, 0.03)}
_RECIPE = Recipe(epochs=64, dropout=0.04, notes_per_batch=3000, width=64, hidden=40)
_LONGEST = 1000  # notes in a sample
PURPOSE = "This model finds the tune of a piano's texture, note by note."


def _classified(score: Score, labelled: Sequence[Sequence[float]] | None) -> tuple[Heads, Array]:
    """The notes in order of onset, and the class of each: 1 for a note of the tune."""
    notes = heads_of(score.voices).sounding()[0]
    if labelled:
        seconds, melody = np.array([note.seconds for note in score.notes]), Tune.of(labelled)
    else:
        seconds, melody = notes.onset * (SECONDS_A_QUARTER / QUARTER), tune_of(written_melody(score))
    classes = np.zeros(len(seconds), np.int8)
    classes[list(matches(Tune(seconds, notes.pitch), melody).values())] = 1
    if not labelled:
        # Where the singer or the top voice has a long rest, the tune is elsewhere, and nobody has said where.
        sung = np.sort(np.concatenate([[-(2**60), 2**60], notes.onset[classes == 1]]))
        after = sung.searchsorted(notes.onset)
        ends = np.maximum.accumulate(np.append(-(2**60), notes.end[classes == 1][notes.onset[classes == 1].argsort()]))
        silent = (notes.onset >= ends[after - 1]) & (sung[after] - ends[after - 1] > 4 * QUARTER)
        classes[silent & (notes.onset < sung[after])] = UNKNOWN
    order = notes.onset.argsort(kind="stable")
    return notes.take(order), classes[order]


def examples(corpora: Path) -> Iterator[Example]:
    for corpus, (every, _) in CORPORA.items():
        rows = [
            row for row in records(corpora, corpus, "train") if corpus != "classical" or row["id"].startswith(KEYBOARD)
        ]
        for score, row in scores(corpora, corpus, rows[::every]):
            yield corpus, partial(_sample, *_classified(score, row.get("melody")), corpus == "pop-piano")


def _touch(notes: Heads, is_pop: bool, random: np.random.Generator) -> Array:
    """How long another player or program would hold each key, so that neither touch nor tidiness gives a style away."""
    held, way = notes.held.astype(float), random.random()
    if is_pop and way > 0.6:
        return held
    if way < (0.08 if is_pop else 0.5):
        grid = QUARTER // 4
        return (np.maximum(np.ceil(held / grid - 0.3), 1) * grid if is_pop else held) * random.choice([1, 1, 0.95, 0.9])
    if not is_pop and way < 0.65:
        pedal = QUARTER * random.choice([1, 2])
        held = np.where(random.random(len(held)) < 0.6, np.maximum(held, pedal - notes.onset % pedal), held)
    spread = random.uniform(0.02, 0.15 if is_pop else 0.3)
    return held * random.uniform(0.85 if is_pop else 0.6, 1.1) * np.exp(random.normal(0, spread, len(held)))


def _sample(notes: Heads, classes: Array, is_pop: bool, random: np.random.Generator) -> Sample:
    length = int(random.integers(30, 300)) if random.random() < 0.25 else len(classes) if is_pop else _LONGEST
    rows = some_rows(len(classes), length, random)
    notes, classes = notes.take(rows), classes[rows]
    onset, held = notes.onset.astype(float), _touch(notes, is_pop, random)
    if random.random() < 0.12:  # played freely
        onset += random.normal(0, 0.012 * QUARTER, len(onset))
        scale = random.uniform(0.6, 1.8)
    else:
        scale = random.choice([1, 2], p=[0.9, 0.1]) if is_pop else random.choice([1, 0.5, 2], p=[0.7, 0.2, 0.1])
    onset, held = (np.rint(times * scale).astype(np.int64) for times in (onset, held))
    texture = Texture(notes._replace(onset=onset, held=held, pitch=notes.pitch + random.integers(-3, 4)))
    if random.random() < (0.25 if is_pop else 0.6):  # one keyboard cannot double a note
        texture.doubled[:], texture.held = False, texture.longest
    # A unison is the tune's if either of its notes is.
    keys = notes.onset * 128 + notes.pitch
    classes = np.where(np.isin(keys, keys[classes == 1]), 1, classes)
    return Sample(texture.features(), texture.plan(), classes[texture.rows])


def fit(learned: Sequence[Example], seed: int, run: Run) -> dict[str, Array]:
    return fit_tagger(learned, CORPORA, 2, replace(_RECIPE, seed=seed), run)
