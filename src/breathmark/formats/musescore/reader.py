"""From a MuseScore file to a score, in which each staff is a part."""

from collections.abc import Iterator
from dataclasses import replace
from operator import itemgetter

from breathmark import limits
from breathmark.errors import ReadError
from breathmark.formats.directions import add_directions
from breathmark.formats.musescore import values
from breathmark.formats.musescore.bars import edges_of, jumps_of, read_bars, titles_of
from breathmark.formats.musescore.staff import Shared, StaffReader
from breathmark.formats.xmltree import Element, fault
from breathmark.music.provenance import notes_in
from breathmark.music.score import Part, Score, Timeline
from breathmark.music.voices import top_down


def _is_copy(staff: Element, original: Element) -> bool:
    """Whether a staff has the notes of another, and no words of its own."""
    pitches = [[pitch.text for pitch in each.iter("pitch")] for each in (staff, original)]
    words = [[text.text for text in each.iterfind(".//Lyrics/text")] for each in (staff, original)]
    return pitches[0] == pitches[1] and words[0] in ([], words[1])


class ScoreReader:
    """Reads the first ``<Score>``. The parts extracted from it are further scores inside that one."""

    def __init__(self, root: Element, *, concert: bool = False) -> None:
        score = root.find("Score")
        if score is None or score.find("Staff") is None:
            raise ReadError("the score has no parts")
        self.score = score
        self._contents = score.findall("Staff")
        limits.check(len(self._contents), limits.VOICES, "parts in a piece")
        self._bars = read_bars(self._contents[0])
        division = score.findtext("Division", "480").strip()
        if not (division.isdecimal() and len(division) < 9 and int(division)):
            raise fault(score, "<Division> must be a whole number above 0")
        concert = concert or score.findtext("Style/concertPitch") == "1"
        self.shared = Shared(edges_of(self._bars), int(division), concert)
        self.staves: list[StaffReader] = []

    def read(self) -> Score:
        names = []
        drums = False
        for index, (content, (part, number, staff)) in enumerate(zip(self._contents, self._declared_staves())):
            # A link alone does not tell tablature: a part that is saved by itself keeps its links into the full score.
            above = self._contents[index - number + 1 : index]
            if staff.find("linkedTo") is not None and any(_is_copy(content, other) for other in above):
                continue
            reader = StaffReader(self.shared, part)
            reader.read(content)
            if (
                staff.find("StaffType[@group='percussion']") is not None
                or part.findtext("Instrument/useDrumset") == "1"
            ):
                drums = True
                reader.voices.clear()
            name = values.words_of(part.find("Instrument/longName")) or values.words_of(part.find("trackName"))
            names.append(f"{name}, staff {number}" if name and number > 1 else name or None)
            self.staves.append(reader)
        self.shared.verses.sing()
        parts = [
            Part(name, top_down({str(number): voice for number, voice in reader.voices.items()}), timeline)
            for name, reader, timeline in zip(names, self.staves, self._timelines())
        ]
        if not any(part.voices for part in parts):
            raise ReadError("the score has only unpitched percussion" if drums else "the score has no notes")
        top, edges = self._contents[0], self.shared.edges
        add_directions(parts, [*jumps_of(top, edges), *titles_of(top, edges), *self.shared.directions])
        notes = [note for tag in self.score.iterchildren("metaTag") for note in notes_in(tag.text)]
        return Score(parts, self._title(), comments=list(dict.fromkeys(notes)))

    def _declared_staves(self) -> Iterator[tuple[Element, int, Element]]:
        for part in self.score.iterchildren("Part"):
            for number, staff in enumerate(part.iterchildren("Staff"), 1):
                yield part, number, staff

    def _timelines(self) -> Iterator[Timeline]:
        """Endings and double bars are written in any staff, and hold for all."""
        bars = replace(self._bars, tempo=self._tempo())
        repeats = {time for time, kind, _ in bars.signs if kind in ("repeat_start", "repeat_end")}
        drawn = {sign for staff in self.staves for sign in staff.timeline.signs}
        signs = sorted(bars.signs + [sign for sign in drawn if sign[1] != "double_bar" or sign[0] not in repeats])
        faint = sorted(set.intersection(*(set(staff.timeline.faint) for staff in self.staves)))
        common = {
            time: meter
            for staff in reversed(self.staves)
            for time, meter in staff.timeline.meters
            if time not in staff.stretched
        }
        for staff in self.staves:
            own = {time: meter for time, meter in staff.timeline.meters if time not in staff.stretched}
            meters = sorted((dict.fromkeys(staff.stretched) | common | own).items(), key=itemgetter(0))
            yield replace(bars, signs=signs, meters=meters, keys=staff.timeline.keys, faint=faint)

    def _tempo(self) -> float | None:
        """The first tempo, which the file gives in quarter notes a second."""
        try:
            tempo = round(60 * float(next(self.score.iter("tempo")).text or ""), 2)
        except (StopIteration, ValueError):
            return None
        return tempo if 0 < tempo < limits.TEMPO else None

    def _title(self) -> str | None:
        paths = (
            *(f"metaTag[@name='{name}']" for name in ("movementTitle", "workTitle")),
            *(f"Staff/VBox/Text[style='{style}']/text" for style in ("Title", "title")),
        )
        return next(filter(None, (values.words_of(self.score.find(path)) for path in paths)), None)
