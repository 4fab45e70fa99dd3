"""Reading a report back as a musician would, with none of the code that drew it."""

import base64
import gzip
import json
import re
from fractions import Fraction

import verovio
from lxml import html

GLYPH = re.compile(r'href="#smufl-(\w{4})" x="(-?\d+)" y="(-?\d+)"')
BARLINE = re.compile(r'<path d="M-?\d+ 0 L-?\d+ 720"')
TOP_LINES = {"E050": 38, "E052": 31, "E062": 26}  # F5, F4 and A3, in diatonic steps above C0
ACCIDENTALS = {"E260": -1, "E261": 0, "E262": 1, "E263": 2, "E264": -2}
SEMITONES = (0, 2, 4, 5, 7, 9, 11)


def read_page(path):
    """The table's rows, and the unpacked melodies and pieces."""
    scripts = html.fromstring(path.read_bytes(), parser=html.HTMLParser(huge_tree=True)).findall(".//script[@id]")

    def unpack(kind):
        packets = (script.text for script in scripts if script.get("id").startswith(kind))
        return [json.loads(gzip.decompress(base64.b64decode(packet))) for packet in packets]

    return json.loads(scripts[0].text)["rows"], unpack("melody"), unpack("piece")


def glyphs(svg):
    return [(code, int(y)) for code, _, y in GLYPH.findall(svg)]


def pitches_seen(strip):
    """Each note's pitch, from the height of its head, the clef, the key signature and the accidentals."""
    pitches, in_bar, previous = [], {}, None
    for *_, head, marks in strip["slices"]:
        (clef, _), *signature = glyphs(strip["heads"][head][1])
        signs = "".join(svg for _, svg, note in marks if note < 0)
        signature += [(code, y) for code, y in glyphs(signs) if code in ACCIDENTALS]
        key = {(TOP_LINES[clef] - y // 90) % 7: ACCIDENTALS[code] for code, y in signature}
        _, svg, note = marks[0]
        if note >= 0 and note != previous:
            (_, y), *others = glyphs(svg)
            step = TOP_LINES[clef] - y // 90
            in_bar.update((step, ACCIDENTALS[code]) for code, _ in others if code in ACCIDENTALS)
            pitches.append(12 * (step // 7 + 1) + SEMITONES[step % 7] + in_bar.get(step, key.get(step % 7, 0)))
            previous = note
        if any(BARLINE.search(svg) and x > marks[0][0] for x, svg, _ in marks[1:]):
            in_bar = {}
    return pitches


def times_heard(mei, toolkit=None):
    """Each note's onset and duration in quarters, as Verovio would play the notation."""
    verovio.enableLog(verovio.LOG_OFF)
    toolkit = toolkit or verovio.toolkit()
    toolkit.setOptions({"breaks": "none", "expandNever": True})
    toolkit.loadData(mei)
    tied = set(re.findall(r'endid="#(\w+)"', mei))
    notes = []
    for event in toolkit.renderToTimemap():
        if event.get("off"):
            notes[-1][1] = event["qstamp"]
        if event.get("on") and event["on"][0] not in tied:
            notes.append([event["qstamp"], None])
    origin = notes[0][0]
    return [tuple(Fraction(time).limit_denominator(20_000) for time in (on - origin, off - on)) for on, off in notes]
