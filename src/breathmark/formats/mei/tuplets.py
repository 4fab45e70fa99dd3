"""Tuplets that do not enclose their notes: ``<tupletSpan>``, and the ``tuplet`` attribute alone."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from fractions import Fraction
from itertools import islice
from typing import NamedTuple

from lxml import etree

from breathmark import limits
from breathmark.errors import ReadError
from breathmark.formats.mei import values
from breathmark.formats.mei.edition import XML_ID, Node
from breathmark.formats.mei.staves import Layer
from breathmark.formats.xmltree import Element, name_of
from breathmark.music.score import QUARTER, Time

EVENTS = ("{*}note", "{*}chord", "{*}rest", "{*}space")
_LONGEST = 128  # events in a tuplet


class Span(NamedTuple):
    ratio: Fraction | int
    last: Element | None  # its last event, or else
    until: Time | None = None  # that event's onset


def _events_from(first: Element) -> Iterator[Element]:
    """An event and those after it in its layer, in or out of beams."""
    yield first
    for level in (first, *first.iterancestors()):
        if name_of(level) == "layer":
            return
        for sibling in level.itersiblings(etree.Element):
            yield from sibling.iter(*EVENTS)


def implied_ratio(events: Iterable[Element]) -> Fraction | int:
    """The scaling of a tuplet without a number. Its written length shows that: three eighths make a triplet."""
    total: Time = 0
    for event in events:
        if not event.get("grace") and name_of(event.getparent()) != "chord":  # type: ignore[arg-type]
            try:
                total += values.length_of(event.get("dur", ""), event.get("dots"), 1)
            except ReadError:
                return 1
    count = Fraction(total, QUARTER).numerator
    return values.usual_ratio(max(count // (count & -count), 2)) if count else 1


def _unnumbered(first: Element) -> Span | None:
    """The tuplet from an event marked ``i`` to the next one marked ``t``."""
    events = []
    for event in islice(_events_from(first), _LONGEST):
        events.append(event)
        if "t" in event.get("tuplet", ""):
            return Span(implied_ratio(events), event)
    return None


class Tuplets:
    def __init__(self) -> None:
        self.known = False
        self._starts: dict[Element | tuple[Layer, Time], list[Span]] = {}
        self._open: dict[Layer, list[Span]] = defaultdict(list)

    def expect(self, start: Element | tuple[Layer, Time], span: Span) -> None:
        """``start`` is the first event, or its layer and onset."""
        self.known = True
        self._starts.setdefault(start, []).append(span)

    def ratio(self, layer: Layer, now: Time, event: list[Node], *, enclosed: bool) -> Fraction | int:
        """The scaling of the layer's next event, given with the notes of its chord."""
        spans = self._open[layer]
        for node in event:
            spans += self._starts.get(node.element, ())
        spans += self._starts.pop((layer, now), ())
        bare = not spans and not enclosed and "i" in event[0].attributes.get("tuplet", "")
        if bare and (unnumbered := _unnumbered(event[0].element)):
            self.known = True
            spans.append(unnumbered)
        if not spans:
            return 1
        limits.check(len(spans), limits.NESTING, "tuplets inside each other")
        ratio: Fraction | int = 1
        for span in spans:
            ratio *= span.ratio
        elements = [node.element for node in event]
        soon = now + values.STAMP_ERROR
        spans[:] = [span for span in spans if span.last not in elements and (span.until is None or span.until > soon)]
        return ratio

    def end_measure(self, read: Container[Element]) -> None:
        """A tuplet runs over the barline only towards a last event that is still to come."""
        for spans in self._open.values():
            spans[:] = [
                span for span in spans if span.last is not None and span.last.get(XML_ID) and span.last not in read
            ]
