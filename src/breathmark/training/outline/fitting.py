"""The weights of all the questions, in the order in which they build on one another; and the network for sections."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial

import numpy as np

from breathmark.music.score import QUARTER
from breathmark.networks.recurrence import Array
from breathmark.outline.contest import FAMILIES, contest
from breathmark.outline.piece import Piece
from breathmark.outline.plan import Hearing
from breathmark.outline.sections import plan_for, section_features
from breathmark.outline.themes import theme_at, theme_chances
from breathmark.training.loop import Run
from breathmark.training.midi.learning import fit_tagger
from breathmark.training.outline.choices import Choices, fit_weights
from breathmark.training.outline.pieces import Example, Heard
from breathmark.training.outline.teacher import Answers, Teacher
from breathmark.training.recipe import Recipe
from breathmark.training.tagger import Sample

# Chosen by cross-validation on `train` and `dev`.
_CAUTION = defaultdict(lambda: 1.5, form=1.0, theme=3.0)
_GUESSED = 0.4  # how much a model-labelled piece counts
_SECTIONS = Recipe(epochs=4, dropout=0.25, weight_decay=0.2, notes_per_batch=2000, width=32, hidden=24)


def _starts(teacher: Teacher, example: Example) -> None:
    if example.labels and (starts := Answers(example.piece, example.labels).starts()):
        teacher.starts = starts
        _ = Hearing(example.piece, teacher).starts


def _places(teacher: Teacher, example: Example) -> None:
    if not example.labels:
        return
    answers, hearing = Answers(example.piece, example.labels), Hearing(example.piece, teacher)
    teacher.edges = answers.edges()
    for family in FAMILIES:
        list(family.plans(hearing))


def _themes(teacher: Teacher, example: Example) -> None:
    if not (example.labels and example.labels.has_themes):
        return
    answers, hearing = Answers(example.piece, example.labels), Hearing(example.piece, teacher)
    teacher.shapes = answers.shapes()
    theme_chances(hearing, contest(hearing)[0][0])
    for name, first, half, stop in answers.themes():
        if half:
            teacher.edges[f"end of a {name}"] = [stop]
            theme_at(hearing, name, first, half, 1)


def _forms(teacher: Teacher, example: Example) -> None:
    teacher.forms = example.forms
    contest(Hearing(example.piece, teacher))


_ROUNDS: tuple[Callable[[Teacher, Example], None], ...] = _starts, _places, _forms, _themes


def fit_judge(examples: Sequence[Example]) -> dict[str, dict[str, float]]:
    weights: dict[str, dict[str, float]] = {}
    for ask in _ROUNDS:
        noted: defaultdict[str, list[Choices]] = defaultdict(list)
        for example in examples:
            ask(teacher := Teacher(weights), example)
            for question, choices in teacher.noted.items():
                noted[question] += (each._replace(trust=1 if example.labels else _GUESSED) for each in choices)
        weights |= {question: fit_weights(choices, _CAUTION[question]) for question, choices in noted.items()}
    return weights


def _same(sample: Sample, _: np.random.Generator) -> Sample:
    return sample


def fit_sections(songs: Sequence[tuple[Heard, list[tuple[Fraction, str]]]], seed: int, run: Run) -> dict[str, Array]:
    examples = []
    for heard, sections in songs:
        piece = Piece(*heard)
        starts = np.zeros(piece.count + 1, int)
        starts[piece.grid.place(np.array([float(onset * QUARTER) for onset, _ in sections[1:]]))[0]] = 1
        examples.append(("pop", partial(_same, Sample(section_features(piece), plan_for(len(starts)), starts))))
    return fit_tagger(examples, {"pop": (1, 1)}, 2, replace(_SECTIONS, seed=seed), run)
