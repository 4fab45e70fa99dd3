"""The labels of a marked copy, where the user has changed, added or deleted any."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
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
    noted: NotedLabels


def _kind_of(text: Text, noted: Mapping[str, NotedLabels], lost: Sequence[str]) -> str | None:
    """``lost`` has the kinds of the labels that stood at its place, and are gone. Only there may it lack our quotes."""
    words, fingerprint = text.inner, text.stamp.words
    if listed := [kind for kind, own in noted.items() if any(s.words == fingerprint for s in own.users or ())]:
        return listed[0]
    worded = "keys" if key_in(words) and "keys" in lost else worded_as(words)
    worded = "cadences" if cadence_in(words) and (":" in words or "cadences" in lost) else worded
    if worded in lost or (worded and text.quoted):
        return worded
    return next(
        (kind for kind in ("form", "sections", "letters") if kind in lost and 0 < len(words) <= LONGEST_TEXT), None
    )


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
        standing[kind] = Standing(authors, changed and bool(authors), own)
    return standing


def _parts(text: Text, label: Label, noted: NotedLabels) -> Iterator[Label]:
    """One text names all the parts that start together. A name of the user's may hold a comma."""
    known = noted.depths.get(text.stamp)
    names = [name.strip() for name in label.text.split(",", len(known) - 1 if known else -1) if name.strip()]
    depths = known or next((own for stamp, own in noted.depths.items() if stamp[:2] == text.stamp[:2]), "")
    for index, name in enumerate(names):
        name = name[0].lower() + name[1:] if worded_as(name) == "form" else name
        yield label._replace(text=name, depth=int(depths[index]) if len(depths) == len(names) else None)


def users_labels(texts: Sequence[Text], notes: Mapping[str, NotedLabels | None], end: Time) -> UsersLabels:
    labels: dict[tuple[str, str | None], list[Label]] = defaultdict(list)
    for kind, (authors, corrected, noted) in standing_among(texts, notes, end).items():
        for index in sorted(authors, key=lambda index: texts[index].time) if corrected else ():
            text = texts[index]
            label = Label("form", time := Fraction(text.time, QUARTER), time, text.inner, authors[index])
            if kind in ("form", "sections"):
                labels[TEXTS, kind] += _parts(text, label, noted)
            elif kind == "letters":
                part = next(
                    (own for own in noted.lines if own.partition(".")[0] == str(text.part)), [*noted.lines, None][0]
                )
                labels["letter", part].append(label._replace(kind="letter", part=part))
            else:
                label = label._replace(kind="key" if kind == "keys" else "cadence")
                labels[label.kind, None].append(label)
    return dict(labels)
