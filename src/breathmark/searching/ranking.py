"""Ranking a collection's melodies by their likeness to a phrase or a whole tune."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from breathmark.display import counted, table
from breathmark.errors import BreathmarkError, printable
from breathmark.music.arrays import Integers
from breathmark.music.melody import Melody
from breathmark.patterns.compare.alignment import Cost, Readings, Scoring, align, likely_shifts, perfect_total
from breathmark.patterns.compare.differences import REORDERED, Difference, bar_numbers, differences_record, shortened
from breathmark.patterns.compare.passage import Line
from breathmark.patterns.compare.sieve import Sieve
from breathmark.patterns.compare.table import UNKNOWN, Stretches, tabulate
from breathmark.patterns.families import Verdict, judged
from breathmark.patterns.families.pairs import FEWEST_NOTES, Tunes, comparable
from breathmark.patterns.families.result import Name
from breathmark.patterns.limits import LONGEST_PHRASE, past_limit
from breathmark.searching.collection import Collection

Scope = Literal["phrase", "tune"]
SHORTEST_QUERY = 4
SHORTEST_TUNE = 20
# Variants of a tune agree in where their notes lie in the phrase, more than in anything but pitch.
TUNE = Scoring(pitch=Cost(0.7, 3), pace=Cost(0.15, 12), position=Cost(0.2, 24), place=Cost(1.1, 30), run=0.2)
PHRASE = Scoring(pitch=Cost(0.8, 3), pace=Cost(0.3, 12), run=0.2, skip=0.3)
_SHORTLIST = 1000
_SHORTLIST_OF_COPIES = 100
_SHORTLIST_CELLS = 30_000_000


def _extent(notes: list[tuple[int, int]]) -> tuple[int, int]:
    """The melody's first and last matched notes."""
    found = [note for _, note in notes]
    return min(found), max(found)


class Match(NamedTuple):
    id: str
    source: str | None
    title: str | None
    part: str | None
    piece: int
    score: float
    semitones: int  # from the query to the match
    bars: tuple[int, int] | None
    notes: list[tuple[int, int]]  # each matched note of the query, with the melody's
    same: int  # of those pairs have the same pitch, once the query is transposed
    verdict: Verdict | None = None  # on a tune
    chance: float | None = None  # that the two are versions of one tune
    differences: Sequence[Difference] = ()  # its own, and the query's; none if it is unrelated

    def to_record(self) -> dict[str, Any]:
        record = self._asdict() | {"score": round(self.score, 4), "chance": self.chance and round(self.chance, 3)}
        del record["differences"]
        return record | differences_record(self.differences, "query_")


@dataclass(repr=False, eq=False)
class Ranking:
    query: Melody
    scope: Scope
    matches: list[Match]

    def to_record(self) -> dict[str, Any]:
        """What ``search --json`` prints."""
        query = {"id": self.query.id, "source": self.query.source, "part": self.query.part, "scope": self.scope}
        return query | {"matches": [match.to_record() for match in self.matches]}

    def __repr__(self) -> str:
        rows = [
            ["rank", "score", "melody", "bars", "notes", "same pitch", "semitones", "verdict", "differs in", "source"]
        ]
        for rank, match in enumerate(self.matches, 1):
            bars = "-".join(map(str, dict.fromkeys(match.bars or ()))) or "-"
            notes = [
                "-".join(str(note + 1) for note in _extent(match.notes)),
                f"{match.same} of {len(self.query)}",
            ]
            shift = f"{match.semitones:+}" if match.semitones else "0"
            verdict = [f"{match.verdict} ({match.chance:.2f})" if match.verdict else "-", shortened(match.differences)]
            name = str(Name(match.id, match.source, match.title, match.part, match.piece))
            rows.append([str(rank), f"{match.score:.2f}", name, bars, *notes, shift, *verdict, match.source or "-"])
        rows = rows if self.scope == "tune" else [[*row[:-3], row[-1]] for row in rows]
        title = f"{self.query.heading}, {counted(len(self.query), 'note')}, sought as a {self.scope}"
        return f"{title}\n" + (
            table([list(map(printable, row)) for row in rows], "  ") if self.matches else "  no matches"
        )


def unsearchable(query: Melody) -> BreathmarkError | None:
    if len(query) < SHORTEST_QUERY:
        cause = f"a query of {counted(len(query), 'note')} matches almost anything; give at least {SHORTEST_QUERY}"
        return BreathmarkError(cause, query.id if query.source else None, query.source)
    return past_limit(query, len(query), LONGEST_PHRASE, "notes in a query")


class _Fit(NamedTuple):
    """The query against some melodies, each under its best transposition."""

    scores: NDArray[np.float64]  # as a share of the query's total against itself
    shifts: Integers
    scoring: Scoring


def _repeated(query: Stretches, count: int) -> Stretches:
    return query.pick(np.zeros(count, np.intp))


def _transpositions(query: Stretches, targets: Stretches) -> tuple[Integers, Integers]:
    """For each target, the two likeliest shifts and their votes; a second that is unlikely has -1."""
    shifts, votes = likely_shifts(_repeated(query, len(targets.size)), targets, Readings(), 2)
    votes[1, (votes[1] == 0) | (2 * votes[1] < votes[0])] = -1
    # With no figure in common, the registers are the only guide.
    for target in np.flatnonzero(votes[0] == 0):
        pitch = targets.table.pitch[targets.first[target] :][: targets.size[target]]
        shifts[0, target] = round(pitch.mean() - query.table.pitch.mean())
    return shifts, votes


def _fit(query: Stretches, targets: Stretches, shifts: Integers, tried: NDArray[np.bool_], scoring: Scoring) -> _Fit:
    rank, target = np.nonzero(tried)
    totals = np.zeros(tried.shape)
    readings = Readings(shift=shifts[rank, target])
    for pairs, alignments in align(_repeated(query, len(target)), targets.pick(target), readings, scoring):
        totals[rank[pairs], target[pairs]] = alignments.totals
    best = totals.argmax(axis=0), np.arange(len(targets.size))
    return _Fit(totals[best] / perfect_total(query.size[0], scoring), shifts[best], scoring)


class Searcher:
    """A collection, ready for many queries."""

    def __init__(self, collection: Collection) -> None:
        self.collection = collection
        self.melodies = collection.catalogue.melodies
        self.sieve = Sieve(self.melodies)

    def _shortlist(self, query: Stretches, scope: Scope, top: int, rhythm: bool) -> Integers:
        count = max(_SHORTLIST, 2 * top)
        if len(self.melodies.size) <= count:
            return np.arange(len(self.melodies.size))
        if scope == "phrase":
            lists = [self.sieve.holding(query.table, count, rhythm)]
        else:
            copies = self.sieve.holding(query.table, _SHORTLIST_OF_COPIES, rhythm, SHORTEST_TUNE)
            lists = [self.sieve.like_tune(query, count), copies]
        affordable = [np.cumsum(self.melodies.size[each]) * query.size[0] <= _SHORTLIST_CELLS for each in lists]
        return np.unique(np.concatenate([each[: max(within.sum(), top)] for each, within in zip(lists, affordable)]))

    def _matches(
        self, query: Stretches, found: Integers, scores: Any, shifts: Integers, scoring: Scoring
    ) -> dict[int, Match]:
        matches = {}
        targets, bars = self.melodies.pick(found), self.collection.catalogue.bars
        for pairs, alignments in align(_repeated(query, len(found)), targets, Readings(shift=shifts), scoring):
            for index, pair in enumerate(pairs.tolist()):
                notes = alignments.note_pairs(index)
                first, last = (int(bars[targets.first[pair] + note]) for note in _extent(notes))
                span = None if UNKNOWN in (first, last) else (first, last)
                label = self.collection.label(int(found[pair]))
                own, theirs = np.array(notes).T
                moves = targets.table.pitch[targets.first[pair] + theirs].astype(int) - query.table.pitch[own]
                same = int(np.sum(moves == shifts[pair]))
                matches[int(found[pair])] = Match(*label, float(scores[pair]), int(shifts[pair]), span, notes, same)
        return matches

    def _verdicts(self, query: Melody, notes: Stretches, found: Integers) -> Iterator[tuple[int, dict[str, Any]]]:
        """For those that are neither too long nor too short to have a family."""
        found = found[comparable(self.melodies.pick(found))]
        targets, bars = self.melodies.pick(found), self.collection.catalogue.bars
        verdicts = judged(Tunes(notes), Tunes(targets), len(self.melodies.size)) if len(found) else ()
        for index, (verdict, chance, sides) in enumerate(verdicts):
            if verdict == "unrelated" and min(len(query), targets.size[index]) < FEWEST_NOTES:
                continue
            own_bars = bars[targets.first[index] :][: targets.size[index]], bar_numbers(query.bar)
            differences = [Difference.at(side.differing, own) for side, own in zip(sides[::-1], own_bars)]
            yield int(found[index]), {"verdict": verdict, "chance": chance, "differences": differences}

    def rank(self, query: Melody, top: int = 10, scope: Scope | None = None, rhythm: bool = True) -> Ranking:
        """The best matches. A query of several phrases is a tune, unless ``scope`` says otherwise."""
        if error := unsearchable(query):
            raise error
        scope = scope or ("tune" if len(query) >= SHORTEST_TUNE and len(query.spans) > 1 else "phrase")
        notes = tabulate([Line(query)])
        as_phrase, as_tune, as_copy = (
            scoring if rhythm else scoring._replace(pace=Cost(), position=Cost())
            for scoring in (PHRASE, TUNE, REORDERED)
        )
        candidates = self._shortlist(notes, scope, top, rhythm)
        if not len(candidates):
            return Ranking(query, scope, [])
        targets = self.melodies.pick(candidates)
        shifts, votes = _transpositions(notes, targets)
        proportion = perfect_total(len(query), as_tune) / perfect_total(targets.size, as_tune)
        if scope == "phrase":
            ways = [_fit(notes, targets, shifts, votes >= 0, as_phrase)]
        else:
            whole = _fit(notes, targets, shifts, votes >= 0, as_tune)
            # A close copy counts however it is phrased or ordered, and however much else its melody holds.
            copy = _fit(notes, targets, shifts, 3 * votes >= len(query), as_copy)
            ways = [
                whole._replace(scores=whole.scores * np.sqrt(proportion)),
                copy._replace(scores=2 * copy.scores - 1),
            ]
        scores = np.round([way.scores for way in ways], 4)
        best_way, best = scores.argmax(axis=0), scores.max(axis=0)
        order = np.lexsort((np.abs(np.log(proportion)), -best))[:top]
        order = order[best[order] > 0]
        matches: dict[int, Match] = {}
        for way, fit in enumerate(ways):
            chosen = order[best_way[order] == way]
            matches |= self._matches(notes, candidates[chosen], best[chosen], fit.shifts[chosen], fit.scoring)
        for melody, verdict in self._verdicts(query, notes, candidates[order]) if scope == "tune" else ():
            matches[melody] = matches[melody]._replace(**verdict)
        return Ranking(query, scope, [matches[melody] for melody in candidates[order].tolist()])
