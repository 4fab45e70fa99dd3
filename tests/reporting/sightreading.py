"""Reading a report back as a musician would, with none of the code that drew it."""

import base64
import gzip
import json
import re
from collections import Counter
from fractions import Fraction
from itertools import pairwise

import verovio
from lxml import html

from breathmark.music.score import HIDDEN, QUARTER, TIE

GLYPH = re.compile(r'href="#smufl-(\w{4})" x="(-?\d+)" y="(-?\d+)"')
BARLINE = re.compile(r'<path d="M-?\d+ 0 L-?\d+ 720"')
TOP_LINES = {"E050": 38, "E052": 31, "E062": 26, "E05C": 32}  # F5, F4, A3 and G4, in diatonic steps above C0
ACCIDENTALS = {"E260": -1, "E261": 0, "E262": 1, "E263": 2, "E264": -2}
SEMITONES = (0, 2, 4, 5, 7, 9, 11)


def read_page(path):
    """The table's rows, and the unpacked melodies and pieces."""
    scripts = html.fromstring(path.read_bytes(), parser=html.HTMLParser(huge_tree=True)).findall(".//script[@id]")

    def unpack(kind):
        packets = (script.text for script in scripts if script.get("id").startswith(kind))
        return [json.loads(gzip.decompress(base64.b64decode(packet))) for packet in packets]

    rows, melodies = json.loads(scripts[0].text)["rows"], unpack("melody")
    return rows, [melodies[row["melody"]] for row in rows], unpack("piece")


def glyphs(svg):
    return [(code, int(y)) for code, _, y in GLYPH.findall(svg)]


def _signature(signs, top_line, top):
    return {(top_line - (y - top) // 90) % 7: ACCIDENTALS[code] for code, y in signs if code in ACCIDENTALS}


def heads_seen(strip, staff_of=lambda ink: 0):
    """By ink, the pitch of each head: from its height, the clef, the key signature and the accidentals.

    A head that is tied to the one before may lack its accidental, so each also has its line or space.
    """
    tops, heads, in_bar = strip["rules"][::5], {}, {}

    def by_staff(svg):
        own = [[] for _ in tops]
        for code, y in glyphs(svg):
            own[min(range(len(tops)), key=lambda staff: abs(tops[staff] + 360 - y))].append((code, y))
        return own

    for *_, head, marks in strip["slices"]:
        opening, signs = by_staff(strip["heads"][head][1]), by_staff("".join(m[1] for m in marks if m[2] < 0))
        for _, svg, ink in (mark for mark in marks if mark[2] >= 0 and mark[2] not in heads and glyphs(mark[1])):
            staff, ((_, y), *others) = staff_of(ink), glyphs(svg)
            top_line = TOP_LINES[opening[staff][0][0]]
            key = _signature(opening[staff] + signs[staff], top_line, tops[staff])
            step = top_line - (y - tops[staff]) // 90
            in_bar.update(((staff, step), ACCIDENTALS[code]) for code, _ in others if code in ACCIDENTALS)
            alter = in_bar.get((staff, step), key.get(step % 7, 0))
            heads[ink] = 12 * (step // 7 + 1) + SEMITONES[step % 7] + alter, step
        if any(BARLINE.search(svg) and ink < 0 and x > marks[0][0] for x, svg, ink in marks[1:]):
            in_bar = {}
    return heads


def pitches_seen(strip):
    return [pitch for pitch, _ in heads_seen(strip).values()]


def beams_at(strip, number):
    """The heights at which beams cross the stem of a slice's note."""
    x, heights = strip.slices[number].marks[0].x, []
    for span in (span for span in strip.spans if span.ink >= 0 and span.first <= number <= span.last):
        left, y, right, end = map(int, re.findall(r"-?\d+", span.svg)[:4])
        heights.append(y + (end - y) * (x - left) / (right - left))
    return heights


def signs_seen(strip):
    """What tells the values of one staff's notes, and the course of the music: the tuplets, and each slice's signs.

    Those are its symbols, with a note's height; its dots, ledger lines, stems and barlines; its beams and curves.
    """
    seen, tuplets = [], []
    for number, piece in enumerate(strip.slices):
        svg = "".join(mark.svg for mark in piece.marks)
        tuplets += [code for code, _ in glyphs(svg) if code >= "E880"]
        signs = Counter((code, y * (code < "E0B" or code in ACCIDENTALS)) for code, y in glyphs(svg) if code < "E880")
        signs.update(re.findall(r'<circle|<text| 720" stroke-width="27"|stroke-width="(?:18|90|180)"', svg))
        signs.update(re.findall(r'L-?\d+ (-?\d+)" stroke-width="22"', svg))
        heights = sorted(beams_at(strip, number))  # Verovio draws some strokes twice
        signs["beams"] = len(heights) - sum(after - before < 45 for before, after in pairwise(heights))
        signs["curves"] = sum(" C" in span.svg and span.first <= number <= span.last for span in strip.spans)
        seen.append((piece.time, piece.cost, strip.heads[piece.head], signs))
    return [*seen, (None, None, None, Counter(tuplets))]


def _played(mei, toolkit):
    """When each note of the notation starts and stops, by its id, as Verovio would play it."""
    verovio.enableLog(verovio.LOG_OFF)
    toolkit = toolkit or verovio.toolkit()
    toolkit.setOptions({"breaks": "none", "expandNever": True})
    toolkit.loadData(mei)
    events = toolkit.renderToTimemap()
    ons, offs = ({id: event["qstamp"] for event in events for id in event.get(name, ())} for name in ("on", "off"))
    return {id: (on, offs[id]) for id, on in ons.items()}


def heads_heard(mei, toolkit=None):
    """By ink, each head's onset after the first, and its duration. The parts into which one is split are joined."""
    played, heads = _played(mei, toolkit), {}
    origin = min(on for on, _ in played.values())
    for id, (on, off) in played.items():
        ink = int(id[1:].partition("_")[0])
        heads[ink] = heads.get(ink, (on,))[0], off
    return {
        ink: tuple(Fraction(time).limit_denominator(20_000) for time in (on - origin, off - on))
        for ink, (on, off) in heads.items()
    }


def times_heard(mei, toolkit=None):
    return list(heads_heard(mei, toolkit).values())


def misread(score, strip, mei, toolkit=None):
    """The printed notes of a score whose pitch or time a musician would not get from its whole engraving."""
    staves = [[note for voice in part.voices for note in voice.notes] for part in score.parts]
    shown = [any(not note.marks & HIDDEN for note in notes) for notes in staves]
    staff_of = [sum(shown[:number]) for number, notes in enumerate(staves) for _ in notes]
    printed = {ink: note for ink, note in enumerate(score.notes) if note.duration > 0 and not note.marks & HIDDEN}
    seen, heard = heads_seen(strip, staff_of.__getitem__), heads_heard(mei, toolkit)
    origin = min(note.onset for note in printed.values())
    tied = {(note.onset + note.duration, note.pitch) for note in printed.values() if note.marks & TIE}

    def is_right(ink, note):
        if ink not in seen or heard.get(ink) != (
            Fraction(note.onset - origin, QUARTER),
            Fraction(note.duration, QUARTER),
        ):
            return False
        pitch, step = seen[ink]
        natural = 12 * (step // 7 + 1) + SEMITONES[step % 7]
        return pitch == note.pitch or ((note.onset, note.pitch) in tied and abs(natural - note.pitch) <= 2)

    return [note for ink, note in printed.items() if not is_right(ink, note)] + list(seen.keys() - printed.keys())
