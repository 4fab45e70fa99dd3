"""The bars of a MuseScore file, which all staves share: their lengths and numbers, repeat signs and jumps."""

from collections.abc import Iterator
from itertools import filterfalse, pairwise, takewhile

from breathmark import limits
from breathmark.formats.directions import Direction
from breathmark.formats.musescore import values
from breathmark.formats.musescore.repeats import SIGNS
from breathmark.formats.signatures import passes_for
from breathmark.formats.xmltree import Element, fault
from breathmark.music.melody import SignKind
from breathmark.music.score import QUARTER, Time, Timeline

_MARKERS: dict[str, SignKind] = {
    "segno": "segno",
    "varsegno": "segno",
    "codab": "coda",
    "varcoda": "coda",
    "codetta": "coda",
    "coda": "to_coda",
    "fine": "fine",
}
_COMMON_TIME = 4 * QUARTER


def measures_of(staff: Element) -> list[Element]:
    """A rest of several bars is stored beside the bars that it stands for."""
    rests = {rest.getparent() for rest in staff.iter("multiMeasureRest")}
    return [measure for measure in staff.iterchildren("Measure") if measure not in rests]


def signatures_of(staff: Element, measures: list[Element]) -> dict[int, Element]:
    """The time signatures, by the index of the bar that each opens.

    One that follows a bar's notes only warns of the next bar's. From 4.5 it is the real one, unless it says otherwise.
    """
    indexes = {measure: index for index, measure in enumerate(measures)}
    flags_warnings = staff.getroottree().getroot().get("version", "") >= "4.5"
    found: dict[int, Element] = {}
    for signature in filterfalse(values.is_courtesy, staff.iter("TimeSig")):
        measure = next(signature.iterancestors("Measure"), staff)
        if measure not in indexes:
            continue
        if signature in takewhile(
            lambda event: event.tag == "TimeSig", measure.iter("TimeSig", "Chord", "Rest", *SIGNS)
        ):
            found[indexes[measure]] = signature
        elif flags_warnings:
            found[indexes[measure] + 1] = signature
    return found


def _full_length(signature: Element) -> Time:
    """A staff with a time signature of its own is stretched to fit the others."""
    bar = values.ratio(signature, "sigN", "sigD") / values.ratio(signature, "stretchN", "stretchD")
    return values.whole_notes(f"{bar.numerator}/{bar.denominator}")


def _marker_kinds(jumps: list[Element]) -> dict[str, SignKind]:
    """What each marker is for. A label is free text, which means what the jumps use it for."""
    kinds: dict[str, SignKind] = {}
    for jump in jumps:
        target, until, coda = (jump.findtext(name, "") for name in ("jumpTo", "playUntil", "continueAt"))
        kinds |= {target: "segno", until: "to_coda" if coda else "fine", coda: "coda"}
    return {label: kind for label, kind in (kinds | _MARKERS).items() if label}


def jumps_of(staff: Element, edges: list[Time]) -> Iterator[Direction]:
    """The jumps and their markers. What leaves the music stands at the end of its bar."""
    jumps, markers = staff.findall("Measure/Jump"), staff.findall("Measure/Marker")
    if not jumps and not markers:
        return
    kinds = _marker_kinds(jumps)
    bars: dict[Element | None, tuple[Time, Time]] = dict(zip(measures_of(staff), pairwise(edges)))
    for element in (*jumps, *markers):
        kind = kinds.get(element.findtext("label", ""))
        if element.tag == "Jump":
            kind = "da_capo" if element.findtext("jumpTo") in ("start", "", None) else "dal_segno"
        if kind and (bar := bars.get(element.getparent())):
            leaves = kind not in ("segno", "coda")
            yield Direction(bar[leaves], kind, trailing=leaves)


def titles_of(staff: Element, edges: list[Time]) -> Iterator[Direction]:
    """The texts of the frames between the bars."""
    starts = dict(zip(measures_of(staff), edges))
    for frame in staff.iterchildren("VBox", "HBox", "TBox"):
        if start := starts.get(next(frame.itersiblings("Measure"), frame)):
            yield from (Direction(start, values.words_of(text), trailing=True) for text in frame.iterfind("Text/text"))


def read_bars(staff: Element) -> Timeline:
    """The barlines and repeat signs, from the top staff."""
    timeline = Timeline()
    full: Time = _COMMON_TIME
    number = 0
    measures = measures_of(staff)
    signatures = signatures_of(staff, measures)
    for index, measure in enumerate(measures):
        try:
            if index in signatures:
                full = _full_length(signatures[index])
            length = values.whole_notes(stated) if (stated := measure.get("len")) else full
            counted, new_section = True, False
            for element in measure.iterchildren("startRepeat", "endRepeat", "irregular", "noOffset", "LayoutBreak"):
                if element.tag == "startRepeat":
                    timeline.signs.append((timeline.end, "repeat_start", ()))
                elif element.tag == "endRepeat":
                    timeline.signs.append((timeline.end + length, "repeat_end", passes_for(int(element.text or 2))))
                elif element.tag == "irregular":
                    counted = element.text == "0"
                elif element.tag == "noOffset":
                    number += int(element.text or "")
                elif element.findtext("subtype") == "section":
                    new_section = element.findtext("startWithMeasureOne") != "0"
            if length <= 0:
                raise ValueError(length)
        except ValueError:
            raise fault(measure, "the bar's length, number, play count or time signature makes no sense") from None
        number += counted
        if not counted:
            timeline.upbeats.append(timeline.end)
        timeline.barlines.append((timeline.end, str(number)))
        timeline.end += length
        limits.check_divisions(timeline.end.denominator)
        if new_section:
            number = 0
    return timeline


def edges_of(timeline: Timeline) -> list[Time]:
    """Where each bar starts, and where the last ends."""
    return [*(time for time, _ in timeline.barlines), timeline.end]
