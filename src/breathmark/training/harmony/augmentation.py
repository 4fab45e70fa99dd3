"""The same harmony in other clothes, so that MIDI files, chorales, songs and bare tunes are not strange."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from breathmark.harmony.slices import Slices
from breathmark.harmony.texture import Notes, Texture, run_starts
from breathmark.music.score import QUARTER, TRILL


def _hidden(texture: Texture, random: Generator) -> Texture:
    """Without some of what a format or an editor may leave out. A quarter of the time, without all of it."""
    notes, edges = texture
    unknown, nothing = np.full(len(notes.onset), np.nan), np.zeros_like(notes.onset)
    signature, staves, slurs, trills, signs = random.random(5) < (0.9 if random.random() < 0.25 else 0.2)
    notes = replace(
        notes,
        # MIDI files often declare C major whatever they hold.
        signature=(unknown if random.random() < 0.7 else nothing) if signature else notes.signature,
        staff=nothing if staves else notes.staff,
        marks=notes.marks & (0 if trills else TRILL) | notes.marks & (0 if slurs else ~TRILL),
    )
    return Texture(notes, edges[:0] if signs else edges)


def _recounted(notes: Notes, random: Generator) -> Notes:
    """With bars half as long, beats half or twice as long, or no metre."""
    choice = random.random()
    if choice < 0.12:
        return replace(
            notes, position=np.full_like(notes.bar, -1), bar=notes.bar * 0 + 4 * QUARTER, beat=notes.bar * 0 + QUARTER
        )
    if choice < 0.45:
        bar = np.where((notes.bar % (2 * notes.beat) == 0) & (notes.position >= 0), notes.bar // 2, notes.bar)
        halved = (bar == notes.beat) & (notes.beat % (3 * QUARTER // 4) > 0)
        beat = np.where(halved, notes.beat // 2, np.where(bar == notes.beat, notes.beat // 3, notes.beat))
        return replace(notes, position=np.fmod(notes.position, bar), bar=bar, beat=beat)
    in_four, in_two = notes.bar == 4 * notes.beat, (notes.bar == 2 * notes.beat) & (notes.beat % QUARTER == 0)
    return replace(notes, beat=np.where(in_four, 2 * notes.beat, np.where(in_two, notes.beat // 2, notes.beat)))


def _top_line(slices: Slices) -> Notes:
    notes = slices.notes
    upper = notes[notes.staff == notes.staff.min()]
    line = upper[np.append(run_starts(upper.onset)[1:], len(upper.onset)) - 1]
    return replace(line, end=np.minimum(line.end, np.append(line.onset[1:], line.end[-1])))


def _retextured(slices: Slices, random: Generator) -> Notes:
    """With fewer inner notes, without quick notes, with the bass doubled, or with other lengths."""
    notes, at = slices.notes, slices.of_note
    count = len(at)
    choice = random.random()
    if choice < 0.25:
        outer = (notes.pitch == slices.bass[at]) | (notes.pitch == slices.top[at])
        return notes[outer | (random.random(count) < random.random())]
    if choice < 0.5:
        grid = notes.beat // np.where(notes.beat % (3 * QUARTER // 4) == 0, 3, 2)
        late = slices.position[at] % grid
        # Broken chords below the top staff become block chords.
        kept = (late == 0) | (notes.staff == notes.staff.max()) & (notes.staff > 0) | (np.arange(count) == 0)
        onset = notes.onset - np.minimum(late, notes.onset)
        position = np.where(notes.position < 0, -1, notes.position - late)
        return replace(notes, onset=onset, end=np.maximum(notes.end, onset + grid), position=position)[kept].in_order()
    if choice < 0.7:
        bass = np.flatnonzero(
            (notes.staff == notes.staff.max()) & (notes.pitch == slices.bass[at]) & (notes.pitch > 30)
        )
        doubled = notes[np.concatenate([np.arange(count), bass])]
        doubled.pitch[count:] -= 12
        return doubled.in_order()
    if choice < 0.85:
        return replace(notes, end=notes.onset + np.maximum((notes.end - notes.onset) * random.integers(5, 10) // 10, 1))
    return replace(notes, end=np.maximum(notes.end, np.append(slices.time, slices.end)[slices.stops]))


def varied(texture: Texture, random: Generator) -> Texture:
    notes = texture.notes
    choice = random.random()
    if choice < 0.05:
        notes = _top_line(Slices(texture))
    elif choice < 0.45:
        notes = _retextured(Slices(texture), random)
    if random.random() < 0.25:
        notes = _recounted(notes, random)
    return _hidden(Texture(notes, texture.edges), random)
