"""Text that annotate sets at a note, such as a cadence's name, and how it is told from other text later.

Angle quotes show a reader that a text was added. An editor may use them too, so the file's note lists ours, and says
which of those the user has corrected. A user's own words get double ones, so that none is taken for a heading.
"""

import re
import zlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from breathmark.errors import printable
from breathmark.music.heads import onset_of, release_of
from breathmark.music.melody import Author, Melody, Place
from breathmark.music.provenance import NotedLabels, Stamp
from breathmark.music.score import Time
from breathmark.music.tracing import FULL_FIT, traced

_LETTER = r"[A-Z]{1,3}(?:'+[0-9]*)?"
_PART = (
    r"(?i:introduction|exposition|development|recapitulation|coda|(?:first|second|closing) group|transition|refrain"
    r"|episode|minuet|trio|theme|(?:variation|verses?)(?: [0-9-]+)?|period|antecedent|consequent|sentence|presentation"
    rf"|continuation|(?:rounded )?binary|bar form|modified|part {_LETTER})"
)
# By kind. The wording tells the kinds apart even in a file that another program has saved.
_WORDINGS = {
    "cadences": r"[A-Ga-g][#b]*: [A-Z]{2,3}",
    "keys": r"[A-G][#b]* m(?:aj|in)or",
    "letters": _LETTER,
    "sections": f"Section {_LETTER}",
    "form": f"{_PART}(?:, {_PART})*",
}
LABEL_KINDS = tuple(_WORDINGS)  # that a user can ask for
BREATHING = "breathing"  # the words that go with breath marks
STAGGER, NO_BREATH, A_BREATH = "stagger", "no breath", "breath"
_WORDINGS[BREATHING] = rf"(?:{STAGGER}|{NO_BREATH}|{A_BREATH})(?:, v\. [0-9]+(?:, [0-9]+)*)?"
_LABEL = re.compile("‹(?:" + "|".join(f"(?P<{kind}>{wording})" for kind, wording in _WORDINGS.items()) + ")›")
_QUOTED = re.compile("‹‹(.*)››|‹(.*)›")


class Corrected(NamedTuple):
    """What is known of a label in a list that the user has corrected."""

    kind: str
    by: Author
    anew: bool  # the list is a record's, and not that of the file's own texts
    depths: str = ""  # of the parts of a form that it names


class Caption(NamedTuple):
    place: Place  # of the head that it stands over or under
    words: str
    below: bool = False
    line: str | None = None  # the number of the part whose phrases it names
    corrected: Corrected | None = None

    @property
    def text(self) -> str:
        return (
            f"‹‹{self.words}››"
            if self.corrected and worded_as(self.words) != self.corrected.kind
            else f"‹{self.words}›"
        )


class Remark(NamedTuple):
    """On the breathing of one voice in one verse."""

    melody: Melody
    verse: int
    note: int
    words: str


def captions_for(remarks: Iterable[Remark]) -> list[Caption]:
    """One serves the voices of a staff. It names its verses, unless it is for all that the voice has."""
    alike = defaultdict(list)
    for remark in remarks:
        melody, _, note, words = remark
        alike[melody.staff, (onset_of if words == STAGGER else release_of)(melody, note), words].append(remark)
    captions = []
    for same in alike.values():
        (melody, _, note, words), verses = same[0], sorted({remark.verse for remark in same})
        numbers = f", v. {', '.join(map(str, verses))}" * (len(verses) < len(melody.verse_ends))
        place = (melody.place or ())[note]
        captions.append(Caption(place[:2] if words == STAGGER else place[2:], words + numbers))
    return captions


class Text(NamedTuple):
    """All the words of one direction in a score."""

    words: str
    part: int  # from 1
    time: Time

    @property
    def kind(self) -> str | None:
        """The kind of label that it is worded as, with nothing added."""
        match = _LABEL.fullmatch(self.words)
        return match and match.lastgroup

    @property
    def quoted(self) -> bool:
        return bool(_QUOTED.fullmatch(self.words.strip()))

    @property
    def inner(self) -> str:
        """Without our quotes."""
        match = _QUOTED.fullmatch(self.words.strip())
        return printable((match[1] or match[2] or "") if match else self.words).strip().replace("′", "'")

    @property
    def stamp(self) -> Stamp:
        return Stamp(self.time, self.part, f"{zlib.crc32(self.words.encode()) & 0xFFFF:04x}")


def worded_as(words: str) -> str | None:
    """The kind of label that has such words."""
    return Text(f"‹{words}›", 0, 0).kind


def holds_label(text: str) -> bool:
    """Perhaps among other words."""
    return "‹‹" in text or bool(_LABEL.search(text))


def _by_time(stamps: Iterable[Stamp]) -> dict[Time, list[tuple[int, str]]]:
    groups = defaultdict(list)
    for time, part, words in stamps:
        groups[time].append((part, words))
    return groups


def noted_among(texts: Sequence[Text], noted: NotedLabels, end: Time) -> set[int]:
    """Which of these texts are the labels that a note lists, in a score that may have been edited since."""
    ours, own = _by_time(noted.ours), _by_time(noted.own)
    now: dict[Time, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for index, text in enumerate(texts):
        now[text.time][text.stamp.words].append(index)
    then = {
        time: ((tuple(ours[time]), tuple(own[time])), {words: FULL_FIT for _, words in ours[time] + own[time]})
        for time in {*ours, *own}
    }
    found: set[int] = set()
    for time, (written, others) in traced(then, now, end - noted.end).items():
        for words, indices in now.get(time, {}).items():
            parts, other_parts = ([part for part, same in each if same == words] for each in (written, others))
            if len(indices) <= len(parts) and not other_parts:
                found.update(indices)  # on whichever staves, since those may have been reordered
                continue
            for part in parts:
                # Ours is written after any that stood at its note.
                found.update([index for index in indices if texts[index].part == part][other_parts.count(part) :][-1:])
    return found


def likely_among(texts: Sequence[Text], starts: Collection[tuple[int, Time]]) -> set[int]:
    """Where a note lists none: one text at each place, which for letters is a part and a time that starts a phrase."""
    last = {(text.part, text.time): index for index, text in enumerate(texts)}
    return {index for place, index in last.items() if texts[index].kind == "cadences" or place in starts}
