"""One kind of answer for everything: a statement about a stretch of the score."""

import re
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any, Literal, NamedTuple, get_args

from breathmark.music.melody import Author

Kind = Literal["phrase", "breath", "letter", "form", "cadence", "key"]
KINDS: tuple[Kind, ...] = get_args(Kind)
LONGEST_TEXT = 60
CADENCE_TYPES = {
    "PAC": "perfect authentic",
    "IAC": "imperfect authentic",
    "HC": "half",
    "DC": "deceptive",
    "EC": "evaded",
    "PC": "plagal",
}
_KEY = re.compile(r"([A-Ga-g])(#{0,2}|b{0,2})(?: +((?i:major|minor)))?")


class Label(NamedTuple):
    """Times are quarters from the start of the score, with every written bar counted once."""

    kind: Kind
    onset: Fraction
    end: Fraction
    text: str
    by: Author
    confidence: float | None = None  # only where a model's chance has been measured
    part: str | None = None  # what --part takes, for a label of one line
    first_note: int | None = None  # in that line
    depth: int | None = None  # 1 for the largest parts of a form
    verse: int | None = None  # for a breath that not all verses take
    letter: str | None = None  # of a part of the form

    def to_record(self) -> dict[str, Any]:
        fields = self._asdict() | {"onset": str(self.onset), "end": str(self.end)}
        return {name: value for name, value in fields.items() if value is not None}


# The lists that a user has corrected, which stand in place of the model's. Each has the name of a kind, and for letters
# the number of a part. A marked copy holds the form as texts at notes, which are listed under `TEXTS` and their kind.
UsersLabels = Mapping[tuple[str, str | None], Sequence[Label]]
NO_LABELS: UsersLabels = {}
TEXTS = "texts"


def key_in(text: str) -> str | None:
    """A name such as ``F# minor``, from that or from ``f♯``, whose small letter stands for minor."""
    if not (match := _KEY.fullmatch(text.strip().replace("♯", "#").replace("♭", "b"))):
        return None
    return f"{match[1].upper()}{match[2]} {(match[3] or ('major' if match[1].isupper() else 'minor')).lower()}"


def cadence_in(text: str) -> tuple[str | None, str] | None:
    """The key and the type in ``f#: PAC``. The key may be left out."""
    key, colon, kind = text.rpartition(":")
    named, words = key_in(key), kind.strip().lower().removesuffix(" cadence")
    kind = next((short for short, name in CADENCE_TYPES.items() if name == words), words.upper())
    return (named, kind) if kind in CADENCE_TYPES and (named or not colon) else None


def cadence_text(key: str, kind: str) -> str:
    tonic, _, mode = key.partition(" ")
    return f"{tonic.lower() if mode == 'minor' else tonic}: {kind}"
