"""The plan of a whole piece: strophic, binary, ternary, rondo, bar form or sonata form. Unclear plans get no name."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby, pairwise, takewhile

from breathmark.music.melody import Melody
from breathmark.music.passages import lyrics_of
from breathmark.music.playing import bar_ticks_at, melody_passes
from breathmark.patterns.form.relations import Relation
from breathmark.patterns.form.spans import Name, Span, in_playing_order, inside, place, total_bars

_SHORTEST_PART = 4  # bars
_SHORTEST_EXPOSITION = 18
_FEW_PARTS, _MOST_PARTS = 3, 32  # a level with no more than a few parts may be too coarse to show the plan
_LONGEST_CODA, _LONGEST_INTRODUCTION = 0.25, 0.15  # shares of the piece

Found = tuple[str, str]  # a name, and its evidence


def _families(spans: Sequence[Span]) -> list[str]:
    return [span.family for span in spans]


def _listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(words[:-1]), words[-1])))


class Plan:
    """A melody's phrases and their relations, as the evidence for a name."""

    def __init__(self, melody: Melody, phrases: Sequence[Span], relations: Sequence[Relation]) -> None:
        self.melody, self.phrases = melody, phrases
        # The first notes of each two phrases of which the later is the earlier on other steps.
        self.moved = {(phrases[r.source].first, phrases[r.target].first) for r in relations if r.change.steps % 7}
        sections = (section for section, _ in melody_passes(melody) if section.repeated) if melody.signs else ()
        times = dict.fromkeys((section.stretches[0][0], section.stretches[-1][1]) for section in sections)
        self.repeated = [(start, stop) for start, stop in times if stop - start >= 3 * bar_ticks_at(melody, 0)]

    def _place(self, spans: Sequence[Span]) -> str:
        return place(self.melody, min(span.first for span in spans), max(span.last for span in spans))

    def _at_home(self, theme: Span, later: Span) -> bool:
        """Whether a span that has the letter of an earlier one starts on its tonic: by the harmony, if any."""
        if keys := self.melody.evidence.get("key"):
            return (keys[theme.first] - keys[later.first]) % 12 == 0
        return (theme.first, later.first) not in self.moved

    def _between(self, start: int, stop: int) -> Sequence[Span]:
        """The phrases between two times."""
        return inside(self.phrases, self.melody.note_before(start) + 1, self.melody.note_before(stop))

    def verses(self) -> Found | None:
        """Two lines of words may be one verse in two languages, unless a repeat sign sends the singer back."""
        if running := self.melody.evidence.get("mid_word"):
            repeated = max((stop - start for start, stop in self.repeated), default=0)
            if repeated >= (1 - _LONGEST_CODA) * self.melody.end_tick or (max(running) > 2 and not repeated):
                return "strophic form", "several verses are sung to the same music"
        return None

    def da_capo(self) -> Found | None:
        at = {sign.kind: sign.tick for sign in self.melody.signs}
        jump, leaving = at.get("da_capo") or at.get("dal_segno"), at.get("fine") or at.get("to_coda")
        if jump and leaving:
            first = self._between(0 if "da_capo" in at else at.get("segno", 0), leaving)
            middle = self._between(leaving, jump)
            if min(total_bars(first), total_bars(middle)) >= _SHORTEST_PART and first[0].family != middle[0].family:
                how = "da capo" if "da_capo" in at else "dal segno"
                return "ternary form", f"{self._place(first)} are played again, {how}, after {self._place(middle)}"
        return None

    def _recapitulated(self, exposition: Sequence[Span], back: Span) -> Sequence[Span]:
        """The phrases in the second half of an exposition that come back in another key."""
        middle = (exposition[0].first + exposition[-1].last) / 2
        sources = {source for source, target in self.moved if target > back.first}
        return [span for span in exposition if span.first in sources and span.last > middle]

    def halves(self) -> Found | None:
        """Binary or sonata form, where repeat signs divide the piece in two."""
        melody, repeated = self.melody, self.repeated
        if not 0 < len(repeated) < 3:
            return None
        first, second = self._between(*repeated[0]), self._between(repeated[0][1], melody.end_tick)
        if not first or not second:
            return None
        back = next((s for s in second[1:] if s.family == first[0].family and self._at_home(first[0], s)), None)
        if back and total_bars(first) >= _SHORTEST_EXPOSITION:
            if total_bars(moved := self._recapitulated(first, back)) < _SHORTEST_PART:
                return None
            returns = f"the opening comes back in {self._place([back])}, and {self._place(moved)} follow in a new key"
            return "sonata form", f"{self._place(first)} are repeated; {returns}"
        twice = sum(stop - start for start, stop in repeated)
        if len(repeated) < 2 or twice < (1 - _LONGEST_INTRODUCTION) * melody.end_tick:
            return None
        evidence = f"{self._place(first)} and {self._place(self._between(*repeated[1]) or second)} are each repeated"
        if back and second[0].family != first[0].family:
            return "rounded binary form", f"{evidence}, and the opening comes back in {self._place([back])}"
        return "binary form", evidence

    def strophes(self, parts: Sequence[Span]) -> Found | None:
        written = list(dict.fromkeys(parts))
        if self.melody.syllables and len(written) > 1 and len(set(_families(parts))) == 1:
            lengths = [part.bars for part in written]
            if min(lengths) >= max(2 * _SHORTEST_PART, max(lengths) / 2):
                places = _listed([self._place([part]) for part in written])
                changes = "" if len({part.letter for part in parts}) == 1 else ", with some changes"
                return "strophic form", f"{places} have the same music{changes}"
        return None

    def ternary(self, parts: Sequence[Span]) -> Found | None:
        parts = [next(same) for _, same in groupby(parts, lambda part: part.family)]
        names = _families(parts)
        for size in range(len(parts) // 2, 0, -1):
            middle = list(takewhile(lambda part: part.family != names[0], parts[size:]))
            back = size + len(middle)
            first, again, coda = parts[:size], parts[back : back + size], parts[back + size :]
            # A long first part may be a rondo's too, unless it comes back unchanged.
            same = [part.letter if size > 2 else part.family for part in (*first, *again)]
            if (
                same[:size] == same[size:]
                and min(total_bars(first), total_bars(again), total_bars(middle)) >= _SHORTEST_PART
                and not set(names[:size]) & set(_families(middle))
                and not set(_families(coda)) & {names[0], *_families(middle)}
                and total_bars(coda) <= _LONGEST_CODA * total_bars(parts)
                and again[0].first > middle[0].first
                and self._at_home(first[0], again[0])
            ):
                evidence = f"{self._place(first)} come back in {self._place(again)}, after {self._place(middle)}"
                return "ternary form", evidence + (f"; {self._place(coda)} are a coda" if coda else "")
        return None

    def _first_words(self, part: Span) -> list[str]:
        return re.findall(r"\w+", lyrics_of(self.melody, part.first, part.last).casefold())[:3]

    def rondo(self, parts: Sequence[Span]) -> Found | None:
        """In a song, a refrain keeps its words too."""
        theme = parts[0]
        runs = groupby(parts, lambda part: part.family == theme.family and self._at_home(theme, part))
        turns = [list(run) for _, run in runs]
        refrains = [part for turn in turns[::2] for part in turn]
        places = [self._place([part]) for part in dict.fromkeys(refrains) if part != theme]
        if len({tuple(self._first_words(part)) for part in refrains}) > 2 and theme.bars >= 2 * _SHORTEST_PART:
            evidence = f"{self._place([theme])} come back with new words in {_listed(places)}, among other music"
            return "modified strophic form", evidence
        episodes = [set(_families(episode)) for episode in turns[1 : len(turns) - 1 : 2]]
        different = any(one.isdisjoint(other) for one, other in pairwise(episodes))
        same_words = all(self._first_words(part) == self._first_words(theme) for part in refrains)
        # The halves of a theme and its variations alternate too.
        varied = (
            len(self.repeated) > 3 and len(set(refrains)) > 1 and all(len(turn) > len(set(turn)) for turn in turns[:4])
        )
        if different and same_words and not varied and min(map(total_bars, turns[:5])) >= _SHORTEST_PART:
            again = f"comes back in {_listed(places)}," if places else "is played again"
            return "rondo", f"the refrain of {self._place([theme])} {again} after different episodes"
        return None

    def _halfway(self, parts: Sequence[Span]) -> int | None:
        """The note from which some parts start again in the same way, halfway through."""
        phrases = inside(self.phrases, parts[0].first, parts[-1].last)
        for phrase, before in zip(phrases[1:], accumulate(phrase.bars for phrase in phrases)):
            if phrase.family == phrases[0].family and abs(2 * before - total_bars(phrases)) <= 1:
                return phrase.first
        return None

    def bar_form(self, parts: Sequence[Span]) -> Found | None:
        """A A B. If B is itself one strain heard twice, the form is binary, with a repeat written out."""
        for size in range(1, len(parts) // 2 + 1):
            first, again, rest = parts[:size], parts[size : 2 * size], parts[2 * size :]
            if (
                [part.letter for part in first] == [part.letter for part in again]
                and _SHORTEST_PART <= total_bars(first) <= total_bars(rest) <= 3 * total_bars(first)
                and first[0].family not in _families(rest)
                and len(set(rest)) == len(rest)
            ):
                twice = f"{self._place(first)} " + ("are repeated" if first == again else "are heard again at once")
                if total_bars(rest) >= 1.75 * total_bars(first) and (middle := self._halfway(rest)):
                    second = place(self.melody, rest[0].first, middle - 1)
                    return "binary form", f"{twice}, and {second} are then heard twice too"
                return "bar form", f"{twice}, and {self._place(rest)} then go on with other music"
        return None


def _candidates(plan: Plan, levels: Sequence[Sequence[Span]]) -> Iterator[Found | None]:
    """What the signs say comes first, and then what the letters say, from the coarsest level down."""
    if plan.melody.signs:
        yield plan.da_capo()
        yield plan.halves()
    for spans in levels:
        parts = in_playing_order(plan.melody, spans)
        if len(parts) > _MOST_PARTS:
            return
        if _families(parts).count(parts[0].family) == 1 and parts[0].bars <= _LONGEST_INTRODUCTION * total_bars(parts):
            parts = parts[1:]
        for scheme in (plan.strophes, plan.ternary, plan.rondo, plan.bar_form):
            yield scheme(parts)
        if len(set(parts)) > _FEW_PARTS:
            return


def scheme_names(melody: Melody, levels: Sequence[Sequence[Span]], relations: Sequence[Relation]) -> list[Name]:
    """The names for a whole melody, from its levels down to the phrases. A strophe may have a form of its own."""
    plan = Plan(melody, levels[-1], relations)
    found = filter(None, (plan.verses(), next(filter(None, _candidates(plan, levels)), None)))
    return [Name(name, 0, len(melody) - 1, evidence) for name, evidence in dict(found).items()]
