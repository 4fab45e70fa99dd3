"""The objects of libraries for MIDI. Each can write itself as a file, which is then read like any other."""

import io
from importlib import import_module
from typing import Any


def _beat_of(performance: Any) -> dict[str, int]:
    """partitura drops a file's tempo, but its notes keep both their ticks and their seconds."""
    parts = getattr(performance, "performedparts", [performance])
    times = [(note.get("note_on_tick") or 0, note["note_on"], part.ppq) for part in parts for note in part.notes]
    tick, seconds, resolution = max(times, default=(0, 0, 0))
    beat = round(1e6 * seconds * resolution / tick) if tick else 0
    return {"ppq": resolution, "mpq": beat} if 0 < beat < 2**24 else {}


def midi_bytes(item: Any) -> bytes | None:
    """None unless it is a ``PrettyMIDI``, mido's ``MidiFile``, or a performance or performed part of partitura."""
    file = io.BytesIO()
    if hasattr(item, "performedparts") or hasattr(item, "sustain_pedal_threshold"):
        item = import_module("partitura").save_performance_midi(item, None, **_beat_of(item))
    if hasattr(item, "instruments") and hasattr(item, "get_piano_roll"):
        item.write(file)
    elif hasattr(item, "ticks_per_beat") and hasattr(item, "tracks"):
        item.save(file=file)
    return file.getvalue() or None
