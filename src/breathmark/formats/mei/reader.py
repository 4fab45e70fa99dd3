"""From an MEI document to scores: one for each movement, in which each staff is a part."""

from collections.abc import Iterator
from dataclasses import replace
from operator import itemgetter
from typing import NamedTuple

from breathmark import limits
from breathmark.errors import ReadError
from breathmark.formats.directions import add_directions
from breathmark.formats.mei import values
from breathmark.formats.mei.controls import CONTROLS, Phrase, apply_controls, resolve_pitches, stamp_time, staves_of
from breathmark.formats.mei.edition import Edition, Node, attributes_of
from breathmark.formats.mei.layers import Context, LayerReader
from breathmark.formats.mei.staves import Layer, Staff, Staves, number_of
from breathmark.formats.mei.tuplets import Span
from breathmark.formats.signatures import passes_of
from breathmark.formats.verses import Verses
from breathmark.formats.xmltree import Element, line_of, name_of, own_comments, text_of
from breathmark.music.melody import SignKind
from breathmark.music.score import Part, Score, Time, Timeline
from breathmark.music.voices import top_down

_BARLINES: dict[str | None, tuple[SignKind, ...]] = {
    "rptstart": ("repeat_start",),
    "rptend": ("repeat_end",),
    "rptboth": ("repeat_end", "repeat_start"),
    **dict.fromkeys(("dbl", "end", "dblheavy"), ("double_bar",)),
}
_DIVISIONS = ("mei", "music", "group", "body", "mdiv")


class ScoreReader:
    """Reads a ``<score>``, or one ``<part>``."""

    def __init__(self, edition: Edition, node: Node, verses: Verses, inherited: list[Node]) -> None:
        self.score = Context(edition, Staves(edition), verses)
        self.measures: list[Node] = []  # of unmeasured music, the first staff of each stretch
        self.definitions: list[Node] = []
        self._timeline = Timeline()
        self._controls: list[tuple[Node, int]] = []
        self._now: Time = 0
        spans = node.element.iter("{*}tupletSpan")
        self._spans_in_layers = any(True for span in spans for _ in span.iterancestors("{*}staff"))
        children = edition.children(node)
        # A movement that defines nothing goes on as the one before.
        self._section(children if any(child.name == "scoreDef" for child in children) else inherited + children)
        self.phrases: list[Phrase] = apply_controls(self.score, self._controls)
        for staff in self.score.staves.by_number.values():
            resolve_pitches(staff)

    def _section(self, children: list[Node]) -> None:
        unmeasured: dict[str, Node] = {}
        for node in children:
            if unmeasured and node.name != "sb" and (node.name != "staff" or node.attributes.get("n") in unmeasured):
                self._unmeasured(unmeasured)
            if node.name == "measure":
                self._measure(node, self.score.edition.children(node))
            elif node.name == "staff":
                unmeasured[node.attributes.get("n", str(len(unmeasured) + 1))] = node
            elif node.name in ("scoreDef", "staffDef"):
                self.definitions.append(node)
                self.score.staves.define(node, self._now)
            elif node.name == "section":
                self._section(self.score.edition.children(node))
            elif node.name == "ending":
                passes = passes_of(node.attributes.get("n", "")) or passes_of(node.attributes.get("label", ""))
                self._timeline.signs.append((self._now, "ending", passes))
                self._section(self.score.edition.children(node))
                self._timeline.signs.append((self._now, "ending_end", ()))
        if unmeasured:
            self._unmeasured(unmeasured)

    def _unmeasured(self, staves: dict[str, Node]) -> None:
        nodes = list(staves.values())
        staves.clear()
        self._measure(replace(nodes[0], attributes={}), nodes)

    def _barline(self, form: str | None, time: Time) -> None:
        self._timeline.signs += [(time, kind, ()) for kind in _BARLINES.get(form, ())]
        if form in ("dotted", "dashed", "invis"):
            self._timeline.faint.append(time)

    def _layers(self, children: list[Node]) -> dict[Layer, Node | None]:
        """The layers of a measure. Of two staves with one number, the second is an ossia."""
        staves = self.score.staves
        layers: dict[Layer, Node | None] = {}
        seen = set()
        for position, node in enumerate((child for child in children if child.name == "staff"), 1):
            staff = staves.staff(number_of(node, position))
            if staff in seen:
                continue
            seen.add(staff)
            for child in self.score.edition.children(node):
                if child.name == "layer":
                    layer, spare = staff.layer(number_of(child, 1)), 0
                    while layer in layers:
                        layer = staff.layer(str(spare := spare + 1))
                    layers[layer] = child
                elif child.name == "staffDef":
                    staves.define(replace(child, attributes=child.attributes | {"n": staff.number}), self._now)
                else:
                    self._take_controls([child])
        for layer in self.score.repeating:
            layers.setdefault(layer)
        return layers

    def _take_controls(self, nodes: list[Node]) -> None:
        bar = len(self.score.bar_starts) - 1
        for node in nodes:
            if node.name in CONTROLS and not (node.copied and (node.name == "phrase" or "startid" in node.attributes)):
                self._controls.append((node, bar))

    def _expect_tuplet(self, node: Node) -> None:
        score, attributes = self.score, node.attributes
        members = attributes.get("plist", "").split() or [""]
        first = score.edition.target(attributes.get("startid") or members[0])
        last = score.edition.target(attributes.get("endid") or members[-1])
        start: Element | tuple[Layer, Time] | None = first
        until = None
        for staff in staves_of(score, node)[:1]:
            onset, until = (
                stamp_time(score, staff, len(score.bar_starts) - 1, attributes.get(name))
                for name in ("tstamp", "tstamp2")
            )
            if first is None and onset is not None:
                start = staff.layer(attributes.get("layer", "1")), onset
        # The span of an original holds in its copies.
        if start is not None and not (node.copied and first is not None):
            score.tuplets.expect(start, Span(values.ratio_of(attributes), last, until if last is None else None))

    def _measure(self, measure: Node, children: list[Node]) -> None:
        score, start = self.score, self._now
        score.bar_starts.append(start)
        self.measures.append(measure)
        if measure.name == "measure":
            self._timeline.barlines.append((start, measure.attributes.get("label") or measure.attributes.get("n")))
        if measure.attributes.get("type") in ("upbeat", "anacrusis", "pickup"):
            self._timeline.upbeats.append(start)
        for node in children:
            if node.name in ("staffDef", "scoreDef"):
                score.staves.define(node, start)
        layers = self._layers(children)
        self._take_controls(children)
        for node in children:
            if node.name == "tupletSpan":
                self._expect_tuplet(node)
            elif node.name == "staff" and self._spans_in_layers:
                for span in node.element.iter("{*}tupletSpan"):
                    self._expect_tuplet(
                        replace(node, attributes={"staff": node.attributes.get("n", "")} | attributes_of(span))
                    )
            elif node.name == "tempo" and layers:
                beat = next(iter(layers)).staff.beat_at(start)
                score.staves.tempo = score.staves.tempo or values.tempo_of(node.attributes, beat)

        readers = [LayerReader(score, layer, start) for layer in layers]
        for reader, content in zip(readers, layers.values()):
            reader.read(content)
            self._take_controls(reader.controls)
            for time, form in reader.barlines:
                self._barline(form, time)
                if measure.name != "measure":
                    self._timeline.barlines.append((time, None))
        score.tuplets.end_measure(score.spots)
        full = max((staff.full_bar for staff in score.staves.by_number.values()), default=0)
        known = max((reader.length for reader in readers if not reader.gaps), default=0)
        length = max([known or full, *(reader.length for reader in readers)])
        for reader in readers:
            if reader.gaps:
                reader.fill_gaps(length)
        self._now += length
        self._barline(measure.attributes.get("left"), start)
        self._barline(measure.attributes.get("right"), self._now)

    def part(self, staff: Staff) -> Part:
        barlines = sorted(self._timeline.barlines, key=itemgetter(0))
        bars = replace(self._timeline, barlines=barlines, end=self._now, tempo=self.score.staves.tempo)
        voices = top_down({name: layer.voice for name, layer in staff.layers.items()})
        part = Part(staff.name, voices, staff.added_to(bars))
        for phrase in self.phrases:
            if phrase.voice and phrase.layer.staff is staff:
                part.phrase_ends.setdefault(phrase.voice, set()).add(phrase.last.note.onset)
        return part


class Movement(NamedTuple):
    score: Score
    element: Element
    staves: list[tuple[ScoreReader, Staff]]  # those of its parts


def _scores(edition: Edition, node: Node, label: str | None) -> Iterator[tuple[Node, str | None]]:
    """The music of each movement, and its nearest label. Incipits in the header are not among them."""
    children = edition.children(node)
    label = node.attributes.get("label") or label
    music = [child for name in ("score", "parts") for child in children if child.name == name]
    if music:
        yield music[0], label
    for child in children:
        if child.name in _DIVISIONS:
            yield from _scores(edition, child, label)


def _title(element: Element) -> str | None:
    document = next((e for e in element.iterancestors() if name_of(e) == "mei"), element)
    title = document.find("{*}meiHead/{*}fileDesc/{*}titleStmt/{*}title")
    if title is None:
        return None
    # What follows in a titlePart is a subtitle, such as "an electronic transcription".
    return " ".join((title.text or "").split()) or text_of(title) or None


def _no_notes(root: Element) -> ReadError:
    for tag, kind in (("neume", "neumes"), ("tabGrp", "tablature")):
        if root.find(f".//{{*}}{tag}") is not None:
            return ReadError(f"the music is in {kind}, and only common notation is read")
    return ReadError("the score has no notes")


def movements_of(root: Element) -> list[Movement | ReadError]:
    """Every movement that has notes."""
    edition = Edition(root)
    movements: list[Movement | ReadError] = []
    inherited: list[Node] = []
    for node, label in _scores(edition, edition.root, None):
        place = f"line {line_of(node.element)}"
        verses = Verses()
        try:
            scores = [node] if node.name == "score" else edition.children(node)
            limits.check(len(scores), limits.VOICES, "parts in a piece")
            readers = [ScoreReader(edition, score, verses, inherited) for score in scores]
            verses.sing()
        except ReadError as error:
            movements.append(ReadError(error.cause, error.place or place))
            continue
        inherited = readers[0].definitions[-limits.NESTING :] if readers else inherited
        staves = [(reader, staff) for reader in readers for staff in reader.score.staves.by_number.values()]
        parts = [reader.part(staff) for reader, staff in staves]
        if any(part.voices for part in parts):
            add_directions(parts, [each for reader in readers for each in reader.score.directions])
            title = ": ".join(dict.fromkeys(filter(None, (_title(node.element), label)))) or None
            comments = [comment.text or "" for comment in own_comments(node.element)]
            movements.append(Movement(Score(parts, title, place=place, comments=comments), node.element, staves))
    if not movements:
        raise _no_notes(root)
    return movements


def scores_of(root: Element) -> Iterator[Score | ReadError]:
    movements = movements_of(root)
    for movement in movements:
        if isinstance(movement, ReadError):
            yield movement
        else:
            yield movement.score if len(movements) > 1 else replace(movement.score, place=None)
