"""The one interface of every model. A model scores notes; `breathmark.phrases` turns scores into phrases."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from breathmark.errors import BreathmarkError
from breathmark.music.melody import Melody

Settings = Mapping[str, Any]
Parameters = TypeVar("Parameters")

_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def with_settings(parameters: Parameters, settings: Settings, owner: str) -> Parameters:
    """A copy of a dataclass with these fields changed, each converted to the type that it has now."""
    names = [field.name for field in fields(parameters)]  # type: ignore[arg-type]
    changes = {}
    for name, value in settings.items():
        name = name.replace("-", "_")
        if name not in names:
            raise BreathmarkError(f"{owner} has no setting {name!r} (its settings are: {', '.join(names) or 'none'})")
        kind = type(getattr(parameters, name))
        try:
            changes[name] = _TRUTH[str(value).lower()] if kind is bool else kind(str(value))
        except (KeyError, ValueError):
            wanted = {bool: "true or false", int: "a whole number"}.get(kind, "a number")
            raise BreathmarkError(f"the setting {name} must be {wanted}, not {value!r}") from None
    return replace(parameters, **changes)  # type: ignore[type-var]


@dataclass
class Scores:
    """What a model makes of one melody."""

    probability: NDArray[np.float64]  # for each note, that a phrase ends with it
    ends: Sequence[int] | None = None  # from a model that decides by more than its threshold
    extras: dict[str, Any] = field(default_factory=dict)  # further JSON fields, such as strength
    # From a model that hears several levels: for each, coarsest first, the probabilities if it is the one wanted.
    levels: NDArray[np.float64] | None = None
    level: int = 0  # the one that it chose for this melody


class Model(ABC):
    name: str
    threshold: float = 0.5
    as_published: bool = True  # its answer is not pooled over equal passages or voices, nor kept out of words

    @abstractmethod
    def score(self, melodies: Sequence[Melody]) -> list[Scores]:
        """Scores for each melody, which do not depend on the others.

        The melodies carry no phrases. Their ``breaths`` are boundaries known for certain, which a model may use.
        """

    def configured(self, settings: Settings) -> "Model":
        """A copy with these parameters. Values from the command line arrive as text."""
        if settings:
            raise BreathmarkError(f"model {self.name} has no setting {next(iter(settings))!r}")
        return self

    def own_reasons(self, melody: Melody, ends: Sequence[int]) -> list[list[str]] | None:
        """For each boundary, what really decided it; None from a model that cannot say."""
        return None

    @abstractmethod
    def to_bytes(self) -> bytes:
        """The model as a file that `load_model` opens."""
