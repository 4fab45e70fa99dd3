"""Periods and sentences: the two ways in which the textbook builds a theme."""

from collections.abc import Sequence

import numpy as np

from breathmark.networks.recurrence import Array
from breathmark.outline.judge import PRIOR, Choice, Clues
from breathmark.outline.piece import mean, shifted
from breathmark.outline.plan import Hearing, Part, Plan

# Each shape has a name, and the bars of its first half. The last answer is that no theme starts.
SHAPES = *(("period", half) for half in (2, 4, 5, 6, 8)), *(("sentence", half) for half in (2, 4, 6, 8))
HALVES = {"period": ("antecedent", "consequent"), "sentence": ("presentation", "continuation")}
_PRIORS = {f"{PRIOR} {name} of {bars}": row for (name, bars), row in zip(SHAPES, np.eye(len(SHAPES)))}
_LEAST = 0.15  # the best F1 in cross-validation
_HEARD, _ALIKE = 0.3, 0.45  # set by hand: the chance of a cadence that is named, and the likeness of a repeat
_LOOSE = "introduction", "transition", "development", "coda"


def _setting(hearing: Hearing, plan: Plan) -> tuple[Array, Array]:
    """Where the plan's parts start, and which bars lie in its looser ones."""
    opens, loose = np.zeros((2, hearing.count + 1))
    for part in (each for outer in plan.parts for each in (outer, *outer.parts)):
        opens[part.first] = part.chance * (part.name not in _LOOSE)
        loose[part.first : part.stop] = part.name in _LOOSE
    return opens, loose


def _clues(hearing: Hearing, plan: Plan) -> Clues:
    piece, music, starts = hearing.piece, hearing.piece.music, hearing.starts
    at, half = np.arange(hearing.count)[:, None], np.array([half for _, half in SHAPES])
    idea, is_period = half // 2, np.array([name == "period" for name, _ in SHAPES])

    def on(values: Array, edges: Array) -> Array:
        return values.take(edges, mode="clip")

    cadence = (piece.perfect + piece.imperfect + piece.half).clip(max=1)
    totals = np.cumsum(shifted(cadence, -1))
    onsets = np.diff(piece.curves.ticks.searchsorted(np.append(piece.grid.starts, np.inf))).mean()
    opens, loose = _setting(hearing, plan)
    repeated, answered = music.anyhow(at, at + idea, idea), music.anyhow(at, at + half, idea)
    both = {
        "a part starts": on(opens, at),
        "not in a loose part": -on(loose, at),
        "a start": on(starts, at),
        "a phrase starts": on(piece.opening, at),
        "a cadence before": on(shifted(cadence, -1), at),
        "the opening": music.anyhow(0, at, 2).clip(0.4),
        "not a repeat of what is just before": -music.anyhow(at - half, at, np.maximum(idea, 2)),
        "not the repeat of an idea": -music.anyhow(at - idea, at, idea),
        "the very first": at <= 1,
        "it comes back": on((music.fours.anyhow * (abs(music.lags) > 20)).max(axis=1), at),
        "the tonic first": on(piece.on_tonic, at),
        "one key": -mean(piece.modulating, at + 1, at + 2 * half),
        "new music": -on((music.twos.anyhow * ((music.lags < -1) & (music.lags > -17))).max(axis=1), at),
        "a moving tune": mean(np.append(piece.texture[:, 1], 0).clip(max=2.4), at, at + idea),
        "it fits": (at + 2 * half <= hearing.count + 1),
        "a start after": on(starts, at + 2 * half),
        "the usual length": -np.square(np.log(half * np.sqrt(onsets) / 12)),
    }
    period = {
        "the halves start alike": music.same(at, at + half, idea),
        "in any key": answered,
        "their tunes do": piece.melodies.anyhow(at, at + half, idea),
        "their rhythms do": piece.rhythms.same(at, at + half, half),
        "they end differently": -music.same(at + half - 1, at + 2 * half - 1, 1),
        "the ideas differ": -repeated,
        "a breath between": on(piece.rests[:, 1] + piece.silence, at + half - 1),
        "a weak cadence first": on(piece.half + piece.imperfect, at + half - 1),
        "a strong one then": on(piece.perfect, at + 2 * half - 1),
    }
    sentence = {
        "an idea is repeated": repeated,
        "its tune is": piece.melodies.anyhow(at, at + idea, idea),
        "its rhythm is": piece.rhythms.same(at, at + idea, idea),
        "it has two different halves": -piece.rhythms.same(at, at + np.maximum(idea // 2, 1), 1) * (idea > 1),
        "other music follows": -answered,
        "in shorter units": piece.rhythms.same(
            at + half, at + half + np.maximum(idea // 2, 1), np.maximum(idea // 2, 1)
        ),
        "no cadence yet": -(on(totals, at + half) - on(totals, at + 1)),
        "a cadence then": (on(totals, at + 3 * half) - on(totals, at + half + 1)).clip(max=1),
    }
    clues = both | {f"period: {name}": values * is_period for name, values in period.items()}
    clues |= {f"sentence: {name}": values * ~is_period for name, values in sentence.items()}
    return clues | _PRIORS


def theme_chances(hearing: Hearing, plan: Plan) -> Array:
    """By bar and shape."""
    answers = np.arange(hearing.count)[:, None] * (len(SHAPES) + 1) + np.arange(len(SHAPES) + 1)
    return hearing.judge.chances("theme", answers, _clues(hearing, plan), none={})[:, :-1]


def _close(hearing: Hearing, stop: int) -> str:
    piece = hearing.piece
    kinds = {"a half": piece.half, "an imperfect authentic": piece.imperfect, "a perfect authentic": piece.perfect}
    words, chances = max(kinds.items(), key=lambda kind: kind[1][stop - 1])
    return f" with {words} cadence" if chances[stop - 1] > _HEARD else ""


def theme_at(hearing: Hearing, name: str, first: int, half: int, chance: float) -> Part:
    """It ends at the likeliest start near twice its first half."""
    middle = min(first + half, hearing.count - 1)
    edges = np.arange(min(middle + max(half // 2, 1), hearing.count), min(first + 3 * half + 2, hearing.count) + 1)
    clues = {
        "a start": hearing.starts[edges],
        "a cadence": (hearing.piece.perfect + hearing.piece.imperfect + hearing.piece.half)[edges - 1],
        "as long as the first half": edges == first + 2 * half,
        "near that length": -np.abs(np.log((edges - middle) / half)),
    }
    stop = (hearing.judge.place(f"end of a {name}", edges, clues) or Choice(hearing.count, 1)).edge
    halves = [Part(*each) for each in zip(HALVES[name], (first, middle), (middle, stop))]
    return Part(name, first, stop, chance, parts=halves)


def _with_evidence(hearing: Hearing, theme: Part) -> Part:
    first, middle, stop = theme.first, theme.parts[1].first, theme.stop
    one, other = hearing.grid.bars(first, middle), hearing.grid.bars(middle, stop)
    idea, music, close = max((middle - first) // 2, 1), hearing.piece.music, _close(hearing, stop)
    close = close and f" and close{close}"
    if theme.name == "sentence":
        answer = "repeated" if music.anyhow(first, first + idea, idea) > _ALIKE else "answered"
        return theme._replace(evidence=f"an idea is stated and {answer} in {one}; {other} go on{close}")
    pause = _close(hearing, middle)
    if "perfect authentic" in pause and "imperfect" not in pause:  # at home it is a doubtful one, by `_is_answered`
        pause = "" if hearing.piece.perfect_at_home[middle - 1] > _HEARD else f"{pause} away from the home key"
    answer = "begin alike" if music.anyhow(first, middle, idea) > _ALIKE else "answer them"
    return theme._replace(evidence=f"{one} close{pause or ' lightly'}; {other} {answer}{close}")


def _is_answered(hearing: Hearing, period: Part) -> bool:
    """Its first half is not closed for good, and its second is not left open."""
    closed = hearing.piece.perfect_at_home[period.parts[1].first - 1] > 2 * _HEARD
    return not closed and "half" not in _close(hearing, period.stop)


def _are_apart(one: Part, other: Part) -> bool:
    earlier, later = sorted((one, other), key=lambda part: part.first)
    return later.first >= max(earlier.stop - 1, earlier.parts[1].first + 1)


def themes(hearing: Hearing, plan: Plan) -> list[Part]:
    chances, found = theme_chances(hearing, plan), []
    names = np.array([name for name, _ in SHAPES])
    for name in HALVES:
        own = chances * (names == name)
        total = own.sum(axis=1)
        after, before = shifted(total, 1), shifted(total, -1)
        near = total + after + before
        for first in np.flatnonzero((near > _LEAST) & (total >= after) & (total > before)).tolist():
            half = SHAPES[own[first].argmax()][1]
            found.append(theme_at(hearing, name, first, half, float(min(near[first], 1))))
    kept: list[Part] = []
    for part in sorted(found, key=lambda part: -part.chance):
        if (part.name != "period" or _is_answered(hearing, part)) and all(_are_apart(part, other) for other in kept):
            kept.append(part)
    kept.sort(key=lambda part: part.first)
    # A cadence may end one theme and start the next.
    stops = [*(part.first for part in kept[1:]), hearing.count]
    return [_cut_to(Part(None, part.first, stop), part) for part, stop in zip(kept, stops)]


def _holds(part: Part, theme: Part) -> bool:
    """A theme may start a bar early, and must get past the first bar of its second half, which may be an upbeat."""
    middle = theme.parts[1].first
    return part.first <= theme.first + 1 < middle and min(middle + 2, theme.stop) <= part.stop


def _cut_to(part: Part, theme: Part) -> Part:
    first, stop = max(theme.first, part.first), min(theme.stop, part.stop)
    return theme._replace(
        first=first, stop=stop, parts=[theme.parts[0]._replace(first=first), theme.parts[1]._replace(stop=stop)]
    )


def with_themes(hearing: Hearing, parts: Sequence[Part], found: Sequence[Part]) -> list[Part]:
    """Each theme goes into the smallest part that holds it. One that lies across two parts is dropped."""
    result = []
    for part in parts:
        own = [theme for theme in found if _holds(part, theme)]
        free = [t for t in own if all(each.stop <= t.first or t.stop <= each.first for each in part.parts)]
        inner = with_themes(hearing, part.parts, [t for t in own if t not in free])
        inner += (_with_evidence(hearing, _cut_to(part, theme)) for theme in free)
        result.append(part._replace(parts=sorted(inner, key=lambda each: each.first)))
    return result
