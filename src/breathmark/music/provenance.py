"""The note by which an annotated file says whose phrases it holds, so that a guess never passes for an editor's.

Where phrases are written as breath marks, the note tells the added marks from the file's own by the numbers of
their notes, from 1. It also gives a fingerprint of the few notes before each mark. If the music is edited and the
numbers go stale, the fingerprints show it, and find those notes again. A mark anywhere else is the user's.
It lists in the same way the ends that have no mark of their own, and ``8v2`` is note 8 in the second verse alone.

A note on labels lists each by its time in quarter notes, its part and a fingerprint of its words.
"""

import re
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import groupby
from operator import itemgetter
from typing import Literal, NamedTuple

from breathmark.music.melody import Author, Melody, Place
from breathmark.music.score import QUARTER, Time, ticks
from breathmark.music.tracing import FULL_FIT, traced
from breathmark.version import VERSION

STAFF = 0  # in the place of a verse, for a mark that holds for all
Mark = tuple[int, int]  # the note that it follows, and its verse
MarkKind = Literal["added", "own", "unended", "shared", "unmarked"]
_Kinds = frozenset[tuple[int, MarkKind]]  # of the marks after one note, with their verses
Shown = Callable[[Melody, Mark], bool]  # whether a voice's end has a mark in another voice, or in the words

_LISTS: dict[MarkKind, str] = {
    "added": "marked",
    "own": "own marks",
    "unended": "no phrase ends",  # at a mark of the file's own
    "shared": "shared marks",  # these ends last as long as they are `Shown`
    "unmarked": "unmarked ends",
}
_NUMBERS = "(?: [0-9]{1,7})"
_MARKS = "(?: [0-9]{1,7}(?:v[1-9][0-9]{0,2})?)"
_QUARTERS = "[0-9]{1,12}(?:/[1-9][0-9]{0,11})?"
_STAMPS = rf"(?: {_QUARTERS}:[0-9]{{1,4}}:[0-9a-f]{{4}}(?:@[1-9]{{1,9}})?)"
_NOTE = re.compile(
    r"breathmark \S+: (?:(?P<labels>[a-z]+) labelled by the model"
    r"(?:(?:, for parts(?P<lines>(?: [0-9.]+| melody)+))?"
    rf", at(?P<ours>{_STAMPS}*)(?:, corrected by the user at(?P<users>{_STAMPS}*))?"
    rf"(?:, own text at(?P<texts>{_STAMPS}+))?, in (?P<length>{_QUARTERS}) quarters)?|"
    r"phrases of part (?P<part>[0-9.]+|melody) from (?:model (?P<model>[^\s,]+)|the (?P<author>user|file))"
    rf"(?:, ending on notes(?P<ends>{_NUMBERS}+))?(?:, in verses(?P<verses>{_NUMBERS}+))?"
    + "".join(f"(?:, {words} after notes(?P<{kind}>{_MARKS}*))?" for kind, words in _LISTS.items())
    + r"(?:, fingerprints(?P<prints>(?: [0-9a-f]{4}\b)+))?)"
)
_SEPARATOR = " | "
_FINGERPRINT_NOTES = 4
_TRANSPOSITIONS = sorted(range(-24, 25), key=abs)


class WrittenVoice(NamedTuple):
    """A line that ``--part`` can choose, with the phrases and breath marks that it has in the file."""

    melody: Melody  # its last note is among its phrases' ends only if it has a mark, or the note lists it
    heads: set[Place]  # of its chords too
    added: set[int]  # the notes after which it has a breath mark that annotate wrote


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
    users: Sequence[Stamp] | None = None  # if the user has corrected the list, those of ours that are the user's
    depths: Mapping[Stamp, str] = {}  # in a corrected form, those of the parts that each text names


def _fingerprint(melody: Melody, last: int, transposed: int = 0) -> str:
    """Two halves: for the note itself, and for the run that leads to it. Few edits change both."""

    def half(first: int, level: int) -> str:
        lengths = (Fraction(ticks, melody.ticks_per_quarter) for ticks in melody.duration_ticks[first : last + 1])
        shape = " ".join(f"{pitch - level}:{length}" for pitch, length in zip(melody.pitch[first : last + 1], lengths))
        return f"{zlib.crc32(shape.encode()) & 0xFF:02x}"

    return half(last, transposed) + half(max(last + 1 - _FINGERPRINT_NOTES, 0), melody.pitch[last])


def _listed(words: str, marks: Iterable[Mark]) -> str:
    return f", {words}" + "".join(f" {note + 1}" + f"v{verse}" * (verse != STAFF) for note, verse in sorted(marks))


def all_marked(melody: Melody) -> dict[Mark, MarkKind]:
    """For a file in which every end has its own mark."""
    ends = melody.phrase_ends or ()
    added: dict[Mark, MarkKind] = {(note, STAFF): "added" for note in ends}
    return added | {(note, STAFF): "own" if note in ends else "unended" for note in melody.breaths}


def write_note(melody: Melody, breaths: Mapping[Mark, MarkKind] | None = None, *, listed: bool = False) -> str:
    """One line of ASCII that is safe in any format's comment.

    The ends are ``listed`` where marks cannot show whose they are.
    """
    model = re.sub(r"[^A-Za-z0-9_.-]+|--+", "_", melody.model or "unknown")
    author = f"model {model}" if melody.phrases_from == "model" else f"the {melody.phrases_from}"
    note = f"breathmark {VERSION}: phrases of part {melody.part_number} from {author}"
    if listed:
        note += _listed("ending on notes", ((end, STAFF) for end in melody.phrase_ends or ()))
    if breaths is None:
        return note
    note += f", in verses {' '.join(map(str, melody.verse_ends))}" * bool(melody.verse_ends)
    for kind, words in _LISTS.items():
        if (marks := [mark for mark in breaths if breaths[mark] == kind]) or kind == "added":
            note += _listed(f"{words} after notes", marks)
    lasts = sorted({last for last, _ in breaths})
    return note + ", fingerprints" * bool(lasts) + "".join(f" {_fingerprint(melody, last)}" for last in lasts)


def labels_note(kind: str, labels: NotedLabels) -> str:
    def listed(stamps: Iterable[Stamp]) -> str:
        texts = (f" {Fraction(s.time, QUARTER)}:{s.part}:{s.words}@{labels.depths.get(s, '')}" for s in sorted(stamps))
        return "".join(text.removesuffix("@") for text in texts)

    note = f"breathmark {VERSION}: {kind} labelled by the model"
    note += f", for parts {' '.join(labels.lines)}" * bool(labels.lines) + f", at{listed(labels.ours)}"
    note += "" if labels.users is None else f", corrected by the user at{listed(labels.users)}"
    return (
        note
        + f", own text at{listed(labels.own)}" * bool(labels.own)
        + f", in {Fraction(labels.end, QUARTER)} quarters"
    )


def _stamps(listed: str | None) -> list[Stamp]:
    fields = (stamp.partition("@")[0].split(":") for stamp in (listed or "").split())
    return [Stamp(ticks(Fraction(time)), int(part), words) for time, part, words in fields]


def noted_labels(comments: Iterable[str]) -> dict[str, NotedLabels | None]:
    """The kinds of label that a piece's notes speak of. The notes of version 0.2 do not list them."""
    kinds: dict[str, NotedLabels | None] = {}
    for note in filter(None, map(_NOTE.search, comments)):
        if note["length"]:
            lines, end = (note["lines"] or "").split(), ticks(Fraction(note["length"]))
            depths = {_stamps(each)[0]: each.partition("@")[2] for each in note["ours"].split() if "@" in each}
            users = None if note["users"] is None else _stamps(note["users"])
            kinds[note["labels"]] = NotedLabels(
                lines, _stamps(note["ours"]), _stamps(note["texts"]), end, users, depths
            )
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


def _kinds_in(note: re.Match[str]) -> dict[int, _Kinds]:
    """For each note that is listed, in order, the verse and kind of its marks."""
    kinds: dict[Mark, MarkKind] = {}
    for kind in _LISTS:
        for number, _, verse in (mark.partition("v") for mark in (note[kind] or "").split()):
            kinds[int(number) - 1, int(verse or STAFF)] = kind
    groups = groupby(sorted(kinds), itemgetter(0))
    return {last: frozenset((mark[1], kinds[mark]) for mark in marks) for last, marks in groups}


def _is_drawn(kinds: _Kinds) -> bool:
    return any(verse == STAFF and kind in ("added", "own", "unended") for verse, kind in kinds)


def has_fingerprints(comment: str) -> bool:
    return bool((note := _NOTE.search(comment)) and note["prints"])


def fits(comment: str, melody: Melody) -> bool:
    """Whether a voice has most of the marks that a note lists; or, if none is drawn, most of those notes."""
    if not (note := _NOTE.search(comment)):
        return False
    kinds = _kinds_in(note)
    prints = dict(zip(kinds, (note["prints"] or "").split()))
    drawn = [last for last in prints if _is_drawn(kinds[last])]
    then = Counter(prints[last] for last in drawn or prints)
    now = Counter(
        _fingerprint(melody, last) for last in (melody.breaths if drawn else prints) if 0 <= last < len(melody)
    )
    return 2 * (then & now).total() > then.total()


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


def _marks_now(melody: Melody, kinds: Mapping[int, _Kinds], prints: list[str]) -> Mapping[Time, _Kinds]:
    """The kinds of mark that the note lists, by the note that they were put on, wherever that is now."""
    then = dict(zip(kinds, prints))
    growth = len(melody) - 1 - max(then, default=len(melody) - 1)
    if not growth and all(note >= 0 and _fingerprint(melody, note) == then[note] for note in then):
        return dict(kinds.items())
    known, closing = set(prints), {*melody.breaths, *filter(melody.rests_after, range(len(melody)))}
    likely = closing.union(note for note in then if 0 <= note < len(melody))
    step = max(_TRANSPOSITIONS, key=lambda by: sum(_fingerprint(melody, note, by) in known for note in likely))
    # Many notes share half a fingerprint, so a half counts only where there is a mark or a rest.
    now: dict[Time, list[str]] = {note: [_fingerprint(melody, note, step)] for note in range(len(melody))}
    for note in closing:
        now[note] += _halves(now[note][0])
    clues: dict[Time, tuple[_Kinds, dict[str, int]]] = {
        note: (kinds[note], {whole: FULL_FIT - 2} | dict.fromkeys(_halves(whole), 1)) for note, whole in then.items()
    }
    return traced(clues, now, growth)


def _halves(fingerprint: str) -> tuple[str, str]:
    return f"{fingerprint[:2]}..", f"..{fingerprint[2:]}"


def _with_breaths_sorted(melody: Melody, note: re.Match[str], shown: Shown) -> tuple[Melody, dict[int, set[int]]]:
    """The melody with only the file's own breath marks; and where phrases end, in all verses and in each alone."""
    listed = _kinds_in(note)
    now = _marks_now(melody, listed, (note["prints"] or "").split())
    kinds = {(int(last), verse): kind for last, marks in now.items() if last < len(melody) for verse, kind in marks}
    ends: dict[int, set[int]] = {}
    for verse in (STAFF, *map(int, (note["verses"] or "").split())):
        drawn = melody.breaths if verse == STAFF else melody.verse_breaths.get(verse, ())
        ends[verse] = {last for last in drawn if kinds.get((last, verse)) != "unended"}
    for (last, verse), kind in kinds.items():
        if last >= 0 and verse in ends and (kind == "unmarked" or (kind == "shared" and shown(melody, (last, verse)))):
            ends[verse].add(last)
    own = tuple(last for last in melody.breaths if kinds.get((last, STAFF)) not in ("added", "shared"))
    # A voice from which every mark has been taken has no phrases left.
    marked = [(last, verse) for last, marks in listed.items() for verse, kind in marks if kind != "unmarked"]
    bare = marked and not melody.breaths and all(kinds.get((n, v)) == "unmarked" for v in ends for n in ends[v])
    return replace(melody, breaths=own), {} if bare else ends


def apply_notes(melody: Melody, comments: Iterable[str], shown: Shown, *, closed: bool = True) -> Melody:
    """Credit a melody's marks as the note for its part says. If it is ``closed``, its last note ends a phrase."""
    for comment in comments:
        match = _NOTE.search(comment)
        if not match or match["labels"] or match["part"] != melody.part_number:
            continue
        ends, verses = set(melody.phrase_ends or ()), dict[int, set[int]]()
        if match["ends"]:
            ends = {note for note in _indices(match["ends"]) if 0 <= note < len(melody)}
        if match["added"] is not None:
            melody, verses = _with_breaths_sorted(melody, match, shown)
            ends = verses.pop(STAFF, set())
        if ends:
            author: Author = "model" if match["model"] else "user" if match["author"] == "user" else "file"
            melody = melody.with_phrases(ends, author, match["model"], {n: own | ends for n, own in verses.items()})
            return melody if closed or len(melody) - 1 in ends else replace(melody, phrase_ends=tuple(sorted(ends)))
    return melody
