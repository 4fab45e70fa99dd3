"""A sheet as the page's script reads it: a row for the table, and a packet that is opened on demand."""

import base64
import gzip
import hashlib
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

import numpy as np

from breathmark.display import counted
from breathmark.formats.jsonl import to_record
from breathmark.music.heard import whole_phrases
from breathmark.music.key import key_of
from breathmark.music.melody import Melody
from breathmark.outline import Outline
from breathmark.outline.result import THEMES
from breathmark.patterns.compare.passage import Line
from breathmark.patterns.compare.table import Stretches, tabulate
from breathmark.patterns.form.relations import MOST_RELATIVES, Relation
from breathmark.reporting.clock import Clock
from breathmark.reporting.sheet import Phrasing, Sheet, colours_of
from breathmark.reporting.spelling import written_pitches

_ACCIDENTALS = {-2: "♭♭", -1: "♭", 0: "", 1: "♯", 2: "♯♯"}


@dataclass
class Entry:
    row: dict[str, Any]
    packet: bytes
    glyphs: dict[str, str]
    roll: bool
    piece: bytes | None  # the rest of its score, packed
    tune: Stretches


def packed(data: dict[str, Any]) -> bytes:
    return base64.b64encode(gzip.compress(json.dumps(data, separators=(",", ":")).encode(), 6, mtime=0))


def storage_key(melody: Melody) -> str:
    """What a browser keeps corrections under: they are for these notes of this file, and no others."""
    identity = [melody.source, melody.id, melody.piece, melody.part_number]
    notes = [melody.pitch, melody.onset_ticks, melody.duration_ticks, melody.ticks_per_quarter]
    return hashlib.sha256(json.dumps([identity, notes]).encode()).hexdigest()[:32]


def key_name(name: str) -> str:
    """A name such as ``Bb major``, with a true flat or sharp."""
    tonic, _, mode = name.partition(" ")
    return f"{tonic[0]}{tonic[1:].replace('b', '♭').replace('#', '♯')} {mode}"


def part_name(melody: Melody, among_others: bool = False) -> str:
    """What ``--part`` takes, with a word before it if it opens with a number. A tune on its own needs neither."""
    if (melody.part or "").partition(" (")[0] != melody.part_number:
        return melody.part if melody.part and (among_others or melody.part != "Voice") else ""
    return f"Part {melody.part}" if melody.part and (among_others or melody.part != "1") else ""


def _facts(melody: Melody, part: str) -> list[str]:
    if melody.part_confidence is not None:
        reason = f" ({melody.part_reason})" if melody.part_reason else ""
        chance = min(melody.part_confidence, 0.99)
        part = f"{part or 'This part'}, taken for the melody with a chance of {chance:.0%}{reason}"
    key = key_of(melody)
    name = key_name(f"{key.tonic} {key.mode}")
    meters = list(filter(None, dict.fromkeys(melody.meter)))
    meter = ", ".join(meters[:4]) + " …" * (len(meters) > 4)
    return [
        part,
        name if melody.key and melody.key.tonic else f"probably {name}",
        "probably " * melody.meter_inferred + meter if meter else "no metre",
        counted(len(melody), "note"),
    ]


def times_of(melody: Melody, clock: Clock) -> list[list[float]]:
    """The notes' starts, and their ends."""
    onsets = np.array(melody.onset_ticks, float)
    edges = np.array([onsets, onsets + np.array(melody.duration_ticks, float)])
    return clock(float(melody.start) + edges / melody.ticks_per_quarter).tolist()


def _closest(relations: list[Relation]) -> Iterator[Relation]:
    """Each phrase's likest relatives; a long and repetitive piece has very many."""
    counts: Counter[int] = Counter()
    for relation in sorted(relations, key=lambda r: (-r.similarity, r.target - r.source)):
        if min(counts[relation.source], counts[relation.target]) < MOST_RELATIVES:
            counts.update((relation.source, relation.target))
            yield relation


def _lettered(melody: Melody, ends: Sequence[int], letters: Sequence[str]) -> dict[str, Any]:
    """A later ending has a lead: the phrase that it completes, and the first and last notes that they share.

    It has a start of its own if the earlier ending's upbeat is written before it.
    """
    wholes = list(enumerate(whole_phrases(melody, ends))) if melody.signs else []
    leads = [(index, w.completes, w.runs[0][0], w.runs[0][-1]) for index, w in wholes if w.completes is not None]
    starts = [(index, whole.first) for index, whole in wholes[1:] if whole.first > ends[index - 1] + 1]
    return {"ends": ends, "letters": letters, "colours": colours_of(letters), "leads": leads, "starts": starts}


def _phrasing(phrasing: Phrasing) -> dict[str, Any]:
    melody, spans = phrasing.melody, phrasing.melody.spans
    relations = [
        # Counted from each phrase's start, the matching notes of most pairs are alike, and pack well.
        [
            source,
            target,
            change.wording,
            round(similarity, 2),
            [(a - spans[source][0], b - spans[target][0]) for a, b in notes],
        ]
        for source, target, change, similarity, notes, _ in _closest(phrasing.form.relations if phrasing.form else [])
    ]
    return _lettered(melody, melody.phrase_ends or (), phrasing.letters) | {
        "model": phrasing.found and melody.model,
        "credit": phrasing.credit,
        "relations": relations,
        "reasons": phrasing.reasons,
        "probability": phrasing.found and phrasing.found.probability.round(2).tolist(),
    }


def _level_name(finer: int) -> str:
    """Of the level that lies so many below the usual phrases."""
    word = "Short" if finer > 0 else "Long"
    return ("Phrases", f"{word}er", f"{word}er still")[abs(finer)] if abs(finer) < 3 else f"{word}er by {abs(finer)}"


def _levels(sheet: Sheet) -> list[dict[str, Any]]:
    """The first model's levels, and the melody's own phrases if they are none of those."""
    own, melody = sheet.phrasings[0], sheet.melody
    guessed = next(phrasing for phrasing in sheet.phrasings if phrasing.levels)
    known = dict(zip(guessed.form.levels, guessed.form.level_letters)) if guessed.form else {}
    usual = sum(len(ends) < len(guessed.melody.spans) for ends in guessed.levels)
    rows = [(_level_name(n - usual), ends, known.get(ends, ("",) * len(ends))) for n, ends in enumerate(guessed.levels)]
    if melody.phrase_ends and melody.phrase_ends not in guessed.levels:
        rows.append(("As marked", melody.phrase_ends, own.letters))
    return [
        {"name": name, "coarse": n < usual} | _lettered(melody, ends, letters)
        for n, (name, ends, letters) in enumerate(rows)
    ]


def _outline_rows(outline: Outline, clock: Clock) -> list[dict[str, Any]]:
    """The rows of the map that stand above the phrases."""
    inner = [span for span in outline.spans if span.depth == 2 and span.name not in THEMES]
    rows = {"Form": outline.largest * (len(outline.largest) > 1), "Within": inner, "Themes": outline.themes}
    return [
        {
            "name": name,
            "spans": [
                {
                    **{field: getattr(span, field) for field in ("letter", "bars", "confidence", "evidence")},
                    **dict(zip(("start", "end"), clock([float(span.onset), float(span.end)]))),
                    "name": span.name and span.title,
                    "colour": colour,
                }
                for span, colour in zip(spans, colours_of([span.letter for span in spans]))
            ],
        }
        for name, spans in rows.items()
        if spans
    ]


def entry_of(sheet: Sheet, clock: Clock, source: str | None, piece: bytes | None, outline: Outline | None) -> Entry:
    """``source`` is the path that the page may show."""
    melody, strip = sheet.melody, sheet.strip
    found = next(phrasing.found for phrasing in sheet.phrasings if phrasing.found)
    marked_by = None if sheet.phrasings[0].found else melody.phrases_from
    phrasings = list(map(_phrasing, sheet.phrasings))
    part = part_name(melody, among_others=piece is not None)
    row = {
        "key": storage_key(melody),
        "title": melody.title or melody.id,
        "part": part,
        "partNumber": melody.part_number or melody.part,
        "id": melody.id,
        "file": PurePath(source or "").name,
        "form": " ".join(sheet.phrasings[0].letters).strip(),
        "ends": melody.phrase_ends,
        "phrases": len(melody.spans) - len(phrasings[0]["leads"]),
        "markedBy": marked_by,
        "doubt": 0 if marked_by == "user" else round(found.doubt, 2),
        "differences": len(set(melody.phrase_ends or ()) ^ set(found.phrase_ends)) if marked_by else None,
    }
    pitches = written_pitches(melody)
    packet = {
        "record": to_record(melody) | {"source": source},
        "facts": [*_facts(melody, part), outline and outline.title],
        "outline": _outline_rows(outline, clock) if outline else [],
        "names": [f"{letter}{_ACCIDENTALS[alter]}{octave}" for letter, alter, octave in pitches],
        "times": times_of(melody, clock),
        "phrasings": phrasings,
        "levels": _levels(sheet),
        "strip": {
            "slices": [(s.left, s.right, s.top, s.cost, s.head, s.marks) for s in strip.slices],
            **{name: getattr(strip, name) for name in ("notes", "heads", "rules", "bottom", "spans", "roll")},
        },
    }
    return Entry(row, packed(packet), strip.glyphs, strip.roll is not None, piece, tabulate([Line(melody)]))
