"""Small MIDI files, written by mido."""

import io

import mido

from marking import read

QUARTER = 480


def meta(tick, kind, **values):
    return tick, mido.MetaMessage(kind, **values)


def signature(tick, numerator, denominator=4):
    return meta(tick, "time_signature", numerator=numerator, denominator=denominator)


def note(on, off, pitch, channel=0):
    switch = mido.Message("note_on", note=pitch, channel=channel)
    return [(on, switch), (off, switch.copy(velocity=0))]


def line(pitches, step=QUARTER, start=0, channel=0):
    times = range(start, start + step * len(pitches), step)
    return [event for tick, pitch in zip(times, pitches) for event in note(tick, tick + step, pitch, channel)]


def texts(words, kind="lyrics", step=QUARTER):
    return [meta(index * step, kind, text=word) for index, word in enumerate(words)]


def midi(*tracks, charset="latin1", resolution=QUARTER, type=1):
    """Each track is a list of (tick, message)."""
    file = mido.MidiFile(type=type, ticks_per_beat=resolution, charset=charset)
    for events in tracks:
        track, now = file.add_track(), 0
        for tick, message in sorted(events, key=lambda event: event[0]):
            track.append(message.copy(time=tick - now))
            now = tick
    data = io.BytesIO()
    file.save(file=data)
    return data.getvalue()


def events_of(data):
    """Each track's (tick, message), as mido reads them."""
    tracks = []
    for track in mido.MidiFile(file=io.BytesIO(data)).tracks:
        now = 0
        tracks.append([(now := now + message.time, message.copy(time=0)) for message in track])
    return tracks


def control(tick, number, value, channel=0):
    return tick, mido.Message("control_change", control=number, value=value, channel=channel)


def program(number, channel=0):
    return 0, mido.Message("program_change", program=number, channel=channel)


def name(text):
    return [meta(0, "track_name", name=text)]


def notes_at(notes, start=0, channel=0):
    """From each note's onset and duration, in quarters, and its pitch."""
    times = ((round(QUARTER * (start + on)), round(QUARTER * (start + on + length)), p) for on, length, p in notes)
    return [event for on, off, pitch in times for event in note(on, off, pitch, channel)]


def notes_of(melody):
    return list(zip(melody.onset, melody.duration, melody.pitch))


def one(data, **options):
    [melody] = read(data, "midi", **options)
    return melody
