"""From a MuseScore file to a score, in which each staff is a part."""

from collections.abc import Iterator
from dataclasses import replace
from operator import itemgetter

from breathmark import limits
from breathmark.errors import ReadError
from breathmark.formats.musescore import values
from breathmark.formats.musescore.bars import edges_of, read_bars
from breathmark.formats.musescore.staff import StaffReader
from breathmark.formats.signatures import Transposition
from breathmark.formats.verses import Verses
from breathmark.formats.xmltree import Element, fault
from breathmark.music.score import Part, Score, Timeline
from breathmark.music.voices import top_down


class ScoreReader:
    """Reads the first ``<Score>``. The parts extracted from it are further scores inside that one."""

    def __init__(self, root: Element) -> None:
        score = root.find("Score")
        if score is None or score.find("Staff") is None:
            raise ReadError("the score has no parts")
        self.score = score
        self.chords: list[Element] = []  # as the heads' places count them
        self.staves: list[StaffReader] = []

    def read(self) -> Score:
        contents = self.score.findall("Staff")
        limits.check(len(contents), limits.VOICES, "parts in a piece")
        bars = read_bars(contents[0])
        edges, verses, names = edges_of(bars), Verses(), []
        drums = False
        for content, (part, number, staff) in zip(contents, self._declared_staves()):
            if number > 1 and staff.find("linkedTo") is not None:
                continue  # the same notes again, as tablature
            try:
                division = values.ratio(self.score, "Division", "none").numerator
                reader = StaffReader(edges, division, self._written_keys(part), verses, self.chords)
            except ValueError:
                raise fault(part, "the part's transposition, or the score's <Division>, makes no sense") from None
            reader.read(content)
            if staff.find("StaffType[@group='percussion']") is not None:
                drums = True
                reader.voices.clear()
            name = values.words_of(part.find("Instrument/longName")) or values.words_of(part.find("trackName"))
            names.append(f"{name}, staff {number}" if name and number > 1 else name or None)
            self.staves.append(reader)
        verses.sing()
        bars.tempo = self._tempo()
        parts = [
            Part(name, top_down({str(number): voice for number, voice in reader.voices.items()}), timeline)
            for name, reader, timeline in zip(names, self.staves, self._timelines(bars))
        ]
        if not any(part.voices for part in parts):
            raise ReadError("the score has only unpitched percussion" if drums else "the score has no notes")
        return Score(parts, self._title())

    def _declared_staves(self) -> Iterator[tuple[Element, int, Element]]:
        for part in self.score.iterchildren("Part"):
            for number, staff in enumerate(part.iterchildren("Staff"), 1):
                yield part, number, staff

    def _written_keys(self, part: Element) -> Transposition:
        """From a part's key signatures to those that sound."""
        if self.score.findtext("Style/concertPitch") == "1":
            return Transposition()
        steps, semitones = (values.whole(part, f"Instrument/transpose{name}") for name in ("Diatonic", "Chromatic"))
        return Transposition.of(steps, semitones)

    def _timelines(self, bars: Timeline) -> Iterator[Timeline]:
        """Endings and double bars are written in any staff, and hold for all."""
        repeats = {time for time, kind, _ in bars.signs if kind in ("repeat_start", "repeat_end")}
        drawn = {sign for staff in self.staves for sign in staff.timeline.signs}
        signs = sorted(bars.signs + [sign for sign in drawn if sign[1] != "double_bar" or sign[0] not in repeats])
        common = {
            time: meter
            for staff in reversed(self.staves)
            for time, meter in staff.timeline.meters
            if time not in staff.stretched
        }
        for staff in self.staves:
            own = {time: meter for time, meter in staff.timeline.meters if time not in staff.stretched}
            meters = sorted((dict.fromkeys(staff.stretched) | common | own).items(), key=itemgetter(0))
            yield replace(bars, signs=signs, meters=meters, keys=staff.timeline.keys)

    def _tempo(self) -> float | None:
        """The first tempo, which the file gives in quarter notes a second."""
        try:
            tempo = round(60 * float(next(self.score.iter("tempo")).text or ""), 2)
        except (StopIteration, ValueError):
            return None
        return tempo if 0 < tempo < 10_000 else None

    def _title(self) -> str | None:
        paths = (
            *(f"metaTag[@name='{name}']" for name in ("movementTitle", "workTitle")),
            *(f"Staff/VBox/Text[style='{style}']/text" for style in ("Title", "title")),
        )
        return next(filter(None, (values.words_of(self.score.find(path)) for path in paths)), None)
