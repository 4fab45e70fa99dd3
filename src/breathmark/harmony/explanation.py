"""What is seen at a cadence: the chords that lead to it, with their bass and top notes."""

from collections.abc import Iterator, Mapping
from fractions import Fraction

import numpy as np

from breathmark.harmony.arrivals import outer_note, tonic_on_top
from breathmark.harmony.outputs import QUALITIES
from breathmark.harmony.result import Step
from breathmark.harmony.slices import Slices
from breathmark.harmony.texture import run_starts
from breathmark.music.pitch import fifths_from_c, key_fifths, key_number, spelling_at, spelling_in
from breathmark.music.score import QUARTER
from breathmark.networks.recurrence import Array

_STEPS = 4
_BARS = 3  # how far back they are looked for
_NUMERALS = (
    ("I", "bII", "II", "bIII", "III", "IV", "#IV", "V", "bVI", "VI", "bVII", "VII"),
    ("I", "bII", "II", "III", "#III", "IV", "#IV", "V", "VI", "#VI", "VII", "VII"),
)
_MINOR_TRIADS = ((2, 4, 9), (0, 5))  # the degrees that have one, in major and in minor
_ARRIVING = dict.fromkeys(("PAC", "IAC", "PC"), ("M", "m")) | {"HC": ("M", "Mm7", "m")}
_TRIAD, _SEVENTH = ("", "6", "64", ""), ("7", "65", "43", "42")
_SIGNS = {"o": "°", "o7": "°", "%7": "ø", "+": "+", "MM7": "M"}


def numeral(root: int, quality: str, inversion: int, minor: bool) -> str:
    """A chord's Roman numeral, from its root in semitones above the tonic."""
    if quality == "+6":
        return "aug6"
    notes = QUALITIES[quality]
    figures = (_SEVENTH if len(notes) == 4 else _TRIAD)[inversion] if quality != "64" else "(64)"
    goal = None
    if (quality == "Mm7" and root != 7) or quality == "64" or (quality == "M" and root in ((2, 4, 9, 11), (2,))[minor]):
        goal, name = (root + 5) % 12, "V"
    elif quality in ("o", "o7") and root in ((1, 3, 4, 6, 8), (4, 6))[minor]:
        goal, name = (root + 1) % 12, "VII"
    else:
        name = _NUMERALS[minor][root]
    chord = (name.lower() if notes[1] == 3 else name) + _SIGNS.get(quality, "") + figures
    if not goal:
        return chord
    return f"{chord}/{_NUMERALS[minor][goal].lower() if goal in _MINOR_TRIADS[minor] else _NUMERALS[minor][goal]}"


class Explainer:
    def __init__(self, slices: Slices, heads: Mapping[str, Array]) -> None:
        self.slices, self.heads = slices, heads
        likeliest = [heads[name].argmax(axis=1) for name in ("root", "quality", "inversion")]
        self.changes = run_starts(likeliest[0] + 12 * likeliest[1] + 144 * likeliest[2])

    def _name(self, index: int, pitch: int, signature: int, minor: bool) -> str:
        notes, stop = self.slices.notes, self.slices.highest[index] + 1
        first = max(stop - 256, 0)
        spelt = notes.fifths[first:stop][notes.pitch[first:stop] == pitch][-1:]
        if np.isfinite(spelt).any():
            return spelling_at(int(pitch), int(spelt[0]))
        return spelling_in(int(pitch), signature, minor)

    def _onset(self, index: int) -> Fraction:
        return Fraction(int(self.slices.time[index]), QUARTER)

    def _spans(self, arrival: range, key: int) -> Iterator[range]:
        """The onsets of each earlier chord."""
        slices, at = self.slices, arrival.start
        earliest = np.searchsorted(slices.time, slices.time[at] - _BARS * slices.bar[at])
        firsts = self.changes[np.searchsorted(self.changes, earliest) : np.searchsorted(self.changes, at)].tolist()
        basses = slices.bass[earliest : arrival.stop][slices.voices[earliest : arrival.stop] > 1]
        highest_bass = np.median(basses) + 12 if len(basses) else np.inf
        for first, stop in zip(firsts, [*firsts[1:], at]):
            # A flicker between two readings is no chord, and nor is the tune alone while its accompaniment rests.
            steady = self.heads["change"][first, 1] > 0.5 or slices.weight[first:stop].sum() >= 1
            dominant = stop == at and self.heads["root"][first].argmax() == (key + 7) % 12
            alone = slices.voices[first:stop].max() == 1 and slices.bass[first:stop].min() > highest_bass
            if (steady or dominant) and not alone:
                yield range(first, stop)

    def _chord(self, span: range, root: int, key: int, signature: int, kind: str = "") -> Step:
        """``kind`` is the type of the cadence that it ends."""
        slices, minor = self.slices, key >= 12
        chances = dict(zip(QUALITIES, self.heads["quality"][span.start]))
        quality = max(_ARRIVING.get(kind, QUALITIES), key=chances.__getitem__)
        inversion = 0 if kind == "PAC" else int(self.heads["inversion"][span.start].argmax())
        classes = [(root + interval) % 12 for interval in QUALITIES[quality]]
        low = outer_note(slices, span, slices.bass, classes[inversion : inversion + 1])
        high = (kind == "PAC" and tonic_on_top(slices, span, root)) or outer_note(slices, span, slices.tune, classes)
        if low[1] % 12 in classes:
            inversion = classes.index(low[1] % 12)
        names = self._name(*low, signature, minor), self._name(*high, signature, minor)
        return Step(
            numeral((root - key) % 12, quality, inversion, minor),
            *names,
            _degree(names[1], signature, minor),
            self._onset(span.start),
        )

    def __call__(self, arrival: range, kind: str, root: int, key: int, signature: int) -> tuple[Step, ...]:
        """The last few chords; of a single line, the last few notes."""
        if self.slices.single_line:
            onsets = range(max(arrival.stop - _STEPS, 0), arrival.stop)
            names = [self._name(index, self.slices.top[index], signature, key >= 12) for index in onsets]
            return tuple(
                Step(None, None, name, _degree(name, signature, key >= 12), self._onset(index))
                for index, name in zip(onsets, names)
            )
        roots = self.heads["root"]
        chords = [self._chord(s, int(roots[s.start].argmax()), key, signature) for s in self._spans(arrival, key)]
        chords.append(self._chord(arrival, root, key, signature, kind))
        leading = [chord for index, chord in enumerate(chords[:-1]) if chord.chord != chords[index + 1].chord]
        return (*leading[1 - _STEPS :], chords[-1])

    def heard_up_to(self, onset: Fraction, key: str) -> tuple[Step, ...]:
        """For a user's cadence: the chords as they are heard, whatever its type would have them be."""
        index = max(int(np.searchsorted(self.slices.time, round(onset * QUARTER), "right")) - 1, 0)
        root = int(self.heads["root"][index].argmax())
        return self(range(index, index + 1), "", root, key_number(key), key_fifths(*key.split()))


def _degree(name: str, signature: int, minor: bool) -> str:
    """A note's place in the scale, with a sign if the key signature does not give it."""
    fifths = fifths_from_c(name) - signature
    alter = (fifths + 1) // 7
    return "#" * alter + "b" * -alter + str((4 * fifths + 2 * minor) % 7 + 1)
