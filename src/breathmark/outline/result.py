"""An outline as a result, and how it is written out."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

from breathmark.display import table
from breathmark.errors import printable
from breathmark.music.letters import written
from breathmark.music.melody import Author

THEMES = "period", "sentence"
_MODIFYING = "rounded binary", "modified strophic"
_TITLES = {"rondo": "rondo", "minuet and trio": "minuet and trio", "variations": "theme and variations"}
_TITLES |= {"bar form": "bar form", "sonata without development": "sonata form without development"}
_LIKELY_THEME = 0.4
_MOST_THEMES_SHOWN = 8


class Span(NamedTuple):
    """A part of the piece. Times are quarters from the start of the score."""

    name: str | None
    letter: str
    depth: int  # 1 for the largest
    first_bar: int
    last_bar: int
    onset: Fraction
    end: Fraction
    confidence: float
    number: int | None = None  # of a variation or a verse
    verses: int | None = None  # that are sung to it, from that number on
    key: str | None = None  # at its start
    last_key: str | None = None
    heading: str | None = None  # the file's own
    evidence: str = ""
    by: Author = "model"  # a person's has the confidence 1

    @property
    def title(self) -> str:
        if self.verses and self.verses > 1:
            return f"verses {self.number or 1}-{(self.number or 1) + self.verses - 1}"
        return f"{self.name} {self.number}" if self.number else self.name or f"Section {written(self.letter)}"

    @property
    def bars(self) -> str:
        return f"{self.first_bar}-{self.last_bar}" if self.first_bar != self.last_bar else str(self.first_bar)


def form_titled(title: str) -> str:
    """The way back from `Outline.title`."""
    form = next((form for form, own in _TITLES.items() if own == title), title.removesuffix(" form"))
    return form.split()[-1] if form in _MODIFYING else form


def _chance(found: "Span | Outline") -> str:
    return f"({found.confidence:.2f})" if found.by == "model" and found.confidence else f"(from the {found.by})"


def _grounds(found: "Span | Outline") -> str:
    return _chance(found) + f": {found.evidence}" * bool(found.evidence)


@dataclass(frozen=True, repr=False)
class Outline:
    form: str | None
    confidence: float | None
    evidence: str
    spans: tuple[Span, ...]  # in order of time, each before those that it holds
    name: str | None = None  # the user's own words for the form
    by: Author = "model"

    def within(self, span: Span) -> list[Span]:
        """Those that it holds directly."""
        return [each for each in self.spans if each.depth == span.depth + 1 and span.onset <= each.onset < span.end]

    @property
    def largest(self) -> list[Span]:
        return [span for span in self.spans if span.depth == 1]

    @property
    def shown(self) -> list[Span]:
        """Those that are put before a musician: all but the doubtful themes, and their halves."""
        doubtful = [span for span in self.spans if span.name in THEMES and span.confidence < _LIKELY_THEME]
        hidden = {*doubtful, *(half for span in doubtful for half in self.within(span))}
        return [span for span in self.spans if span not in hidden]

    def texts(self, kind: str) -> dict[Span, str]:
        """What a marked copy says where each part starts, with ``sections`` or with ``form``."""
        if kind == "sections":
            return {span: f"Section {written(span.letter)}" for span in self.largest}
        parted = len(self.largest) > 1
        return {
            span: span.title.removesuffix(" strophic") if span.name else f"part {written(span.letter)}"
            for span in self.shown
            if (span.name or (span.depth == 1 and parted)) and span.name not in ("antecedent", "presentation")
        }

    @property
    def themes(self) -> list[Span]:
        return [span for span in self.shown if span.name in THEMES]

    @property
    def title(self) -> str | None:
        """The form's name in a sentence, such as ``rounded binary form``."""
        if self.name or self.form is None:
            return self.name
        closer = (span.name for span in self.spans if span.name in _MODIFYING and span.name.endswith(self.form))
        return _TITLES.get(self.form) or f"{next(closer, self.form)} form"

    def to_record(self) -> dict[str, Any]:
        spans = [span._asdict() | {"onset": str(span.onset), "end": str(span.end)} for span in self.spans]
        return {"form": self.form, "form_confidence": self.confidence, "form_by": self.by, "outline": spans}

    def _inside(self, span: Span) -> str:
        parts = (each for each in self.within(span) if each.name not in THEMES)
        return ", ".join(
            f"{each.title} {each.bars}" if each.bars != span.bars else each.title.replace(" strophic", "")
            for each in parts
            if each.name != "rounded binary" or self.form != "binary"
        )

    def lines(self) -> Iterator[str]:
        """Indented, to stand under a heading."""
        largest = self.largest
        if self.title:
            yield f"  {self.title} {_grounds(self)}"
        if len(largest) > 1 or any(map(self._inside, largest)):
            rows = [["section", "bars", "name", "key", "holds", "from"]]
            for span in largest:
                name = span.title if span.name else printable(f'"{span.heading}"') if span.heading else ""
                keys = " to ".join(dict.fromkeys(filter(None, (span.key, span.last_key))))
                rows.append(
                    [written(span.letter), span.bars, name, keys, self._inside(span), span.by.replace("model", "")]
                )
            yield table(list(zip(*(column for column in zip(*rows) if any(column[1:])))), "  ")
        for name in THEMES:
            own = sorted((span for span in self.themes if span.name == name), key=lambda span: -span.confidence)
            if len(own) == 1:
                yield f"  {name}{f' in bars {own[0].bars}' * (own[0].by != 'model')} {_grounds(own[0])}"
            elif own:
                shown = sorted(own[:_MOST_THEMES_SHOWN], key=lambda span: span.onset)
                more = f", and {len(own) - len(shown)} less likely" * (len(own) > len(shown))
                yield f"  {name}s: bars " + ", ".join(f"{span.bars} {_chance(span)}" for span in shown) + more

    def __repr__(self) -> str:
        return "\n".join(self.lines()) or "  one section"
