"""The objects of libraries for MIDI. Each can write itself as a file, which is then read like any other."""

import io
from importlib import import_module
from typing import Any


def midi_bytes(item: Any) -> bytes | None:
    """None unless it is a ``PrettyMIDI``, mido's ``MidiFile``, or a performance or performed part of partitura."""
    file = io.BytesIO()
    if hasattr(item, "performedparts") or hasattr(item, "sustain_pedal_threshold"):
        item = import_module("partitura").save_performance_midi(item, None)
    if hasattr(item, "instruments") and hasattr(item, "get_piano_roll"):
        item.write(file)
    elif hasattr(item, "ticks_per_beat") and hasattr(item, "tracks"):
        item.save(file=file)
    return file.getvalue() or None
