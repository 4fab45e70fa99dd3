"""The labels of a marked copy, where the user has changed, added or deleted any."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from breathmark.formats.labels import LABEL_KINDS, Text, noted_among, worded_as
from breathmark.music.labels import LONGEST_TEXT, TEXTS, Label, UsersLabels, cadence_in, key_in
from breathmark.music.melody import Author
from breathmark.music.provenance import NotedLabels
from breathmark.music.score import QUARTER, Time


class Standing(NamedTuple):
    """The labels of one kind that a copy has now, each by its index among the copy's texts."""

    authors: dict[int, Author]
    corrected: bool


def names_cadence(text: Text) -> bool:
    """With its key, and with or without our quotes."""
    return ":" in text.inner and bool(cadence_in(text.inner))


def _kind_of(text: Text, noted: Mapping[str, NotedLabels], lost: Sequence[str]) -> str | None:
    """``lost`` has the kinds of the labels that stood at its place, and are gone. Words go by those, if they can."""
    words, fingerprint = text.inner, text.stamp.words
    if listed := [kind for kind, own in noted.items() if any(s.words == fingerprint for s in own.users or ())]:
        return listed[0]
    worded = "keys" if "keys" in lost and key_in(words) else worded_as(words)
    if names_cadence(text) or (cadence_in(words) and "cadences" in lost):
        return "cadences"
    if worded in lost or (worded and text.quoted):
        return worded
    free = text.quoted and 0 < len(words) <= LONGEST_TEXT
    return next((kind for kind in ("form", "sections", "letters") if free and kind in lost), None)


def standing_among(texts: Sequence[Text], notes: Mapping[str, NotedLabels | None], end: Time) -> dict[str, Standing]:
    """For each kind whose note lists its labels. A text that is worded as one, and is not listed, is the user's."""
    noted = {kind: own for kind, own in notes.items() if own and kind in LABEL_KINDS}
    present, lost = {text.stamp for text in texts}, defaultdict(list)
    for kind, stamp in ((kind, stamp) for kind, own in noted.items() for stamp in own.ours if stamp not in present):
        lost[stamp[:2]].append(kind)
    kinds = [_kind_of(text, noted, lost[text.time, text.part]) for text in texts]
    standing = {}
    for kind, own in noted.items():
        indices = [index for index, found in enumerate(kinds) if found == kind]
        alike = [texts[index] for index in indices]
        ours, users = (noted_among(alike, own._replace(ours=some), end) for some in (own.ours, own.users or ()))
        editors = noted_among(alike, own._replace(ours=[*own.ours, *own.own], own=()), end) - ours
        authors: dict[int, Author] = {
            index: "model" if place in ours - users else "user"
            for place, index in enumerate(indices)
            if place in ours or place not in editors
        }
        changed = own.users is not None or len(ours) < len(own.ours) or "user" in authors.values()
        standing[kind] = Standing(authors, changed and bool(authors))
    return standing


def _lists(
    kind: str, texts: Iterable[tuple[Text, Author]], lines: Sequence[str]
) -> Iterator[tuple[tuple[str, str | None], Label]]:
    for text, by in sorted(texts, key=lambda pair: pair[0].time):
        label = Label("form", time := Fraction(text.time, QUARTER), time, text.inner, by)
        if kind == "cadences":
            yield ("cadence", None), label._replace(kind="cadence")
        elif kind == "keys":
            yield ("key", None), label._replace(kind="key")
        elif kind == "letters":
            part = next((line for line in lines if line.partition(".")[0] == str(text.part)), [*lines, None][0])
            yield ("letter", part), label._replace(kind="letter", part=part)
        else:
            yield (TEXTS, kind), label


def users_labels(texts: Sequence[Text], notes: Mapping[str, NotedLabels | None], end: Time) -> UsersLabels:
    labels = defaultdict(list)
    for kind, (authors, corrected) in standing_among(texts, notes, end).items():
        own = notes[kind]
        for name, label in (
            _lists(kind, ((texts[n], authors[n]) for n in authors), own.lines) if own and corrected else ()
        ):
            labels[name].append(label)
    return dict(labels)
