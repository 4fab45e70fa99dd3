"""A score for melodies that came without one."""

from bisect import bisect_right
from collections.abc import Sequence

from breathmark.music.bars import bar_ticks
from breathmark.music.melody import Melody
from breathmark.music.score import (
    BREATH,
    FERMATA,
    PHRASE_END,
    Note,
    Part,
    Score,
    Syllable,
    Time,
    Timeline,
    Voice,
    ticks,
)

_MOST_EMPTY = 32  # bars in a row; what is left stays one long bar, which is read as lacking its barlines


def _bar_starts(melody: Melody, onsets: Sequence[Time], signs: Sequence[Time]) -> list[Time]:
    """Where each note's bar starts. A short bar that opens a section starts at its sign, or its first note."""
    starts: list[Time] = []
    last_downbeat = None
    for note, (onset, position) in enumerate(zip(onsets, melody.position_ticks)):
        downbeat = onset - ticks(position or 0, melody.ticks_per_quarter)
        if not note:
            starts.append(max(downbeat, 0))
        elif downbeat == last_downbeat:
            starts.append(starts[-1])
        else:
            latest = signs[bisect_right(signs, onset) - 1] if signs and signs[0] <= onset else downbeat
            start = max(latest, downbeat)
            starts.append(start if start > onsets[note - 1] else onset)
        last_downbeat = downbeat
    return starts


def _barlines(melody: Melody, bar_starts: Sequence[Time], end: Time) -> list[tuple[Time, str | None]]:
    """From the notes' places in their bars, with full bars wherever no note starts."""
    starts: dict[Time, tuple[str | None, str | None]] = {}
    for note, (start, position, number) in enumerate(zip(bar_starts, melody.position_ticks, melody.bar)):
        if position is not None:
            starts.setdefault(start, (number, melody.meter[note]))
        elif number is not None and (not note or number != melody.bar[note - 1]):
            starts[start] = number, None
    times = sorted(starts)
    barlines: list[tuple[Time, str | None]] = []
    for start, following in zip(times, [*times[1:], end]):
        number, meter = starts[start]
        barlines.append((start, number))
        if meter:
            bar = bar_ticks(meter)
            empty = -((start - following) // bar) - 1
            # The first bar may be a pickup, so its successors are counted back from the next known barline.
            anchor = following - (empty + 1) * bar if start == 0 and following != end else start
            barlines += [(anchor + count * bar, None) for count in range(1, min(empty, _MOST_EMPTY) + 1)]
    return barlines


def _part(melody: Melody) -> Part:
    start = ticks(melody.start)

    def time(tick: int) -> Time:
        return start + ticks(tick, melody.ticks_per_quarter)

    onsets = list(map(time, melody.onset_ticks))
    notes = [
        Note(onset, ticks(duration, melody.ticks_per_quarter), pitch, spelling, ())
        for onset, duration, pitch, spelling in zip(
            onsets, melody.duration_ticks, melody.pitch, melody.spelling or [None] * len(melody)
        )
    ]
    own_ends = melody.phrase_ends if melody.phrases_from == "file" else None
    for mark, places in ((FERMATA, melody.fermatas), (BREATH, melody.breaths), (PHRASE_END, own_ends or ())):
        for place in places:
            notes[place].marks |= mark
    for note, text, ends_word in zip(notes, melody.syllables or (), melody.word_end or [True] * len(melody)):
        note.lyrics = (Syllable(text, ends_word),) if text else ()
    for note, seconds in zip(notes, melody.seconds or ()):
        note.seconds = seconds
    end = time(melody.onset_ticks[-1] + melody.duration_ticks[-1] + melody.final_rest_ticks)
    if melody.meter[0] and (first := melody.position_ticks[0]) is not None:
        # A lone bar that is not full would be taken for an upbeat.
        end = max(end, time(-first) + bar_ticks(melody.meter[0]))
    bar_starts = _bar_starts(melody, onsets, [time(sign.tick) for sign in melody.signs])
    changes = [note for note in range(len(melody)) if not note or melody.meter[note] != melody.meter[note - 1]]
    timeline = Timeline(
        barlines=_barlines(melody, bar_starts, end),
        meters=[(bar_starts[note] if note else 0, melody.meter[note]) for note in changes],
        keys=[(onsets[key.note] if key.note else 0, key) for key in melody.keys],
        signs=[(time(sign.tick), sign.kind, sign.passes) for sign in melody.signs],
        end=end,
        tempo=melody.tempo,
        performed=melody.performed,
    )
    return Part(name=melody.part, voices=[Voice(notes)], timeline=timeline)


def score_of(melodies: Sequence[Melody]) -> Score:
    """With a part for each."""
    first = melodies[0]
    return Score(list(map(_part, melodies)), title=first.title, id=first.id, source=first.source, piece=first.piece)
