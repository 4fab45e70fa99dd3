"""A MIDI file as one piece, in which each channel of each track is a part."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from breathmark import limits
from breathmark.errors import ReadError
from breathmark.formats.midi.choice import Candidate, choose_melody
from breathmark.formats.midi.conductor import Conductor
from breathmark.formats.midi.events import DRUM_CHANNEL, INSTRUMENT_NAME, MARKER, TEXT, TRACK_NAME, read_layout
from breathmark.formats.midi.markers import marked_part
from breathmark.formats.midi.timing import Click, find_click, quantise
from breathmark.formats.midi.tracks import Struck, Track, read_track, skyline
from breathmark.formats.midi.words import Syllable, align, decode_all, is_karaoke, read_words
from breathmark.formats.source import ReadOptions, Source
from breathmark.music.score import BREATH, Note, Part, Score, Time, Voice, ticks

_DRUM_NAME = re.compile(r"(?<!steel )\bdrum|^percussion$|schlagzeug|batterie", re.IGNORECASE)
_CHORD_SPREAD = 0.1  # quarter notes
_NEARLY_AS_GOOD = 0.75


@dataclass
class _Line:
    track: int
    name: str
    notes: list[Struck]
    struck: int
    words: dict[int, Syllable] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.onsets = [note.on for note in self.notes]


def _first_texts(events: Sequence[Sequence[tuple[int, bytes]]], encoding: str | None) -> list[str]:
    """The first text of each list that is not blank. Names are often in another encoding than the lyrics."""
    texts = [next((data for _, data in each if data.strip(b"\0 ")), b"") for each in events]
    if encoding:
        return [text.replace(b"\0", b"").decode(encoding, "replace").strip() for text in texts]
    return [text.strip() for text in decode_all(texts, None)]


def _lines(tracks: Sequence[Track], names: Sequence[str], spread: float) -> list[_Line]:
    lines = []
    for index, (track, name) in enumerate(zip(tracks, names)):
        for channel, notes in track.channels.items():
            shared = len(track.channels) > 1
            if channel == DRUM_CHANNEL or (not shared and _DRUM_NAME.search(name)):
                continue
            labels = [name or f"track {index + 1}"] * (len(tracks) > 1) + [f"channel {channel}"] * (
                shared or len(tracks) == 1
            )
            lines.append(_Line(index, ", ".join(labels), skyline(notes, spread), len(notes)))
            limits.check(len(lines), limits.VOICES, "voices in a piece")
    return lines


def _give_words(lines: Sequence[_Line], words: dict[int, list[Syllable]], quarter: int) -> None:
    """Words belong to the notes of their own track; failing that, to the parts whose notes they fit best."""
    for track, syllables in words.items():
        for singers in [line for line in lines if line.track == track], [line for line in lines if not line.words]:
            fits = [(line, align(syllables, line.onsets, quarter)) for line in singers]
            count = len({syllable.tick for syllable in syllables})
            # A missed syllable counts for more than a note without one, which may be part of a melisma.
            scores = [(len(sung) / count) ** 2 * (len(sung) / len(line.notes)) ** 0.5 for line, sung in fits]
            if any(2 * len(sung) > count for _, sung in fits):
                for (line, sung), score in zip(fits, scores):
                    if score >= _NEARLY_AS_GOOD * max(scores):
                        line.words = sung
                break


def _part(line: _Line, click: Click | None, conductor: Conductor, markers: Sequence[int]) -> Part:
    quarter = conductor.quarter
    times: Sequence[tuple[Time, Time]]
    if click:
        times = quantise([on / quarter for on in line.onsets], [note.off / quarter for note in line.notes], click)
    else:
        times = [(ticks(note.on, quarter), ticks(note.off - note.on, quarter)) for note in line.notes]
    notes = []
    for index, ((onset, duration), (on, pitch, off)) in enumerate(zip(times, line.notes)):
        note = Note(onset, duration, pitch, None, (line.track + 1, on, off), seconds=conductor.seconds(on))
        if index in line.words:
            note.sing(1, line.words[index].sung)
        if duration > 0:
            notes.append(note)
    starts = [note.place[1] for note in notes]
    for tick in markers:
        following = bisect_left(starts, tick)
        # A marker that was dragged onto the beat still belongs to a note that was played a little early.
        if following and tick not in starts[following : following + 1] and tick - starts[following - 1] < quarter / 8:
            following -= 1
        notes[following - 1].marks |= BREATH  # the first phrase's marker stands for the melody's end
    return Part(line.name, [Voice(notes)], conductor.timeline([note.onset for note in notes], starts[0]))


def _title(tracks: Sequence[Track], names: Sequence[str], encoding: str | None) -> str | None:
    """A karaoke file's own; else the name of the only track, or of a first track that has no notes."""
    tags = [(tick, data[2:]) for track in tracks for tick, data in track.meta[TEXT] if data.startswith(b"@T")]
    return _first_texts([tags], encoding)[0] or (names[0] if len(tracks) == 1 or not tracks[0].channels else "") or None


def parse(source: Source, options: ReadOptions) -> Iterator[Score]:
    layout = read_layout(source.data)
    quarter = layout.ticks_per_quarter
    tracks = [read_track(source.data, start, end, quarter) for start, end in layout.tracks]
    struck = [note for track in tracks for notes in track.channels.values() for note in notes]
    if not struck:
        raise ReadError("the score has no notes")
    click = None if layout.by_the_clock else find_click([on / quarter for on in {note.on for note in struck}])
    names = _first_texts([track.meta[TRACK_NAME] + track.meta[INSTRUMENT_NAME] for track in tracks], options.encoding)
    lines = _lines(tracks, names, _CHORD_SPREAD * quarter)
    if not lines:
        raise ReadError("the file has only drums")
    _give_words(lines, read_words(tracks, is_karaoke(source.name, tracks), options.encoding), quarter)
    candidates = [Candidate(line.name, line.notes, line.struck, bool(line.words)) for line in lines]
    melody = choose_melody(candidates, quarter)

    conductor = Conductor(tracks, layout, click is None, max(note.off for note in struck))
    markers = defaultdict(list)
    for tick, data in (event for track in tracks for event in track.meta[MARKER]):
        markers[marked_part(data)].append(tick)
    yield Score(
        [_part(line, click, conductor, markers[str(number)]) for number, line in enumerate(lines, 1)],
        _title(tracks, names, options.encoding),
        comments=[data.decode("latin-1") for track in tracks for _, data in track.meta[TEXT] if b"breathmark" in data],
        melody_part=melody,
    )
