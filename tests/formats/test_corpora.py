"""The kern and JSON Lines readers on whole collections, and against van Kranenburg's own reading of one."""

import json

import pytest

import breathmark
from breathmark import Batch
from breathmark.music.meter import beat_strength

SIZES = {"essen": 7993, "mtc": 17146, "kolberg": 17957, "chorales": 370, "patterns/fugues": 48}


@pytest.mark.parametrize("folder", SIZES)
def test_every_file_is_read(corpora, folder):
    batch = Batch(corpora / folder)
    assert sum(1 for _ in batch.map(then=len)) == SIZES[folder]
    assert batch.problems == []


def test_efsc_agrees_with_the_authors_features(corpora):
    records = [json.loads(line) for line in (corpora / "ismir2020/efsc-features.jsonl").read_text().splitlines()]
    melodies = breathmark.notes([corpora / "essen" / f"{record['id']}.krn" for record in records])
    other_boundaries = set()
    for record, melody in zip(records, melodies, strict=True):
        theirs = record["features"]
        assert list(melody.pitch) == theirs["midipitch"]
        assert [str(length) for length in melody.duration] == theirs["duration_frac"]
        assert list(map(beat_strength, melody.meter, melody.bar_position)) == theirs["beatstrength"]
        if list(melody.phrase_ends) != [note for note, ends in enumerate(theirs["phrase_end"]) if ends]:
            other_boundaries.add(melody.id)
    # Both open a phrase without closing the one before. We take the opening brace as a boundary;
    # the author's reader misses that one in deut1116, and every boundary of deut1362.
    assert other_boundaries == {"deut1116", "deut1362"}
