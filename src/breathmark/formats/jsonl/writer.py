"""Phrases into JSON Lines. A record keeps its other fields, their order and their spacing."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from breathmark.formats.jsonl.records import verse_list
from breathmark.formats.marks import Marks, melodies_in
from breathmark.formats.source import ReadOptions, Source
from breathmark.formats.text import Edit, decode
from breathmark.music.melody import Melody
from breathmark.version import VERSION

# What our commands say about a record's phrases, which would be false of other phrases.
_ABOUT_OLD_PHRASES: tuple[str, ...] = (
    "probability",
    "strength",
    "doubt",
    "reasons",
    "section_ends",
    "phrase_letters",
    "relations",
    "out_of_breath",
)
_ABOUT_OLD_PHRASES += ("levels", "level_letters")
_PUNCTUATION = re.compile(r"[\s\ufeff]*[{,:}]\s*")
_read_value = json.JSONDecoder().raw_decode


class _Member(NamedTuple):
    name: str
    after_previous: int  # where the comma or brace before it begins
    start: int  # of the value
    end: int


def _skip(line: str, position: int) -> int:
    match = _PUNCTUATION.match(line, position)
    assert match  # the reader has accepted the line
    return match.end()


def _members(line: str, position: int = 0) -> Iterator[_Member]:
    """The members of the object that starts at this position."""
    while "}" not in line[position : (name_at := _skip(line, position))]:
        name, after_name = _read_value(line, name_at)
        start = _skip(line, after_name)
        _, end = _read_value(line, start)
        yield _Member(name, position, start, end)
        position = end


def _changes(line: str, members: list[_Member], values: dict[str, Any], dropped: Sequence[str] = ()) -> Iterator[Edit]:
    """Edits that give an object these values. None is set only where the name is there already."""
    spaced = line[members[0].start - 1] == " "
    comma, colon = (", ", ": ") if spaced else (",", ":")
    leading = True
    for member in members:
        if member.name in values:
            yield Edit(member.start, member.end, json.dumps(values[member.name], separators=(comma, colon)))
        elif member.name in dropped and leading:
            yield Edit(_skip(line, member.after_previous), _skip(line, member.end), "")
        elif member.name in dropped:
            yield Edit(member.after_previous, member.end, "")
        leading = leading and member.name in dropped
    names = {member.name for member in members}
    if added := {name: value for name, value in values.items() if name not in names and value is not None}:
        yield Edit(members[-1].end, members[-1].end, comma + json.dumps(added, separators=(comma, colon))[1:-1])


def _record_edits(line: str, old: Melody, new: Melody) -> Iterator[Edit]:
    credit = {"phrases_from": new.phrases_from, "model": new.model, "annotated_by": f"breathmark {VERSION}"}
    members = list(_members(line))
    starts = {member.name: member.start for member in members}
    if "pitch" in starts:
        outdated = old.phrase_ends is not None and (old.phrase_ends, old.model) != (new.phrase_ends, new.model)
        phrases = {"phrase_ends": new.phrase_ends, "verses": verse_list(new.verse_ends) or None}
        yield from _changes(line, members, phrases | credit, _ABOUT_OLD_PHRASES * outdated)
    else:
        ends = set(new.phrase_ends or ())
        features = list(_members(line, starts["features"]))
        yield from _changes(line, features, {"phrase_end": [n in ends for n in range(len(new))]})
        yield from _changes(line, members, credit)


def mark(source: Source, marks: Marks, options: ReadOptions) -> bytes:
    from breathmark.formats.jsonl import parse

    decoded = decode(source.data, options.encoding)
    lines = [(start, line) for start, line in zip(decoded.line_starts(), decoded.lines()) if line.strip()]
    # A record may name another file as its source, so a melody is traced to its line by what it holds.
    wanted = defaultdict(list)
    for melody in melodies_in(marks):
        wanted[melody.unphrased()].append(melody)
    holders = defaultdict(list)
    for (start, line), item in zip(lines, parse(source, options)):
        if isinstance(item, Melody):
            holders[item.unphrased()].append((start, line, item))
    edits = []
    for identity, marked in wanted.items():
        copies = holders[identity]
        if len(copies) > len(marked):
            copies.sort(key=lambda copy: copy[2].phrase_ends is not None)
        for (start, line, old), new in zip(copies, marked):
            edits += [Edit(start + e.start, start + e.end, e.text) for e in _record_edits(line, old, new)]
    return decoded.splice(edits)
