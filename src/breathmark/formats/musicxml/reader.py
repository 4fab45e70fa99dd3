"""From a MusicXML score to ours, in which each staff is a part."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import zip_longest

from breathmark import limits
from breathmark.errors import ReadError
from breathmark.formats.directions import add_directions
from breathmark.formats.musicxml.document import notes_of
from breathmark.formats.musicxml.part import PartReader, Strand
from breathmark.formats.musicxml.scan import Item, items_by_measure
from breathmark.formats.musicxml.values import tempo_of
from breathmark.formats.verses import Verses
from breathmark.formats.xmltree import Element, text_of
from breathmark.music.score import Part, Score, Time, Voice
from breathmark.music.voices import top_down

_Measure = tuple[Element | None, Element]  # what holds the notes, and what holds the number


def _measures_by_part(root: Element) -> list[tuple[str | None, list[_Measure]]]:
    """Each part's name and measures, in the order of the part list."""
    names = {
        part.get("id"): text_of(part.find("part-name")) or text_of(part.find("score-instrument/instrument-name"))
        for part in root.iterfind("part-list/score-part")
    }
    parts: list[tuple[str | None, list[_Measure]]]
    if root.tag == "score-partwise":
        parts = [(part.get("id"), [(m, m) for m in part.iterfind("measure")]) for part in root.iterfind("part")]
    else:
        measures = [({part.get("id"): part for part in m.iterfind("part")}, m) for m in root.iterfind("measure")]
        ids = dict.fromkeys(id for contents, _ in measures for id in contents)
        limits.check(len(ids), limits.VOICES, "parts in a piece")
        parts = [(id, [(contents.get(id), measure) for contents, measure in measures]) for id in ids]
    limits.check(len(parts), limits.VOICES, "parts in a piece")
    order = {id: index for index, id in enumerate(names)}
    parts.sort(key=lambda part: order.get(part[0], len(order)))
    return [(names.get(id) or None, measures) for id, measures in parts]


def _bar_label(measure: Element, reader: PartReader) -> str | None:
    """The second half of a split bar, which programs call X1, keeps the number of the first."""
    label = (measure.get("text") or measure.get("number") or "").strip()
    if label.startswith("X"):
        return reader.timeline.barlines[-1][1] if reader.timeline.barlines else None
    return label or None


def _read_measures(readers: list[PartReader], parts: list[list[_Measure]], items: dict[Element, list[Item]]) -> None:
    """Parts in one metre share their barlines, even where one of them leaves a bar short."""
    for measures in zip_longest(*parts):
        together: dict[tuple[Time, Time], list[PartReader]] = defaultdict(list)
        for reader, measure in zip(readers, measures):
            if measure:
                content, numbered = measure
                label, implicit = _bar_label(numbered, reader), numbered.get("implicit") == "yes"
                reader.read_measure(() if content is None else items[content], label, implicit=implicit)
                together[reader.start, reader.full_bar].append(reader)
        for (start, full), group in together.items():
            # Beside a part in another metre, a whole-bar rest is often given that part's length.
            rest = 0 if full and len(together) > 1 else max([reader.rest_length for reader in group])
            length = max([reader.end for reader in group]) - start or rest or full
            for reader in group:
                reader.end_measure(length)


def _share_signs(readers: list[PartReader]) -> None:
    """Endings are often written in the top part alone."""
    top = readers[0].timeline
    for reader in readers[1:]:
        if [time for time, _ in reader.timeline.barlines] == [time for time, _ in top.barlines]:
            reader.timeline.signs += top.signs


def _voices_by_staff(reader: PartReader) -> dict[int, dict[str, Voice]]:
    """A voice that crosses to another staff stays one voice, of the staff where it mostly is."""
    staves: dict[int, dict[str, Voice]] = defaultdict(dict)
    homes: dict[str, Strand] = {}
    for (staff, name), strand in sorted(reader.strands.items(), key=lambda item: -len(item[1].onsets)):
        home = homes.setdefault(name, strand)
        # Some programs number the voices of each staff from 1.
        if home is strand or 2 * len(strand.onsets & home.onsets) >= len(strand.onsets):
            staves[staff][name] = strand.voice
        else:
            home.voice.notes += strand.voice.notes
    return staves


def _staves(reader: PartReader, tempo: float | None) -> Iterator[Part]:
    staves = _voices_by_staff(reader)
    for index, number in enumerate(sorted(staves) or [1]):
        name = f"{reader.name}, staff {number}" if reader.name and index else reader.name
        yield Part(name, top_down(staves[number]), reader.staff(number).added_to(replace(reader.timeline, tempo=tempo)))


def _title(root: Element) -> str | None:
    paths = ("movement-title", "work/work-title", "credit[credit-type='title']/credit-words")
    return next(filter(None, (text_of(root.find(path)) for path in paths)), None)


def score_of(root: Element) -> Score:
    named = _measures_by_part(root)
    if not named:
        raise ReadError("the score has no parts")
    verses = Verses()
    readers = [PartReader(name, verses) for name, _ in named]
    _read_measures(readers, [measures for _, measures in named], items_by_measure(root))
    _share_signs(readers)
    verses.sing()
    tempo = tempo_of(root)
    parts = [part for reader in readers for part in _staves(reader, tempo)]
    if not any(part.voices for part in parts) and root.find(".//unpitched") is not None:
        raise ReadError("the score has only unpitched percussion")
    add_directions(parts, [each for reader in readers for each in reader.directions])
    return Score(parts, _title(root), comments=notes_of(root))
