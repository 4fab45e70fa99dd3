"""The labels that a correction holds, checked and sorted into lists."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any, get_args

from breathmark import limits
from breathmark.errors import ReadError, printable
from breathmark.formats.jsonl.fields import TIMES, column, single, text, times
from breathmark.music.labels import (
    CADENCE_TYPES,
    KINDS,
    LONGEST_TEXT,
    Label,
    cadence_in,
    key_in,
)
from breathmark.music.melody import Author
from breathmark.music.score import QUARTER

OF_PHRASES = "phrase", "breath"
_MOST_LABELS, _DEEPEST = 20_000, 9


def _label(fields: Mapping[str, Any]) -> Label:
    kind, by, words = single(fields, "kind", str), single(fields, "by", str) or "user", text(fields, "text") or ""
    if kind not in KINDS:
        raise ReadError(f"a label's kind must be one of {', '.join(KINDS)}")
    if by not in get_args(Author):
        raise ReadError("a label's by must be file, user or model")
    onset, end = times([single(fields, name, *TIMES) for name in ("onset", "end")], "a label")
    if onset is None or not 0 <= onset <= (onset if end is None else end):
        raise ReadError("a label needs an onset from 0, and cannot end before it")
    words, letter = (printable(own).strip().replace("′", "'") for own in (words, text(fields, "letter") or ""))
    if kind not in OF_PHRASES and not 0 < len(words) <= LONGEST_TEXT >= len(letter):
        raise ReadError(f"the text of a label must have 1 to {LONGEST_TEXT} characters")
    if kind == "cadence" and not cadence_in(words):
        raise ReadError(f"a cadence is named as in 'A: HC', with one of {', '.join(CADENCE_TYPES)}, and not {words!r}")
    if kind == "key" and not key_in(words):
        raise ReadError(f"a key is named as in 'F# minor', and not {words!r}")
    chance, depth = single(fields, "confidence", float, int), single(fields, "depth", int)
    if not (0 <= (chance or 0) <= 1 and 0 < (1 if depth is None else depth) <= _DEEPEST):
        raise ReadError(f"a label's confidence lies from 0 to 1, and its depth from 1 to {_DEEPEST}")
    span = Fraction(onset, QUARTER), Fraction(onset if end is None else end, QUARTER)
    more = {
        "part": text(fields, "part"),
        "depth": depth,
        "verse": single(fields, "verse", int),
        "letter": letter or None,
    }
    return Label(kind, *span, words, by, chance if by == "model" else None, **more)  # type: ignore[arg-type]


def _as_outline(parts: Sequence[Label]) -> list[Label]:
    """One without an end lasts until the next. Without a depth, it goes by those that hold it, or names the whole."""

    def lasting(label: Label) -> Label:
        later = (each.onset for each in parts if each.onset > label.onset and (each.depth or 1) <= (label.depth or 1))
        return label if label.end > label.onset else label._replace(end=next(later, Fraction(limits.QUARTERS)))

    def depth(label: Label) -> int:
        return 1 + sum(o.onset <= label.onset and label.end <= o.end and o[1:3] != label[1:3] for o in inner)

    parts = list(map(lasting, parts))
    edges = parts[0].onset if parts[1:] else 0, max(label.end for label in parts)
    whole = next((label for label in parts if not label.depth and label[1:3] == edges), None)
    inner = [label for label in parts if label is not whole]
    return [label if label is whole or label.depth else label._replace(depth=depth(label)) for label in parts]


def labels_in(fields: Mapping[str, Any]) -> dict[tuple[str, str | None], list[Label]]:
    """By kind, in order of time. A kind that is only named in ``label_kinds`` has none left."""
    kinds, listed = column(fields, "label_kinds", None, str) or (), column(fields, "labels", None, dict) or ()
    if {*kinds} - {*KINDS} or len(listed) > _MOST_LABELS:
        raise ReadError(f"a record may have {_MOST_LABELS:,} labels, of the kinds {', '.join(KINDS)}")
    lists: dict[tuple[str, str | None], list[Label]] = defaultdict(list, {(kind, None): [] for kind in kinds})
    for label in sorted(map(_label, listed), key=lambda label: label.onset):
        lists[label.kind, label.part if label.kind in (*OF_PHRASES, "letter") else None].append(label)
    return {name: _as_outline(own) if own and name[0] == "form" else own for name, own in lists.items()}


def closings_in(lists: Mapping[tuple[str, str | None], list[Label]]) -> dict[str | None, list[Label]]:
    """For each part, its breaths or its phrases: the user's, or else the breaths, unless those are the file's marks."""

    def rank(labels: list[Label]) -> tuple[bool, bool]:
        authors = {label.by for label in labels}
        return "user" in authors, labels[0].kind == "breath"

    lists = {name: own for name, own in lists.items() if name[0] in OF_PHRASES and own}
    own = (each for (kind, _), each in lists.items() if kind == "phrase" or any(label.by != "file" for label in each))
    return {labels[0].part: labels for labels in sorted(own, key=rank)}


def with_parts(labels: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """A label that the user has added to a file of ours is for the part that the others name."""
    own = [label for label in labels if label["kind"] in (*OF_PHRASES, "letter")]
    parts = {str(label["part"]) for label in own if label.get("part")}
    for label in (label for label in own if parts and not label.get("part")):
        if len(parts) > 1:
            cause = f"the {label['kind']} at quarter {label['onset']} needs its part, since the file has several"
            raise ReadError(cause)
        label["part"] = min(parts)
    return labels
