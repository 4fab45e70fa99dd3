"""Tunes that are put together from parts, so that their form is known."""

from random import Random

import breathmark
from breathmark.patterns.form import Phrased, find_forms
from breathmark.repeats.themes import Repeats
from support import tune

SCALE = [pitch for pitch in range(55, 80) if pitch % 12 in (0, 2, 4, 5, 7, 9, 11)]


def part(name, bars=4):
    """Quarter notes in 4/4 that are like no other part's. A sign after the name moves it: ``A+7``."""
    random = Random(name[0])
    return [random.choice(SCALE) + int(name[1:] or 0) for _ in range(4 * bars)]


def song(*phrases, **fields):
    ends = [sum(map(len, phrases[: count + 1])) - 1 for count in range(len(phrases))]
    return tune([pitch for phrase in phrases for pitch in phrase], phrase_ends=ends, **fields)


def piece(names, **fields):
    """A phrase of four bars for each name."""
    return song(*map(part, names.split()), meter="4/4", **fields)


def signed(melody, *signs):
    marks = [{"onset": onset, "kind": kind, "passes": passes} for onset, kind, *passes in signs]
    return breathmark.from_record(breathmark.to_record(melody) | {"signs": marks})


def forms_of(melodies, levels=None):
    """By the melodies' own phrases, and with no other levels than those given."""
    return find_forms([Phrased(m, Repeats(m), own) for m, own in zip(melodies, levels or [()] * len(melodies))])
