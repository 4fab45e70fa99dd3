"""Keys as Roman numerals within another key, as the DCML corpora write them. A small numeral is a minor key."""

import re

from breathmark.music.pitch import key_fifths, key_tonic

NUMERAL = re.compile(r"([b#]*)((?i:VII|VI|V|IV|III|II|I))(?!t)")
_FIFTHS = {"I": 0, "II": 2, "III": 4, "IV": -1, "V": 1, "VI": 3, "VII": 5}  # above the tonic, in major


def _degrees(minor: bool) -> dict[str, int]:
    return {numeral: fifths - 7 * (minor and fifths > 2) for numeral, fifths in _FIFTHS.items()}


def key_of_numeral(numerals: str, home: str) -> str:
    """The key that ``bIII`` or ``vi/V`` names, from within one such as ``F# minor``."""
    tonic, mode = home.split()
    fifths = key_fifths(tonic, "major")
    for numeral in reversed(numerals.split("/")):
        if not (match := NUMERAL.match(numeral)):
            raise ValueError(f"{numeral!r} is not a Roman numeral")
        fifths += _degrees(mode == "minor")[match[2].upper()] + 7 * (match[1].count("#") - match[1].count("b"))
        mode = "minor" if match[2].islower() else "major"
    return f"{key_tonic(fifths, 'major')} {mode}"


def numeral_of_key(key: str, home: str) -> str:
    (tonic, mode), (home_tonic, home_mode) = key.split(), home.split()
    above = key_fifths(tonic, "major") - key_fifths(home_tonic, "major")
    numeral, plain = next(item for item in _degrees(home_mode == "minor").items() if (above - item[1]) % 7 == 0)
    alter = (above - plain) // 7
    return "#" * alter + "b" * -alter + (numeral.lower() if mode == "minor" else numeral)
