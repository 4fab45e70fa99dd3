"""The keys and cadences of a whole score.

`texture` turns the score into arrays and `slices` says what sounds at each onset. `features` describes that to the two
networks of `model`, and `decoding` turns their probabilities into the `Analysis`.
"""

from collections.abc import Iterable

import numpy as np

from breathmark.errors import ReadError
from breathmark.harmony.analysis import TYPE_NAMES, Analysis, Cadence, Curves, LocalKey
from breathmark.harmony.decoding import peaks, steady_keys
from breathmark.harmony.explanation import Explainer
from breathmark.harmony.model import Model, load
from breathmark.harmony.naming import KeyNames, cadence_key
from breathmark.harmony.outputs import TYPES
from breathmark.harmony.slices import Slices
from breathmark.harmony.texture import Reading, run_starts
from breathmark.music.score import Score

__all__ = ["TYPE_NAMES", "Analysis", "Cadence", "Curves", "LocalKey", "analyse", "analyse_each"]

_TOLD_BY_A_LINE = 3  # of `TYPES`; the others differ from these only in the bass


def analyse(score: Score, *, explain: bool = False, model: Model | None = None) -> Analysis:
    """The score's keys and cadences. Raises `ReadError` if it has no notes, or is over a limit."""
    model = model or load()
    reading = Reading(score)
    slices = Slices(reading.texture)
    heads = model(slices)
    keys = steady_keys(slices, heads["key"])
    candidates = peaks(slices, heads["cadence"][:, 1:])
    probability, types = np.zeros(len(slices)), np.zeros(len(slices), int)
    probability[candidates.at] = candidates.probability(model.header["calibration"])
    types[candidates.at] = 1 + candidates.types[:, : _TOLD_BY_A_LINE if slices.single_line else None].argmax(axis=1)
    names = KeyNames(slices, keys)
    explainer = Explainer(slices, heads) if explain else None

    def cadence(index: int) -> Cadence:
        kind = TYPES[types[index] - 1]
        key = cadence_key(kind, heads, keys, index)
        approach = explainer(index, key, names.signature(index, key)) if explainer else ()
        chance = round(float(probability[index]), 3)
        return Cadence(*reading.moment(slices.time[index]), kind, names.at(index, key), chance, approach)

    return Analysis(
        score.id or "score",
        score.source,
        score.title,
        tuple(LocalKey(*reading.moment(slices.time[i]), names.at(i, keys[i])) for i in run_starts(keys)),
        tuple(map(cadence, np.flatnonzero(probability >= model.header["threshold"]).tolist())),
        slices.single_line,
        Curves(slices.time, probability, types, heads["arrival"][:, 1], heads["start"][:, 1], keys),
    )


def analyse_each(scores: Iterable[Score], *, explain: bool = False) -> list[Analysis | ReadError]:
    """With an error in the place of each score that cannot be analysed."""
    results: list[Analysis | ReadError] = []
    for score in scores:
        try:
            results.append(analyse(score, explain=explain))
        except ReadError as error:
            results.append(ReadError(error.cause, score.place, score.source))
    return results
