"""The handful of sections of a long melody: by its repeat signs, by what comes back, and by its longest breaks."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from breathmark.music.melody import Melody
from breathmark.music.playing import bar_ticks_at, melody_passes
from breathmark.repeats.reprises import THEME_BARS, Reprise
from breathmark.repeats.themes import Repeats

# These were set by hand. Against the analysts' largest parts in `form`'s `train` and
# `dev`, sections score F1 0.60. Each comment ends with what is lost there without that rule.
_HANDFUL, _MOST = 5, 12  # only signs and the returns of the opening make more than a handful; nothing
_FEWEST_BARS, _SMALLEST_SHARE = 6, 0.04  # of a section that no sign marks; 0.010 and 0.001
_STROPHE_SHARE = 0.15  # music that is repeated at once makes two sections only if it is this much of the whole; nothing
_FIRST_HALF_SHARE = 0.2  # of the whole, for a repeated section to be a first half; 0.023
_INTERLUDE_BARS = 1.75  # of rest; 0.003


def _interludes(melody: Melody, ends: Sequence[int]) -> list[tuple[int, int]]:
    """When long rests start and stop, the longest first."""
    onsets, durations = melody.onset_ticks, melody.duration_ticks
    times = (*onsets, melody.end_tick)
    rests = [(onsets[end] + durations[end], times[end + 1], bar_ticks_at(melody, end)) for end in ends]
    long = [(start, stop) for start, stop, bar in rests if stop - start >= _INTERLUDE_BARS * bar]
    return sorted(long, key=lambda rest: rest[0] - rest[1])[:_MOST]


class _Cuts:
    """The phrases that have been chosen to start sections. The end of the melody counts as one."""

    def __init__(self, melody: Melody, ends: Sequence[int]) -> None:
        self.times = np.array([0, *(melody.onset_ticks[end + 1] for end in ends[:-1]), melody.end_tick])
        self.rests = np.array([0, *(melody.onset_ticks[end] + melody.duration_ticks[end] for end in ends)])
        self.chosen = {0, len(ends)}
        self.bar = bar_ticks_at(melody, 0)
        self.shortest = max(_FEWEST_BARS * self.bar, _SMALLEST_SHARE * melody.end_tick)
        self.interludes = _interludes(melody, ends)
        self.whole: list[tuple[int, int]] = []  # music that comes back is not divided further

    def nearest(self, time: int) -> int:
        """The phrase that starts nearest a time, or after a rest that holds it."""
        return int(np.maximum(self.rests - time, time - self.times).argmin())

    def offer(self, time: int, most: int = _HANDFUL) -> bool:
        """Start a section near this time, if there are not yet ``most``, and it cuts nothing short."""
        if len(self.chosen) > most:
            return False
        time = self.times.item(self.nearest(time))
        # A few bars before an interlude still belong to the section.
        soon = [stop for start, stop in self.interludes if start - THEME_BARS * self.bar < time < stop]
        time = min(soon, default=time)
        if any(abs(self.times.item(phrase) - time) < self.shortest for phrase in self.chosen):
            return False
        margin = self.shortest / 2
        if any(start + margin < time < stop - margin for start, stop in self.whole):
            return False
        self.chosen.add(self.nearest(time))
        return True

    def offer_reprise(self, reprise: Reprise, most: int = _HANDFUL) -> None:
        start, stop, later, _ = reprise
        if start + later - stop >= self.shortest or later >= _STROPHE_SHARE * self.times[-1]:
            for time in (start + later, start, stop, stop + later):
                self.offer(time, most)
            self.whole += (start, stop), (start + later, stop + later)


def _home_returns(repeats: Repeats, theme: int) -> list[int]:
    """The times at which a theme comes back in its own key: note for note, or varied for some bars."""
    melody, found = repeats.melody, repeats.reprises
    notes = [note for note in repeats.returns(theme) if (melody.pitch[note] - melody.pitch[theme]) % 12 == 0]
    start, bar = melody.onset_ticks[theme], bar_ticks_at(melody, theme)
    varied = [
        r for r in found if not r.moved and r.start < start + 2 * bar and r.stop >= start + (THEME_BARS - 1) * bar
    ]
    return sorted({*(melody.onset_ticks[note] for note in notes), *(start + reprise.later for reprise in varied)})


def sections(repeats: Repeats, ends: Sequence[int]) -> list[int]:
    """Those of the boundaries ``ends`` that close a section."""
    melody = repeats.melody
    cuts = _Cuts(melody, ends)
    signed = {(s.stretches[0][0], s.stretches[-1][1]): s.repeated for s, _ in melody_passes(melody)}
    for start, _ in signed:
        if 2 * cuts.bar <= start <= melody.end_tick - 2 * cuts.bar:
            cuts.chosen.add(cuts.nearest(start))
    found = [reprise for reprise in repeats.reprises if reprise.stop - reprise.start >= cuts.shortest]
    repeated = [span for span, twice in signed.items() if twice]
    if 0 < len(repeated) < 3 and repeated[0][1] - repeated[0][0] >= _FIRST_HALF_SHARE * melody.end_tick:
        # In a dance or a sonata movement, the first half stays whole, and so does all from its return onwards.
        opening, middle = repeated[0]
        times = [r.start + r.later for r in found if abs(r.start - opening) < 2 * cuts.bar]
        times += _home_returns(repeats, min(melody.note_before(opening) + 1, len(melody) - 1))
        for time in times:
            if time > middle and cuts.offer(time):
                break
    else:
        cuts.whole += repeated
        for reprise in (reprise for reprise in found if not reprise.start):
            cuts.offer_reprise(reprise, _MOST)
        for before, time in pairwise([0, *_home_returns(repeats, 0)]):
            if time - before >= 2 * cuts.shortest:
                cuts.offer(time, _MOST)
        for reprise in found:
            cuts.offer_reprise(reprise)
        for _, time in cuts.interludes:
            cuts.offer(time)
    return [ends[phrase - 1] for phrase in sorted(cuts.chosen)[1:]]
