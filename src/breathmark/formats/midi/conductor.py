"""What all tracks share: tempo, metre and key."""

from collections.abc import Sequence

import numpy as np

from breathmark.formats.midi.chunks import Layout
from breathmark.formats.midi.events import KEY_SIGNATURE, TEMPO, TIME_SIGNATURE
from breathmark.formats.midi.tracks import Meta
from breathmark.music.arrays import Floats, Integers
from breathmark.music.barring import Stretch, with_bars
from breathmark.music.bars import bar_ticks
from breathmark.music.melody import Key
from breathmark.music.meter import is_meter
from breathmark.music.pitch import key_tonic
from breathmark.music.score import QUARTER, Time, Timeline, ticks

_DEFAULT_MICROSECONDS = 500_000


def _changes(tracks: Sequence[Meta], kind: int, size: int) -> list[tuple[int, bytes]]:
    """Events of one kind in order of time. Of those at one tick, the last holds."""
    return sorted({tick: data for track in tracks for tick, data in track[kind] if len(data) >= size}.items())


def _stretches(signatures: list[tuple[Time, str | None]], end: Time) -> list[Stretch]:
    """MIDI has no short bars, so programs give a pickup, or half of a split bar, a time signature of its own."""
    stops = [*(start for start, _ in signatures[1:]), end]
    bars = [bar_ticks(meter) for _, meter in signatures]
    single = [stop - start <= bar for (start, _), stop, bar in zip(signatures, stops, bars)]
    stretches: list[Stretch] = []
    number, pickup, lacking = 1, 0, 0
    for index, (start, meter) in enumerate(signatures):
        bar, last = bars[index], index + 1 == len(signatures)
        before = stretches[-1].meter if stretches else None
        full = bar_ticks(before)
        completes = single[index] and 0 < bar == lacking
        lacking = 0
        if completes:
            meter, number = before, number - 1
        elif single[index] and index == 0 and not last and bar < bars[1]:
            meter, number, pickup = signatures[1][1], 0, bar  # type: ignore[assignment]
        elif single[index] and last and bar + pickup == full:
            meter = before
        elif single[index] and not last and single[index + 1] and bar + bars[index + 1] == full:
            meter, lacking = before, full - bar  # type: ignore[assignment]
        stretches.append(Stretch(start, bar, meter, number))
        number -= (start - stops[index]) // bar if bar else -1
    return stretches


class Conductor:
    def __init__(self, tracks: Sequence[Meta], layout: Layout, performed: bool, last_tick: int) -> None:
        self.quarter, self.performed = layout.ticks_per_quarter, performed
        tempos = {0: 1_000_000 if layout.by_the_clock else _DEFAULT_MICROSECONDS}
        stated = [(tick, int.from_bytes(data[:3])) for tick, data in _changes(tracks, TEMPO, 3) if any(data[:3])]
        self._has_tempo = layout.by_the_clock or bool(stated)
        tempos.update([] if layout.by_the_clock else stated)
        self._tempo_ticks, self._microseconds = np.array(list(tempos)), np.array(list(tempos.values()), float)
        self._elapsed = np.append(0, np.cumsum(np.diff(self._tempo_ticks) * self._microseconds[:-1]))

        signatures: dict[Time, str | None] = {}
        for tick, data in [] if performed else _changes(tracks, TIME_SIGNATURE, 2):
            meter = f"{data[0]}/{2 ** min(data[1], 16)}"
            if tick < last_tick:
                signatures[self._on_beat(tick)] = meter if is_meter(meter) else None
        self.stretches = _stretches(list(signatures.items()), self._on_beat(last_tick))
        self._keys: list[tuple[Time, Key]] = []
        for tick, data in _changes(tracks, KEY_SIGNATURE, 2):
            fifths, mode = int.from_bytes(data[:1], signed=True), "minor" if data[1] else "major"
            if abs(fifths) <= 7:
                time = ticks(tick, self.quarter) if performed else self._on_beat(tick)
                self._keys.append((time, Key(0, fifths, key_tonic(fifths, mode), mode)))

    def _on_beat(self, tick: int) -> int:
        """Some programs write a signature a tick early or late."""
        return round(tick * 16 / self.quarter) * (QUARTER // 16)

    def seconds(self, ticks: Integers) -> Floats:
        index = self._tempo_ticks.searchsorted(ticks, "right") - 1
        microseconds = self._elapsed[index] + (ticks - self._tempo_ticks[index]) * self._microseconds[index]
        return (microseconds / self.quarter / 1e6).round(6)

    def tempo(self, tick: int) -> float | None:
        microseconds = float(self._microseconds[self._tempo_ticks.searchsorted(tick, "right") - 1])
        return round(6e7 / microseconds, 2) if self._has_tempo or self.performed else None

    def timeline(self, stretches: Sequence[Stretch], onsets: Sequence[Time]) -> Timeline:
        return with_bars(Timeline(keys=self._keys, performed=self.performed), stretches, onsets)
