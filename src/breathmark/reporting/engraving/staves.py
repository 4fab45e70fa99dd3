"""What is to be engraved: a melody on one staff, or every staff of a score. Times are the score's ticks.

Each written head has a number, its *ink*: that of its note in a melody, or its index in `Score.notes`.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count, groupby
from typing import NamedTuple

from breathmark.music.heads import heads_of
from breathmark.music.key import signatures_of
from breathmark.music.melody import Melody
from breathmark.music.pitch import MODE_FIFTHS, key_fifths
from breathmark.music.score import (
    BREATH,
    FERMATA,
    HIDDEN,
    QUARTER,
    SLUR_END,
    SLUR_START,
    Note,
    Part,
    Score,
    Syllable,
    Time,
    Timeline,
)
from breathmark.reporting.engraving.rhythm import UnwritableError
from breathmark.reporting.engraving.spelling import Written, written_pitch, written_pitches
from breathmark.reporting.engraving.tidying import written_times

MOST_HEADS = 40_000
MOST_STAVES = 32
MOST_VERSES = 12
_LONGEST_SLUR = 32 * QUARTER
_LONGEST_MELISMA = 24
_SHORTEST_REFRAIN = 8  # syllables


class Chord(NamedTuple):
    """The heads that share a stem, from the top down."""

    onset: Time
    end: Time
    inks: tuple[int, ...]
    pitches: tuple[Written, ...]


class Voice(NamedTuple):
    """No two of its chords overlap."""

    chords: list[Chord]
    rests: Sequence[tuple[Time, Time]] = ()  # those that are printed beside other voices


class Sung(NamedTuple):
    ink: int
    text: str
    word_end: bool
    held: int  # the ink of the last note that it is sung to


@dataclass
class Staff:
    name: str | None
    voices: list[Voice]
    keys: list[tuple[Time, int]]  # the sharps or flats from each time on
    verses: dict[int, list[Sung]]


@dataclass
class Staves:
    staves: list[Staff]
    timeline: Timeline
    slurs: list[tuple[int, int]]
    fermatas: Sequence[int]
    breaths: Sequence[int]
    ties: Mapping[int, int] = field(default_factory=dict)  # to each head from the one before it
    phrase_starts: Sequence[Time] = ()  # beams stop there, and accidentals are stated again


def _verse(chords: Sequence[Chord], syllables: Sequence[Syllable | None], stops: Sequence[Time]) -> list[Sung]:
    """A syllable is held up to the next, or to a rest or the start of a phrase."""
    sung = [(index, syllable) for index, syllable in enumerate(syllables) if syllable and syllable.text]
    verse = []
    for (first, syllable), following in zip(sung, [*(index for index, _ in sung[1:]), len(chords)]):
        last = first
        while last + 1 < following <= first + _LONGEST_MELISMA:
            if chords[last].end < chords[last + 1].onset or chords[last + 1].onset in stops:
                break
            last += 1
        verse.append(Sung(chords[first].inks[0], syllable.text, syllable.word_end, chords[last].inks[0]))
    return verse


def _with_one_refrain(verses: dict[int, list[Sung]]) -> dict[int, list[Sung]]:
    """Words that every verse has are printed in the first alone."""
    first, *others = list(verses.values()) or [[]]
    shared = set(first).intersection(*others) if others else ()
    runs = (list(run) for is_shared, run in groupby(first, shared.__contains__) if is_shared)
    refrain = {sung for run in runs if len(run) >= _SHORTEST_REFRAIN for sung in run}
    return {n: own if own is first else [sung for sung in own if sung not in refrain] for n, own in verses.items()}


def _slurs(marked: Iterable[tuple[Time, int, int]]) -> Iterator[tuple[int, int]]:
    """From one voice's onsets, marks and inks. A slur that ends in another voice is left out."""
    opened: tuple[Time, int] | None = None
    for onset, marks, ink in marked:
        if marks & SLUR_END and opened and opened[0] < onset:
            yield from [(opened[1], ink)] * (onset - opened[0] <= _LONGEST_SLUR)
            opened = None
        if marks & SLUR_START and not (opened and opened[0] == onset):
            opened = onset, ink


def melody_staff(melody: Melody, verses: bool, stops: Sequence[Time], times: Sequence[tuple[Time, Time]]) -> Staff:
    """With all its ``verses``, unless one was asked for."""
    chords = [Chord(*when, (note,), (pitch,)) for note, (when, pitch) in enumerate(zip(times, written_pitches(melody)))]
    numbers = range(1, min(len(melody.verses), MOST_VERSES) + 1) if verses and not melody.verse else ()
    words = {number: melody.words_of(number) for number in numbers or [melody.verse or 1] if melody.syllables}
    sung = {n: _verse(chords, [Syllable(t or "", e) for t, e in zip(*own)], stops) for n, own in words.items()}
    signatures = signatures_of(melody)
    keys = [(times[n][0], fifths) for n, fifths in enumerate(signatures) if not n or fifths != signatures[n - 1]]
    return Staff(melody.part, [Voice(chords)], keys, _with_one_refrain(sung))


def line_of(melody: Melody, score: Score, verses: bool = True) -> Staves:
    """A melody, in the bars of its own part, which may be in another metre than the rest."""
    if melody.performed:
        raise UnwritableError("it was played freely")
    own = {str(number): part for number, part in enumerate(score.parts, 1)}.get(melody.staff)
    times = written_times(melody)
    starts = [times[first][0] for first, _ in melody.spans]
    marks = {n.place: n.marks for n in score.notes if n.marks & (SLUR_START | SLUR_END)} if score.voiced else {}
    slurred = (
        (onset, marks.get(place[:2], 0) | marks.get(place[2:], 0), note)
        for note, ((onset, _), place) in enumerate(zip(times, (marks and melody.place) or ()))
    )
    staff, timeline = melody_staff(melody, verses, starts, times), (own or score).timeline
    return Staves([staff], timeline, list(_slurs(slurred)), melody.fermatas, melody.breaths, phrase_starts=starts)


def _voices(heads: Sequence[tuple[int, Note]], rests: Sequence[tuple[Time, Time]]) -> list[Voice]:
    """More than one, if some notes of a voice outlast the start of others."""
    struck = defaultdict(list)
    for ink, note in sorted(heads, key=lambda head: (head[1].onset, -head[1].pitch)):
        struck[note.onset, note.onset + note.duration].append((ink, written_pitch(note.pitch, note.spelling)))
    voices: list[Voice] = []
    for (onset, end), own in struck.items():
        if not (free := next((voice for voice in voices if voice.chords[-1].end <= onset), None)):
            voices.append(free := Voice([], () if voices else rests))
        free.chords.append(Chord(onset, end, *zip(*own)))
    return voices


def _verses(voices: Sequence[Voice], notes: Sequence[Note]) -> dict[int, list[Sung]]:
    """A staff has one line for each verse, in which the upper of two voices has the word."""
    sung = [[next((notes[i] for i in chord.inks if notes[i].lyrics), None) for chord in v.chords] for v in voices]
    count = max((len(note.lyrics) for own in sung for note in own if note), default=0)
    verses = {}
    for number in range(1, min(count, MOST_VERSES) + 1):
        taken: dict[Time, Sung] = {}
        for voice, own in zip(voices, sung):
            words = _verse(voice.chords, [note.syllable(number) if note else None for note in own], ())
            if 2 * sum(notes[each.ink].onset in taken for each in words) <= len(words):
                taken = {notes[each.ink].onset: each for each in words} | taken
        verses[number] = [taken[onset] for onset in sorted(taken)]
    return _with_one_refrain(verses)


def _keys(part: Part, score: Score) -> list[tuple[Time, int]]:
    keys: list[tuple[Time, int]] = []
    for time, (_, fifths, tonic, mode) in part.timeline.keys or score.timeline.keys:
        if fifths is None and tonic and mode in MODE_FIFTHS:
            fifths = key_fifths(tonic, mode)
        keys.append((time, fifths if fifths and abs(fifths) <= 7 else 0))
    return keys or [(0, 0)]


def _ties(score: Score, notes: Sequence[Note]) -> dict[int, int]:
    first = heads_of(score.voices).first_heads().tolist()
    ties, latest = {}, dict[int, int]()
    for ink in sorted((ink for ink, start in enumerate(first) if ink != start), key=lambda ink: notes[ink].onset):
        ties[ink], latest[first[ink]] = latest.get(first[ink], first[ink]), ink
    return {ink: before for ink, before in ties.items() if not (notes[ink].marks | notes[before].marks) & HIDDEN}


def staves_of(score: Score) -> Staves:
    """Every printed note, on the staff and in the voice that the file gives it."""
    if not score.voiced:
        raise UnwritableError("a MIDI file has no staves")
    notes, inks = score.notes, count()
    if len(notes) > MOST_HEADS or len(score.parts) > MOST_STAVES:
        raise UnwritableError("it is too large to engrave")
    staves, slurs, fermatas, breaths = [], list[tuple[int, int]](), list[int](), list[int]()
    for part in score.parts:
        voices: list[Voice] = []
        for voice in part.voices:
            heads = [(ink, n) for n, ink in zip(voice.notes, inks) if n.duration > 0 and not n.marks & HIDDEN]
            voices += _voices(heads, voice.rests)
            slurs += _slurs((note.onset, note.marks, ink) for ink, note in heads if note.marks)
        for mark, found in (FERMATA, fermatas), (BREATH, breaths):
            chords = (chord for voice in voices[::-1] for chord in voice.chords)
            found += {c.end: c.inks[0] for c in chords if any(notes[ink].marks & mark for ink in c.inks)}.values()
        if voices:
            staves.append(Staff(part.name, voices, _keys(part, score), _verses(voices, notes)))
    if not staves:
        raise UnwritableError("none of its notes is printed")
    return Staves(staves, score.timeline, slurs, fermatas, breaths, _ties(score, notes))
