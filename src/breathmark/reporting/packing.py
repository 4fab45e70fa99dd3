"""A sheet as the page's script reads it: a row for the table, and a packet that is opened on demand."""

import base64
import gzip
import hashlib
import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import PurePath
from typing import Any

from breathmark.display import counted
from breathmark.formats.jsonl import to_record
from breathmark.music.key import key_of
from breathmark.music.melody import Melody
from breathmark.patterns.form import Relation
from breathmark.reporting.sheet import Phrasing, Sheet
from breathmark.reporting.spelling import written_pitches

_MOST_RELATIVES = 24
_USUAL_TEMPO = 100
_ACCIDENTALS = {-2: "♭♭", -1: "♭", 0: "", 1: "♯", 2: "♯♯"}


@dataclass
class Entry:
    melody: Melody
    row: dict[str, Any]
    packet: bytes
    glyphs: dict[str, str]
    roll: bool
    lanes: bytes | None  # its piece's voices, packed


def script_json(data: object) -> bytes:
    """JSON that can stand inside a script element, whatever text it holds."""
    return json.dumps(data, separators=(",", ":")).replace("<", "\\u003c").encode()


def packed(data: object) -> bytes:
    return base64.b64encode(gzip.compress(json.dumps(data, separators=(",", ":")).encode(), 6, mtime=0))


def storage_key(melody: Melody) -> str:
    """What a browser keeps corrections under: they are for these notes of this file, and no others."""
    identity = [melody.source, melody.id, melody.piece, melody.part_number]
    notes = [melody.pitch, melody.onset_ticks, melody.duration_ticks, melody.ticks_per_quarter]
    return hashlib.sha256(json.dumps([identity, notes]).encode()).hexdigest()[:32]


def facts_of(melody: Melody) -> list[str]:
    key = key_of(melody)
    tonic = key.tonic or ""
    name = f"{tonic[0]}{tonic[1:].replace('b', '♭').replace('#', '♯')} {key.mode}"
    meters = list(filter(None, dict.fromkeys(melody.meter)))
    return [
        name if melody.key and melody.key.tonic else f"probably {name}",
        ", ".join(meters[:4]) + " …" * (len(meters) > 4) or "no metre",
        counted(len(melody), "note"),
    ]


def part_name(melody: Melody) -> str:
    """The part's name, or nothing for the unnamed top one."""
    if melody.part == melody.part_number:
        return "" if melody.part in (None, "1") else f"Part {melody.part}"
    return melody.part or ""


def _times(melody: Melody) -> list[list[float]]:
    """Each note's start and length in seconds."""
    tick = 60 / min(max(melody.tempo or _USUAL_TEMPO, 10), 1000) / melody.ticks_per_quarter
    onsets, seconds = melody.onset_ticks, melody.seconds
    if not seconds or any(after <= before for before, after in pairwise(seconds)):
        seconds = tuple(onset * tick for onset in onsets)
    ticks = [(seconds[n + 1] - seconds[n]) / (onsets[n + 1] - onsets[n]) for n in range(len(melody) - 1)]
    ticks.append(ticks[-1] if ticks else tick)
    return [
        [round(start - seconds[0], 3), round(length * tick, 3)]
        for start, length, tick in zip(seconds, melody.duration_ticks, ticks)
    ]


def _closest(relations: list[Relation]) -> Iterator[Relation]:
    """Each phrase's likest relatives; a long and repetitive piece has very many."""
    counts: Counter[int] = Counter()
    for relation in sorted(relations, key=lambda r: (-r.similarity, r.target - r.source)):
        if min(counts[relation.source], counts[relation.target]) < _MOST_RELATIVES:
            counts.update((relation.source, relation.target))
            yield relation


def _phrasing(phrasing: Phrasing) -> dict[str, Any]:
    spans = phrasing.melody.spans
    relations = [
        # Counted from each phrase's start, the matching notes of most pairs are alike, and pack well.
        [
            source,
            target,
            change.wording,
            round(similarity, 2),
            [(a - spans[source][0], b - spans[target][0]) for a, b in notes],
        ]
        for source, target, change, similarity, notes in _closest(phrasing.form.relations if phrasing.form else [])
    ]
    return {
        "model": phrasing.found and phrasing.melody.model,
        "credit": phrasing.credit,
        "ends": phrasing.melody.phrase_ends,
        "letters": phrasing.letters,
        "colours": phrasing.colours,
        "relations": relations,
        "reasons": phrasing.reasons,
        "probability": phrasing.found and phrasing.found.probability.round(2).tolist(),
    }


def entry_of(sheet: Sheet, lanes: bytes | None) -> Entry:
    melody, strip = sheet.melody, sheet.strip
    found = next(phrasing.found for phrasing in sheet.phrasings if phrasing.found)
    marked = sheet.phrasings[0].found is None
    row = {
        "key": storage_key(melody),
        "title": melody.title or melody.id,
        "part": part_name(melody),
        "id": melody.id,
        "file": PurePath(melody.source or "").name,
        "form": " ".join(sheet.phrasings[0].letters).strip(),
        "ends": melody.phrase_ends,
        "doubt": round(found.doubt, 2),
        "differences": len(set(melody.phrase_ends or ()) ^ set(found.phrase_ends)) if marked else None,
    }
    pitches = written_pitches(melody)
    packet = {
        "record": to_record(melody),
        "facts": facts_of(melody),
        "names": [f"{letter}{_ACCIDENTALS[alter]}{octave}" for letter, alter, octave in pitches],
        "times": _times(melody),
        "phrasings": list(map(_phrasing, sheet.phrasings)),
        "strip": {
            "slices": [(s.left, s.right, s.top, s.cost, s.head, s.marks) for s in strip.slices],
            **{name: getattr(strip, name) for name in ("notes", "heads", "rules", "bottom", "spans", "roll")},
        },
    }
    return Entry(melody, row, packed(packet), strip.glyphs, strip.roll is not None, lanes)
