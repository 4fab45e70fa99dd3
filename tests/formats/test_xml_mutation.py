"""Damaged MusicXML and MEI give a melody or one clear line, and what can be read can be marked."""

import copy
import os
import random

import pytest
from lxml import etree

from breathmark.errors import ReadError
from breathmark.formats.musicxml import written_out
from breathmark.formats.source import ReadOptions, Source
from scores import items_of, marked, notes_of, read_all
from support import CASES

ROUNDS = int(os.environ.get("BREATHMARK_MUTATIONS", "40"))
FILES = sorted(path for prefix in ("xml", "mxl", "mei") for path in CASES.glob(f"{prefix}_*"))
VALUES = ["", "0", "-1", "2", "3", "0.5", "1e9", "999999", "9" * 30, "x", "²", "#p1", "#n1", "1m+2", "i1", "true"]
TAGS = """chord grace cue rest backup forward tie staff transpose barline measure part divisions layer tuplet mRpt mRpt2
    multiRpt beatRpt halfmRpt space fTrem app del phrase tupletSpan octave fermata staffDef meterSigGrp parts"""
ATTRIBUTES = "n number num dur dots copyof sameas startid endid tstamp tstamp2 staff layer tuplet trans.semi"


def damage_bytes(data, rng):
    at = rng.randrange(len(data))
    return rng.choice([data[:at], data[:at] + rng.randbytes(1) + data[at + 1 :], data[:at] + data[at + 9 :]])


def damage_tree(data, rng):
    root = etree.fromstring(data)
    for _ in range(rng.randint(1, 6)):
        elements = list(root.iterdescendants())
        if not elements:
            break
        element, other = rng.choice(elements), rng.choice(elements)
        match rng.randrange(6):
            case 0:
                element.getparent().remove(element)
            case 1:
                rng.choice([other.append, other.addnext, element.addnext])(copy.deepcopy(element))
            case 2:
                element.text = rng.choice(VALUES)
            case 3:
                element.tag = etree.QName(etree.QName(element).namespace, rng.choice(TAGS.split())).text
            case _:
                element.set(rng.choice([*element.attrib, rng.choice(ATTRIBUTES.split())]), rng.choice(VALUES))
    return etree.tostring(root)


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.name)
def test_damage_gives_a_melody_or_one_line(path):
    rng = random.Random(path.name)
    for _ in range(ROUNDS):
        damage = damage_bytes if path.suffix == ".mxl" or rng.random() < 0.2 else damage_tree
        data = damage(path.read_bytes(), rng)
        items = items_of(data, path.name, part="all")
        assert items
        if errors := [item for item in items if isinstance(item, ReadError)]:
            assert all(error.cause and "\n" not in str(error) for error in errors)
            continue
        if b"measure-repeat" in data:  # as annotate does, so that each note has an element to hold a mark
            data = written_out(Source(path.name, "musicxml", data), ReadOptions())
            items = read_all(data, path.name, part="all")
        ends = [[rng.randrange(len(melody))] for melody in items]
        try:
            output = marked(data, *ends, name=path.name, part="all")
        except ReadError:
            assert path.suffix == ".mxl"  # another member is damaged
            continue
        back = read_all(output, path.name, part="all")
        assert list(map(notes_of, back)) == list(map(notes_of, items))
        wanted = [tuple(sorted({*own, *m.breaths, len(m) - 1})) for m, own in zip(items, ends)]
        assert [m.phrase_ends for m in back] == wanted
