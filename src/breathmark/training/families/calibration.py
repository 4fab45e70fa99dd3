"""The few numbers that turn likeness into chances, families and advice, fitted on melodies that were held out."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from breathmark.analysis.examples import phrased_examples
from breathmark.evaluation.corpus import Labelled
from breathmark.evaluation.families import b_cubed
from breathmark.music.arrays import Floats
from breathmark.networks.logistic import fit_logistic, fit_offset_logistic
from breathmark.networks.tagger import Network
from breathmark.patterns.families.examples import among_themselves
from breathmark.patterns.families.grouping import grouped
from breathmark.patterns.families.hearing import Model
from breathmark.patterns.families.pairs import (
    NEAREST,
    Tunes,
    aligned_clues,
    candidates,
    heard_clues,
    in_doubt,
    pairs_within,
)
from breathmark.phrases.segmenter import Segmenter

_CAUTION = 1e-3
_COMPOSED = "jazz", "makam", "classical"  # styles in which two pieces are the same tune only if they are near copies
_EXAMPLES = "german", "polish", "dutch-instrumental"  # songs whose editors agree, and longer tunes whose editors do not
_DEMANDS = 1, 0.8, 0.7, 0.6, 0.5  # with less, the tunes of an Irish tune book are chained in dozens


def _chances(items: Sequence[Labelled], model: Model) -> dict[str, Any]:
    known = [item for item in items if item.row.family or item.row.style in _COMPOSED]
    tunes = Tunes.of((melody for melody, _ in known), model)
    ones, twos = np.divmod(candidates(tunes, np.arange(len(tunes)), NEAREST[0]), len(tunes))
    families = np.array([row.family or f"group {row.group}" for _, row in known])
    clues, truth = heard_clues(tunes, tunes, ones, twos), families[ones] == families[twos]
    # Each melody's variants count once together, or the pairs of a few large families would decide.
    _, family, sizes = np.unique(families, return_inverse=True, return_counts=True)
    importance = np.where(truth, 1 / np.maximum(sizes[family[ones]] - 1, 1), 1)

    def fitted(columns: Floats, rows: Any) -> Floats:
        return fit_logistic(columns, truth[rows], np.zeros(columns.shape[1]), _CAUTION, importance[rows])

    heard = fitted(clues, slice(None))
    due = in_doubt(clues @ heard)
    aligned = aligned_clues(tunes.melodies.pick(ones[due]), tunes.melodies.pick(twos[due]))
    return {"heard": heard.tolist(), "aligned": fitted(np.hstack([clues[due], aligned]), due).tolist()}


def _demand(items: Sequence[Labelled], model: Model) -> float:
    styles = {row.style for _, row in items if row.family}
    own = [item for item in items if item.row.style in styles]
    pairs = pairs_within(Tunes.of((melody for melody, _ in own), model))
    return max(
        _DEMANDS, key=lambda demand: b_cubed(grouped(len(own), pairs, demand), [row.family for _, row in own])[-1]
    )


def _examples(items: Sequence[Labelled], model: Model) -> list[float]:
    """The weights from which a user's examples start. Each style is its own set of examples."""
    parts = []
    for style in _EXAMPLES:
        melodies = [melody for melody, row in items if row.style == style]
        phrased = phrased_examples(melodies, Tunes.of(melodies, model), Segmenter())
        parts.append(among_themselves(phrased, len(melodies)))
    log_odds, clues, truth = map(np.concatenate, zip(*parts))
    return fit_offset_logistic(log_odds, clues, truth, np.zeros(clues.shape[1]), 1).tolist()


def calibration(items: Sequence[Labelled], network: Network) -> dict[str, Any]:
    model = Model(network, _chances(items, Model(network, {})))
    return {**model.fitted, "demand": _demand(items, model), "examples": _examples(items, model)}
