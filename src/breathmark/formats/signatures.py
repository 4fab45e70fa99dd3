"""Keys, metres and transposition as the XML formats and score objects state them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import lru_cache
from math import lcm
from operator import itemgetter
from typing import NamedTuple

from breathmark.music.melody import Key
from breathmark.music.meter import is_meter
from breathmark.music.pitch import MODE_FIFTHS, key_tonic, spell, transpose
from breathmark.music.playing import MOST_PASSES
from breathmark.music.score import Time, Timeline

_MODES = {mode: mode for mode in MODE_FIFTHS} | {"ionian": "major", "aeolian": "minor"}
_MOST_FIFTHS = 14


class Transposition(NamedTuple):
    """From written to sounding pitch."""

    steps: int = 0
    semitones: int = 0

    @classmethod
    def of(cls, steps: int | None, semitones: int) -> "Transposition":
        """Files leave the steps out, or leave out their octaves."""
        usual = round(semitones * 7 / 12)
        return cls(usual if steps is None else steps + 7 * round((usual - steps) / 7), semitones)


@lru_cache(maxsize=4096)
def sounding_pitch(letter: str, alter: int, octave: int, by: Transposition) -> tuple[int, str]:
    return transpose(letter, alter, octave, *by) if any(by) else spell(letter, alter, octave)


def sounding_key(fifths: int | None, mode: str | None, by: Transposition) -> Key:
    if fifths is None:
        return Key(0)
    fifths += 7 * by.semitones - 12 * by.steps
    if abs(fifths) > _MOST_FIFTHS:
        return Key(0)
    mode = _MODES.get((mode or "").strip().lower())
    return Key(0, fifths, mode and key_tonic(fifths, mode), mode)


@dataclass(slots=True, kw_only=True, eq=False)
class Signatures:
    """The metre, key and transposition that are in force on a staff, and their changes so far."""

    meter: str | None = None
    fifths: int | None = None
    mode: str | None = None
    transposition: Transposition = field(default_factory=Transposition)
    meters: list[tuple[Time, str | None]] = field(default_factory=list)
    keys: list[tuple[Time, Key]] = field(default_factory=list)

    def set_meter(self, meter: str | None, now: Time) -> None:
        self.meter = meter
        self.meters.append((now, meter))

    def restate_key(self, now: Time) -> None:
        """Call this after a change to the key or the transposition."""
        if self.fifths is not None or self.keys:
            self.keys.append((now, sounding_key(self.fifths, self.mode, self.transposition)))

    def added_to(self, bars: Timeline) -> Timeline:
        return replace(bars, meters=sorted(self.meters, key=itemgetter(0)), keys=sorted(self.keys, key=itemgetter(0)))


def joined_meter(signatures: Iterable[tuple[str, str]]) -> str | None:
    """One signature for counts and units that add up to a bar: 3/8 and 2/4 give ``3+4/8``."""
    texts = [f"{count}/{unit}".replace(" ", "") for count, unit in signatures]
    if not texts or not all(map(is_meter, texts)):
        return None
    terms = [[int(number) for number in re.split(r"[+/]", text)] for text in texts]
    common = lcm(*(term[-1] for term in terms))
    meter = "+".join(str(count * common // term[-1]) for term in terms for count in term[:-1]) + f"/{common}"
    return meter if is_meter(meter) else None


def passes_for(count: int | None) -> tuple[int, ...]:
    """The times through that a repeat sign's play count asks for; none for the usual two."""
    return () if count in (None, 2) else tuple(range(1, min(count or 0, MOST_PASSES) + 1))


def passes_of(label: str) -> tuple[int, ...]:
    """The times through that an ending's label names: ``1, 2`` or ``1.-3.``."""
    passes: set[int] = set()
    for first, last in re.findall(r"([0-9]{1,2})(?:\.?\s*[-–]\s*([0-9]{1,2}))?", label):
        passes.update(range(int(first), int(last or first) + 1))
    return tuple(sorted(passes))
