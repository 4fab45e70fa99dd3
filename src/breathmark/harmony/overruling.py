"""The keys and cadences that a user has corrected. What the model heard stays as it was, as evidence for the rest."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction

from breathmark.harmony.result import Cadence, Harmony, LocalKey, Step
from breathmark.harmony.texture import Moment
from breathmark.music.labels import Label, UsersLabels, cadence_in, key_in

Place = Callable[[Fraction], Moment]
Approach = Callable[[Fraction, str], tuple[Step, ...]]  # the chords up to a time, in a key


def _cadences(harmony: Harmony, labels: Sequence[Label], moment: Place, approach: Approach) -> Iterator[Cadence]:
    found = {(cadence.onset, cadence.key, cadence.type): cadence for cadence in harmony.cadences}
    changes = [key.onset for key in harmony.keys]
    for label in labels:
        key, kind = cadence_in(label.text) or (None, label.text)
        key = key or harmony.keys[max(bisect_right(changes, label.onset) - 1, 0)].key
        same = found.get((label.onset, key, kind))
        chance = 1.0 if label.by != "model" else same.probability if same else label.confidence
        steps = same.approach if same else approach(label.onset, key)
        yield Cadence(*moment(label.onset), kind, key, chance, steps, label.by)


def overruled(harmony: Harmony, labels: UsersLabels, moment: Place, approach: Approach) -> Harmony:
    """Music is always in some key, so an empty list of those leaves the model's."""
    if keys := labels.get(("key", None)):
        own = (LocalKey(*moment(label.onset), key_in(label.text) or label.text, label.by) for label in keys)
        harmony = replace(harmony, keys=tuple(own))
    if (cadences := labels.get(("cadence", None))) is not None:
        harmony = replace(harmony, cadences=tuple(_cadences(harmony, cadences, moment, approach)))
    return harmony
