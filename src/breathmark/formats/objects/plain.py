"""Lists of notes: pitches alone, ``(pitch, duration)``, or ``(pitch, onset, duration)``, in quarter notes."""

import re
from numbers import Real
from typing import Any

from breathmark import limits
from breathmark.errors import ReadError
from breathmark.formats.jsonl.fields import times
from breathmark.music.pitch import spell
from breathmark.music.score import Note, Part, Score, Time, Timeline, Voice

_NAME = re.compile(r"([A-Ga-g])([#♯]{0,2}|[b♭]{0,2})([0-9])")
_ARRAY_COLUMNS = ("pitch", "onset_quarter", "duration_quarter")


def _is_pitch(value: object) -> bool:
    return value is None or isinstance(value, Real) or (isinstance(value, str) and bool(_NAME.fullmatch(value)))


def is_note_list(items: list[Any] | tuple[Any, ...]) -> bool:
    """Whether these are the notes of one melody, rather than several inputs."""
    if not items:
        return False
    first = items[0]
    if isinstance(first, list | tuple):
        # A list of names, or of more than three numbers, is a melody itself.
        is_timed = len(first) in (2, 3) and isinstance(first[0], Real | str | None)
        return is_timed and isinstance(first[1], Real | str) and not _NAME.fullmatch(str(first[1]))
    return _is_pitch(first)


def _pitch(value: Any) -> tuple[int, str | None]:
    if isinstance(value, str) and (match := _NAME.fullmatch(value)):
        alter = len(match[2]) * (1 if match[2][:1] in "#♯" else -1)
        return spell(match[1].upper(), alter, int(match[3]))
    if isinstance(value, Real) and not isinstance(value, bool) and value in range(128):
        return int(float(value)), None
    raise ReadError(f"{str(value)[:30]!r} is not a pitch: give a MIDI number, a name such as F#4, or None for a rest")


def _timed(entry: Any, now: Time) -> tuple[Any, Time, Time]:
    fields = [_plain(field) for field in entry] if isinstance(entry, list | tuple) else [entry, 1]
    if len(fields) not in (2, 3) or None in fields[1:]:
        raise ReadError("a note is a pitch, (pitch, duration) or (pitch, onset, duration)")
    [duration] = times(fields[-1:], "the duration")
    if duration <= 0:
        raise ReadError("the duration is not above 0")
    return fields[0], times(fields[1:2], "the onset")[0] if len(fields) == 3 else now, duration


def _plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else value


def score_of(entries: Any) -> Score:
    if set(_ARRAY_COLUMNS) <= set(getattr(getattr(entries, "dtype", None), "names", None) or ()):
        # partitura's note array, in which grace notes have no length.
        entries = entries[entries["duration_quarter"] > 0][list(_ARRAY_COLUMNS)]
    limits.check(len(entries), limits.NOTES, "notes in a voice")
    notes = []
    now: Time = 0
    end: Time = 0
    for index, entry in enumerate(_plain(entries)):
        try:
            pitch, onset, duration = _timed(_plain(entry), now)
            if pitch is not None:
                notes.append(Note(onset, duration, *_pitch(pitch), ()))
        except ReadError as error:
            raise ReadError(error.cause, f"the note at index {index}") from None
        now = onset + duration
        end = max(end, now)
    if not notes:
        raise ReadError("the list has no notes")
    # A pickup may be given times below 0.
    early = min(0, *(note.onset for note in notes))
    for note in notes:
        note.onset -= early
    return Score([Part(voices=[Voice(notes)], timeline=Timeline(end=end - early))])
