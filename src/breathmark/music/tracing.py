"""Finding the places of a score again after it has been edited.

Inserting or deleting music shifts all that follows alike. So the best account of an edit is the one that fits most
clues with the fewest changes of shift. A passage that is merely like another needs two changes, there and back.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping
from typing import Generic, NamedTuple, TypeVar

from breathmark.music.score import Time

_Fact = TypeVar("_Fact", bound=Hashable)

FULL_FIT = 5  # what a place's clues weigh together: more than one change of shift, and less than two
_CHANGE = 3
# These bound the time: how many places are tried on each side for a clue, and how many accounts are kept.
_NEAREST, _ACCOUNTS = 8, 32
_MOST_SHIFTED = 2000  # places; among more, only those that have not moved are found


class _Account(NamedTuple, Generic[_Fact]):
    fit: int
    last: Time  # the latest place that a clue bears out
    found: frozenset[tuple[Time, _Fact]] = frozenset()
    unproven: frozenset[tuple[Time, _Fact]] = frozenset()  # places that hold only if a later one has the same shift


def _agreed(accounts: Iterable[_Account[_Fact]]) -> _Account[_Fact]:
    """What all of the best accounts say."""
    best, *others = sorted(accounts, key=lambda account: -account.fit)
    for fit, last, found, unproven in others:
        if fit == best.fit:
            either = (best.found | best.unproven) & (found | unproven)
            best = _Account(fit, min(last, best.last), best.found & found, either - (best.found & found))
    return best


def traced(
    then: Mapping[Time, tuple[_Fact, Mapping[str, int]]], now: Mapping[Time, Collection[str]], growth: Time
) -> dict[Time, _Fact]:
    """The facts that were noted of some places, by where those are now. What is in doubt is left out.

    Each place had a fact, and clues with their weights. The end of the music has moved by ``growth``.
    """
    holders: dict[str, list[Time]] = defaultdict(list)
    for place in sorted(now) if len(then) <= _MOST_SHIFTED else ():
        for clue in now[place]:
            holders[clue].append(place)
    accounts: dict[Time, _Account[_Fact]] = {0: _Account(0, -1)}  # by their latest shift, with the best first
    for old, (fact, clues) in sorted(then.items()):
        shifts = set(accounts)
        for places in (holders[clue] for clue in clues):
            for expected in old + next(iter(accounts)), old + growth:
                middle = bisect_left(places, expected)
                shifts.update(place - old for place in places[max(middle - _NEAREST, 0) : middle + _NEAREST])
        following = {}
        for shift in shifts:
            place = old + shift
            claim = frozenset([(place, fact)])
            weight = sum(clues.get(clue, 0) for clue in now.get(place, ()))
            ways = []
            if same := accounts.get(shift):
                held = same.unproven | claim
                ways.append(
                    _Account(same.fit + weight, place, same.found | held) if weight else same._replace(unproven=held)
                )
            earlier = [account for own, account in accounts.items() if weight and own != shift and account.last < place]
            if earlier:
                fit, _, found, _ = _agreed(account._replace(unproven=frozenset()) for account in earlier)
                # A place that is like no other needs no neighbour with the same shift to bear it out.
                unique = holders[max(clues, key=clues.__getitem__)] == [place]
                ways.append(_Account(fit - _CHANGE + weight, place, found | claim if unique else found, claim))
            if ways:
                following[shift] = _agreed(ways)
        ranked = sorted(following.items(), key=lambda item: (-item[1].fit, abs(item[0])))[:_ACCOUNTS]
        accounts = {shift: account for shift, account in ranked if account.fit >= ranked[0][1].fit - 2 * _CHANGE}
        # One edit needs only these two, and a jump ahead to a repeat of what was deleted would outrun them.
        accounts |= {shift: following[shift] for shift in (0, growth) if shift in following}
    ends = (
        _Account(fit, last, found | unproven) if shift == growth else _Account(fit - _CHANGE, last, found)
        for shift, (fit, last, found, unproven) in accounts.items()
    )
    return dict(_agreed(ends).found)
