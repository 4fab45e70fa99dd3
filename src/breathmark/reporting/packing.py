"""A sheet as the page's script reads it: a row for the table, and a packet that is opened on demand.

Times are quarters from the start of the score.
"""

import base64
import gzip
import hashlib
import json
from collections import Counter
from collections.abc import Iterator
from pathlib import PurePath
from typing import Any, NamedTuple

import numpy as np
import orjson

from breathmark.analysis import Analysis
from breathmark.display import counted
from breathmark.formats.jsonl import to_record
from breathmark.music.heads import heads_of
from breathmark.music.heard import forks_of, whole_phrases
from breathmark.music.key import key_of
from breathmark.music.melody import Melody
from breathmark.music.pitch import MAJOR_MODES
from breathmark.music.playing import bar_ticks_at
from breathmark.patterns.form.relations import MOST_RELATIVES, Relation
from breathmark.reporting.engraving.shapes import glyphs_in
from breathmark.reporting.engraving.spelling import written_pitches
from breathmark.reporting.engraving.strip import Strip
from breathmark.reporting.sheet import Phrasing, Sheet

_ACCIDENTALS = {-2: "♭♭", -1: "♭", 0: "", 1: "♯", 2: "♯♯"}


class Packet(NamedTuple):
    text: bytes  # compressed JSON, in Base64
    glyphs: frozenset[str]  # that its drawings use


def packed(data: dict[str, Any]) -> Packet:
    text = orjson.dumps(data, default=tuple, option=orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS)
    return Packet(base64.b64encode(gzip.compress(text, 4, mtime=0)), frozenset(glyphs_in(text.decode())))


def piece_key(analysis: Analysis) -> str:
    """What a browser keeps a piece's labels under."""
    score, heads = analysis.score, heads_of(analysis.score.voices)
    identity = json.dumps([score.source, score.id, score.piece]).encode()
    return hashlib.sha256(identity + np.array([heads.onset, heads.pitch], "<i8").tobytes()).hexdigest()[:32]


def storage_key(melody: Melody) -> str:
    """What a browser keeps corrections under: they are for these notes of this file, and no others."""
    identity = [melody.source, melody.id, melody.piece, melody.part_number]
    notes = [melody.pitch, melody.onset_ticks, melody.duration_ticks, melody.ticks_per_quarter]
    return hashlib.sha256(json.dumps([identity, notes]).encode()).hexdigest()[:32]


def _key_name(name: str) -> str:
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
    name = _key_name(f"{key.tonic} {key.mode}")
    meters = list(filter(None, dict.fromkeys(melody.meter)))
    meter = ", ".join(meters[:4]) + " …" * (len(meters) > 4)
    return [
        part,
        name if melody.key and melody.key.tonic else f"probably {name}",
        "probably " * melody.meter_inferred + meter if meter else "no metre",
        counted(len(melody), "note"),
    ]


def times_of(melody: Melody) -> list[list[float]]:
    """The notes' starts, and their ends."""
    onsets = np.array(melody.onset_ticks, float)
    edges = np.array([onsets, onsets + np.array(melody.duration_ticks, float)])
    return (float(melody.start) + edges / melody.ticks_per_quarter).round(6).tolist()


def _closest(relations: list[Relation]) -> Iterator[Relation]:
    """Each phrase's likest relatives; a long and repetitive piece has very many."""
    counts: Counter[int] = Counter()
    for relation in sorted(relations, key=lambda r: (-r.similarity, r.target - r.source)):
        if min(counts[relation.source], counts[relation.target]) < MOST_RELATIVES:
            counts.update((relation.source, relation.target))
            yield relation


def _forks(melody: Melody) -> Iterator[dict[str, Any]]:
    """With the limits that `whole_phrases` sets, as notes."""
    onsets, notes = melody.onset_ticks, range(len(melody))
    for before, first, since, left, start, ending in forks_of(melody):
        yield {
            "before": before,
            "first": first,
            "since": min(melody.note_before(since) + 1, before),
            "upbeat": next(n for n in notes if start - onsets[n] <= bar_ticks_at(melody, n)),
            "inside": melody.note_before(2 * start - left),
            "reach": max(n for n in notes if onsets[n] - start < start - left + bar_ticks_at(melody, n)),
            "times": ending
            and [float(melody.start) + tick / melody.ticks_per_quarter for tick in (since, left, start)],
        }


def phrasing_fields(phrasing: Phrasing) -> dict[str, Any]:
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
    return {
        "ends": melody.phrase_ends or (),
        "letters": phrasing.letters,
        "verses": {str(verse): ends for verse, ends in melody.verse_ends.items()} or None,
        "staggered": list(phrasing.found.out_of_breath) if phrasing.found else [],
        "model": phrasing.found and melody.model,
        "credit": phrasing.credit,
        "relations": relations,
        "reasons": [list(map(tuple, reasons)) for reasons in phrasing.reasons],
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
        {"name": name, "coarse": n < usual, "ends": ends, "letters": letters}
        for n, (name, ends, letters) in enumerate(rows)
    ]


def row_of(sheet: Sheet, source: str | None, among_others: bool) -> dict[str, Any]:
    """``source`` is the path that the page may show."""
    melody = sheet.melody
    found = next(phrasing.found for phrasing in sheet.phrasings if phrasing.found)
    marked_by = None if sheet.phrasings[0].found else melody.phrases_from
    return {
        "key": storage_key(melody),
        "title": melody.title or melody.id,
        "part": part_name(melody, among_others),
        "partNumber": melody.part_number or melody.part,
        "partChance": melody.part_confidence and round(min(melody.part_confidence, 0.99), 2),
        "id": melody.id,
        "file": PurePath(source or "").name,
        "form": " ".join(sheet.phrasings[0].letters).strip(),
        "ends": melody.phrase_ends,
        "phrases": sum(phrase.completes is None for phrase in whole_phrases(melody)),
        "markedBy": marked_by,
        "doubt": 0 if marked_by == "user" else round(found.doubt, 2),
        "differences": len(set(melody.phrase_ends or ()) ^ set(found.phrase_ends)) if marked_by else None,
    }


def strip_fields(strip: Strip) -> dict[str, Any]:
    slices = [(s.time, s.left, s.right, s.top, s.cost, s.head, s.marks) for s in strip.slices]
    names = "heads", "rules", "bottom", "end", "spans", "words", "roll"
    return {"slices": slices, **{name: getattr(strip, name) for name in names}}


def melody_fields(sheet: Sheet, source: str | None, part: str) -> dict[str, Any]:
    """All but its drawings."""
    melody, key = sheet.melody, key_of(sheet.melody)
    return {
        "record": to_record(melody) | {"source": source},
        "facts": _facts(melody, part),
        "key": f"{key.tonic} {'major' if key.mode in MAJOR_MODES else 'minor'}",
        "names": [f"{letter}{_ACCIDENTALS[alter]}{octave}" for letter, alter, octave in written_pitches(melody)],
        "times": times_of(melody),
        "forks": list(_forks(melody)),
        "phrasings": list(map(phrasing_fields, sheet.phrasings)),
        "levels": _levels(sheet),
    }
