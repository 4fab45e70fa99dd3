"""The Local Boundary Detection Model (Cambouropoulos 2001), in the form that van Kranenburg (2020) used."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from breathmark.music.arrays import Floats, NoteArrays
from breathmark.music.melody import Melody


@dataclass(frozen=True)
class LbdmParameters:
    pitch_weight: float = 0.25
    ioi_weight: float = 0.5
    rest_weight: float = 0.25
    pitch_cap: float = 12.0  # semitones
    time_cap: float = 4.0  # quarter notes


def _profile_strength(notes: NoteArrays, steps: Floats, softening: float) -> Floats:
    steps = np.where(notes.remaining > 0, steps, np.nan)
    before = notes.shifted(steps, -1)
    change = np.abs(steps - before) / np.where(steps == before, 1, steps + before + 2 * softening)
    strength = steps * (change + notes.shifted(change, 1))
    peak = np.fmax.reduceat(strength, notes.starts)
    return strength / notes.spread(np.where(peak > 0, peak, 1))


def lbdm_parts(notes: NoteArrays, parameters: LbdmParameters | None = None) -> tuple[Floats, Floats, Floats]:
    """What pitch, inter-onset interval and rest each add to the strength of a boundary after each note."""
    p = parameters or LbdmParameters()
    leaps = np.abs(notes.shifted(notes.interval, 1))
    return (
        p.pitch_weight * _profile_strength(notes, np.minimum(leaps, p.pitch_cap), 1),
        p.ioi_weight * _profile_strength(notes, np.minimum(notes.ioi, p.time_cap), 0),
        p.rest_weight * _profile_strength(notes, np.minimum(notes.rest, p.time_cap), 0),
    )


def lbdm_strength(notes: NoteArrays, parameters: LbdmParameters | None = None) -> Floats:
    """Undefined for a melody's first note and its last two."""
    pitch, ioi, rest = lbdm_parts(notes, parameters)
    return pitch + ioi + rest


def top_share_ends(melodies: Sequence[Melody], share: float) -> list[list[int]]:
    """The paper's form: the boundaries are the strongest share of all notes in a corpus, such as 0.08."""
    notes = NoteArrays(melodies)
    strength = np.nan_to_num(lbdm_strength(notes))
    return [np.flatnonzero(ends).tolist() for ends in notes.split(strength > np.quantile(strength, 1 - share))]
