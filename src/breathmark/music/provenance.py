"""The note by which an annotated file says whose phrases it holds, so that a guess never passes for an editor's.

Where phrases are written as breath marks, the note tells the added marks from the file's own by the numbers of
their notes, from 1. It also gives a fingerprint of the few notes before each mark. If the music is edited and the
numbers go stale, the fingerprints show it, and find those notes again. A mark anywhere else is the user's.

A note on labels lists each by its time in quarter notes, its part and a fingerprint of its words.
"""

import re
import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from breathmark.music.melody import Melody, Place
from breathmark.music.score import QUARTER, Time, ticks
from breathmark.music.tracing import FULL_FIT, traced
from breathmark.version import VERSION

_NUMBERS = "(?: [0-9]{1,7})"
_QUARTERS = "[0-9]{1,12}(?:/[1-9][0-9]{0,11})?"
_STAMPS = rf"(?: {_QUARTERS}:[0-9]{{1,4}}:[0-9a-f]{{4}})"
_NOTE = re.compile(
    r"breathmark \S+: (?:(?P<labels>[a-z]+) labelled by the model"
    r"(?:(?:, for parts(?P<lines>(?: [0-9.]+| melody)+))?"
    rf", at(?P<ours>{_STAMPS}*)(?:, own text at(?P<texts>{_STAMPS}+))?, in (?P<length>{_QUARTERS}) quarters)?|"
    r"phrases of part (?P<part>[0-9.]+|melody) from (?:model (?P<model>[^\s,]+)|the (?P<author>user|file))"
    rf"(?:, ending on notes(?P<ends>{_NUMBERS}+))?"
    rf"(?:, marked after notes(?P<added>{_NUMBERS}*))?"
    rf"(?:, own marks after notes(?P<own>{_NUMBERS}+))?"
    rf"(?:, no phrase ends after notes(?P<unended>{_NUMBERS}+))?"
    r"(?:, fingerprints(?P<prints>(?: [0-9a-f]{4}\b)+))?)"
)
_SEPARATOR = " | "
_FINGERPRINT_NOTES = 4
_TRANSPOSITIONS = sorted(range(-24, 25), key=abs)


class WrittenVoice(NamedTuple):
    """A line that ``--part`` can choose, with the phrases and breath marks that it has in the file."""

    melody: Melody  # its last note is among its phrases' ends only if it has a mark
    heads: set[Place]  # of its chords too


class Stamp(NamedTuple):
    """What a note keeps of a text."""

    time: Time
    part: int
    words: str  # their fingerprint


class NotedLabels(NamedTuple):
    """The labels of one kind that were written into a piece."""

    lines: Sequence[str]  # the numbers of the parts whose phrases they name
    ours: Sequence[Stamp]
    own: Sequence[Stamp]  # the file's own texts that are worded like them
    end: Time  # of the piece


def _fingerprint(melody: Melody, last: int, transposed: int = 0) -> str:
    """Two halves: for the note itself, and for the run that leads to it. Few edits change both."""

    def half(first: int, level: int) -> str:
        lengths = (Fraction(ticks, melody.ticks_per_quarter) for ticks in melody.duration_ticks[first : last + 1])
        shape = " ".join(f"{pitch - level}:{length}" for pitch, length in zip(melody.pitch[first : last + 1], lengths))
        return f"{zlib.crc32(shape.encode()) & 0xFF:02x}"

    return half(last, transposed) + half(max(last + 1 - _FINGERPRINT_NOTES, 0), melody.pitch[last])


def _listed(words: str, notes: Iterable[int]) -> str:
    return f", {words}" + "".join(f" {note + 1}" for note in sorted(notes))


def write_note(melody: Melody, *, as_breaths: bool, listed: bool = False) -> str:
    """One line of ASCII that is safe in any format's comment.

    The ends are ``listed`` where marks cannot show whose they are.
    """
    model = re.sub(r"[^A-Za-z0-9_.-]+|--+", "_", melody.model or "unknown")
    author = f"model {model}" if melody.phrases_from == "model" else f"the {melody.phrases_from}"
    note = f"breathmark {VERSION}: phrases of part {melody.part_number} from {author}"
    ends, own = set(melody.phrase_ends or ()), set(melody.breaths)
    if listed:
        note += _listed("ending on notes", ends)
    if as_breaths:
        note += _listed("marked after notes", ends - own)
        if own:
            note += _listed("own marks after notes", own)
        if own - ends:
            note += _listed("no phrase ends after notes", own - ends)
        note += ", fingerprints" + "".join(f" {_fingerprint(melody, last)}" for last in sorted(ends | own))
    return note


def labels_note(kind: str, labels: NotedLabels) -> str:
    def listed(stamps: Iterable[Stamp]) -> str:
        return "".join(f" {Fraction(time, QUARTER)}:{part}:{words}" for time, part, words in sorted(stamps))

    note = f"breathmark {VERSION}: {kind} labelled by the model"
    note += f", for parts {' '.join(labels.lines)}" * bool(labels.lines) + f", at{listed(labels.ours)}"
    return (
        note
        + f", own text at{listed(labels.own)}" * bool(labels.own)
        + f", in {Fraction(labels.end, QUARTER)} quarters"
    )


def _stamps(listed: str | None) -> list[Stamp]:
    fields = (stamp.split(":") for stamp in (listed or "").split())
    return [Stamp(ticks(Fraction(time)), int(part), words) for time, part, words in fields]


def noted_labels(comments: Iterable[str]) -> dict[str, NotedLabels | None]:
    """The kinds of label that a piece's notes speak of. The notes of version 0.2 do not list them."""
    kinds: dict[str, NotedLabels | None] = {}
    for note in filter(None, map(_NOTE.search, comments)):
        if note["length"]:
            lines, end = (note["lines"] or "").split(), ticks(Fraction(note["length"]))
            kinds[note["labels"]] = NotedLabels(lines, _stamps(note["ours"]), _stamps(note["texts"]), end)
        elif note["labels"]:
            kinds[note["labels"]] = None
    return kinds


def noted_part(comment: str) -> str | None:
    """The number of the part that a comment speaks for, if it is one of our notes."""
    match = _NOTE.search(comment)
    return match["part"] if match else None


def subject_of(comment: str) -> str | None:
    """What one of our notes speaks of: a part's number, or a kind of label."""
    match = _NOTE.search(comment)
    return match and (match["part"] or match["labels"])


def fingerprints_in(comment: str) -> list[str]:
    match = _NOTE.search(comment)
    return (match["prints"] or "").split() if match else []


def fingerprints_of(melody: Melody) -> list[str]:
    return [_fingerprint(melody, note) for note in melody.breaths]


def for_part(comment: str, number: str) -> str:
    """One of our notes, made to speak for another part."""
    return comment.replace(f"of part {noted_part(comment)} from", f"of part {number} from", 1)


def notes_in(text: str | None) -> list[str]:
    """Our notes in a text that may hold several, among other words."""
    return [match[0] for match in _NOTE.finditer(text or "")]


def renewed(comment: str, note: str) -> str:
    """A comment with this note in place of ours, and whatever else has been typed into it."""
    return _NOTE.sub(lambda _: note, comment, count=1)


def with_notes(text: str | None, notes: Iterable[str]) -> str:
    """The text's own words, then these notes in place of any that it had."""
    words = text or ""
    for note in notes_in(words):
        words = words.replace(_SEPARATOR + note, "", 1) if _SEPARATOR + note in words else words.replace(note, "", 1)
    return _SEPARATOR.join(filter(None, [words, *notes]))


def _indices(numbers: str | None) -> set[int]:
    return {int(number) - 1 for number in (numbers or "").split()}


def _marks_now(melody: Melody, kinds: dict[int, str], prints: list[str]) -> Mapping[Time, str]:
    """The kind of each mark that the note lists, by the note that it was put on, wherever that is now."""
    then = dict(zip(sorted(kinds), prints))
    growth = len(melody) - 1 - max(then, default=len(melody) - 1)
    if not growth and all(note >= 0 and _fingerprint(melody, note) == then[note] for note in then):
        return dict(kinds.items())
    known = set(prints)
    step = max(_TRANSPOSITIONS, key=lambda by: sum(_fingerprint(melody, note, by) in known for note in melody.breaths))
    # Many notes share half a fingerprint, so a half counts only where there is a mark.
    now: dict[Time, list[str]] = {note: [_fingerprint(melody, note, step)] for note in range(len(melody))}
    for note in melody.breaths:
        now[note] += _halves(now[note][0])
    clues: dict[Time, tuple[str, dict[str, int]]] = {
        note: (kinds[note], {whole: FULL_FIT - 2} | dict.fromkeys(_halves(whole), 1)) for note, whole in then.items()
    }
    return traced(clues, now, growth)


def _halves(fingerprint: str) -> tuple[str, str]:
    return f"{fingerprint[:2]}..", f"..{fingerprint[2:]}"


def _with_breaths_sorted(melody: Melody, note: re.Match[str]) -> tuple[Melody, tuple[int, ...]]:
    """The melody with only the file's own breath marks, and where its phrases end."""
    listed = {mark: kind for kind in ("own", "unended", "added") for mark in _indices(note[kind])}
    kinds = _marks_now(melody, listed, (note["prints"] or "").split())
    own = tuple(mark for mark in melody.breaths if kinds.get(mark) != "added")
    ends = [mark for mark in melody.breaths if kinds.get(mark) != "unended"]
    return replace(melody, breaths=own), tuple(ends)


def apply_notes(melody: Melody, comments: Iterable[str]) -> Melody:
    """Credit a melody's marks as the note for its part says."""
    for comment in comments:
        match = _NOTE.search(comment)
        if not match or match["labels"] or match["part"] != melody.part_number:
            continue
        ends = melody.phrase_ends
        if match["ends"]:
            ends = tuple(note for note in _indices(match["ends"]) if 0 <= note < len(melody))
        if match["added"] is not None:
            melody, ends = _with_breaths_sorted(melody, match)
        if ends and match["model"]:
            return melody.with_phrases(ends, "model", match["model"])
        if ends:
            return melody.with_phrases(ends, "user" if match["author"] == "user" else "file")
    return melody
