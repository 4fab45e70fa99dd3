"""A melody as a JSON record, and back again whole."""

import re
from collections.abc import Mapping
from fractions import Fraction
from operator import lt, sub
from typing import Any, get_args

from breathmark import limits
from breathmark.errors import ReadError
from breathmark.formats.jsonl.fields import NULL, TIMES, column, required, single, text, time_writer, times
from breathmark.music.bars import bar_ticks
from breathmark.music.melody import Author, ByVerse, Key, Melody, Sign, SignKind, Verse, sign_order
from breathmark.music.meter import is_meter
from breathmark.music.pitch import MODE_FIFTHS, parse_spelling
from breathmark.music.score import QUARTER, Time, common_unit

FORMAT = 1
_MOST_EVIDENCE = 10**9
_TONIC = re.compile(r"[A-G](#{0,2}|b{0,2})")


def verse_list(verses: ByVerse, name: str = "phrase_ends") -> list[dict[str, Any]]:
    return [{"verse": number, name: notes} for number, notes in verses.items()]


def to_record(melody: Melody) -> dict[str, Any]:
    """The fields of docs/json.md. Those that would be empty are left out, except for the basic ones."""
    quarters = time_writer(melody.ticks_per_quarter)
    optional = {
        "model": melody.model,
        "piece": melody.piece,
        "part_number": melody.part_number,
        "part_confidence": melody.part_confidence,
        "part_reason": melody.part_reason,
        "spelling": melody.spelling,
        "word_end": melody.word_end,
        "verse": melody.verse,
        "verse_words": melody.verses and [verse._asdict() for verse in melody.verses],
        "verses": melody.verse_ends and verse_list(melody.verse_ends),
        "verse_breaths": melody.verse_breaths and verse_list(melody.verse_breaths, "breaths"),
        "keys": [key._asdict() for key in melody.keys],
        "signs": [{"onset": quarters(tick), "kind": kind, "passes": passes} for tick, kind, passes in melody.signs],
        "final_rest": melody.final_rest_ticks and quarters(melody.final_rest_ticks),
        "tempo": melody.tempo,
        "seconds": melody.seconds,
        "end_seconds": melody.end_seconds,
        "performed": melody.performed,
        "meter_inferred": melody.meter_inferred,
        "fermatas": melody.fermatas,
        "breaths": melody.breaths,
        "evidence": dict(melody.evidence),
        "place": melody.place,
    }
    return {
        "format": FORMAT,
        "id": melody.id,
        "source": melody.source,
        "title": melody.title,
        "part": melody.part,
        "start": str(melody.start),
        "bar": melody.bar,
        "pitch": melody.pitch,
        "onset": list(map(quarters, melody.onset_ticks)),
        "duration": list(map(quarters, melody.duration_ticks)),
        "bar_position": list(map(quarters, melody.position_ticks)),
        "meter": melody.meter,
        "syllables": melody.syllables or (None,) * len(melody),
        "phrase_ends": melody.phrase_ends,
        "phrases_from": melody.phrases_from,
    } | {name: value for name, value in optional.items() if value}


def _notes(record: Mapping[str, Any]) -> tuple[tuple[int, ...], list[Time], list[Time]]:
    pitch = required(record, "pitch", None, int, float)
    if not pitch:
        raise ReadError("the melody has no notes")
    if not all(0 <= value <= 127 and value % 1 == 0 for value in set(pitch)):
        raise ReadError("pitch must hold whole MIDI numbers, 0 to 127")
    onsets = times(required(record, "onset", len(pitch), *TIMES), "onset")
    durations = times(required(record, "duration", len(pitch), *TIMES), "duration")
    if not all(map(lt, onsets, onsets[1:])):
        note = next(index for index in range(1, len(pitch)) if onsets[index] <= onsets[index - 1])
        raise ReadError(f"onsets must rise, but that at index {note} does not")
    if min(durations) <= 0:
        raise ReadError(f"the duration at index {durations.index(min(durations))} is not above 0")
    clipped = [length if length < gap else gap for length, gap in zip(durations, map(sub, onsets[1:], onsets))]
    return tuple(map(int, pitch)), onsets, [*clipped, durations[-1]]


def _metre(record: Mapping[str, Any], onsets: list[Time]) -> tuple[tuple[str | None, ...], list[Time | None]]:
    count = len(onsets)
    if isinstance(record.get("meter"), str):
        meters = (record["meter"],) * count
    else:
        meters = column(record, "meter", count, str, NULL) or (None,) * count
    for meter in set(meters):
        if meter is not None and not is_meter(meter):
            raise ReadError(f"meter holds {meter[:30]!r} where a time signature such as 3/4 is expected")
    written = column(record, "bar_position", count, *TIMES, NULL)
    if written is None:
        # With a metre alone, time 0 is a barline.
        return meters, [onset % bar_ticks(meter) if meter else None for onset, meter in zip(onsets, meters)]
    return meters, times(written, "bar_position")


def _marked_notes(record: Mapping[str, Any], name: str, count: int) -> tuple[int, ...] | None:
    notes = column(record, name, None, int)
    if notes and not 0 <= min(notes) <= max(notes) < count:
        raise ReadError(f"{name} must hold note indices from 0" + f" to {count - 1}" * (count < limits.NOTES))
    return None if notes is None else tuple(sorted(set(notes)))


def _verse_number(record: Mapping[str, Any]) -> int | None:
    number: int | None = single(record, "verse", int)
    if number is not None and not 1 <= number <= limits.VERSES:
        raise ReadError(f"verse must be a number from 1 to {limits.VERSES}")
    return number


def _by_verse(record: Mapping[str, Any], field: str, name: str, count: int) -> dict[int, tuple[int, ...]]:
    verses = {_verse_number(each): _marked_notes(each, name, count) for each in column(record, field, None, dict) or ()}
    if None in (*verses, *verses.values()):
        raise ReadError(f"each of {field} needs a verse and its {name}")
    return dict(sorted(verses.items()))  # type: ignore[arg-type]


def verse_ends_in(record: Mapping[str, Any], count: int = limits.NOTES) -> dict[int, tuple[int, ...]]:
    """The ends of each verse, if they are listed. For the verse that the record shows, its ``phrase_ends`` hold."""
    verses, own = _by_verse(record, "verses", "phrase_ends", count), _marked_notes(record, "phrase_ends", count)
    return dict(sorted((verses | {_verse_number(record) or 1: own}).items())) if verses and own is not None else verses


def _phrases(record: Mapping[str, Any], count: int) -> dict[str, Any]:
    ends = _marked_notes(record, "phrase_ends", count)
    if not ends:
        return {}
    author = single(record, "phrases_from", str) or "file"
    if author not in get_args(Author):
        raise ReadError("phrases_from must be file, user or model")
    verses = verse_ends_in(record, count) if "verses" in record else {}
    return {
        "verse_ends": {number: tuple(sorted({*own, count - 1})) for number, own in verses.items()},
        "phrase_ends": ends if ends[-1] == count - 1 else (*ends, count - 1),
        "phrases_from": author,
        "model": single(record, "model", str) if author == "model" else None,
    }


def _evidence(evidence: Mapping[str, Any], name: str, count: int) -> tuple[int, ...]:
    values: tuple[int, ...] = required(evidence, name, count, int)
    limits.check(max(max(values), -min(values)), _MOST_EVIDENCE, f"as a value of the evidence {name!r}")
    return values


def _keys(record: Mapping[str, Any], count: int) -> tuple[Key, ...]:
    keys = [
        Key(
            single(key, "note", int) or 0,
            single(key, "fifths", int),
            *(single(key, n, str) for n in Key._fields[2:]),
        )
        for key in column(record, "keys", None, dict) or ()
    ]
    for note, fifths, tonic, mode in keys:
        known = (tonic is None or _TONIC.fullmatch(tonic)) and (mode is None or mode in MODE_FIFTHS)
        if not (known and 0 <= note < count and abs(fifths or 0) <= 21):
            raise ReadError("keys holds an unknown note, signature, tonic or mode")
    return tuple(sorted(keys, key=lambda key: key.note))


def _signs(record: Mapping[str, Any], origin: Time) -> list[tuple[Time, SignKind, tuple[int, ...]]]:
    signs = []
    for sign in column(record, "signs", None, dict) or ():
        if sign.get("kind") not in get_args(SignKind) or sign.get("onset") is None:
            raise ReadError(f"each of signs needs an onset and a kind ({', '.join(get_args(SignKind))})")
        time = times([sign["onset"]], "signs")[0] - origin
        signs.append((time, sign["kind"], column(sign, "passes", None, int) or ()))
    return sorted(signs, key=sign_order)


def _spelling(record: Mapping[str, Any], count: int) -> tuple[str, ...] | None:
    spelling: tuple[str, ...] | None = column(record, "spelling", count, str)
    try:
        for name in set(spelling or ()):
            parse_spelling(name)
    except ValueError as error:
        raise ReadError(f"spelling: {error}") from None
    return spelling


def _lyrics(record: Mapping[str, Any], count: int) -> dict[str, Any]:
    syllables = column(record, "syllables", count, str, NULL)
    if not syllables or not any(syllables):
        return {}
    word_end = column(record, "word_end", count, bool, NULL)
    return {
        "syllables": tuple(syllable or None for syllable in syllables),
        "word_end": word_end and tuple(map(bool, word_end)),
    }


def _verses(record: Mapping[str, Any], count: int) -> dict[str, Any]:
    verses: list[Verse] = []
    for verse in column(record, "verse_words", None, dict) or ():
        limits.check(len(verses) + 1, limits.VERSES, "verses")
        words = _lyrics(verse, count)
        verses.append(Verse(words.get("syllables") or (None,) * count, words.get("word_end") or (bool(words),) * count))
    breaths = _by_verse(record, "verse_breaths", "breaths", count)
    return {"verses": tuple(verses), "verse": _verse_number(record), "verse_breaths": breaths}


def from_record(record: Mapping[str, Any], *, id: str = "melody", source: str | None = None, piece: int = 0) -> Melody:
    """Check a record and make its melody. Only pitch, onset and duration are required."""
    if (single(record, "format", int) or FORMAT) > FORMAT:
        raise ReadError(f"the record has format {record['format']}, which needs a newer breathmark")
    pitch, onsets, durations = _notes(record)
    count = len(pitch)
    meters, positions = _metre(record, onsets)
    origin = onsets[0]
    onsets = [onset - origin for onset in onsets]
    limits.check((onsets[-1] + durations[-1]) // QUARTER, limits.QUARTERS, "quarter notes in a melody")
    signs = _signs(record, origin)
    start, final_rest = times([single(record, name, *TIMES) or 0 for name in ("start", "final_rest")], "a time")
    unit = common_unit([*onsets, *durations, *filter(None, positions), *(s[0] for s in signs), final_rest], QUARTER)
    bars = column(record, "bar", count, str, int, NULL) or (None,) * count
    places = column(record, "place", count, list, tuple)
    tempo = single(record, "tempo", float, int)
    evidence = single(record, "evidence", dict) or {}
    own_source = single(record, "source", str)
    return Melody(
        pitch=pitch,
        onset_ticks=tuple([time // unit for time in onsets]),
        duration_ticks=tuple([time // unit for time in durations]),
        position_ticks=tuple([None if time is None else time // unit for time in positions]),
        ticks_per_quarter=QUARTER // unit,
        meter=meters,
        bar=tuple([None if bar is None else str(bar) for bar in bars]),
        spelling=_spelling(record, count),
        keys=_keys(record, count),
        signs=tuple(Sign(time // unit, kind, passes) for time, kind, passes in signs),
        final_rest_ticks=max(final_rest // unit, 0),
        tempo=float(tempo) if tempo and tempo > 0 else None,
        seconds=column(record, "seconds", count, float, int),
        end_seconds=column(record, "end_seconds", count, float, int),
        performed=bool(single(record, "performed", bool)),
        meter_inferred=bool(single(record, "meter_inferred", bool)),
        evidence={name: _evidence(evidence, name, count) for name in evidence},
        fermatas=_marked_notes(record, "fermatas", count) or (),
        breaths=_marked_notes(record, "breaths", count) or (),
        id=text(record, "id") or id,
        source=own_source or source,
        piece=single(record, "piece", int) or (0 if own_source else piece),
        title=text(record, "title"),
        part=text(record, "part"),
        part_number=text(record, "part_number"),
        part_confidence=single(record, "part_confidence", float, int),
        part_reason=text(record, "part_reason"),
        start=Fraction(start + origin, QUARTER),
        place=places and tuple(map(tuple, places)),
        **_lyrics(record, count),
        **(_verses(record, count) if record.keys() & {"verse_words", "verse_breaths"} else {}),
        **_phrases(record, count),
    )
