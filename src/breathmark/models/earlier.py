"""What the earlier models share: a raw strength for each note, parameters as settings, and a little fitting.

Each decides by its own rule. Its probabilities are a logistic curve, fitted to labelled melodies afterwards.
A model's ``load`` and ``fit`` are the `restored` and `fitted` of one with default parameters.
"""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import asdict, replace
from math import isfinite
from typing import Any, ClassVar, Generic, NamedTuple, Self

import numpy as np

from breathmark.errors import BreathmarkError
from breathmark.models.base import Model, Parameters, Scores, Settings, with_settings
from breathmark.music.arrays import Flags, Floats, NoteArrays, portions
from breathmark.music.melody import Melody
from breathmark.networks.logistic import fit_logistic, logistic
from breathmark.networks.recurrence import Array
from breathmark.networks.storage import Stored, pack

_NOTES_AT_ONCE = 40_000
_LARGEST_SETTING = 1e6


class Verdict(NamedTuple):
    strength: Floats  # the model's own value, on the note that carries it
    evidence: Floats  # for a boundary after each note; NaN where there can be none
    ends: Flags
    extras: Mapping[str, Floats] = {}


def before(values: Array) -> Array:
    """Move values from the note after a boundary to the note before it."""
    return np.roll(values, -1)


def best_threshold(evidence: Floats, truth: Flags) -> float:
    """The value above which boundaries give the best F1."""
    defined = ~np.isnan(evidence)
    values, place = np.unique(evidence[defined].round(6), return_inverse=True)
    if len(values) < 2:
        raise BreathmarkError("the melodies are too few or too plain to set a threshold by")
    hits, found = (np.cumsum(np.bincount(place, weight)[::-1])[::-1] for weight in (truth[defined], None))
    best = int((hits / (found + truth.sum()))[1:].argmax())
    return round(float(values[best] + values[best + 1]) / 2, 7)


def _inputs(verdict: Verdict) -> Floats:
    evidence = np.arcsinh(np.nan_to_num(verdict.evidence))
    return np.stack([evidence, verdict.ends, np.ones(len(evidence))], axis=1)


class EarlierModel(Model, Generic[Parameters]):
    kind: ClassVar[str]
    carrier: ClassVar[str] = "before"  # whether the strength is on the note before a boundary or the note after
    tuned: ClassVar[bool] = False  # whether training sets the parameter called threshold
    ranges: ClassVar[Mapping[str, tuple[float, float]]] = {}  # of the parameters for which 0 and up will not do

    def __init__(self, parameters: Parameters) -> None:
        self.name = self.kind
        self.parameters = parameters
        self.curve = np.zeros(3)
        self.melodies = 0

    @abstractmethod
    def judge(self, notes: NoteArrays) -> Verdict: ...

    @abstractmethod
    def because(self, notes: NoteArrays, verdict: Verdict, ends: Sequence[int]) -> list[str]:
        """What decided each of these boundaries, which the model chose in a single melody."""

    def arrays(self) -> Mapping[str, Array]:
        return {}

    def check(self) -> None:
        for name, value in asdict(self.parameters).items():  # type: ignore[call-overload]
            low, high = self.ranges.get(name, (0, _LARGEST_SETTING))
            if not low <= value <= high:
                raise BreathmarkError(f"the setting {name} must be from {low:,.10g} to {high:,.10g}, not {value}")

    def configured(self, settings: Settings) -> Self:
        model = copy(self)
        model.parameters = with_settings(self.parameters, settings, f"model {self.name}")
        model.check()
        return model

    def score(self, melodies: Sequence[Melody]) -> list[Scores]:
        scores = []
        for notes in map(NoteArrays, portions(melodies, _NOTES_AT_ONCE)):
            verdict = self.judge(notes)
            probability = logistic(_inputs(verdict), self.curve)
            raw = {"strength": np.nan_to_num(verdict.strength), **verdict.extras}
            lists = {name: values.round(6).tolist() for name, values in raw.items()}
            for start, stop in zip(notes.starts.tolist(), (notes.lasts + 1).tolist()):
                extras: dict[str, Any] = {name: values[start:stop] for name, values in lists.items()}
                extras["strength_on"] = f"the note {self.carrier} the boundary"
                ends = np.flatnonzero(verdict.ends[start : stop - 1]).tolist()
                scores.append(Scores(probability[start:stop], ends, extras))
        return scores

    def own_reasons(self, melody: Melody, ends: Sequence[int]) -> list[list[str]]:
        notes = NoteArrays([melody])
        verdict = self.judge(notes)
        chosen = [end for end in ends if verdict.ends[end] and end < len(melody) - 1]
        reasons = dict(zip(chosen, self.because(notes, verdict, chosen)))
        return [[reasons[end]] if end in reasons else [] for end in ends]

    def fitted(self, melodies: Sequence[Melody], *, seed: int, settings: Settings, progress: bool) -> Self:
        """A copy with these settings. Unless they give a threshold, it has the one with the best F1."""
        model = self.configured(settings)
        notes = NoteArrays([melody.unmarked() for melody in melodies])
        inner = notes.remaining > 0
        truth = notes.marked(melody.phrase_ends or () for melody in melodies)[inner]
        verdict = model.judge(notes)
        if self.tuned and "threshold" not in settings:
            threshold = best_threshold(verdict.evidence[inner], truth)
            model.parameters = replace(model.parameters, threshold=threshold)  # type: ignore[type-var]
            verdict = verdict._replace(ends=verdict.evidence > threshold)
        model.curve, model.melodies = fit_logistic(_inputs(verdict)[inner], truth, np.zeros(3)), len(melodies)
        return model

    def restored(self, stored: Stored) -> Self:
        """A copy with what a file holds. Raises ValueError or LookupError if it is damaged."""
        try:
            model = self.configured(dict(stored.header["parameters"]))
        except BreathmarkError as error:
            raise ValueError(error.cause) from None
        slope, step, shift = map(float, stored.header["curve"])
        if not isfinite(slope + step + shift):
            raise ValueError("the curve is not finite")
        model.curve, model.melodies = np.array([slope, step, shift]), int(stored.header["melodies"])
        return model

    def to_bytes(self) -> bytes:
        parameters = asdict(self.parameters)  # type: ignore[call-overload]
        header = {"parameters": parameters, "curve": self.curve.tolist(), "melodies": self.melodies}
        return pack(self.kind, header, self.arrays())
