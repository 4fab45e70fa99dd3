"""Finding the tunes of a kern file, and what its comments say of each."""

import re
from itertools import repeat
from typing import NamedTuple

from breathmark.formats.kern.tokens import direction_in, plain_text

Line = tuple[int, str]  # its number, and its text
_BREAK_SIGN = re.compile(r"!!!RDF\*\*kern\s*:\s*(\S)\s*=.*(?:c[ae]{1,2}sura|breath)", re.IGNORECASE)
_NOTE_LAYOUT = re.compile(r"(?<![^\t])!LO:(?:T(?::[^\t]*)?:lv|N(?::[^\t]*)?:head=slash)\b")


class TuneText(NamedTuple):
    lines: list[Line]  # its data, and the comments among it that bear on the music
    comments: list[str]  # all the global ones

    @property
    def title(self) -> str | None:
        for line in self.comments:
            if line.startswith("!!!OTL"):
                return plain_text(line.partition(":")[2].strip()) or None
        return None

    @property
    def break_signs(self) -> str:
        """The characters that the file defines as a caesura or a breath mark."""
        return "".join([match[1] for line in self.comments if "RDF" in line and (match := _BREAK_SIGN.match(line))])


def split_tunes(lines: list[str]) -> list[TuneText]:
    """Comments between two tunes belong to the first, except for a title and all that follows it."""
    tunes = [TuneText([], [])]
    data, comments = tunes[0]
    ended = False
    for numbered in enumerate(map(str.strip, lines, repeat(" \t\x1a\ufeff")), 1):
        line = numbered[1]
        if not line:
            continue
        if line[0] not in "!*":
            data.append(numbered)
        elif line[0] == "*":
            if data and line.startswith("**") and "*+" not in data[-1][1]:
                tunes.append(TuneText([], []))
                data, comments = tunes[-1]
            ended = "-" in line and not line.strip("*-\t ")
            data.append(numbered)
        else:
            if ended and line.startswith(("!!!!SEGMENT", "!!!OTL")):
                tunes.append(TuneText([], []))
                (data, comments), ended = tunes[-1], False
            if line.startswith("!!"):
                comments.append(line)
            if data and not ended and (_NOTE_LAYOUT.search(line) or any(map(direction_in, line.split("\t")))):
                data.append(numbered)
    if len(tunes) > 1 and not data:
        tunes.pop()
        tunes[-1].comments.extend(comments)
    return [tune for tune in tunes if tune.lines]
