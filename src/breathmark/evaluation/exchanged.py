"""Scoring cadences and form against files of other tools, which are read as corrections are."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TypeVar

import numpy as np

from breathmark.analysis import Analysis
from breathmark.analysis.batch import Batch
from breathmark.errors import BreathmarkError
from breathmark.evaluation import cadences, forms
from breathmark.evaluation.analyses import Labels
from breathmark.music.pitch import key_number
from breathmark.music.score import QUARTER

Outcome = TypeVar("Outcome")


def _cadences(trusting: bool, marked: Analysis) -> cadences.Outcome:
    harmony, none = marked.harmony, np.zeros(0, np.int64)
    usable = ("key", None) in marked.piece.labels and (trusting or all(key.by != "model" for key in harmony.keys))
    keys = harmony.keys if usable else ()
    times, changes = (
        np.array([round(each.onset * QUARTER) for each in own], np.int64) for own in (harmony.cadences, keys)
    )
    numbers = np.array([key_number(key.key) for key in keys], int)
    types = [cadence.type for cadence in harmony.cadences]
    labels = Labels(harmony.id, "", harmony.id, "", 0, times, types, none, none, changes, numbers, [])
    return cadences.compare(marked.uncorrected().harmony, labels)


def _form(marked: Analysis) -> forms.Outcome:
    outline, id = marked.outline, marked.id or ""
    spans = [(span.name.lower(), span.first_bar, span.last_bar) for span in outline.spans if span.name]
    starts = [(span.depth, span.first_bar, span.title) for span in outline.spans]
    labels = forms.FormLabels(id, id, "", outline.form or forms.UNNAMED, spans, starts)
    return forms.compare(marked.uncorrected().outline, labels)


def _compared(
    kind: str, compare: Callable[[Analysis], Outcome], trusting: bool, analyses: Sequence[Analysis]
) -> Iterator[Outcome | BreathmarkError]:
    for analysis in analyses:
        labels = analysis.piece.labels.get((kind, None))
        try:
            if labels is None:
                raise BreathmarkError(f"no file gives its {kind} labels", analysis.id, analysis.source)
            if not trusting and any(label.by == "model" for label in labels):
                cause = "some of its labels are a model's guess; to use them all the same, give --trust-model-phrases"
                raise BreathmarkError(cause, analysis.id, analysis.source)
            yield compare(analysis)
        except BreathmarkError as error:
            yield error


def score_exchanged(
    batch: Batch, kind: str, trusting: bool, seed: int
) -> cadences.CadenceEvaluation | forms.FormEvaluation:
    """``kind`` is ``cadence`` or ``form``, and the batch has the files as its corrections."""
    outcomes = batch.collect(
        batch.map_analyses(
            partial(_compared, kind, _form if kind == "form" else partial(_cadences, trusting), trusting)
        )
    )
    if not outcomes:
        raise BreathmarkError("there are no labelled scores to use")
    return (forms.FormEvaluation if kind == "form" else cadences.CadenceEvaluation).of(outcomes, seed)
