"""music21 streams."""

from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction
from operator import itemgetter
from typing import Any

from breathmark.formats.directions import Direction, add_directions
from breathmark.formats.signatures import (
    Transposition,
    joined_meter,
    passes_for,
    passes_of,
    sounding_key,
    sounding_pitch,
)
from breathmark.formats.slurs import mark_slur
from breathmark.formats.verses import Verses, lyric
from breathmark.music.provenance import notes_in
from breathmark.music.score import (
    BREATH,
    FERMATA,
    HIDDEN,
    TRILL,
    Note,
    Part,
    Score,
    Time,
    Timeline,
    Voice,
    ticks,
    tie_marks,
)
from breathmark.music.voices import top_down

Event = tuple[Any, Any]  # a stream, and a note or chord in it
OURS = "breathmark"  # the field of the metadata that says whose the marks are; MusicXML keeps it
_DOUBLE_BARS = ("double", "final", "heavy-light", "heavy-heavy")


def _time(quarters: float | Fraction) -> Time:
    return ticks(Fraction(quarters).limit_denominator(65535))


def _walk(stream: Any, start: Time, voice: int) -> Iterator[tuple[Any, Time, int, Any]]:
    """Everything in a stream, with its time, the number of its voice, and the stream that holds it."""
    voices = 0
    for element in stream.elements:
        time = start + _time(stream.elementOffset(element))
        yield element, time, voice, stream
        if element.isStream:
            is_voice = "Voice" in element.classSet
            yield from _walk(element, time, voices if is_voice else voice)
            voices += is_voice


def _marks(event: Any) -> int:
    fermata = any("Fermata" in expression.classSet for expression in event.expressions)
    trill = not event.isRest and any("Trill" in expression.classSet for expression in event.expressions)
    breath = any(sign.classSet & {"BreathMark", "Caesura"} for sign in event.articulations)
    return FERMATA * fermata | BREATH * breath | TRILL * trill


class PartReader:
    def __init__(self, stream: Any, verses: Verses, endings: list[Any], *, written: bool) -> None:
        self.timeline = Timeline(end=_time(stream.highestTime))
        self.voices: dict[str, Voice] = defaultdict(Voice)
        self.directions: list[Direction] = []
        self.heads: dict[int, Note] = {}  # by the id of the note or chord
        self.events: list[tuple[Note, Event]] = []
        self.texts: list[tuple[Time, Event]] = []
        self._verses = verses
        self._transposition = Transposition()
        for element, time, voice, holder in sorted(_walk(stream, 0, 0), key=itemgetter(1)):
            kinds = element.classSet
            if "GeneralNote" in kinds:
                known = len((own := self.voices[str(voice)]).notes)
                self._event(element, time, own)
                self.events += ((note, (holder, element)) for note in own.notes[known:])
            elif "Measure" in kinds:
                self._measure(element, time, endings)
            elif "Instrument" in kinds and written:
                interval = element.transposition
                steps = interval.generic.staffDistance if interval else 0
                self._transposition = Transposition.of(steps, round(interval.semitones) if interval else 0)
            else:
                self._context(element, time)
                self.texts += [(time, (holder, element))] * ("TextExpression" in kinds)

    def _measure(self, measure: Any, time: Time, endings: list[Any]) -> None:
        numbered = measure.number or not time
        label = str(measure.number) if numbered else None
        self.timeline.barlines.append((time, label))
        if measure.paddingLeft or getattr(measure.showNumber, "value", None) == "never":
            self.timeline.upbeats.append(time)
        for ending in endings:
            if ending.isFirst(measure):
                self.timeline.signs.append((time, "ending", passes_of(str(ending.number))))
            if ending.isLast(measure):
                self.timeline.signs.append((time + _time(measure.highestTime), "ending_end", ()))

    def _context(self, element: Any, time: Time) -> None:
        kinds, timeline = element.classSet, self.timeline
        if "TimeSignature" in kinds:
            timeline.meters.append((time, joined_meter([(element.numerator, element.denominator)])))
        elif "SenzaMisuraTimeSignature" in kinds:
            timeline.meters.append((time, None))
        elif "KeySignature" in kinds:
            key = sounding_key(element.sharps, getattr(element, "mode", None), self._transposition)
            timeline.keys.append((time, key))
        elif "Repeat" in kinds:
            opens = element.direction == "start"
            timeline.signs.append(
                (time, "repeat_start", ()) if opens else (time, "repeat_end", passes_for(element.times))
            )
        elif "Barline" in kinds and element.type in _DOUBLE_BARS:
            timeline.signs.append((time, "double_bar", ()))
        elif "Barline" in kinds and element.type in ("dotted", "dashed", "none"):
            timeline.faint.append(time)
        elif "MetronomeMark" in kinds:
            timeline.tempo = timeline.tempo or element.getQuarterBPM()
        elif kinds & {"RepeatExpression", "TextExpression", "RehearsalMark"}:
            words = element.getText() if "RepeatExpression" in kinds else element.content
            self.directions.append(Direction(time, str(words or ""), element.offset > 0, "RehearsalMark" in kinds))

    def _event(self, event: Any, time: Time, voice: Voice) -> None:
        length, marks = _time(event.quarterLength), _marks(event)
        if event.isRest:
            voice.rests.append((time, time + length))
            if voice.notes:
                voice.notes[-1].marks |= marks
        if not length or "Harmony" in event.classSet or getattr(event, "notehead", None) == "slash":
            return
        for head in getattr(event, "notes", [event]):
            if "Note" not in head.classSet:
                continue
            pitch = head.pitch
            sounding = sounding_pitch(pitch.step, int(pitch.alter), pitch.implicitOctave, self._transposition)
            tied = head.tie is not None and head.tie.type in ("start", "continue")
            tie = tie_marks(head.tie.style) if tied else 0
            hidden = head.hasStyleInformation and head.style.hideObjectOnPrint
            voice.notes.append(Note(time, length, *sounding, (), marks | tie | HIDDEN * bool(hidden)))
            self.heads[id(event)] = voice.notes[-1]
            for sung in event.lyrics:
                word_end = (sung.components[-1] if sung.isComposite else sung).syllabic not in ("begin", "middle")
                label = sung.identifier if any(map(str.isdigit, str(sung.identifier))) else sung.number
                self._verses.add(voice.notes[-1], lyric(str(label), sung.text or "", word_end))


def score_of(score: Any, readers: list[PartReader]) -> Score:
    inner = [element for element in score.elements if element.isStream]
    staves = [stream for stream in inner if stream.classSet.isdisjoint({"Measure", "Voice"})]
    # Plain streams side by side are parts; one after another, they are stretches of one.
    if not staves or any(score.elementOffset(stream) for stream in staves):
        staves = [score]
    endings = list(score.recurse().getElementsByClass("RepeatBracket"))
    verses = Verses()
    parts = []
    directions: list[Direction] = []
    heads: dict[int, Note] = {}
    for stream in staves:
        sounding = score.atSoundingPitch if stream.atSoundingPitch == "unknown" else stream.atSoundingPitch
        reader = PartReader(stream, verses, endings, written=sounding is False)
        parts.append(Part(getattr(stream, "partName", None) or None, top_down(reader.voices), reader.timeline))
        directions += reader.directions
        heads |= reader.heads
        readers.append(reader)
    for slur in score.recurse().getElementsByClass("Slur"):
        if spanned := [heads[id(event)] for event in slur.getSpannedElements() if id(event) in heads]:
            mark_slur(spanned[0], spanned[-1])
    add_directions(parts, directions)
    verses.sing()
    if (about := score.metadata) is None:
        return Score(parts)
    notes = [note for text in about.getCustom(OURS) for note in notes_in(str(text))]
    return Score(parts, about.movementName or about.title, comments=notes)


def pieces_in(stream: Any) -> list[Any]:
    return list(stream.scores) if "Opus" in stream.classSet else [stream]


def scores_of(stream: Any) -> list[Score]:
    return [score_of(piece, []) for piece in pieces_in(stream)]
