"""How each channel is set up: its instrument and its place in the mix, and whether it plays drums."""

import re

import numpy as np

from breathmark.formats.midi.events import CONTROL, PROGRAM, SYSTEM, Events
from breathmark.music.score import Sound

DRUM_CHANNEL = 9
BASS_DRUMS, SNARES = (35, 36), (37, 38, 39, 40)  # keys of General MIDI's kit, with the side stick and the clap
DRUM_NAME = re.compile(r"(?<!steel )\bdrum|^percussion$|schlagzeug|batterie", re.IGNORECASE)
_DRUM_TITLE = re.compile(r"drum(?!s?\b|\W?(kit|set|loop|track)|\d)|\b(the|and|of|my)\b", re.IGNORECASE)
_KITS = {0, 8, 16, 24, 25, 32, 40, 48, 56, *range(112, 128)}  # programs that choose a drum kit, and percussion
_BANK, _VOLUME, _PAN = 0, 7, 10
_GM2_RHYTHM, _GM2_MELODY, _XG_KITS = 120, 121, (126, 127)
_XG_ON = re.compile(rb"\x43.\x4c\0\0\x7e", re.DOTALL)
_GS_RHYTHM = re.compile(rb"\x41.\x42\x12\x40([\x10-\x1f])\x15(.)", re.DOTALL)
_GS_CHANNELS = (DRUM_CHANNEL, *range(DRUM_CHANNEL), *range(DRUM_CHANNEL + 1, 16))
_INSTRUMENT = -1  # stands for a program change among the numbers of controls


class Instruments:
    def __init__(self, data: bytes, events: Events) -> None:
        kind = events.status & 0xF0
        wanted = (events.first == _BANK) | (events.first == _VOLUME) | (events.first == _PAN)
        rows = np.flatnonzero((kind == PROGRAM) | ((kind == CONTROL) & wanted))
        self._settings: dict[tuple[int, int], list[tuple[int, int, int]]] = {}
        columns = events.track, events.tick, events.status, events.first, events.second
        for track, tick, status, first, second in zip(*(column[rows].tolist() for column in columns)):
            control, value = (_INSTRUMENT, first) if status >= PROGRAM else (first, second)
            self._settings.setdefault((status & 15, control), []).append((tick, track, min(value, 127)))
        rows = np.flatnonzero(events.status == SYSTEM)
        messages = [data[body:stop] for body, stop in zip(events.body[rows].tolist(), events.stop[rows].tolist())]
        self._is_xg = any(map(_XG_ON.match, messages))
        uses = filter(None, map(_GS_RHYTHM.match, messages))
        self._gs_rhythm = {_GS_CHANNELS[use[1][0] & 15]: use[2] != b"\0" for use in uses}

    def _setting(self, track: int, channel: int, control: int, tick: int, usual: int) -> int:
        """Any track may set a channel up, but a track's own word comes first, as files with several ports need."""
        earlier = [setting for setting in self._settings.get((channel, control), ()) if setting[0] <= tick]
        own = [setting for setting in earlier if setting[1] == track]
        return sorted(own or earlier, key=lambda setting: setting[0])[-1][2] if earlier else usual

    def sound(self, track: int, channel: int, tick: int, velocity: float) -> Sound:
        program, _, volume, pan = Sound()
        return Sound(
            self._setting(track, channel, _INSTRUMENT, tick, program),
            velocity,
            self._setting(track, channel, _VOLUME, tick, volume),
            self._setting(track, channel, _PAN, tick, pan),
        )

    def plays_drums(self, track: int, channel: int, tick: int, name: str) -> bool:
        """By the rules of General MIDI 1 and 2, GS and XG; or by a name, unless that reads as the song's title."""
        bank = self._setting(track, channel, _BANK, tick, 0)
        if bank in (_GM2_RHYTHM, _GM2_MELODY):
            return bank == _GM2_RHYTHM
        if self._gs_rhythm.get(channel, channel == DRUM_CHANNEL or (self._is_xg and bank in _XG_KITS)):
            return True
        named = DRUM_NAME.search(name) and not _DRUM_TITLE.search(name)
        return bool(named) and self._setting(track, channel, _INSTRUMENT, tick, 0) in _KITS
