"""Notes as a MIDI file, written by mido, with no names and no lyrics."""

import io

import mido

from breathmark import Melody
from breathmark.formats.source import ReadOptions, Source
from breathmark.inputs.reading import read_source

RESOLUTION = 480


def render(tracks, meter=None):
    """Each track is a list of (onset, end, pitch), with times in quarter notes."""
    file = mido.MidiFile(ticks_per_beat=RESOLUTION)
    conductor = file.add_track()
    if meter:
        numerator, denominator = map(int, meter.split("/"))
        conductor.append(mido.MetaMessage("time_signature", numerator=numerator, denominator=denominator))
    for notes in tracks:
        switches = [(round(time * RESOLUTION), on, pitch) for *times, pitch in notes for on, time in zip((1, 0), times)]
        track, now = file.add_track(), 0
        for tick, on, pitch in sorted(switches):
            track.append(mido.Message("note_on", skip_checks=True, note=pitch, velocity=80 * on, time=tick - now))
            now = tick
    data = io.BytesIO()
    file.save(file=data)
    return data.getvalue()


def read_midi(data):
    [melody] = read_source(Source("rendered.mid", "midi", data), ReadOptions())
    assert isinstance(melody, Melody), melody
    return melody
