"""The keys and cadences of a whole score.

`texture` turns the score into arrays and `slices` says what sounds at each onset. `features` describes that to the two
networks of `model`, and `decoding` and `arrivals` turn their probabilities into the `Harmony`.
"""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from breathmark.errors import ReadError
from breathmark.harmony.arrivals import arrivals
from breathmark.harmony.decoding import peaks, reported, steady_keys
from breathmark.harmony.evidence import Curves
from breathmark.harmony.explanation import Explainer
from breathmark.harmony.model import Model, load
from breathmark.harmony.naming import KeyNames
from breathmark.harmony.outputs import TYPES
from breathmark.harmony.overruling import overruled
from breathmark.harmony.result import Cadence, Harmony, LocalKey, Step
from breathmark.harmony.slices import Slices
from breathmark.harmony.texture import Reading, run_starts
from breathmark.music.labels import UsersLabels
from breathmark.music.score import QUARTER, Score
from breathmark.networks.recurrence import Array

__all__ = ["Cadence", "Curves", "Harmony", "LocalKey", "harmonies_of", "harmony_of"]

_TOGETHER = 4096  # onsets; more would leave the processor's cache


def _harmony(
    score: Score,
    reading: Reading,
    slices: Slices,
    heads: dict[str, Array],
    model: Model,
    explain: bool,
    given: UsersLabels,
) -> Harmony:
    keys = steady_keys(heads["key"], slices.weight)
    candidates = peaks(slices, heads["cadence"][:, 1:] * heads["type"])
    probability, types = np.zeros(len(slices)), np.zeros(len(slices), int)
    probability[candidates.at] = candidates.probability(model.header["calibration"])
    decided = arrivals(slices, heads, candidates, keys)
    types[candidates.at] = 1 + decided.types
    names = KeyNames(slices, keys)
    explainer = Explainer(slices, heads) if explain else None

    def cadence(index: int) -> Cadence:
        number, key, root, stop = (int(column[np.searchsorted(candidates.at, index)]) for column in decided)
        kind = TYPES[number]
        approach = explainer(range(index, stop), kind, root, key, names.signature(index, key)) if explainer else ()
        chance = round(float(probability[index]), 3)
        return Cadence(*reading.moment(slices.time[index]), kind, names.at(index, key), chance, approach)

    def approach(onset: Fraction, key: str) -> tuple[Step, ...]:
        return explainer.heard_up_to(onset, key) if explainer else ()

    listed = reported(slices, probability, types, model.header["threshold"])
    arrival, start = (heads[name][:, 1].copy() for name in ("arrival", "start"))
    harmony = Harmony(
        score.id or "score",
        score.source,
        score.title,
        tuple(LocalKey(*reading.moment(slices.time[i]), names.at(i, keys[i])) for i in run_starts(keys)),
        tuple(map(cadence, listed)),
        slices.single_line,
        Curves(slices.time, probability, types, arrival, start, keys, np.array(listed, int)),
        slices.sounds,
        Fraction(slices.end, QUARTER),
        score.timeline.meter_inferred,
    )
    return overruled(harmony, given, reading.moment_at, approach)


def harmonies_of(
    scores: Sequence[Score], *, explain: bool = False, model: Model | None = None, given: Sequence[UsersLabels] = ()
) -> list[Harmony | ReadError]:
    """Faster than one at a time. A score with no notes, or over a limit, has an error in its place."""
    model = model or load()
    results: dict[int, Harmony | ReadError] = {}
    waiting: list[tuple[int, Reading, Slices]] = []
    for index, score in enumerate(scores):
        try:
            reading = Reading(score)
            waiting.append((index, reading, Slices(reading.texture)))
        except ReadError as error:
            results[index] = ReadError(error.cause, score.place, score.source)
        pieces = [slices for _, _, slices in waiting]
        if pieces and (index == len(scores) - 1 or sum(map(len, pieces)) >= _TOGETHER):
            for (place, reading, slices), heads in zip(waiting, model(pieces)):
                results[place] = _harmony(
                    scores[place], reading, slices, heads, model, explain, given[place] if given else {}
                )
            waiting = []
    return [results[index] for index in range(len(scores))]


def harmony_of(score: Score, *, explain: bool = False, model: Model | None = None) -> Harmony:
    """The score's keys and cadences. Raises `ReadError` if it has no notes, or is over a limit."""
    [result] = harmonies_of([score], explain=explain, model=model)
    if isinstance(result, ReadError):
        raise result
    return result
