"""Which part of a band is the melody. Its notes, its name and its words are weighed together."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from breathmark.lines.measures import measure
from breathmark.music.arrays import Floats
from breathmark.music.score import Part
from breathmark.networks.recurrence import Array
from breathmark.networks.shipped import shipped
from breathmark.networks.trees import Trees

# What a name or words add to a part's log odds. No collection that we could learn from keeps either.
_NAMES = {
    r"m[eé]lod(y|[iíi][ea])|^\W*mel\W*\d*$|\b(tune|cantus|air)\b|lead ?vo|旋律|メロディ": 9.0,
    r"vocal|\b(voice|voix|voce|voz|vox|voc|canto|chant|zang|sang|singer)\b|singstimme|gesang|ボーカル": 6.0,
    r"sopran": 5.0,
}
_NOT_THE_TUNE = r"back|\bb\.?[gv]|harmon(?!ica|ium)|counter|contre|gegen|ooh|aah|descant|\b2nd|副|対"
_NOT_A_SINGER = r"choir|chorus|synth"  # as in the names of General MIDI's instruments
_AGAINST, _WORDS = -3.0, 25.0
_SUBSTANTIAL = 0.3  # of the median part's notes; with fewer, a name or words count for less
_DOUBLING = 0.7  # a part that is so much like the melody is the melody too


class Guess(NamedTuple):
    part: int  # an index
    confidence: float
    reason: str


def scaled(rows: Floats, weights: Mapping[str, Array]) -> Floats:
    return ((rows - weights["centre"]) / weights["scale"]).clip(-4, 4)


def log_odds(rows: Floats, weights: Mapping[str, Array]) -> Floats:
    """Each part against "none of them": the mean of a perceptron's opinion and a forest's, which err differently."""
    rows = scaled(rows, weights)
    perceptron = np.maximum(rows @ weights["hidden"] + weights["bias"], 0) @ weights["output"]
    share = Trees(*(weights[name] for name in Trees._fields)).probability(rows)
    # A forest's votes are too even to be odds. This stretch fitted them in cross-validation.
    return (perceptron + 3 * np.log((share + 0.005) / (1.005 - share)) + 3) / 2


def chances(scores: Floats, alike: Floats) -> Floats:
    """For each part, the chance that it is the melody or doubles it."""
    odds = np.exp(np.append(scores, 0) - max(scores.max(), 0))
    return (alike >= _DOUBLING) @ odds[:-1] / odds.sum()


def _named(name: str) -> float:
    if re.search(_NOT_THE_TUNE, name, re.IGNORECASE):
        return _AGAINST
    weight = max([weight for pattern, weight in _NAMES.items() if re.search(pattern, name, re.IGNORECASE)], default=0)
    return 0 if weight and re.search(_NOT_A_SINGER, name, re.IGNORECASE) else weight


def guess_part(parts: Sequence[Part], marked: Collection[int] = ()) -> Guess:
    """Where some parts are ``marked`` with phrases, someone has taken one of those for the melody."""
    lines = [part.voices[0] for part in parts]
    counts = np.array([len(line.notes) for line in lines])
    syllables = np.array([0 if line.wordless else sum(bool(note.lyrics) for note in line.notes) for line in lines])
    enough = _SUBSTANTIAL * np.sort(counts)[len(counts) // 2]
    names = np.array([_named(part.name or "") for part in parts]) * np.minimum(counts / enough, 1)
    words = _WORDS * np.minimum(syllables / enough, 1) ** 2
    rows, alike = measure(parts)
    scores = log_odds(rows, shipped("part")) + names + words
    best = max(marked or range(len(parts)), key=lambda index: scores[index])
    confidence = float(chances(scores, alike)[best])
    reasons = {
        "it is the part that was marked": best != scores.argmax(),
        "it has the words": words[best] > _WORDS / 2,
        "it is named as the melody": names[best] > 0,
        "it moves like a melody": confidence >= 0.5,
        "no part is more like a melody": True,
    }
    return Guess(best, confidence, next(reason for reason, holds in reasons.items() if holds))
