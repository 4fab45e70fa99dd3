"""Ties, slurs, phrases, jumps and the other signs that point at notes by id or by time stamp."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from breathmark.formats.directions import Direction, jump_named, symbol_words
from breathmark.formats.mei import values
from breathmark.formats.mei.edition import Node
from breathmark.formats.mei.layers import Context, Spot
from breathmark.formats.mei.staves import Head, Layer, Staff, onset_of
from breathmark.formats.signatures import sounding_pitch
from breathmark.formats.slurs import mark_slur
from breathmark.formats.xmltree import Element, text_of
from breathmark.music.score import BREATH, FERMATA, PHRASE_END, TIE, TRILL, Time, ticks, tie_marks

_MARKS = {"fermata": FERMATA, "breath": BREATH, "caesura": BREATH, "trill": TRILL}
_DIRECTIONS = ("repeatMark", "dir", "reh", "tempo")
CONTROLS = ("tie", "slur", "octave", "phrase", *_MARKS, *_DIRECTIONS)
_REPEAT_MARKS = {"daCapo": "D.C.", "dalSegno": "D.S.", "segno": "Segno", "coda": "Coda", "fine": "Fine"}
_STAMP = re.compile(r"(?:([0-9]{1,6})m\s*\+\s*)?(.*)", re.DOTALL)
_VOICE_TYPE = re.compile(r"\bvoice-([1-9])\b")
_OCTAVES = {"8": 1, "15": 2, "22": 3}


class Phrase(NamedTuple):
    element: Element
    first: Head | None
    last: Head
    layer: Layer
    voice: int | None  # whose it is, where two voices share the layer's chords


def stamp_time(score: Context, staff: Staff, bar: int, stamp: str | None) -> Time | None:
    """The time of a stamp such as ``2.5`` or ``1m+3``, counted from a bar."""
    match = _STAMP.fullmatch(stamp or "")
    beats = values.decimal(match[2]) if match else None
    if match is None or beats is None:
        return None
    start = score.bar_starts[min(bar + int(match[1] or 0), len(score.bar_starts) - 1)]
    return start + (ticks((beats - 1) * staff.beat_at(start)) if beats > 1 else 0)


def staves_of(score: Context, node: Node) -> list[Staff]:
    known = score.staves.by_number
    numbers = node.attributes.get("staff", "").split() or list(known)[:1]
    return [known[number] for number in numbers if number in known]


def _spots(score: Context, node: Node, bar: int, *, end: bool) -> list[Spot]:
    """Where a control event starts or ends: at the element that it names, or in each layer that it may be for."""
    attributes = node.attributes
    target = score.edition.target(attributes.get("endid" if end else "startid"))
    if target is not None:
        return [score.spots[target]] if target in score.spots else []
    spots = []
    for staff in staves_of(score, node):
        time = stamp_time(score, staff, bar, attributes.get("tstamp2" if end else "tstamp"))
        names = attributes.get("layer", "").split() or sorted(staff.layers)
        for layer in (staff.layers[name] for name in names if name in staff.layers):
            if time is not None:
                heads = layer.between(time - values.STAMP_ERROR, time + values.STAMP_ERROR)
                heads = [head for head in heads if onset_of(head) == onset_of(heads[0])]
                spots.append(Spot(layer, onset_of(heads[0]) if heads else time, heads))
    return spots


def _at_or_before(spot: Spot) -> Head | None:
    return spot.heads[0] if spot.heads else spot.layer.before(spot.onset)


def _at_or_after(spot: Spot) -> Head | None:
    index = spot.layer.index_at(spot.onset)
    return spot.layer.heads[index] if index < len(spot.layer.heads) else None


def _tie(starts: list[Spot], ends: list[Spot], marks: int) -> None:
    """A tie may lack either end. The notes that it can join are those with the same name at the other."""
    heads = [head for spot in starts for head in spot.heads]
    if not starts and ends and (previous := ends[0].layer.before(ends[0].onset)):
        layer = ends[0].layer
        heads = layer.heads[layer.index_at(onset_of(previous)) : layer.index_at(ends[0].onset)]
    names = {(head.letter, head.octave) for spot in ends for head in spot.heads}
    for head in heads:
        if not names or (head.letter, head.octave) in names or (starts and len(heads) == 1):
            head.note.marks |= marks


def _slur(starts: list[Spot], ends: list[Spot]) -> None:
    for start in starts[:1] if len(starts) == 1 else [spot for spot in starts if spot.heads][:1]:
        last = next((_at_or_before(end) for end in ends if end.layer is start.layer), None)
        if last and (first := _at_or_after(start)):
            mark_slur(first.note, last.note)


def _direction(score: Context, node: Node, bar: int) -> None:
    glyphs = (symbol_words(symbol.get("glyph.name")) for symbol in node.content.iter("{*}symbol"))
    words = " ".join([text_of(node.content), *glyphs])
    words = words if jump_named(words) else _REPEAT_MARKS.get(node.attributes.get("func", ""), words)
    start = score.bar_starts[bar]
    time = next((spot.onset for spot in _spots(score, node, bar, end=False)), start)
    score.directions.append(Direction(time, words, time > start, is_mark=node.name == "reh"))


def _mark(score: Context, node: Node, bar: int) -> None:
    spots = _spots(score, node, bar, end=False)
    for spot in spots:
        # What is placed on the right barline is not on the first note of the next bar.
        on_barline = "startid" not in node.attributes and bar + 1 < len(score.bar_starts)
        on_barline = on_barline and spot.onset >= score.bar_starts[bar + 1]
        head = spot.layer.before(score.bar_starts[bar + 1]) if on_barline else _at_or_before(spot)
        if head is None or (node.name == "trill" and not spot.heads):
            continue
        # A layer that fell silent in an earlier bar has no share in a mark placed by time.
        if len(spots) == 1 or onset_of(head) >= score.bar_starts[bar]:
            head.note.marks |= _MARKS[node.name]
            if node.name == "breath" and not node.copied:
                score.breaths[head] = node.element


def _shift_octaves(score: Context, node: Node, starts: list[Spot], ends: list[Spot]) -> None:
    if not starts or not ends:
        return
    shift = _OCTAVES.get(node.attributes.get("dis", ""), 0) * (-1 if node.attributes.get("dis.place") == "below" else 1)
    names = node.attributes.get("layer", "").split()
    for staff in staves_of(score, node) if "staff" in node.attributes else [starts[0].layer.staff]:
        for layer in staff.layers.values():
            heads = layer.between(starts[0].onset, ends[0].onset)
            score.edition.count_copies(len(heads), node.element)
            for head in heads:
                if head.shift is None and (not names or layer.name in names):
                    head.shift = shift


def _phrase(node: Node, starts: list[Spot], ends: list[Spot]) -> Phrase | None:
    # By time alone, a phrase is for the layer that it starts in, or else the first that has a note there.
    start = next((spot for spot in starts if spot.heads), starts[0] if starts else None)
    end = next((spot for spot in ends if start and spot.layer is start.layer), ends[0] if ends else None)
    last = _at_or_before(end) if end else None
    if end is None or last is None:
        return None
    voice = _VOICE_TYPE.search(node.attributes.get("type", ""))
    first = _at_or_after(start) if start else None
    if start and start.layer is not end.layer and not voice:
        # One that crosses to another layer is a phrase of the layer that it began in.
        last = start.layer.before(onset_of(last) + 1) or last
    return Phrase(node.element, first, last, (start or end).layer, int(voice[1]) if voice else None)


def _mark_phrases(phrases: Sequence[Phrase]) -> None:
    """A phrase's start also ends what came before, unless that runs on into the same note."""
    plain = [phrase for phrase in phrases if phrase.voice is None]
    elided = {(phrase.layer, onset_of(phrase.last)) for phrase in plain if phrase.first is not phrase.last}
    for phrase in plain:
        phrase.last.note.marks |= PHRASE_END
        if phrase.first and (phrase.layer, onset_of(phrase.first)) not in elided:
            previous = phrase.layer.before(onset_of(phrase.first))
            if previous:
                previous.note.marks |= PHRASE_END


def apply_controls(score: Context, controls: Sequence[tuple[Node, int]]) -> list[Phrase]:
    """Mark the notes as these events, each with its bar, say. Returns the phrases among them."""
    phrases: list[Phrase] = []
    for node, bar in controls:
        if node.name in _MARKS or node.name in _DIRECTIONS:
            (_mark if node.name in _MARKS else _direction)(score, node, bar)
            continue
        starts, ends = _spots(score, node, bar, end=False), _spots(score, node, bar, end=True)
        if node.name == "tie":
            _tie(starts, ends, tie_marks(node.attributes.get("lform")))
        elif node.name == "slur":
            _slur(starts, ends)
        elif node.name == "octave":
            _shift_octaves(score, node, starts, ends)
        else:
            phrases += filter(None, [_phrase(node, starts, ends)])
    _mark_phrases(phrases)
    return phrases


def resolve_pitches(staff: Staff) -> None:
    """Without a stated alteration, a note is read as on the page: by its tie, its bar's accidentals, or the key."""
    bar_start: Time = 0
    carried: dict[tuple[str, int], int] = {}
    tied: dict[tuple[tuple[str, int], Time], int] = {}
    for head in sorted(staff.heads, key=onset_of):
        note, name = head.note, (head.letter, head.octave)
        if head.bar_start != bar_start:
            bar_start, carried = head.bar_start, {}
        if head.written is not None:
            carried[name] = head.written
        alter = head.written if head.sounded is None else head.sounded
        if alter is None:
            alter = tied.get((name, note.onset), carried.get(name, head.keyed))
        if note.marks & TIE:
            tied[name, note.onset + note.duration] = alter
        octave = head.octave + (head.shift or 0)
        note.pitch, note.spelling = sounding_pitch(head.letter, alter, octave, head.transposition)
