"""Letters for phrases: A B A' C."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from string import ascii_uppercase

SAME_LETTER = 0.6  # the mean similarity at which two groups of phrases join
UNLINKED = 0.35  # the similarity counted for an unrelated pair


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
    """Group phrases by the strength of their links, strongest first, while the groups are alike on average.

    So one phrase that resembles two different ones does not make them the same.
    """
    family = list(range(count))
    members = [[phrase] for phrase in family]
    refused = set()
    for source, target in sorted(links, key=lambda pair: -links[pair]):
        one, other = sorted((family[source], family[target]))
        trial = one, other, len(members[one]), len(members[other])
        if one == other or trial in refused:
            continue
        strengths = [links.get((a, b)) or links.get((b, a), UNLINKED) for a in members[one] for b in members[other]]
        if sum(strengths) < SAME_LETTER * len(strengths):
            refused.add(trial)
            continue
        for phrase in members[other]:
            family[phrase] = one
        members[one] += members[other]
    return family
