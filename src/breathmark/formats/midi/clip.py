"""A melody as a MIDI file of its own."""

from collections.abc import Sequence

from breathmark.formats.midi.events import KEY_SIGNATURE, LYRIC, TEXT, meta_bytes
from breathmark.formats.midi.rendering import RESOLUTION, Timed, meter_events, midi_file, note_events, tempo_event
from breathmark.music.melody import Melody


def _tempo(melody: Melody) -> float | None:
    """That at which these very notes were played, since a file's tempo may change."""
    if melody.seconds and melody.seconds[-1] - melody.seconds[0] > 1:
        return 60 * float(melody.onset[-1]) / (melody.seconds[-1] - melody.seconds[0])
    return melody.tempo


def keys_and_words(melody: Melody, ons: Sequence[int]) -> list[Timed]:
    """``ons`` has the tick of each note."""
    events = []
    for note, fifths, _, mode in melody.keys:
        if fifths is not None and abs(fifths) <= 7:
            events.append((ons[note] if note else 0, meta_bytes(KEY_SIGNATURE, bytes([fifths % 256, mode == "minor"]))))
    for on, text, word_end in zip(ons, melody.syllables or (), melody.word_end or [True] * len(melody)):
        if text:
            events.append((on, meta_bytes(LYRIC, (text + " " * word_end).encode(errors="replace"))))
    return events


def clip(melody: Melody, remark: bytes) -> bytes:
    """The ``remark`` is the first event. Silence before the first note keeps it at its place in the bar."""
    lead = melody.position_ticks[0] or 0

    def tick(time: int) -> int:
        return round((lead + time) * RESOLUTION / melody.ticks_per_quarter)

    ons = list(map(tick, melody.onset_ticks))
    offs = [
        max(tick(onset + length), on + 1) for on, onset, length in zip(ons, melody.onset_ticks, melody.duration_ticks)
    ]
    events = [(0, meta_bytes(TEXT, remark))]
    if tempo := _tempo(melody):
        events.append(tempo_event(0, tempo))
    for note, (meter, position) in enumerate(zip(melody.meter, melody.position_ticks)):
        if not note or meter != melody.meter[note - 1]:
            events += meter_events(max(tick(melody.onset_ticks[note] - (position or 0)), 0), meter)
    return midi_file([events + keys_and_words(melody, ons) + note_events(zip(ons, offs, melody.pitch))], RESOLUTION)
