"""The options that every command takes: how to read, and how to run."""

import codecs
import os
from collections.abc import Sequence
from fractions import Fraction
from typing import get_args

from breathmark import limits
from breathmark.batch import RunOptions
from breathmark.errors import BreathmarkError
from breathmark.formats import FORMATS
from breathmark.formats.source import ReadOptions
from breathmark.music.melody import Labels
from breathmark.music.meter import is_meter, parse_meter

_FINEST_PICKUP = 96  # so that 0.333 is a third


class BatchOptions(RunOptions, total=False):
    """They mean what the command line's do."""

    part: str | int | Sequence[str | int] | None
    verse: int | None
    meter: str | None
    pickup: str | float | Fraction | None
    encoding: str | None
    format: str | None
    labels: Labels
    tempo: float | None  # by which a file of labels is timed
    corrections: str | os.PathLike[str] | Sequence[str | os.PathLike[str]] | None


def _meter(text: str | None) -> str | None:
    if text is not None and not is_meter(text := str(text).strip()):
        raise BreathmarkError(f"the metre must be a time signature such as 3/4, not {text!r}")
    return text


def _pickup(value: str | float | Fraction | None, meter: str | None) -> Fraction | None:
    if value is None:
        return None
    try:
        pickup = Fraction(value) if "/" in str(value) else Fraction(float(value)).limit_denominator(_FINEST_PICKUP)
    except (ValueError, ArithmeticError):
        raise BreathmarkError(f"the pickup must be in quarter notes, such as 1 or 3/2, not {value!r}") from None
    if not 0 <= pickup < (parse_meter(meter).bar if meter else limits.METER_NUMBER):
        raise BreathmarkError("the pickup must be 0 or more quarter notes, and less than a bar")
    return pickup


def _encoding(name: str | None) -> str | None:
    try:
        "a".encode(name or "utf-8")
    except (LookupError, UnicodeError):
        raise BreathmarkError(f"there is no encoding called {name!r}") from None
    return name and codecs.lookup(name).name


def reading_options(options: BatchOptions) -> ReadOptions:
    """What the readers need to know. Any bad option is refused."""
    if unknown := options.keys() - BatchOptions.__annotations__.keys():
        raise TypeError(f"unknown option {min(unknown)!r}")
    if options.get("format") not in (None, *FORMATS):
        raise BreathmarkError(f"the format must be one of {', '.join(FORMATS)}")
    if options.get("labels", "phrases") not in get_args(Labels):
        raise BreathmarkError(f"labels must be one of {', '.join(get_args(Labels))}")
    for name, count in (("verse", options.get("verse")), ("jobs", options.get("jobs"))):
        if count is not None and count < 1:
            raise BreathmarkError(f"{name} must be 1 or more")
    limits.check_tempo(options.get("tempo"))
    part, meter = options.get("part"), _meter(options.get("meter"))
    return ReadOptions(
        part=str(part) if isinstance(part, str | int) else ",".join(map(str, part or ())) or None,
        verse=options.get("verse"),
        encoding=_encoding(options.get("encoding")),
        labels=options.get("labels", "phrases"),
        meter=meter,
        pickup=_pickup(options.get("pickup"), meter),
    )
