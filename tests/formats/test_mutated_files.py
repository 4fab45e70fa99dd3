"""Damaged MIDI, kern and JSON Lines give melodies that can be marked, or one clear line."""

import json
import random

import pytest

from breathmark import Melody, Segmenter, to_record
from breathmark.annotation.marking import Marker
from breathmark.errors import ReadError
from breathmark.formats import format_of
from breathmark.formats.source import ReadOptions, Source
from breathmark.inputs.reading import read_source
from marking import read
from support import CASES

ROUNDS = 60
SAMPLES = {path.name: path.read_bytes() for path in sorted([*CASES.glob("midi_*"), *CASES.glob("kern_*")])}
SAMPLES["own.jsonl"] = "\n".join(
    json.dumps(to_record(read(SAMPLES[name], format_of(name))[0]))
    for name in ("kern_split_bar_repeat.krn", "kern_pickup_phrases.krn", "midi_karaoke_text_events.kar")
).encode()
SAMPLES["mtc.jsonl"] = json.dumps(
    {
        "id": "a",
        "features": {"midipitch": [60, 62], "pitch": ["C4", "D4"], "duration_frac": ["1", "1/2"], "IOI": [1.5, None]}
        | {"timesignature": ["3/4"] * 2, "beat_str": ["1", "2"], "beat_fraction_str": ["0", "1/2"]}
        | {"tonic": ["C"] * 2, "mode": ["major"] * 2, "lyrics": ["a-", False], "phrase_end": [False, True]},
    }
).encode()
SPLINTERS = {
    "midi": [b"\xff", b"\xff\xff\xff\x7f", b"\x00", b"\x90", b"\xff\x58\x04\x00\x63", b"\xff\x51\x03\0\0\0", b"MTrk"],
    "kern": b"\t \n *^ *v *x *+ *- **kern **text { } & [ ] . = 0 9999999999 % q r *M0/0 *M3/1024 \r !".split(b" "),
    "jsonl": b'null true [] {} "" - 0 1e99 1e-9 99999999999999999999 "1/0" , " \\ \n [ } \xff \\ud800'.split(b" "),
}


def mutated(data, format, chance):
    data = bytearray(data)
    for _ in range(chance.choice([1, 1, 2, 4])):
        at, size = chance.randrange(len(data) + 1), chance.choice([0, 1, 1, 2, 8])
        start = chance.randrange(len(data) + 1)
        new = chance.choice([b"", chance.randbytes(1), chance.choice(SPLINTERS[format]), data[start : start + 12]])
        # A MIDI file of another length is refused at once, so most of its changes keep the length.
        data[at : at + (len(new) if format == "midi" and chance.random() < 0.9 else size)] = new
    return bytes(data)


@pytest.mark.parametrize("name", SAMPLES)
def test_mutations(name):
    chance, format, options = random.Random(name), format_of(name), ReadOptions(part="all")
    marker = Marker(Segmenter(), replace=True)
    rounds = ROUNDS * (8 if format == "jsonl" else 1)
    sources = [Source(name, format, mutated(SAMPLES[name], format, chance)) for _ in range(rounds)]
    for source, marked in zip(sources, marker([(source, ()) for source in sources], options)):
        items = list(read_source(source, options))
        assert items, source.data
        assert marked.data is not None or marked.problems, source.data
        for item in items:
            if isinstance(item, Melody):
                assert min(item.duration) > 0, source.data
                assert sorted(set(item.onset)) == list(item.onset), source.data
            else:
                assert isinstance(item, ReadError)
                assert str(item).startswith(name)
                assert str(item).isprintable()
