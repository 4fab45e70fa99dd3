"""The families of a report's melodies, and how each variant stands under the most typical."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from breathmark.music.arrays import Integers
from breathmark.patterns.compare.differences import compare
from breathmark.patterns.compare.table import Stretches, joined
from breathmark.patterns.families import group
from breathmark.patterns.families.pairs import Tunes, comparable, shifts_between


def _counterparts(pairs: Integers, notes: int) -> list[int]:
    """A note that has none goes with the one before it."""
    return pairs[(np.searchsorted(pairs[:, 0], np.arange(notes), "right") - 1).clip(0), 1].tolist()


def family_fields(tunes: Sequence[Stretches]) -> list[dict[str, Any]]:
    """For each melody's row. One that is alone has none."""
    fields: list[dict[str, Any]] = [{} for _ in tunes]
    if len(short := comparable(everything := joined(tunes))) < 2:
        return fields
    melodies = everything.pick(short)
    _, families, pairs, _ = group(Tunes(melodies))
    kin = pairs.pick(families[pairs.ones] == families[pairs.twos])
    by_typicality = np.lexsort((-np.bincount(kin.ones, kin.log_odds.clip(0), len(short)).round(1), families))
    typical = by_typicality[np.searchsorted(families[by_typicality], families)]
    variants = np.flatnonzero(typical != np.arange(len(short)))
    ones, others = melodies.pick(variants), melodies.pick(typical[variants])
    shifts = shifts_between(ones, others)
    for variant, shift, (pairs_of_notes, differing) in zip(variants, shifts.tolist(), compare(ones, others, shifts)):
        family = {"family": int(families[variant])}
        under = _counterparts(pairs_of_notes, melodies.size[variant])
        fields[short[typical[variant]]] = family
        fields[short[variant]] = family | {"variant": {"under": under, "differing": differing.tolist(), "up": -shift}}
    return fields
