"""Which phrases share a letter, and which runs of phrases."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from heapq import heapify, heappop, heappush
from typing import NamedTuple

from breathmark.music.letters import lettered

SAME_LETTER = 0.58  # the mean similarity at which two groups of phrases join
UNLINKED = 0.4  # the similarity counted for an unrelated pair
_SHARED, _SHARED_AFTER_LIKE_OPENING = 0.7, 0.4  # of their time, for sections to have one letter

Pair = tuple[int, int]


class Material(NamedTuple):
    """A phrase, as a part of its section."""

    letter: str
    origin: str  # the letter, without primes, that its music first had
    length: int


def families(count: int, links: Mapping[Pair, float], bound: Iterable[Pair] = ()) -> Sequence[int]:
    """Group phrases by average linkage, so that one which resembles two others does not make them the same.

    The pairs that are ``bound`` are joined in any case. A family is known by its first phrase.
    """
    members = {phrase: [phrase] for phrase in range(count)}
    group_of = list(range(count))
    # Between two groups, the sum over their pairs of the similarity above that of an unrelated pair.
    surplus: dict[int, dict[int, float]] = {phrase: {} for phrase in members}
    for (one, other), similarity in links.items():
        surplus[one][other] = surplus[other][one] = similarity - UNLINKED
    queue = [(-amount, one, other) for one in surplus for other, amount in surplus[one].items() if one < other]
    heapify(queue)

    def join(one: int, other: int) -> None:
        joined = len(surplus)
        members[joined] = members.pop(one) + members.pop(other)
        for phrase in members[joined]:
            group_of[phrase] = joined
        surplus[joined] = {}
        for group in (surplus[one].keys() | surplus[other].keys()) & members.keys():
            amount = surplus[one].get(group, 0) + surplus[other].get(group, 0)
            surplus[joined][group] = surplus[group][joined] = amount
            heappush(queue, (-amount / (len(members[group]) * len(members[joined])), group, joined))

    for one, other in sorted(bound):
        if group_of[one] != group_of[other]:
            join(group_of[one], group_of[other])
    while queue and UNLINKED - queue[0][0] >= SAME_LETTER:
        _, one, other = heappop(queue)
        if one in members and other in members:
            join(one, other)
    firsts = {group: min(phrases) for group, phrases in members.items()}
    return [firsts[group] for group in group_of]


def _likeness(one: Counter[str], other: Counter[str], closing: bool) -> float:
    """The share of two sections' time that their common phrases take; of the shorter's, if they begin alike."""
    alike = next(iter(one)) == next(iter(other))
    # The last return of a theme soon goes its own way.
    needed = _SHARED_AFTER_LIKE_OPENING / (3 if closing else 1)
    if alike and (one & other).total() >= needed * min(one.total(), other.total()):
        return 1
    return 2 * (one & other).total() / (one.total() + other.total())


def section_letters(sections: Sequence[Sequence[Material]]) -> tuple[str, ...]:
    """Letters for runs of phrases, by what they have in common."""
    contents: list[Counter[str]] = []
    holders: defaultdict[str, list[int]] = defaultdict(list)  # the first sections of their letters, by their phrases
    family = []
    for index, phrases in enumerate(sections):
        content = Counter[str]()
        for phrase in phrases:
            content[phrase.origin] += phrase.length
        contents.append(content)
        closing = index == len(sections) - 1
        models = {first: _likeness(contents[first], content, closing) for name in content for first in holders[name]}
        best = max(models, key=models.__getitem__, default=index)
        family.append(best if models.get(best, 0) >= _SHARED else index)
        for name in content if family[-1] == index else ():
            holders[name].append(index)
    return lettered((first, tuple(phrase.letter for phrase in phrases)) for first, phrases in zip(family, sections))
