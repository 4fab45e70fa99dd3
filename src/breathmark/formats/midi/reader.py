"""A MIDI file as one piece, in which each channel of each track is a part."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from breathmark import limits
from breathmark.errors import ReadError
from breathmark.formats.directions import Direction, headings_among
from breathmark.formats.midi import words
from breathmark.formats.midi.chunks import read_layout
from breathmark.formats.midi.conductor import Conductor
from breathmark.formats.midi.events import INSTRUMENT_NAME, LYRIC, MARKER, TEXT, TRACK_NAME, read_events
from breathmark.formats.midi.instruments import BASS_DRUMS, DRUM_CHANNEL, DRUM_NAME, SNARES, Instruments
from breathmark.formats.midi.markers import CLIP_REMARK, marked_kind, marked_part
from breathmark.formats.midi.metre import Cues, Listener, bar_accents, states_bars
from breathmark.formats.midi.timing import Click, find_click, quantise
from breathmark.formats.midi.tracks import CHANNELS, Meta, Struck, read_meta, read_notes, skyline
from breathmark.formats.source import ReadOptions, Source
from breathmark.music.arrays import Integers, distinct
from breathmark.music.barring import regular_bars
from breathmark.music.heads import Played, played_voice
from breathmark.music.score import LINE_END, QUARTER, Heading, Part, Score, Sound, Syllable, Timeline, Voice, ticks

_CHORD_SPREAD = 0.1  # quarter notes
_TITLE_TAG = b"{#title="


class _Channel(NamedTuple):
    """One channel of one track."""

    track: int
    name: str
    sound: Sound
    rows: Integers  # of its notes


def _first_texts(events: Sequence[Sequence[tuple[int, bytes]]], encoding: str | None) -> list[str]:
    """The first text of each list that is not blank. Names are often in another encoding than the lyrics."""
    texts = [next((data for _, data in each if data.strip(b"\0 ")), b"") for each in events]
    if encoding:
        return [text.replace(b"\0", b"").decode(encoding, "replace").strip() for text in texts]
    return [text.strip() for text in words.decode_all(texts, None)]


def _channels(struck: Struck, names: Sequence[str], instruments: Instruments) -> list[_Channel]:
    """The parts in the file's order. One that only seems to be drums comes last, and drums have no notes."""
    edges = [0, *(np.flatnonzero(np.diff(struck.part)) + 1).tolist(), len(struck.part)]
    places = [divmod(part, CHANNELS) for part in struck.part[edges[:-1]].tolist()]
    counts = np.bincount([track for track, _ in places])
    plain: list[_Channel] = []
    doubtful: list[_Channel] = []
    for (track, channel), (start, stop) in zip(places, pairwise(edges)):
        limits.check(stop - start, limits.NOTES, "notes in a voice")
        limits.check(len(plain) + len(doubtful) + 1, limits.VOICES, "voices in a piece")
        shared, middle = counts[track] > 1, int(struck.on[(start + stop) // 2])
        own_name = "" if shared else names[track]
        drums = instruments.plays_drums(track, channel, middle, own_name if len(places) > 1 else "")
        seems_drums = channel == DRUM_CHANNEL or DRUM_NAME.search(own_name)
        if not (drums and seems_drums):
            labels = [names[track] or f"track {track + 1}"] * (len(names) > 1)
            labels += [f"channel {channel + 1}"] * (1 if shared or len(names) == 1 else 0)
            sound = instruments.sound(track, channel, middle, float(struck.velocity[start:stop].mean()))
            rows = np.arange(start, start if drums else stop)
            (doubtful if seems_drums else plain).append(_Channel(track, ", ".join(labels), sound, rows))
    return plain + doubtful


def _played(struck: Struck, top: Integers, click: Click | None, conductor: Conductor) -> Played:
    on, off, quarter = struck.on, struck.off, conductor.quarter
    limits.check(off.max() // quarter, limits.QUARTERS, "quarter notes in a melody")
    onset, duration = on, off - on
    if click:
        onset, duration = quantise(on / quarter, off / quarter, struck.part, top, click, _CHORD_SPREAD)
    track = struck.part // CHANNELS + 1
    return Played(onset, duration, struck.pitch, track, on, off, conductor.seconds(on), conductor.seconds(off))


def _voice(played: Played, rows: Integers, sung: dict[int, words.Syllable], conductor: Conductor) -> Voice:
    """These rows, less the grace notes that have no time left. ``sung`` counts among all of them."""
    kept = played.duration[rows] > 0
    unit = conductor.quarter if conductor.performed else QUARTER
    voice = played_voice(Played._make(column[rows[kept]] for column in played), unit, conductor.quarter)
    if sung:
        voice.wordless = False
        for index, note in zip(np.flatnonzero(kept).tolist(), voice.notes):
            if syllable := sung.get(index):
                note.lyrics, note.marks = (Syllable(syllable.text, syllable.word_end),), LINE_END * syllable.line_end
    return voice


def _timeline(
    played: Played, cues: Cues, click: Click | None, conductor: Conductor, options: ReadOptions, doubt: bool
) -> Timeline:
    """The file's own bars, or those that the notes show. A metre or a pickup that the user gives is not doubted."""
    if click is None:
        return conductor.timeline([], [])
    stated, meter = conductor.stretches, options.meter
    adrift = click.off_the_beat
    if meter and {stretch.meter for stretch in stated} != {meter}:
        upbeat = stated[1].start if stated and stated[0].number == 0 else 0
        stated, adrift = regular_bars([(upbeat, meter)]), True
    settled = not doubt or (options.pickup is not None and states_bars(stated, played.onset))
    inferred = None if settled else Listener(played, adrift, cues).bars(stated, may_change=not meter)
    timeline = conductor.timeline(inferred or stated, distinct(played.onset).tolist())
    # Music that lay between the file's sixteenths was moved onto them, so its barlines are not where the file's are.
    slid = click.off_the_beat and click.lag % 0.25 > 0 and any(stretch.meter for stretch in stated)
    return replace(timeline, meter_inferred=bool(inferred) or (slid and not settled))


def _title(tracks: Sequence[Meta], name: str, encoding: str | None) -> str | None:
    """A karaoke file's own; else this name."""
    tags = [(tick, data[2:]) for track in tracks for tick, data in track[TEXT] if data.startswith(b"@T")]
    lyrics = (event for track in tracks for event in track[LYRIC][:8] if event[1].lower().startswith(_TITLE_TAG))
    tags += [(tick, data[len(_TITLE_TAG) :].partition(b"}")[0]) for tick, data in lyrics]
    return _first_texts([tags], encoding)[0] or name or None


def _phrase_starts(tracks: Sequence[Meta], conductor: Conductor) -> dict[str, list[float]]:
    starts: dict[str, list[int]] = {}
    for tick, data in (event for track in tracks for event in track[MARKER]):
        if number := marked_part(data):
            starts.setdefault(number, []).append(tick)
    return {number: conductor.seconds(np.array(marked)).tolist() for number, marked in starts.items()}


def _headings(tracks: Sequence[Meta], quarter: int, encoding: str | None) -> list[Heading]:
    """The markers, but for ours."""
    markers = [
        event for track in tracks for event in track[MARKER] if not (marked_part(event[1]) or marked_kind(event[1]))
    ]
    texts = _first_texts([[marker] for marker in markers], encoding) if markers else []
    return headings_among(Direction(ticks(at, quarter), text, is_mark=True) for (at, _), text in zip(markers, texts))


def parse(source: Source, options: ReadOptions, doubt: bool = True) -> Iterator[Score]:
    """Without ``doubt`` the file's bars are believed, as they must be to learn from them."""
    data, layout = source.data, read_layout(source.data)
    quarter = layout.ticks_per_quarter
    events = read_events(data, layout.tracks)
    struck = read_notes(events, quarter)
    if not len(struck.on):
        raise ReadError("the score has no notes")
    tracks = read_meta(data, events, len(layout.tracks))
    names = _first_texts([track[TRACK_NAME] + track[INSTRUMENT_NAME] for track in tracks], options.encoding)
    # The name of the only track, or of a first track that has no notes, is the song's.
    song_name = names[0] if len(tracks) == 1 or struck.part[0] >= CHANNELS else ""
    click = None if layout.by_the_clock else find_click(distinct(struck.on) / quarter)
    conductor = Conductor(tracks, layout, click is None, int(struck.off.max()))
    channels = _channels(struck, names, Instruments(data, events))
    if not any(len(channel.rows) for channel in channels):
        raise ReadError("the file has only drums")

    pitched = np.concatenate([channel.rows for channel in channels])
    struck, drums = struck.take(pitched), struck.take(np.delete(np.arange(len(struck.on)), pitched))
    top = skyline(struck, _CHORD_SPREAD * quarter)
    played = _played(struck, top, click, conductor)
    edges = np.cumsum([len(channel.rows) for channel in channels[:-1]], dtype=np.int64)
    lines, lower = (
        np.split(rows, rows.searchsorted(edges)) for rows in (top, np.delete(np.arange(len(struck.on)), top))
    )

    tracks += read_meta(data, read_events(data, layout.lyrics), len(layout.lyrics)) if layout.lyrics else []
    syllables = words.read_words(tracks, words.is_karaoke(source.name, tracks), options.encoding)
    singers = {index: (channels[index].track, struck.on[line]) for index, line in enumerate(lines) if len(line)}
    sung = words.give_words(syllables, singers, quarter)

    first = next(line for line in lines if len(line))
    accents = bar_accents(played.onset[first], struck.velocity[first], conductor.stretches)
    cues = Cues(accents, *(drums.on[np.isin(drums.pitch, keys)] / quarter for keys in (BASS_DRUMS, SNARES)))
    is_clip = any(text.startswith(CLIP_REMARK) for _, text in tracks[0][TEXT][:1])
    timeline = _timeline(played, cues, click, conductor, options, doubt and not (is_clip and not options.meter))
    timeline.headings = _headings(tracks, quarter, options.encoding)
    parts = [Part(channel.name, sound=channel.sound, timeline=timeline) for channel in channels]
    for index in singers:
        line, beneath = lines[index], lower[index]
        parts[index].voices = [_voice(played, line, sung.get(index, {}), conductor)]
        parts[index].voices += [_voice(played, beneath, {}, conductor)] if len(beneath) else []
        parts[index].timeline = replace(timeline, tempo=conductor.tempo(struck.on[line[0]]))
    yield Score(
        parts,
        _title(tracks, song_name, options.encoding),
        comments=[text.decode("latin-1") for track in tracks for _, text in track[TEXT] if b"breathmark" in text],
        phrase_starts=_phrase_starts(tracks, conductor),
        voiced=False,
    )
