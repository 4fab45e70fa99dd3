"""Letters for phrases: A B A' C."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from heapq import heapify, heappop, heappush
from string import ascii_uppercase

SAME_LETTER = 0.58  # the mean similarity at which two groups of phrases join
UNLINKED = 0.4  # the similarity counted for an unrelated pair


def letter(number: int) -> str:
    """A to Z, then AA, AB and so on."""
    rounds, index = divmod(number, 26)
    return (letter(rounds - 1) if rounds else "") + ascii_uppercase[index]


def lettered(phrases: Iterable[tuple[Hashable, Hashable]]) -> tuple[str, ...]:
    """From each phrase's family and version: a letter for each family, and a prime more for each new version."""
    families: dict[Hashable, tuple[str, dict[Hashable, int]]] = {}
    letters = []
    for family, version in phrases:
        if family not in families:
            families[family] = letter(len(families)), {}
        name, versions = families[family]
        letters.append(name + "'" * versions.setdefault(version, len(versions)))
    return tuple(letters)


def families(count: int, links: Mapping[tuple[int, int], float]) -> Sequence[int]:
    """Group phrases by average linkage, so that one which resembles two others does not make them the same."""
    members = {phrase: [phrase] for phrase in range(count)}
    # Between two groups, the sum over their pairs of the similarity above that of an unrelated pair.
    surplus: dict[int, dict[int, float]] = {phrase: {} for phrase in members}
    for (one, other), similarity in links.items():
        surplus[one][other] = surplus[other][one] = similarity - UNLINKED
    queue = [(-amount, one, other) for one in surplus for other, amount in surplus[one].items() if one < other]
    heapify(queue)
    while queue and UNLINKED - queue[0][0] >= SAME_LETTER:
        _, one, other = heappop(queue)
        if one in members and other in members:
            joined = count = count + 1
            members[joined] = members.pop(one) + members.pop(other)
            surplus[joined] = {}
            for group in (surplus[one].keys() | surplus[other].keys()) & members.keys():
                amount = surplus[one].get(group, 0) + surplus[other].get(group, 0)
                surplus[joined][group] = surplus[group][joined] = amount
                heappush(queue, (-amount / (len(members[group]) * len(members[joined])), group, joined))
    return [group for _, group in sorted((phrase, group) for group in members for phrase in members[group])]
