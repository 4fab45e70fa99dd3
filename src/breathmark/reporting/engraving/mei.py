"""Notation as the MEI that Verovio is given. No text of the user's goes into it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from breathmark.reporting.engraving.clefs import SIGNS, Clef
from breathmark.reporting.engraving.lyrics import stand_in
from breathmark.reporting.engraving.notation import Layer, Measure, Notation, Symbol
from breathmark.reporting.engraving.rhythm import UnwritableError

_ACCIDENTALS = {None: ""} | {n: f' accid="{name}"' for n, name in enumerate(("ff", "f", "n", "s", "x"), -2)}


def _clef(clef: Clef, prefix: str = "") -> str:
    return "".join(
        f' {prefix}{name}="{value}"' for name, value in (SIGNS[clef].mei | {"line": SIGNS[clef].line}).items()
    )


def _key(fifths: int) -> str:
    return f' keysig="{abs(fifths)}{"s" if fifths > 0 else "f" if fifths else ""}"'


def _meter(measure: Measure, before: Measure | None) -> str:
    meter = measure.new_meter(before)
    return ' meter.count="{}" meter.unit="{}"'.format(*meter.split("/")) if meter else ""


def _changes(measure: Measure, before: Measure) -> str:
    changed = enumerate(zip(measure.fifths, before.fifths), 1)
    keys = "".join(f'<staffDef n="{number}"{_key(new)}/>' for number, (new, old) in changed if new != old)
    meter = _meter(measure, before)
    return f"<scoreDef{meter}>{keys and f'<staffGrp>{keys}</staffGrp>'}</scoreDef>" if keys or meter else ""


class _Writer:
    """Verovio keeps the order of notes and rests, by which they are found in its drawing."""

    def __init__(self, notation: Notation) -> None:
        self.music = notation.music
        self.words: dict[int, str] = defaultdict(str)
        for number, verse in (item for staff in self.music.staves for item in enumerate(staff.verses.values(), 1)):
            for ink, text, word_end, _ in verse:
                # A trailing letter keeps room for the hyphen, which `lyrics` draws.
                self.words[ink] += f'<verse n="{number}"><syl>{stand_in(text)}{"i" * (not word_end)}</syl></verse>'
        self.heads: dict[int, list[tuple[int, str]]] = defaultdict(list)  # of each ink: their measures and ids
        self.measure = 0

    def symbol(self, symbol: Symbol) -> str:
        _, base, dots, _ = symbol.value
        length = f'dur="{int(4 / base) or "breve"}"' + (f' dots="{dots}"' if dots else "")
        if not (chord := symbol.chord):
            return f"<{'space' if symbol.unseen else 'rest'} {length}/>"
        notes = []
        for ink, (letter, _, octave), accidental in zip(chord.inks, chord.pitches, symbol.accidentals):
            if not 0 <= octave <= 9:
                raise UnwritableError("it has notes far off the staff")
            self.heads[ink].append((self.measure, id := f"h{ink}_{len(self.heads[ink])}"))
            pitch = f'xml:id="{id}" pname="{letter.lower()}" oct="{octave}"{_ACCIDENTALS[accidental]}'
            notes.append(f"{pitch}>{'' if symbol.continued else self.words.get(ink, '')}</note>")
        if len(notes) == 1:
            return f"<note {length} {notes[0]}"
        return f"<chord {length}>{''.join(f'<note {note}' for note in notes)}</chord>"

    def layer(self, layer: Layer) -> str:
        symbols, groups = layer.symbols, []
        for tuplet, members in layer.tuplets:
            ratio = f' num="{tuplet.notes}" numbase="{tuplet.in_time_of}"'
            if members in layer.beams:
                ratio += ' bracket.visible="false"'
            elif any(symbols[index].unseen for index in members):
                ratio += ' bracket.visible="false" num.visible="false"'
            groups.append((members, "tuplet", ratio))
        groups += [(beam, "beam", "") for beam in layer.beams]
        parts = list(map(self.symbol, symbols))
        for span, name, attributes in sorted(groups, key=lambda group: (len(group[0]), group[1] == "tuplet")):
            parts[span[0]] = f"<{name}{attributes}>{parts[span[0]]}"
            parts[span[-1]] += f"</{name}>"
        return "".join(parts)

    def staves(self, measure: Measure, clefs_after: Sequence[Clef]) -> Iterator[str]:
        rest = f'<multiRest num="{measure.silent_bars}"/>' if measure.silent_bars > 1 else "<mRest/>"
        for number, (layers, clef, next_clef) in enumerate(zip(measure.staves, measure.clefs, clefs_after), 1):
            contents = list(map(self.layer, layers)) or [rest]
            contents[0] += f"<clef{_clef(next_clef)}/>" if next_clef != clef else ""
            yield f'<staff n="{number}">'
            yield from (f'<layer n="{n}">{content}</layer>' for n, content in enumerate(contents, 1))
            yield "</staff>"

    def attachments(self) -> dict[int, str]:
        """For each measure, the ties, slurs and fermatas that start in it."""
        heads, elements = self.heads, defaultdict[int, str](str)
        curves = [("tie", *pair) for own in heads.values() for pair in pairwise(own)]
        tied = ((heads.get(before), heads.get(ink)) for ink, before in self.music.ties.items())
        curves += [("tie", first[-1], second[0]) for first, second in tied if first and second]
        curves += [("slur", heads[first][0], heads[last][-1]) for first, last in self.music.slurs]
        for name, (measure, start), (_, end) in curves:
            elements[measure] += f'<{name} startid="#{start}" endid="#{end}"/>'
        for measure, head in (heads[ink][-1] for ink in self.music.fermatas):
            elements[measure] += f'<fermata startid="#{head}" place="above"/>'
        return elements


def to_mei(notation: Notation) -> str:
    writer, measures, bodies = _Writer(notation), notation.measures, []
    for number, (measure, after) in enumerate(zip(measures, [*measures[1:], measures[-1]])):
        writer.measure = number
        bodies.append("".join(writer.staves(measure, after.clefs)))
    attached = writer.attachments()
    staves = enumerate(zip(measures[0].clefs, measures[0].fifths), 1)
    parts = [
        '<mei xmlns="http://www.music-encoding.org/ns/mei" meiversion="5.1"><meiHead/><music><body><mdiv><score>'
        f'<scoreDef{_meter(measures[0], None)}><staffGrp bar.thru="{"false" if writer.words else "true"}">',
        *(f'<staffDef n="{n}" lines="5"{_clef(clef, "clef.")}{_key(fifths)}/>' for n, (clef, fifths) in staves),
        "</staffGrp></scoreDef><section>",
    ]
    for number, (measure, body) in enumerate(zip(measures, bodies)):
        left = ' left="rptstart"' if measure.opens_repeat else ""
        right = measure.barline(number == len(measures) - 1)
        changes = _changes(measure, measures[number - 1]) if number else ""
        parts.append(f'{changes}<measure{left} right="{right}">{body}{attached[number]}</measure>')
    return "".join(parts) + "</section></score></mdiv></body></music></mei>"
