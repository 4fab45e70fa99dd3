"""Text that annotate sets at a note, such as a cadence's name. Single angle quotes tell it from an editor's."""

import re
from typing import NamedTuple

from breathmark.music.melody import Place

# By kind. The wording tells the kinds apart even in a file that another program has saved.
_WORDINGS = {"cadences": r"[A-Ga-g][#b]*: [A-Z]{2,3}", "letters": r"[A-Z]+[^\s:]*", "sections": r"Section [A-Z]+\S*"}
LABEL_KINDS = tuple(_WORDINGS)
_LABEL = re.compile("‹(?:" + "|".join(f"(?P<{kind}>{wording})" for kind, wording in _WORDINGS.items()) + ")›")


class Label(NamedTuple):
    place: Place  # of the head that it stands over or under
    words: str
    below: bool = False

    @property
    def text(self) -> str:
        return f"‹{self.words}›"


def label_kind(text: str) -> str | None:
    """The kind of label that a text holds; None if it holds none of ours."""
    match = _LABEL.search(text)
    return match and match.lastgroup
