"""From one voice as written to a melody: chords, ties, bars and marks, the same for every format."""

from bisect import bisect_left
from collections.abc import Sequence
from fractions import Fraction
from functools import reduce
from itertools import compress, pairwise, zip_longest
from operator import or_, sub
from typing import Any

from breathmark import limits
from breathmark.errors import ReadError
from breathmark.lines.evidence import written_evidence
from breathmark.music.bars import place_in_bars
from breathmark.music.melody import Key, Melody, Place, Sign, Verse, sign_order
from breathmark.music.score import BREATH, FERMATA, PHRASE_END, QUARTER, TIE, Note, Time, Timeline, common_unit
from breathmark.music.verses import in_verse
from breathmark.music.voices import copied, joined_lyrics, top_line

_UNSUNG = None, False, None


def _merge_ties(line: Sequence[Note], timeline: Timeline) -> tuple[list[Note], list[Place]]:
    """The sounding notes, and for each the places of its first and last head."""
    merged, places = list(line), [note.place * 2 for note in line]
    tied = _marked([note.marks for note in line], TIE)
    if not tied:
        return merged, places
    turns = _turns(timeline)
    sounding = [True] * len(line)
    first = 0
    for index in tied:
        first = index if sounding[index] else first
        if index + 1 == len(line):
            break
        held, note = merged[first], line[index + 1]
        if held.pitch == note.pitch and held.onset + held.duration >= note.onset and note.onset not in turns:
            merged[first] = held = copied(held)
            held.duration = note.onset + note.duration - held.onset
            held.marks = held.marks & ~TIE | note.marks
            held.lyrics = joined_lyrics(held.lyrics, note.lyrics)
            places[first] = held.place + note.place
            sounding[index + 1] = False
    return list(compress(merged, sounding)), list(compress(places, sounding))


def _turns(timeline: Timeline) -> set[Time]:
    """Where the music never goes straight on, so that a tie leads somewhere else: into a later ending or a coda."""
    left = {time for time, kind, _ in timeline.signs if kind in ("ending_end", "da_capo", "dal_segno")}
    later = {time for time, kind, passes in timeline.signs if kind == "ending" and passes and min(passes) > 1}
    return later | {time for time, kind, _ in timeline.signs if kind in ("ending", "coda") and time in left}


def _keys(timeline: Timeline, onsets: Sequence[Time]) -> tuple[Key, ...]:
    at_note = {bisect_left(onsets, time): key for time, key in timeline.keys}
    keys: list[Key] = []
    for note, key in at_note.items():
        if note < len(onsets) and (not keys or keys[-1][1:] != key[1:]):
            keys.append(Key(note, *key[1:]))
    return tuple(keys)


def _marked(marks: Sequence[int], mark: int) -> tuple[int, ...]:
    return tuple([index for index in compress(range(len(marks)), marks) if marks[index] & mark]) if mark else ()


def _words(line: Sequence[Note], wanted: int | None) -> dict[str, Any]:
    """The fields of `Melody` that hold its lyrics. A sign in them stands for a breath after the syllable's melisma."""
    verses, breaths = [], {}
    for number, sung in enumerate(zip_longest(*[note.lyrics for note in line]), 1):
        texts, word_end, signs = zip(*[syllable or _UNSUNG for syllable in sung])
        verses.append(Verse(texts, word_end))
        if "own" in signs:
            firsts = [*compress(range(len(line)), texts), len(line)]
            breaths[number] = tuple([following - 1 for first, following in pairwise(firsts) if signs[first] == "own"])
    alone = len(verses) == 1 and (wanted or 1) == 1
    return (verses[0]._asdict() if alone else {"verses": tuple(verses)}) | {"verse_breaths": breaths}


def assemble(
    notes: Sequence[Note], timeline: Timeline, verse: int | None = None, most_notes: int = limits.NOTES, **identity: Any
) -> Melody:
    """The melody of one voice. ``identity`` holds further fields of `Melody`, such as its id."""
    limits.check(len(notes), limits.NOTES, "notes in a voice")
    line, places = _merge_ties(top_line(notes), timeline)
    limits.check(len(line), most_notes, "notes in a voice")
    if not line:
        raise ReadError("the score has no notes")
    pitch = tuple([note.pitch for note in line])
    if min(pitch) < 0 or max(pitch) > 127:
        number = next(index for index, value in enumerate(pitch, 1) if not 0 <= value <= 127)
        raise ReadError(f"note {number} is outside the range of pitches, C-1 to G9")
    onsets = [note.onset for note in line]
    origin = onsets[0]
    if origin < 0:
        raise ReadError("a note lies before the start of the score")
    last_end = onsets[-1] + line[-1].duration
    end = max(timeline.end, last_end)
    limits.check(end // QUARTER, limits.QUARTERS, "quarter notes in a melody")
    gaps = list(map(sub, [*onsets[1:], last_end], onsets))
    durations = [note.duration if note.duration <= gap else gap for note, gap in zip(line, gaps)]
    positions, meters, bars = place_in_bars(onsets, timeline, end)
    signs = sorted({(max(time - origin, 0), kind, passes) for time, kind, passes in timeline.signs}, key=sign_order)
    signs = [sign for sign in signs if sign[1] != "double_bar" or 0 < sign[0] < last_end - origin]
    steps = {*gaps, *durations, *filter(None, set(positions)), *[sign[0] for sign in signs], end - last_end}
    unit = common_unit(list(steps), QUARTER)
    marks = [note.marks for note in line]
    present = reduce(or_, set(marks))
    phrase_ends = _marked(marks, present & PHRASE_END)
    spelling = tuple([note.spelling for note in line if note.spelling])
    words = _words(line, verse) if [note for note in line if note.lyrics] else {}
    melody = Melody(
        pitch=pitch,
        onset_ticks=tuple([(time - origin) // unit for time in onsets]),
        duration_ticks=tuple([time // unit for time in durations]),
        position_ticks=tuple([None if time is None else time // unit for time in positions]),
        ticks_per_quarter=QUARTER // unit,
        meter=tuple(meters),
        bar=tuple(bars),
        spelling=spelling if len(spelling) == len(line) else None,
        keys=_keys(timeline, onsets),
        signs=tuple([Sign(time // unit, kind, passes) for time, kind, passes in signs]),
        final_rest_ticks=(end - last_end) // unit,
        tempo=timeline.tempo,
        seconds=None if line[0].seconds is None else tuple(note.seconds or 0.0 for note in line),
        end_seconds=None if line[0].end_seconds is None else tuple(note.end_seconds or 0.0 for note in line),
        performed=timeline.performed,
        meter_inferred=timeline.meter_inferred,
        evidence=written_evidence(line, present),
        fermatas=_marked(marks, present & FERMATA),
        breaths=_marked(marks, present & BREATH),
        phrase_ends=tuple(sorted({*phrase_ends, len(line) - 1})) if phrase_ends else None,
        phrases_from="file" if phrase_ends else None,
        start=Fraction(origin, QUARTER),
        place=tuple(places) if places[0] else None,
        **words,
        **identity,
    )
    return in_verse(melody, verse)
