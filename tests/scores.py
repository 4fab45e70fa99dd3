"""Small MusicXML and MEI scores written in a line, and the round trip through them."""

import re

from breathmark.errors import ReadError
from breathmark.formats import format_of, read_scores
from breathmark.formats.source import ReadOptions, Source
from breathmark.inputs.reading import read_source
from marking import mark_source

_TOKEN = re.compile(r"(?P<heads>[^:]+)(?::(?P<length>\d+))?(?::(?P<word>.+))?")
_HEAD = re.compile(r"([A-G])([#b]?)(\d)([~,;]*)")
_SIGNS = {"~": '<tied type="start"/>', ";": "<fermata/>", ",": "<articulations><breath-mark/></articulations>"}


def _xml_notes(token, voice):
    """``C4+E4~:2:la`` is a chord of two quarters, with a tied top note, sung to la. ``r`` is a rest."""
    match = _TOKEN.fullmatch(token)
    common = f"<duration>{match['length'] or 1}</duration><voice>{voice}</voice>"
    if match["heads"] == "r":
        return f"<note><rest/>{common}<type>quarter</type></note>"
    notes = []
    for index, head in enumerate(match["heads"].split("+")):
        step, accidental, octave, signs = _HEAD.fullmatch(head).groups()
        alter = {"#": "<alter>1</alter>", "b": "<alter>-1</alter>", "": ""}[accidental]
        notations = f"<notations>{''.join(_SIGNS[sign] for sign in signs)}</notations>" if signs else ""
        words = match["word"].split("/") if match["word"] and not index else []
        lyrics = "".join(f'<lyric number="{n}"><text>{word}</text></lyric>' for n, word in enumerate(words, 1))
        pitch = f"<pitch><step>{step}</step>{alter}<octave>{octave}</octave></pitch>"
        notes.append(f"<note>{'<chord/>' * bool(index)}{pitch}{common}{notations}{lyrics}</note>")
    return "\n      ".join(notes)


def _xml_bar(bar):
    """``&`` goes back two quarters for the next voice, and a token in angle brackets stays as it is."""
    voices = [
        "\n      ".join(
            token if token[0] == "<" else _xml_notes(token, voice) for token in re.findall(r"<.*?>(?=\s\s|$)|\S+", text)
        )
        for voice, text in enumerate(map(str.strip, bar.split(" & ")), 1)
    ]
    return "<backup><duration>2</duration></backup>".join(voices)


def musicxml(*parts, names=(), attributes="<time><beats>2</beats><beat-type>4</beat-type></time>"):
    """Each part is bars between ``|``. Raw XML in a bar ends at two spaces."""
    listed = written = ""
    for number, part in enumerate(parts, 1):
        name = names[number - 1] if names else ""
        listed += f'<score-part id="P{number}"><part-name>{name}</part-name></score-part>'
        opening = f"<attributes><divisions>1</divisions>{attributes}</attributes>"
        bars = (
            f'    <measure number="{index}">\n      {opening * (index == 1)}{_xml_bar(bar)}\n    </measure>\n'
            for index, bar in enumerate(part.split("|"), 1)
        )
        written += f'  <part id="P{number}">\n{"".join(bars)}  </part>\n'
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n<score-partwise version="4.0">\n'
        f"  <part-list>{listed}</part-list>\n{written}</score-partwise>\n"
    ).encode()


def _mei_note(match):
    name, accidental, octave, value, dots, rest = match.groups()
    attributes = f' dur="{value}"' * bool(value) + f' dots="{len(dots)}"' * bool(dots) + (rest or "")
    if name == "r":
        return f"<rest{attributes}/>"
    accid = f' accid="{accidental}"' * bool(accidental)
    return f'<note pname="{name}" oct="{octave}"{accid}{attributes}/>'


def measure(*layers, after="", attributes=""):
    """``{fs4/8. tie="i"}`` in a layer is a dotted eighth F sharp with that attribute; ``{r/4}`` is a rest."""
    note = re.compile(r"\{([a-gr])([sfn]?)(\d?)(?:/(\w+))?(\.*)( [^}]*)?\}")
    written = "".join(f'<layer n="{n}">{note.sub(_mei_note, layer)}</layer>' for n, layer in enumerate(layers, 1))
    return f'  <measure {attributes}>\n    <staff n="1">{written}</staff>{after}\n  </measure>\n'


def mei(*measures, definition='meter.count="2" meter.unit="4"', staff=""):
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n<mei xmlns="http://www.music-encoding.org/ns/mei" meiversion="5.1">\n'
        "<meiHead><fileDesc><titleStmt><title>Trial</title></titleStmt><pubStmt/></fileDesc></meiHead>\n"
        f'<music><body><mdiv><score>\n<scoreDef {definition}><staffGrp><staffDef n="1" lines="5" {staff}/></staffGrp>'
        f"</scoreDef>\n<section>\n{''.join(measures)}</section></score></mdiv></body></music></mei>\n"
    ).encode()


def score_of(name, data):
    [score] = read_scores(Source(name, format_of(name), data), ReadOptions())
    return score


def direction(inside):
    return f"<direction><direction-type>{inside}</direction-type></direction>  "


def kern(body):
    return "\n".join(["**kern", "*M2/4", *body.split("|"), "*-"]).encode()


def _source(data, name):
    name = name or ("song.mei" if b"music-encoding.org" in data[:400] else "song.musicxml")
    return Source(name, format_of(name), data, named=False)


def items_of(data, name=None, **options):
    return list(read_source(_source(data, name), ReadOptions(**options)))


def read_all(data, name=None, **options):
    items = items_of(data, name, **options)
    for item in items:
        if isinstance(item, ReadError):
            raise item
    return items


def read(data, name=None, **options):
    [melody] = read_all(data, name, **options)
    return melody


def marked(data, *ends, name=None, **options):
    """The file with these phrases for each chosen melody in turn, as if from a model."""
    melodies = read_all(data, name, **options)
    phrased = [m.with_phrases([*own, *m.breaths], "model", "trial") for m, own in zip(melodies, ends, strict=True)]
    source = _source(data, name)
    return mark_source(source, phrased, ReadOptions(**options))


def names(melody):
    return " ".join(melody.note_names)


def rhythm(melody):
    """``onset:duration`` of each note."""
    return " ".join(f"{onset}:{duration}" for onset, duration in zip(melody.onset, melody.duration))


def notes_of(melody):
    return melody.pitch, melody.onset, melody.duration, melody.bar_position, melody.syllables, melody.fermatas
