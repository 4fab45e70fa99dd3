"""From the fields and music of an ABC tune to its parts."""

from collections.abc import Iterator
from itertools import chain

from breathmark import limits
from breathmark.errors import ReadError
from breathmark.formats.abc import fields, lyrics
from breathmark.formats.abc.book import MUSIC, WORDS, Line, TuneText, split_tunes
from breathmark.formats.abc.escapes import plain_text
from breathmark.formats.abc.music import MusicReader
from breathmark.formats.abc.voice import Settings, VoiceReader
from breathmark.formats.directions import Direction, add_directions
from breathmark.formats.source import ReadOptions, Source
from breathmark.formats.text import Decoded, decode
from breathmark.music.score import Part, Score, Voice

_STRAY_MUSIC = (
    "this music is not read, because a blank line has ended the tune before it; "
    "remove the blank line, or start a new tune with X:"
)


class Tune:
    """Reads one tune, and keeps the `music` reader for a writer to consult."""

    def __init__(self, text: TuneText, file_header: list[Line], strict: bool) -> None:
        self.text = text
        self.file_header = file_header
        self.strict = strict
        self.music = MusicReader(self._current_voice, self._set_field)
        self.settings = Settings(fields.Staff(), meter=None, unit=0, propagation="pitch")
        self.header_voices: list[str] = []
        self.voices: dict[str, VoiceReader] = {}
        self.voice: VoiceReader | None = None  # None until the body names one or has music
        self.in_body = False
        self.staves: list[list[str]] = []
        self.title: str | None = None
        self.header_tempo = ""
        self.tempo: float | None = None
        self.words: list[tuple[int, str, list[lyrics.Slot]]] = []  # each w: line's number, text and notes
        self._line = 0

    def read(self) -> Score:
        place = f"line {self.text.first_line}"
        if self.text.key_line is None:
            raise ReadError("the tune has no K: field, which must stand before its music", place)
        for number, name, text in (*self.file_header, *self.text.lines):
            self._line = number
            try:
                if name != MUSIC:
                    self._set_field(name, text)
                elif self.in_body:
                    self.music.read(text, number)
                else:
                    raise ReadError("there is music before the K: field")
            except ReadError as error:
                raise ReadError(error.cause, f"line {number}") from None
        self.music.finish()
        parts = self._parts()
        add_directions(parts, self.music.directions)
        printed = next((line.text.strip().lstrip("0") for line in self.text.lines if line.name == "X"), None)
        return Score(parts, self.title, place=place, comments=list(self.text.comments.values()), number=printed)

    def _set_field(self, name: str, text: str) -> None:
        settings = self.voice.settings if self.voice else self.settings
        if name == "w" and self.voice:
            self.voice.add_words(text, postponed=self.strict)
            self.words.append((self._line, text, self.voice.slots[self.voice.words_start :]))
        elif name == "s" and self.voice:
            lyrics.decorate(text, self.voice.slots, self.voice.line_start, self.music.symbols)
        elif name == "V" and self.in_body:
            self.voice = self._named_voice(text)
        elif name == "V":
            self.header_voices.append(text)
        elif name == "K":
            self._configure(settings._replace(staff=fields.with_key(settings.staff, text)))
            self._start_body()
        elif name == "M":
            self._configure(settings._replace(meter=fields.parse_time_signature(text)))
        elif name == "L":
            self._configure(settings._replace(unit=fields.parse_unit(text)))
        elif name == "Q" and self.in_body:
            self.tempo = self.tempo or fields.parse_tempo(text, settings.unit)
        elif name == "Q":
            self.header_tempo = text
        elif name == "T" and self.voice and self.title:
            self.music.take_words(plain_text(text), is_mark=True)
        elif name == "T":
            self.title = self.title or plain_text(text) or None
        elif name == "U":
            symbol, _, meaning = text.partition("=")
            self.music.symbols[symbol.strip()] = self.music.symbols.get(meaning.strip(" !+"), 0)
            self.music.letters[symbol.strip()] = meaning
        elif name in ("P", WORDS) and self.voice:
            self.music.take_words(text, is_mark=name == "P")
        elif name == "P" and self.in_body:
            self.music.directions.append(Direction(0, text, is_mark=True))
        elif name == "I" and text:
            self._instruct(settings, *text.split(maxsplit=1))

    def _instruct(self, settings: Settings, name: str, text: str = "") -> None:
        if name in ("score", "staves"):
            self._lay_out(fields.parse_staves(text))
        elif name == "propagate-accidentals" and text in ("not", "octave", "pitch"):
            self._configure(settings._replace(propagation=text))

    def _configure(self, settings: Settings) -> None:
        """Change the current voice; before there is one, every voice."""
        if self.voice:
            self.voice.configure(settings)
        else:
            self.settings = settings

    def _start_body(self) -> None:
        if not self.in_body:
            self.in_body = True
            unit = self.settings.unit or fields.default_unit(self.settings.meter)
            self.settings = self.settings._replace(unit=unit)
            self.tempo = fields.parse_tempo(self.header_tempo, unit)

    def _named_voice(self, text: str) -> VoiceReader:
        declared, self.header_voices = self.header_voices, []
        for definition in declared:
            self._named_voice(definition)
        identifier, name, properties = fields.parse_voice(text)
        if identifier not in self.voices:
            self.voices[identifier] = VoiceReader(self.settings, None if identifier.isdecimal() else identifier)
            limits.check(len(self.voices), limits.VOICES, "voices in a piece")
        voice = self.voices[identifier]
        voice.name = name or voice.name
        if properties:
            voice.merged |= "merge" in properties.split()
            voice.configure(voice.settings._replace(staff=fields.with_clef(voice.settings.staff, properties)))
        return voice

    def _current_voice(self) -> VoiceReader:
        if self.voice is None:
            self.voice = self._named_voice(self.header_voices[0] if self.header_voices else "1")
        return self.voice

    def _lay_out(self, staves: list[list[str]]) -> None:
        """A new layout of staves starts a section, which voices that were silent join at the same time."""
        now = max((voice.main.time for voice in self.voices.values()), default=0)
        if not now:
            self.staves = staves
            return
        self.staves += staves
        for identifier in chain.from_iterable(staves):
            self._named_voice(identifier)
        for voice in self.voices.values():
            if voice.main.time < now:
                voice.main.time = now
                voice.barline("|")

    def _parts(self) -> list[Part]:
        waiting = {name: voice for name, voice in self.voices.items() if any(layer.notes for layer in voice.layers)}
        waiting = {name: voice for name, voice in waiting.items() if not voice.settings.staff.percussion} or waiting
        staves = [[waiting.pop(name) for name in staff if name in waiting] for staff in self.staves]
        for voice in waiting.values():
            if voice.merged and staves:
                staves[-1].append(voice)
            else:
                staves.append([voice])
        return [self._part(staff) for staff in staves if staff]

    def _part(self, staff: list[VoiceReader]) -> Part:
        """The voices of a staff, then their overlays."""
        timeline = staff[0].timeline
        timeline.end = max(layer.time for voice in staff for layer in voice.layers)
        timeline.tempo = self.tempo
        voices = [Voice(voice.main.notes, voice.name, voice.main.rests) for voice in staff]
        voices += [Voice(layer.notes, None, layer.rests) for voice in staff for layer in voice.layers[1:]]
        return Part(staff[0].name, voices, timeline)


def tunes_of(decoded: Decoded) -> Iterator[Tune]:
    """The tunes of a file, not yet read."""
    file_header, texts = split_tunes(decoded.lines())
    if not texts:
        raise ReadError("there is no ABC tune: one starts with an X: line, and has a K: line before its music")
    strict = decoded.text.lstrip().startswith(("%abc-2.1", "%abc-2.2"))
    return (Tune(text, file_header, strict) for text in texts)


def parse(source: Source, options: ReadOptions) -> Iterator[Score | ReadError]:
    strays: list[ReadError] = []
    items: list[Score | ReadError] = []
    for tune in tunes_of(decode(source.data, options.encoding)):
        try:
            items.append(tune.read())
        except ReadError as error:
            items.append(error)
        if tune.text.stray_line:
            strays.append(ReadError(_STRAY_MUSIC, f"line {tune.text.stray_line}"))
    # They come last and are no tunes, so that each tune keeps its number.
    if len(items) == 1 and isinstance(items[0], Score):
        items[0].id = source.stem
    yield from items + strays
