"""The transformations that turn one passage into another, and the tests of whether they hold exactly."""

from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from operator import add, sub
from typing import Any, NamedTuple

from breathmark.music.pitch import SEMITONES
from breathmark.patterns.compare.passage import LEVEL, MIRROR, Passage

KINDS = (
    *("repeat", "transposition", "inversion", "retrograde"),
    *("augmentation", "diminution", "ornamentation", "variant"),
)
SAME_SPEED = Fraction(1)
ORIENTATIONS = ((False, False), (True, False), (False, True), (True, True))  # whether inverted, and backwards
_MAJOR_SCALE = tuple(SEMITONES.values())
_STEPS_OF_SEMITONES = (0, 1, 1, 2, 2, 3, 3, 4, 5, 5, 6, 6)
_MINOR_MAJOR = ("minor ", "major ")
_QUALITIES = ("", *_MINOR_MAJOR * 2, "perfect ", "augmented ", "perfect ", *_MINOR_MAJOR * 2)
_NUMBERS = ("unison", "second", "third", "fourth", "fifth", "sixth", "seventh")
_remembered = lru_cache(maxsize=8192)  # a few transformations stand for very many pairs


class Transformation(NamedTuple):
    """What is done to a source to give its target.

    The interval runs from the source's first note (in a retrograde, its last) to the note that answers it.
    """

    semitones: int = 0
    steps: int = 0
    within_key: bool = False  # the steps of the scale are kept, rather than the semitones
    inverted: bool = False
    backwards: bool = False
    ratio: Fraction = SAME_SPEED  # the target's note values over the source's
    ornamented: str | None = None  # which of the two has the added notes: "target" or "source"
    varied: bool = False

    @property
    def moved(self) -> bool:
        return bool(self.steps if self.within_key else self.semitones)

    @property
    @_remembered
    def kinds(self) -> tuple[str, ...]:
        holds = (
            self.moved and not self.inverted,
            self.inverted,
            self.backwards,
            self.ratio > 1,
            self.ratio < 1,
            self.ornamented,
            self.varied,
        )
        return tuple(kind for kind, held in zip(KINDS[1:], holds) if held) or ("repeat",)

    @property
    @_remembered
    def wording(self) -> str:
        """In plain words, such as ``transposed up a third within the key, ornamented``."""
        words = []
        key = " within the key" if self.within_key else ""
        if self.inverted:
            words.append(f"inverted{key}" + (f", starting {_interval_name(self)}" if self.moved else ""))
        elif self.moved:
            words.append(f"transposed {_interval_name(self)}{key}")
        if self.backwards:
            words.append("backwards")
        if self.ratio != 1:
            words.append(f"{'augmented' if self.ratio > 1 else 'diminished'} (note values × {self.ratio})")
        if self.ornamented:
            words.append("ornamented" if self.ornamented == "target" else "without its ornaments")
        if self.varied:
            words.append("varied")
        return ", ".join(words) or "repeated"

    def to_record(self) -> dict[str, Any]:
        """The kinds, and the interval and ratio where they apply."""
        return dict(self._record())

    @_remembered
    def _record(self) -> dict[str, Any]:
        record: dict[str, Any] = {"kinds": self.kinds}
        if self.moved or self.inverted:
            record |= {"semitones": self.semitones, "steps": self.steps, "within_key": self.within_key}
        if self.ratio != 1:
            record["ratio"] = str(self.ratio)
        if self.ornamented:
            record["ornamented"] = self.ornamented
        return record | {"wording": self.wording}

    @property
    def devices(self) -> int:
        """How many devices are at work; the more of them, the likelier a match by chance."""
        return (self.moved or self.inverted) + self.inverted + self.backwards + (self.ratio != 1)


def _interval_name(change: Transformation) -> str:
    if change.within_key:
        signed, quality = change.steps, ""
        octaves, number = divmod(abs(signed), 7)
    else:
        signed = change.semitones
        octaves, size = divmod(abs(signed), 12)
        quality, number = _QUALITIES[size], _STEPS_OF_SEMITONES[size]
    parts = [f"{octaves} octaves" if octaves > 1 else "an octave"] if octaves else []
    if number:
        parts.append(f"{'an' if quality.startswith('a') else 'a'} {quality}{_NUMBERS[number]}")
    return f"{'up' if signed > 0 else 'down'} {' and '.join(parts)}"


def _rhythm_ratio(before: Sequence[int], after: Sequence[int]) -> Fraction | None:
    if before == after:
        return SAME_SPEED
    one, other = before[0], after[0]
    if len(before) > 1 and all(old * other == new * one for old, new in zip(before, after)):
        return Fraction(other, one)
    return None


def speed_ratio(source: Passage, target: Passage, backwards: bool = False) -> Fraction | None:
    """The one ratio between the note values of two passages of as many notes, if there is one."""
    if backwards:
        # A composer may mirror the rests too, or leave them where they are.
        readings = [
            (source.backwards().values[:-1], target.values[:-1]),
            (source.values[-2::-1], target.values[1:-1] + target.durations[-1:]),
            (source.durations[-2::-1], target.durations[1:]),
        ]
    else:
        readings = [(source.values[:-1], target.values[:-1])]
    for before, after in readings:
        if ratio := _rhythm_ratio(before, after):
            return ratio if source.quarter == target.quarter else ratio * Fraction(source.quarter, target.quarter)
    return None


@lru_cache(maxsize=12)
def _degrees(tonic: int) -> list[tuple[int, ...]]:
    """The step of every pitch in a major scale; a pitch outside it may alter either neighbour."""
    table = []
    for pitch in range(128):
        octave, semitone = divmod(pitch - tonic, 12)
        near = (semitone,) if semitone in _MAJOR_SCALE else (semitone - 1, semitone + 1)
        table.append(tuple(7 * octave + _MAJOR_SCALE.index(note) for note in near))
    return table


@lru_cache(maxsize=4096)
def _best_scales(pitch_classes: frozenset[int]) -> list[int]:
    inside = [sum((pitch - tonic) % 12 in _MAJOR_SCALE for pitch in pitch_classes) for tonic in range(12)]
    return [tonic for tonic in range(12) if inside[tonic] == max(inside)]


def _steps_in_some_key(before: Sequence[int], after: Sequence[int], inverted: bool) -> int | None:
    """For unspelled notes, whose key is only inferred: the steps moved, in any scale that fits them best."""
    combine = add if inverted else sub
    for tonic in _best_scales(frozenset(pitch % 12 for pitch in (*before, *after))):
        degrees = _degrees(tonic)
        common: set[int] | None = None
        for old, new in zip(before, after):
            possible = {combine(to, at) for at in degrees[old] for to in degrees[new]}
            common = possible if common is None else common & possible
            if not common:
                break
        if common:
            return min(common, key=abs) - (2 * degrees[before[0]][0] if inverted else 0)
    return None


def pitch_change(source: Passage, target: Passage, inverted: bool, backwards: bool = False) -> Transformation | None:
    """The exact or diatonic transposition or inversion that gives every pitch of the target, if there is one."""
    order = slice(None, None, -1 if backwards else 1)
    pitch, steps = source.pitch[order], source.steps[order]
    combine = add if inverted else sub
    semitones, moved = target.pitch[0] - pitch[0], target.steps[0] - steps[0]
    sizes = set(map(combine, target.pitch, pitch))
    if len(sizes) == 1:
        return Transformation(semitones, moved if semitones else 0, False, inverted, backwards)
    if len(set(map(combine, target.steps, steps))) > 1:
        if max(sizes) - min(sizes) > 3 or (source.line.melody.spelling and target.line.melody.spelling):
            return None
        found = _steps_in_some_key(pitch, target.pitch, inverted)
        if found is None:
            return None
        moved = found
    # The same steps with other accidentals are a change of colour, and no transposition.
    return Transformation(semitones, moved, True, inverted, backwards, varied=not (moved or inverted))


def _turned(contour: bytes) -> tuple[bytes, ...]:
    """In each of the `ORIENTATIONS`."""
    mirrored = contour.translate(MIRROR)
    return contour, mirrored, mirrored[::-1], contour[::-1]


def shape(passage: Passage) -> bytes:
    """The contour, whichever way up or round. Passages that are exact imitations have the same shape."""
    return min(_turned(passage.contour))


def _plainness(change: Transformation) -> tuple[bool, int, bool, bool]:
    return change.varied, change.devices, change.within_key, change.backwards


def note_for_note(source: Passage, target: Passage) -> Transformation | None:
    """The plainest transformation that gives every pitch of the target; varied if the rhythm differs."""
    found = []
    for contour, (inverted, backwards) in zip(_turned(source.contour), ORIENTATIONS):
        if contour == target.contour and (change := pitch_change(source, target, inverted, backwards)):
            ratio = speed_ratio(source, target, backwards)
            # A scale runs backwards only if a rhythm of its own does so too.
            if (
                backwards
                and source.running == 1
                and LEVEL not in contour
                and (not ratio or speed_ratio(source, target))
            ):
                continue
            found.append(change._replace(ratio=ratio) if ratio else change._replace(varied=True))
    return min(found, key=_plainness, default=None)
