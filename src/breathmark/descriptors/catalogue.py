"""The 162 features of van Kranenburg (2020): their names, groups and meanings.

They describe a window of five notes. The third is the note in question, which may end a phrase.
"""

import re
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from itertools import pairwise
from typing import NamedTuple

from breathmark.errors import BreathmarkError

BOOLEAN = ("False", "True")
DIRECTIONS = ("-", "=", "+")
MELISMA_STATES = ("start", "in", "end")

_PLACES = {
    "first": "the note two back",
    "second": "the previous note",
    "third": "this note",
    "fourth": "the next note",
    "fifth": "the note after next",
}
_COMPARISONS = {"<=": "at most", ">=": "at least", "<": "under", ">": "over", "=": "", "==": ""}


class Feature(NamedTuple):
    name: str
    group: str
    values: tuple[str, ...] | None  # of a nominal feature, in the order of their codes; None if numeric
    wording: str  # what is measured; for a true-or-false feature, what holds when it is true
    sayings: tuple[str, ...]  # what each nominal value means
    source: str  # the value of single notes that it is taken from
    offset: int  # of that note from the note in question
    is_change: bool  # whether it compares that note's value with the one before

    def say(self, operator: str, value: str | float) -> str:
        """A condition in plain English. A nominal value is given as its name or its code."""
        if self.values is None:
            amount = value if isinstance(value, str) else f"{value:.3g}" if abs(value) < 1000 else f"{value:.0f}"
            return f"{self.wording} is {_COMPARISONS[operator]} {amount}".replace("  ", " ")
        return self.sayings[self.values.index(value) if isinstance(value, str) else int(value)]


class _Kind(NamedTuple):
    """A value of single notes. In its texts, ``[a|b]`` gives the words for each nominal value in turn."""

    source: str
    text: str
    values: tuple[str, ...] | None = None
    wording: str = ""


def _feature(name: str, group: str, kind: _Kind, offset: int = 0, change: bool = False, **notes: str) -> Feature:
    text = kind.text.format(**notes)
    sayings = tuple(
        re.sub(r"\[(.*?)\]", lambda choice: choice[1].split("|")[code], text)  # noqa: B023
        for code in range(len(kind.values or ()))
    )
    wording = kind.wording.format(**notes) or (sayings[-1] if sayings else text)
    return Feature(name, group, kind.values, wording, sayings, kind.source, offset, change)


def _flag(source: str, text: str) -> _Kind:
    return _Kind(source, text, BOOLEAN)


def _change(source: str, text: str, what: str) -> _Kind:
    return _Kind(source, text, DIRECTIONS, f"the change in {what} from {{before}} to {{note}}")


def _group(group: str, fives: Iterable[_Kind], singles: Iterable[_Kind], changes: Iterable[_Kind]) -> Iterator[Feature]:
    for kind in fives:
        for offset, (place, note) in enumerate(_PLACES.items(), -2):
            yield _feature(kind.source + place, group, kind, offset, note=note)
    for kind in singles:
        yield _feature(kind.source, group, kind)
    for kind in changes:
        for offset, (earlier, later) in enumerate(pairwise(_PLACES), -1):
            notes = {"before": _PLACES[earlier], "note": _PLACES[later]}
            yield _feature(kind.source + earlier + later, group, kind, offset, True, **notes)


_PITCH = _group(
    "pitch",
    [
        _Kind("scaledegree", "the scale degree of {note}"),
        _Kind("diatonicpitch", "the height of {note} in scale steps (28 is the tonic in octave 4)"),
        _Kind("midipitch", "the MIDI pitch of {note}"),
        _Kind("interval", "the interval to {note} in semitones (down is negative)"),
        _flag("VosCenterGravity", "the interval to {note} [does not point|points] to it as a centre of gravity"),
        _Kind("VosHarmony", "the consonance of the interval to {note} (unison 0, tritone 1, fifth 6, octave 7)"),
        _Kind(
            "contour",
            "the melody [falls to|repeats its pitch on|rises to] {note}",
            DIRECTIONS,
            "the direction to {note}",
        ),
    ],
    [
        _flag("registraldirectionchange", "the melody [keeps|changes] its direction on the way to this note"),
        _flag("contourreversal", "the melody [does not turn|turns] round to reach this note"),
        _flag("largetosmall", "this note [does not follow|follows] a wide upward leap with a fall or a small rise"),
        _flag("isascending", "the last three notes [do not rise|rise]"),
        _flag("isdescending", "the last three notes [do not fall|fall]"),
        _Kind("ambitus", "the range of the last three notes in scale steps"),
        _flag("containsleap", "the last three notes hold [no|a] leap"),
    ],
    [
        _change(
            "intervalsize",
            "the interval to {note} is [smaller than|as large as|larger than] that to {before}",
            "interval size",
        ),
        _change(
            "intervaldir",
            "the melody [turns downwards|keeps its direction|turns upwards] on the way to {note}",
            "direction",
        ),
        _change("diatonicpitch", "{note} is [lower than|on the same step as|higher than] {before}", "height"),
        _change(
            "VosHarmony",
            "the interval to {note} is [less consonant than|as consonant as|more consonant than] that to {before}",
            "consonance",
        ),
    ],
)
_RHYTHM = _group(
    "rhythm",
    [
        _Kind("beatstrength", "the metric weight of {note} (a downbeat has 1)"),
        _Kind("IOIbeatfraction", "the length of {note} in beats"),
        _flag("onthebeat", "{note} is [off|on] the beat"),
    ],
    [
        _Kind("meternumerator", "the upper number of the time signature"),
        _Kind("meterdenominator", "the lower number of the time signature"),
        _Kind("beatduration", "the length of a beat in quarter notes"),
        _Kind("beatcount", "the number of beats in a bar"),
        _flag("durationcummulation", "the last three notes [do not grow|grow] ever longer"),
        _flag(
            "completesmeasuresong", "the next note [does not start|starts] at the same place in the bar as the melody"
        ),
        _flag("completesbeatsong", "the next note [does not start|starts] at the same place in the beat as the melody"),
    ],
    [
        _change(
            "beatstrength", "{note} is metrically [weaker than|as strong as|stronger than] {before}", "metric weight"
        ),
        _change("IOIbeatfraction", "{note} is [shorter than|as long as|longer than] {before}", "length"),
    ],
)
_LYRICS = _group(
    "lyrics",
    [
        _flag("wordstress", "{note} [does not close|closes] a stressed syllable"),
        _flag("rhymes", "{note} [does not end|ends] a rhyming word"),
        _flag("noncontentword", "{note} [does not close|closes] a syllable of a function word"),
        _flag("wordend", "{note} [does not end|ends] a word"),
        _Kind(
            "melismastate",
            "{note} [starts a melisma|is inside a melisma|ends its syllable]",
            MELISMA_STATES,
            "the place of {note} in its syllable",
        ),
    ],
    [
        _Kind("rhyme_noteoffset", "the number of notes since the last rhyme"),
        _Kind("rhyme_beatoffset", "the number of beats since the last rhyme"),
    ],
    [
        _change(
            "wordstress",
            "{note} has [less word stress than|the same word stress as|more word stress than] {before}",
            "word stress",
        )
    ],
)
_MODELS = _group(
    "models",
    [
        _Kind("informationcontent", "the surprise of {note} in bits (IDyOM)"),
        _Kind("pitchproximity", "the size of the interval to {note} in semitones"),
        _Kind("pitchreversal", "the pitch reversal at {note} (Schellenberg)"),
        _flag("grouper", "Grouper [does not end|ends] a phrase with {note}"),
        _Kind("gprsum", "the strength of the grouping preference rules after {note}"),
        _Kind("lbdm", "the LBDM boundary strength after {note}"),
    ],
    [],
    [
        _change(
            "informationcontent",
            "{note} is [less surprising than|as surprising as|more surprising than] {before}",
            "surprise",
        )
    ],
)
_TRUTH = _group(
    "truth",
    [_flag("nextisrest", "[no|a] rest follows {note}")],
    [
        _flag(
            "completesmeasurephrase",
            "the next note [does not start|starts] at the same place in the bar as this phrase",
        ),
        _flag(
            "completesbeatphrase", "the next note [does not start|starts] at the same place in the beat as this phrase"
        ),
        _Kind("noteoffset", "the number of notes since the phrase began"),
        _Kind("beatoffset", "the number of beats since the phrase began"),
    ],
    [],
)

FEATURES = {feature.name: feature for group in (_PITCH, _RHYTHM, _LYRICS, _MODELS, _TRUTH) for feature in group}
# Computed from the true start of the phrase. The paper counts rests as ground truth too, but they need no labels.
NEEDS_PHRASES = frozenset(name for name, f in FEATURES.items() if f.group == "truth" and f.source != "nextisrest")


def _of_groups(*groups: str) -> tuple[str, ...]:
    return tuple(name for name, feature in FEATURES.items() if feature.group in groups)


_CLOSURE = tuple(
    name
    for name, feature in FEATURES.items()
    if feature.source
    in (
        "registraldirectionchange",
        "contourreversal",
        "largetosmall",
        "durationcummulation",
        "intervalsize",
        "intervaldir",
    )
    or (feature.source == "beatstrength" and not feature.is_change)
)
SUBSETS = {
    "El. Pitch": _of_groups("pitch"),
    "El. Rhythm": _of_groups("rhythm"),
    "El. Lyrics": _of_groups("lyrics"),
    "El. NoLyr": _of_groups("pitch", "rhythm"),
    "El. All": _of_groups("pitch", "rhythm", "lyrics"),
    "Prev.": _CLOSURE + _of_groups("models"),
    "NoLyr": _of_groups("pitch", "rhythm", "models"),
    "All": _of_groups("pitch", "rhythm", "lyrics", "models"),
    "NoLyr+GT": _of_groups("pitch", "rhythm", "models", "truth"),
    "All+GT": tuple(FEATURES),
}


def _bare(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())


def choose_features(wanted: str | Iterable[str]) -> tuple[str, ...]:
    """Feature names, from features, subsets, groups and families such as ``lbdm``; as text, with commas between.

    Letter case, spaces and punctuation do not matter: ``el-nolyr`` is ``El. NoLyr``.
    """
    choices: dict[str, tuple[str, ...]] = {}
    for name, feature in FEATURES.items():
        for label in {name, feature.source, feature.group}:
            choices[_bare(label)] = (*choices.get(_bare(label), ()), name)
    choices |= {_bare(name): names for name, names in SUBSETS.items()}
    chosen: list[str] = []
    for text in filter(str.strip, wanted.split(",") if isinstance(wanted, str) else wanted):
        if _bare(text) not in choices:
            near = get_close_matches(text.strip(), [*FEATURES, *SUBSETS], 1)
            hint = f"did you mean {near[0]}?" if near else f"the subsets are: {', '.join(SUBSETS)}"
            raise BreathmarkError(f"there is no feature or subset called {text.strip()!r} ({hint})")
        chosen += choices[_bare(text)]
    if not chosen:
        raise BreathmarkError("no feature was chosen")
    return tuple(dict.fromkeys(chosen))
