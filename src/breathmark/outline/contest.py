"""Whole forms compete to explain a piece."""

from collections import defaultdict

import numpy as np

from breathmark.networks.recurrence import Array
from breathmark.outline.forms import returns, sonata, strains, variations, verses
from breathmark.outline.judge import PRIOR
from breathmark.outline.plan import Hearing, Plan

FAMILIES = sonata, variations, returns, verses, strains
_ALIKE = {"sonata without development": "sonata"}  # those that share all their weights


def contest(hearing: Hearing) -> list[tuple[Plan, float]]:
    """The best plan of each form that fits, with that form's chance. The likeliest is first, and one has no name."""
    # Whatever form a hymn's tune has is that of its verse.
    families = (verses,) if verses.printed_verses(hearing.piece) > 1 else FAMILIES
    plans = [*(plan for family in families for plan in family.plans(hearing)), Plan(None, (), {})]
    clues = defaultdict[str, Array](lambda: np.zeros(len(plans)))
    for index, plan in enumerate(plans[:-1]):
        form = _ALIKE.get(plan.form or "", plan.form)
        clues[f"{PRIOR} {form}"][index] = 1
        for name, value in plan.clues.items():
            clues[name if ":" in name else f"{form}: {name}"][index] = value
    forms = np.array([plan.form or "other" for plan in plans])
    chances = hearing.judge.chances("form", forms, clues)
    owns = (chances * (forms == form) for form in dict.fromkeys(forms))
    return sorted(((plans[own.argmax()], float(own.sum())) for own in owns), key=lambda each: -each[1])
