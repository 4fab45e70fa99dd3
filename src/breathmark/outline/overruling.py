"""An outline that a user has corrected: in the page, or by editing the texts of a marked copy."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import groupby
from typing import Any

from breathmark.harmony import Harmony
from breathmark.music.labels import TEXTS, Label, UsersLabels
from breathmark.music.letters import letter, plain, with_primes
from breathmark.music.melody import Author
from breathmark.music.score import QUARTER
from breathmark.outline.piece import Piece
from breathmark.outline.result import Outline, Span, form_titled
from breathmark.outline.spans import keys_of_bars, keys_over

_UNNAMED = re.compile(r"(?i:section|part) ([A-Za-z]{1,3}(?:'+[0-9]?[0-9]?)?)")
_NUMBERED = re.compile(r"(variation|verse)s? ([0-9]{1,3})(?:-([0-9]{1,3}))?")
_INNER = re.compile(r".* group|transition|period|sentence|.*binary|consequent|continuation")
_LATEST_TEXT = 2  # quarters after a part's first note, for a text that waits for the top staff


def _named(text: str) -> dict[str, Any]:
    """The fields of a `Span` whose title this is."""
    fields: dict[str, Any] = {"name": text, "number": None, "verses": None}
    if unnamed := _UNNAMED.fullmatch(text):
        return fields | {"name": None, "letter": with_primes(unnamed[1])}
    if numbered := _NUMBERED.fullmatch(text):
        verses = numbered[3] and int(numbered[3]) - int(numbered[2]) + 1
        return {"name": numbered[1], "number": int(numbered[2]), "verses": verses or None}
    return fields


def _as_users(span: Span, by: Author = "user") -> Span:
    return span if by == "model" else span._replace(by=by, confidence=1.0, evidence="")


class _Overruler:
    def __init__(self, piece: Piece, harmony: Harmony) -> None:
        self.grid, self.keys = piece.grid, keys_of_bars(piece, harmony)
        self.struck = (harmony.curves.ticks / QUARTER).tolist()
        # An upbeat belongs to the bar that it leads to.
        self.middles = ((piece.grid.starts + piece.grid.lengths / 2) / QUARTER).tolist()

    def placed(self, span: Span, onset: Fraction, end: Fraction) -> Span:
        if (span.onset, span.end) == (onset, end):
            return span
        first = min(bisect_right(self.middles, onset), len(self.middles) - 1)
        stop = max(bisect_right(self.middles, end), first + 1)
        bars = {"first_bar": self.grid.number(first), "last_bar": self.grid.number(stop - 1)}
        return span._replace(onset=onset, end=end, **bars, **keys_over(self.keys[first:stop]))  # type: ignore[arg-type]

    def new(self, depth: int, onset: Fraction, end: Fraction) -> Span:
        return self.placed(Span(None, "", depth, 0, 0, Fraction(-1), end, 1.0), onset, end)

    def from_labels(self, outline: Outline, labels: Sequence[Label]) -> Outline:
        found, spans = {(span.onset, span.depth): span for span in outline.spans}, []
        for label in (label for label in labels if label.depth):
            onset, end, depth = label.onset, label.end, label.depth or 1
            span = self.placed(found.get((onset, depth)) or self.new(depth, onset, end), onset, end)
            span = span._replace(letter=label.letter or span.letter, confidence=label.confidence or span.confidence)
            renamed = span if span.title == label.text else span._replace(**_named(label.text), evidence="")
            spans.append(_as_users(renamed, label.by))
        whole = next((label for label in labels if not label.depth), None)
        if whole is None:
            outline = Outline(None, None, "", (), by="user")
        elif whole.by != "model" or whole.text != outline.title:
            outline = Outline(
                form_titled(whole.text), whole.confidence if whole.by == "model" else 1.0, "", (), whole.text, whole.by
            )
        return self.completed(outline, spans)

    def _under_text(self, names: Sequence[Label], written: Mapping[Span, str]) -> Iterator[Span]:
        """The spans that one text names. It may have been ``written`` for some of these, and edited since."""
        time, by = names[0].onset, names[0].by
        last = len(self.struck) - 1
        firsts = {span.onset: self.struck[min(bisect_left(self.struck, span.onset), last)] for span in written}
        latest = _LATEST_TEXT if by == "model" else 1e-4
        onset = max((onset for onset, first in firsts.items() if -1e-4 < time - first < latest), default=time)
        earlier = {words: span for span, words in written.items() if span.onset == onset}
        free = [span for words, span in earlier.items() if words not in (name.text for name in names)]
        depth = 0
        for name in names:
            span = earlier.get(name.text)
            if not span or name.depth not in (None, span.depth):
                span = next((own for own in free if name.depth in (None, own.depth)), None)
                free = [own for own in free if own is not span]
                guess = max(depth + 1, 1 + bool(_INNER.fullmatch(name.text)))
                span = span or self.new(name.depth or guess, onset, self.grid.onset(self.grid.count))
                fields = _named(name.text)
                # A section's text gives only its letter.
                span = _as_users(
                    span._replace(
                        **{"letter": fields["letter"]}
                        if name.text.startswith("Section ") and "letter" in fields
                        else fields
                    ),
                    by,
                )
            depth = span.depth
            yield span

    def from_texts(self, outline: Outline, names: Sequence[Label], kind: str | None) -> Outline:
        """A part whose text is gone is joined to the one before. Those that get no text stay."""
        written = outline.texts(kind or "")
        texts = (list(group) for _, group in groupby(names, lambda name: name.onset))
        spans = [span for text in texts for span in self._under_text(text, written)]
        spans += (span for span in outline.spans if span not in written)
        spans = sorted({_in_order(span): span for span in reversed(spans)}.values(), key=_in_order)
        whole_end = max(span.end for span in outline.spans)
        for index, span in enumerate(spans):
            following = next((later.onset for later in spans[index + 1 :] if later.depth <= span.depth), whole_end)
            spans[index] = self.placed(span, span.onset, following if span.depth == 1 else min(span.end, following))
        return self.completed(outline, spans)

    def completed(self, outline: Outline, spans: Sequence[Span]) -> Outline:
        """Every part has a letter, and a piece has at least one part."""
        spans = sorted(spans or [self.new(1, Fraction(0), self.grid.onset(self.grid.count))], key=_in_order)
        for index, span in enumerate(spans):
            if not span.letter:
                taken = {plain(other.letter).upper() for other in spans if other.depth == span.depth}
                free = next(name for name in map(letter, range(len(spans) + 1)) if name not in taken)
                spans[index] = span._replace(letter=free if span.depth == 1 else free.lower())
        return replace(outline, spans=tuple(spans))


def _in_order(span: Span) -> tuple[Fraction, int]:
    return span.onset, span.depth


def overruled(outline: Outline, labels: UsersLabels, piece: Piece, harmony: Harmony) -> Outline:
    if (own := labels.get(("form", None))) is not None:
        return _Overruler(piece, harmony).from_labels(outline, own)
    for (name, kind), texts in labels.items():
        if name == TEXTS:
            outline = _Overruler(piece, harmony).from_texts(outline, texts, kind)
    return outline
