"""The order of playing: repeats, endings, da capo, dal segno, fine and coda."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import chain, groupby, pairwise
from typing import Any, Generic, NamedTuple, TypeVar

from breathmark.music.melody import Melody, Sign, SignKind, Verse, sign_order
from breathmark.music.meter import parse_meter
from breathmark.music.score import Time

When = TypeVar("When", int, Time)

MOST_PASSES = 16
_MOST_JUMPS = 16
DIVIDING = ("repeat_start", "repeat_end", "double_bar")


@dataclass
class Section(Generic[When]):
    """The music between repeat signs or double bars: its stretches, each with the passes on which it is played."""

    stretches: list[tuple[When, When, tuple[int, ...]]] = field(default_factory=list)
    repeated: bool = False
    counted: tuple[int, ...] = ()  # the passes of its repeat sign, if that has a play count

    def passes(self) -> list[list[tuple[When, When]]]:
        endings = {passes for _, _, passes in self.stretches if passes}
        numbers = set(chain.from_iterable(endings))
        if self.repeated and not endings:
            numbers.update(self.counted or (1, 2))
        elif self.repeated:
            # After a lone ending, the music is played once more without it. Several overrule a play count.
            numbers |= {max(numbers) + 1, *self.counted} if len(endings) == 1 and 1 in numbers else {1, 2}
        kept = sorted(numbers)[:MOST_PASSES] or [1]
        # An ending beyond the limit is played on the last pass, so that no written note is lost.
        passes = [
            [(a, b) for a, b, on in self.stretches if not on or number in on or number == kept[-1] < min(on)]
            for number in kept
        ]
        return list(filter(None, passes))


class Pass(NamedTuple, Generic[When]):
    """One time through a section, or through what a jump leaves of it."""

    section: Section[When]
    stretches: list[tuple[When, When]]


def _inside_endings(signs: Sequence[tuple[When, SignKind, tuple[int, ...]]]) -> set[When]:
    """The times of signs that close no ending: one that leads back lasts to its repeat sign, however it is drawn."""
    endings = {time for time, kind, _ in signs if kind == "ending"}
    inside: set[When] = set()
    since: list[When] = []
    opened: tuple[int, ...] = ()
    for time, kind, numbers in signs:
        if kind == "repeat_end" and opened and (1 in opened or time in endings):
            inside.update(earlier for earlier in since if earlier < time)
        if kind in ("ending", "repeat_start", "repeat_end"):
            opened, since = numbers if kind == "ending" else (), []
        else:
            since.append(time)
    return inside


def _parted(section: Section[When], repeats: Mapping[When, tuple[int, ...]]) -> list[Section[When]]:
    """A last ending that nothing closes runs on through the next strain. It is taken to last as long as the one before.

    It is known by outlasting that one by more than half of the music that they share.
    """
    shared = sum(stop - start for start, stop, passes in section.stretches if not passes)
    last = section.stretches[-1][2]
    own = [stretch for stretch in section.stretches if stretch[2] == last]
    earlier = [stretch for stretch in section.stretches if stretch[2] and stretch[2] != last]
    if not (last and earlier and shared) or section.stretches[-len(own) :] != own:
        return [section]
    close: Any = own[0][0] + sum(stop - start for start, stop, passes in earlier if passes == earlier[-1][2])
    if 2 * (own[-1][1] - close) <= shared:
        return [section]
    kept = [(start, min(stop, close), passes) for start, stop, passes in section.stretches if start < close]
    strain: Section[When] = Section(repeated=own[-1][1] in repeats, counted=repeats.get(own[-1][1], ()))
    strain.stretches = [(max(start, close), stop, ()) for start, stop, _ in own if stop > close]
    return [replace(section, stretches=kept), strain]


def _sections(signs: Sequence[tuple[When, SignKind, tuple[int, ...]]], end: When) -> list[Section[When]]:
    sections: list[Section[When]] = [Section()]
    passes: tuple[int, ...] = ()
    done: Any = 0
    endings = {time for time, kind, _ in signs if kind == "ending"}
    repeats = [sign for sign in signs if sign[1] in ("repeat_start", "repeat_end")]
    enclosed = {a[0] for a, b in pairwise(repeats) if (a[1], b[1]) == ("repeat_start", "repeat_end")}
    inside, unclosed = False, _inside_endings(signs)
    for time, kind, numbers in signs:
        if min(time, end) > done:
            sections[-1].stretches.append((done, min(time, end), passes))
            done = min(time, end)
        if kind == "ending":
            passes = numbers
        elif kind == "repeat_end" and time > 0:
            closed = sections[-1 if sections[-1].stretches or len(sections) == 1 else -2]
            closed.repeated, closed.counted = True, numbers or closed.counted
        if kind in ("repeat_start", "repeat_end"):
            inside = kind == "repeat_start" and time in enclosed
        # A double bar between an opening repeat sign and its closing one does not start a section.
        if kind in (*DIVIDING, "ending_end") and not (kind == "double_bar" and inside) and time not in unclosed:
            passes = ()
            if sections[-1].stretches and (kind == "repeat_start" or time not in endings):
                sections.append(Section())
    if done < end:
        sections[-1].stretches.append((done, end, passes))
    counts = {time: numbers for time, kind, numbers in repeats if kind == "repeat_end"}
    return [part for section in sections if section.stretches for part in _parted(section, counts)]


def _return(
    sections: Sequence[Section[When]], at: dict[str, list[When]], kind: str, jump: When
) -> Iterator[Pass[When]]:
    """What a da capo or dal segno plays again, without repeats: up to the fine, the way to the coda, or itself."""
    segnos = [time for time in at["segno"] if time < jump]
    start = segnos[-1] if kind == "dal_segno" and segnos else 0
    # Of two coda signs, the first shows where to leave.
    leaving: list[When] = at["to_coda"] or at["coda"][:-1]
    stop = min((time for time in (*at["fine"], *leaving) if start < time < jump), default=jump)
    for section in sections:
        passes = section.passes()
        chosen = next((p for p in reversed(passes) if any(b == stop for _, b in p)), passes[-1])
        if stretches := [(a, b) for a, b in chosen if start <= a and b <= stop]:
            yield Pass(section, stretches)


def passes_of(signs: Iterable[tuple[When, SignKind, tuple[int, ...]]], end: When) -> Iterator[Pass[When]]:
    """Each time through a section, in order. Whatever the signs say, all that is written is played at least once."""
    ordered = sorted(signs, key=sign_order)
    sections = _sections(ordered, end)
    at: dict[str, list[When]] = defaultdict(list)
    for time, kind, _ in ordered:
        at[kind].append(min(time, end))
    jumps = dict(sorted((time, kind) for kind in ("da_capo", "dal_segno") for time in at[kind])[:_MOST_JUMPS])
    for section in sections:
        passes = section.passes()
        last_time = {stop: index for index, stretches in enumerate(passes) for _, stop in stretches}
        for index, stretches in enumerate(passes):
            done = 0
            for count, (_, stop) in enumerate(stretches, 1):
                if stop in jumps and last_time[stop] == index:
                    yield Pass(section, stretches[done:count])
                    yield from _return(sections, at, jumps[stop], stop)
                    done = count
            if stretches[done:]:
                yield Pass(section, stretches[done:])


def joined(stretches: Iterable[tuple[When, When]]) -> list[tuple[When, When]]:
    """The same stretches, with those that run on into each other made one."""
    result: list[tuple[When, When]] = []
    for start, stop in stretches:
        result.append((result.pop()[0] if result and result[-1][1] == start else start, stop))
    return result


@lru_cache(maxsize=1024)
def _bar_in_ticks(meter: str | None, quarter: int) -> int:
    bar = parse_meter(meter).bar if meter else 2
    return max(bar.numerator * quarter // bar.denominator, 1)


def bar_ticks_at(melody: Melody, note: int) -> int:
    """The length of a note's bar. With no metre, two quarter notes stand in for one."""
    return _bar_in_ticks(melody.meter[note], melody.ticks_per_quarter)


def position_at(melody: Melody, tick: int) -> int | None:
    """How far into its bar the music has come when it reaches a time."""
    note = max(melody.note_before(tick), 0)
    position = melody.position_ticks[note]
    return None if position is None else (position + tick - melody.onset_ticks[note]) % bar_ticks_at(melody, note)


def melody_passes(melody: Melody) -> Iterator[Pass[int]]:
    """`passes_of` a melody, in its own ticks."""
    signs = list(melody.signs)
    first = next((sign for sign in signs if sign.kind in DIVIDING), None)
    upbeat = melody.position_ticks[0]
    if first and first.kind == "repeat_end" and upbeat and not melody.start and position_at(melody, first.tick) == 0:
        # The last bar is full, so it brings its own upbeat, and the repeat starts at the first barline.
        signs.append(Sign(min(bar_ticks_at(melody, 0) - upbeat, first.tick - 1), "repeat_start"))
    return passes_of(signs, melody.end_tick)


class Played(NamedTuple):
    """A melody played out, and the way back."""

    melody: Melody
    written: Sequence[int]  # for each of its notes, the written one


def _signs_met(melody: Melody, start: int, stop: int) -> Iterator[Sign]:
    """A stretch's signs, but for its endings: those that open it, those that close it, and all between."""
    first, last = bisect_left(melody.signs, (start,)), bisect_left(melody.signs, (stop + 1,))
    for sign in melody.signs[first:last]:
        opens = sign.kind in ("repeat_start", "segno", "coda")
        if not sign.kind.startswith("ending") and sign.tick != (stop if opens else start):
            yield sign


def along(melody: Melody, stretches: Sequence[tuple[int, int]]) -> Played:
    """The melody that these stretches make. Its signs only show where they were met, and it has no endings."""
    runs, signs = [], []
    onsets: list[int] = []
    durations: list[int] = []
    now = reached = 0
    for start, stop in stretches:
        if start == 0 and onsets and melody.start and (position := position_at(melody, reached)) is not None:
            now += ((melody.position_ticks[0] or 0) - position) % bar_ticks_at(melody, 0)  # the opening rest
        notes = slice(bisect_left(melody.onset_ticks, start), bisect_left(melody.onset_ticks, stop))
        shift = now - start
        onsets += [onset + shift for onset in melody.onset_ticks[notes]]
        durations += melody.duration_ticks[notes]
        signs += [Sign(sign.tick + shift, sign.kind) for sign in _signs_met(melody, start, stop)]
        now, reached = stop + shift, stop
        if onsets:
            durations[-1] = min(durations[-1], now - onsets[-1])
        runs.append(notes)

    def taken(values: Any) -> Any:
        return values and tuple(chain.from_iterable([values[notes] for notes in runs]))

    written = taken(range(len(melody)))

    def marked(notes: Sequence[int] | None) -> Any:
        chosen = set(notes or ())
        return notes and tuple([index for index, note in enumerate(written) if note in chosen])

    keys = []
    count = 0
    for run in runs:
        opening = max(bisect_right(melody.keys, run.start, key=lambda key: key.note) - 1, 0)
        inside = melody.keys[opening : bisect_left(melody.keys, run.stop, key=lambda key: key.note)]
        keys += [key._replace(note=count + max(key.note - run.start, 0)) for key in inside if run.start < run.stop]
        count += run.stop - run.start
    per_note = ("pitch", "position_ticks", "meter", "bar", "spelling", "syllables", "word_end", "place")
    played = replace(
        melody,
        **{name: taken(getattr(melody, name)) for name in per_note},
        verses=tuple(Verse(*map(taken, verse)) for verse in melody.verses),
        verse_ends={},
        verse_breaths={verse: marked(notes) for verse, notes in melody.verse_breaths.items()},
        onset_ticks=tuple(onsets),
        duration_ticks=tuple(durations),
        final_rest_ticks=now - onsets[-1] - durations[-1],
        seconds=None,
        end_seconds=None,
        keys=tuple(next(same) for _, same in groupby(keys, lambda key: key[1:])),
        signs=tuple(sorted(set(signs), key=sign_order)),
        evidence={name: taken(values) for name, values in melody.evidence.items()},
        fermatas=marked(melody.fermatas),
        breaths=marked(melody.breaths),
        phrase_ends=melody.phrase_ends and tuple(sorted({*marked(melody.phrase_ends), len(written) - 1})),
    )
    return Played(played, written)


def play_out(melody: Melody) -> Played:
    """The melody in full, as it is heard. Double bars stand where its signs were."""
    if not melody.signs:
        return Played(melody, range(len(melody)))
    played, written = along(melody, joined(s for one in melody_passes(melody) for s in one.stretches))
    ticks = sorted({sign.tick for sign in played.signs if 0 < sign.tick <= played.onset_ticks[-1]})
    return Played(replace(played, signs=tuple(Sign(tick, "double_bar") for tick in ticks)), written)
