"""Letters for stretches of music: A B A' C."""

import re
from collections.abc import Hashable, Iterable
from string import ascii_uppercase

_MOST_PRIMES = 3


def plain(name: str) -> str:
    """A letter without its primes."""
    return name.rstrip("'")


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


def written(letter: str) -> str:
    """A row of primes is hard to count, so the fifth version of A is ``A'4``."""
    primes = len(letter) - len(plain(letter))
    return letter if primes <= _MOST_PRIMES else f"{letter[: 1 - primes]}{primes}"


def with_primes(text: str) -> str:
    """The way back from `written`."""
    return re.sub("'([0-9]{1,2})$", lambda count: "'" * int(count[1]), text.replace("′", "'").replace("’", "'"))
