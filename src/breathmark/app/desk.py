"""The piece that is open: its packets under the user's choices, its marked copy, and its own page."""

import io
import os
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

from breathmark.analysis import Analysis
from breathmark.annotation.labelling import kinds_named
from breathmark.annotation.marking import Marker
from breathmark.annotation.result import Marked
from breathmark.app.keeper import Keeper
from breathmark.app.library import Corrected, Library, keyed, last_change, with_corrected_parts
from breathmark.errors import BreathmarkError
from breathmark.formats import ending_of
from breathmark.formats.source import Source, stem_of
from breathmark.inputs.discovery import Found
from breathmark.inputs.reading import Piece, indexed_pieces, piece_of
from breathmark.models import ModelSpec
from breathmark.music.melody import Melody
from breathmark.phrases.segmenter import Segmenter, SegmenterOptions
from breathmark.reporting.backing import approaches
from breathmark.reporting.engraving.drawing import draw_line, draw_scores
from breathmark.reporting.engraving.shapes import definitions
from breathmark.reporting.engraving.strip import Strip
from breathmark.reporting.entries import Shown, engraved_entries, entries_of, packed_staves, shown_of
from breathmark.reporting.packing import Packet, phrasing_fields
from breathmark.reporting.page import write_page
from breathmark.reporting.setting import is_accompanied
from breathmark.reporting.sheet import Phrasing, Sheet, SheetMaker


class Choices(NamedTuple):
    """What the page lets the user choose for a piece. None leaves the command line's option."""

    part: str | None = None
    verse: int | None = None
    phrase_length: str | None = None
    tempo: float | None = None


class Download(NamedTuple):
    name: str
    data: bytes
    remarks: Sequence[str] = ()


class _Opened(NamedTuple):
    id: str
    changed: float  # when its file last was
    analysis: Analysis  # it holds the harmony and the outline, which no choice changes
    staves: Future[list[Strip | str]] | None  # Verovio is at work on them while the phrases are sought


def _as_guessed(phrasing: Phrasing, line: Melody) -> Phrasing:
    """A part that is asked for by its number no longer says how sure it was to be the melody."""
    marks = {name: getattr(line, name) for name in ("part", "part_confidence", "part_reason")}
    return replace(phrasing, melody=phrasing.melody.with_marks(**marks))


def _answer(packets: dict[str, Any], drawn: Sequence[Packet]) -> dict[str, Any]:
    return packets | {"glyphs": definitions({code for packet in drawn for code in packet.glyphs})}


class Desk:
    def __init__(
        self, library: Library, keeper: Keeper, others: Sequence[ModelSpec], phrasing: SegmenterOptions
    ) -> None:
        """``others`` are the models that are shown beside the first."""
        self._library, self._keeper, self._others, self._phrasing = library, keeper, others, phrasing
        self._engraver = ThreadPoolExecutor(1)
        self._pieces = lru_cache(2)(self._read)
        self._opened = lru_cache(4)(self._open)
        self._unheeded = lru_cache(8)(self._sheets)
        self.melodies: dict[str, Melody] = {}  # by each key that the page has been given

    def _sources(self, found: Found) -> list[Source]:
        sources = list(self._library.sources(found))
        if fault := next((source for source in sources if not isinstance(source, Source)), None):
            raise fault
        return [source for source in sources if isinstance(source, Source)]

    def _read(self, found: Found, first_line: int, changed: float) -> dict[int, Piece | BreathmarkError]:
        sources = (source for source in self._sources(found) if source.first_line == first_line)
        return {index: piece for source in sources for index, piece in indexed_pieces(source, self._library.options)}

    def _open(self, id: str, changed: float) -> _Opened:
        found, first_line, index = self._library.addresses[id]
        piece = self._pieces(found, first_line, changed).get(index)
        if not isinstance(piece, Piece):
            raise piece or BreathmarkError("this piece is no longer in the file", source=found.relative)
        whole = piece.written and is_accompanied(piece.written) and self._engraver.submit(draw_scores, [piece.written])
        return _Opened(id, changed, Analysis(piece, self._library.options, explain=True), whole or None)

    def _piece(self, id: str) -> _Opened:
        """As its file is now, since the user may be editing that in another program."""
        return self._opened(id, last_change(self._library.addresses[id].found.path))

    def _options(self, choices: Choices) -> Any:
        own = {name: value for name in ("phrase_length", "tempo") if (value := getattr(choices, name))}
        return {**self._phrasing, **own}

    def _sheets(
        self, opened: _Opened, choices: Choices, part: str | None, change: Callable[[Melody], Melody] | None = None
    ) -> Shown:
        analysis = opened.analysis
        options = replace(analysis.options, part=part, verse=choices.verse or analysis.options.verse)
        analysis = analysis.with_options(options)
        if not analysis.piece.written and choices.verse:
            own = piece_of(analysis.piece.loose[0], options)
            analysis = analysis.with_lines(list(own.loose)) if isinstance(own, Piece) else analysis
        if choices.phrase_length:  # the user asks for another answer than the file's
            analysis = analysis.with_lines([line.unphrased() for line in analysis.lines])
        if change:
            analysis = analysis.with_lines(list(map(change, analysis.lines)))
        faults, shown = shown_of(SheetMaker(self._others, True, **self._options(choices)), [analysis])
        if not shown:
            raise faults[0]
        return shown[0]

    def _shown(self, opened: _Opened, choices: Choices) -> tuple[Shown, list[Sheet | None]]:
        """Each corrected melody as if it were not, so that the page can undo; and then each of those as it is."""
        corrected: Corrected = self._keeper.phrases().get(opened.id, {})
        plain = self._unheeded(opened, choices, choices.part or opened.analysis.options.part)
        parts = [sheet.melody.part_number if opened.analysis.piece.written else None for sheet in plain.sheets]
        if corrected.keys() - {*parts} and not choices.part:
            return self._shown(
                opened, choices._replace(part=with_corrected_parts(opened.analysis, corrected).options.part or "melody")
            )
        if not corrected:
            return plain, [None] * len(parts)
        written = opened.analysis.piece.written

        def heeded(line: Melody) -> Melody:
            return own.on(line) if (own := corrected.get(line.part_number if written else None)) else line

        # A corrected voice leads the others, whether it is shown or not.
        together = ",".join(filter(None, dict.fromkeys([*parts, *corrected]))) or None
        led = self._sheets(opened, choices, together, heeded).sheets
        sheets = [
            before if part in corrected else Sheet([_as_guessed(each, before.melody) for each in after.phrasings])
            for part, before, after in zip(parts, plain.sheets, led)
        ]
        return plain._replace(sheets=sheets), [sheet if part in corrected else None for part, sheet in zip(parts, led)]

    @staticmethod
    def _parts(shown: Shown, choices: Choices) -> str | None:
        """What ``--part`` takes to choose the lines that are shown."""
        several = len(shown.sheets) > 1 and ",".join(sheet.melody.part_number or "" for sheet in shown.sheets)
        return choices.part or several or shown.setting.analysis.options.part

    def _details(self, opened: _Opened) -> dict[str, Any]:
        """The chords that lead to the user's own cadences."""
        labels = self._keeper.labels(opened.id)
        if ("cadence", None) not in labels or not opened.staves:
            return {}
        analysis = Analysis(opened.analysis.piece._replace(labels=labels), opened.analysis.options, explain=True)
        return approaches(analysis.harmony, analysis.score)

    def amended(self, id: str, choices: Choices) -> dict[str, Any]:
        """What the page cannot work out for itself after a correction."""
        opened = self._piece(id)
        corrected = [sheet and phrasing_fields(sheet.phrasings[0]) for sheet in self._shown(opened, choices)[1]]
        return {"corrected": corrected, "details": self._details(opened)}

    def packets(self, id: str, choices: Choices, lines: bool) -> dict[str, Any]:
        """A melody is drawn on its own only if its ``lines`` are asked for, or its score cannot be shown whole."""
        opened = self._piece(id)
        shown, corrected = self._shown(opened, choices)
        Analysis.outlines.of([shown.setting.analysis])
        melodies, staves = (
            [sheet.melody for sheet in shown.sheets],
            opened.staves.result()[0] if opened.staves else None,
        )
        alone = lines or not isinstance(staves, Strip)
        strips = [draw_line(melody, opened.analysis.score) if alone else None for melody in melodies]
        entries = keyed(entries_of(shown, self._library.shareable, strips, staves), shown, id)
        self.melodies |= {id: melodies[0], **{entry.row["key"]: melody for entry, melody in zip(entries, melodies)}}
        own = [entry.packets["melody"] for entry in entries]
        answer = {
            "rows": [entry.row for entry in entries],
            "melodies": [packet.text.decode() for packet in own],
            "piece": entries[0].packets["piece"].text.decode(),
            "staves": f"{id} {opened.changed}" if isinstance(staves, Strip) else None,
            "corrected": [sheet and phrasing_fields(sheet.phrasings[0]) for sheet in corrected],
            "details": self._details(opened),
        }
        return _answer(answer, own)

    def staves(self, id: str) -> dict[str, Any]:
        drawn = self._piece(id).staves
        packets = list(packed_staves(drawn.result()[0] if drawn else None).values())
        return _answer({"staves": packets[0].text.decode() if packets else None}, packets)

    def marked(self, id: str, choices: Choices, kinds: str, answers: bool) -> Download:
        """The piece's whole file, as ``annotate`` writes it."""
        found, opened = self._library.addresses[id].found, self._piece(id)
        shown, corrected = self._shown(opened, choices)[0], self._keeper.phrases().get(id, {})
        # Where each verse has its own breaths, the one that is looked at is no reason to leave the others out.
        versed = shown.sheets[0].melody.verse_ends or any(own.verses for own in corrected.values())
        verse = (None if versed else choices.verse) or self._library.options.verse
        options = replace(self._library.options, part=self._parts(shown, choices), verse=verse)
        marker = Marker(Segmenter(keep=(), **self._options(choices)), bool(choices.phrase_length), kinds_named(kinds))
        sources, corrections, total = self._sources(found), self._keeper.corrections_of(found), Marked()
        data = b"".join(map(total.add, marker([(each, corrections) for each in sources], options)))
        if not total.is_a_copy:
            raise total.problems[0]
        name, ending = os.path.basename(found.relative), ending_of(sources[0])
        own = os.path.splitext(name.removesuffix(".gz"))[1] if sources[0].format != "jsonl" else ending
        unlabelled = ["This format has no place for some kinds of label, so those are left out."] * total.unlabelled
        remarks = [*map(str, total.problems), *total.remarks, *unlabelled]
        return Download(f"{stem_of(name)}-{'answers' if answers else 'marked'}{own or ending}", data, remarks)

    def page(self, id: str, choices: Choices) -> Download:
        """A report of the piece that holds its corrections."""
        opened = self._piece(id)
        shown, corrected = self._shown(opened, choices)
        entries = keyed(list(engraved_entries([shown], self._library.shareable)), shown, id)
        stored = {key: own for key, own in self._keeper.stored().items() if key.startswith(id)}
        known = {e.row["key"]: phrasing_fields(sheet.phrasings[0]) for e, sheet in zip(entries, corrected) if sheet}
        write_page(
            entries, file := io.BytesIO(), {"corrections": stored, "corrected": known, "details": self._details(opened)}
        )
        return Download(f"{stem_of(self._library.addresses[id].found.relative)}.html", file.getvalue())
