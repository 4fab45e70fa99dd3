"""Phrases in JSON Lines."""

import json

from hypothesis import given
from hypothesis import strategies as st

from breathmark import __version__
from marking import marked, read

NOTES = {"pitch": [60, 62, 64], "onset": [0, 1, 2], "duration": [1, 1, 1]}
CREDIT = {"phrases_from": "user", "annotated_by": f"breathmark {__version__}"}


def test_only_the_phrase_fields_change():
    line = b' { "x":1.50, "pitch":[60, 62],"phrase_ends" :null, '
    line += b'"onset":[0,1e0],"duration":[1,1],"y":{"model":"\\u00e9}"} }\r\n'
    added = f',"phrases_from":"user","annotated_by":"breathmark {__version__}" }}'.encode()
    assert marked(b"\r\n" + line, "jsonl", [0]) == b"\r\n" + line.replace(b"null", b"[0,1]").replace(b" }", added)


@given(st.permutations([*NOTES, "phrase_ends", "phrase_letters", "doubt", "mine"]))
def test_what_described_the_old_phrases_goes(order):
    fields = NOTES | {"phrase_ends": [0, 2], "phrase_letters": ["A", "B"], "doubt": 0.1, "mine": {"doubt": 1}}
    copy = marked(json.dumps({name: fields[name] for name in order}).encode(), "jsonl", [1])
    assert json.loads(copy) == NOTES | CREDIT | {"phrase_ends": [1, 2], "mine": {"doubt": 1}}


def test_of_two_equal_records_the_unmarked_one_is_marked():
    record = NOTES | {"id": "a", "source": "a.krn"}
    data = f"{json.dumps(record | {'phrase_ends': [0]})}\n{json.dumps(record)}\n".encode()
    assert [melody.phrase_ends for melody in read(marked(data, "jsonl", None, [1]), "jsonl")] == [(0, 2), (1, 2)]


def test_mtcfeatures_records_keep_their_form():
    features = {"midipitch": [60, 62, 64], "duration": [1, 1, 1], "phrase_end": [True, False, True]}
    copy = marked(json.dumps({"id": "a", "features": features}).encode(), "jsonl", [1])
    assert json.loads(copy) == {"id": "a", "features": features | {"phrase_end": [False, True, True]}} | CREDIT
    assert read(copy, "jsonl")[0].phrases_from == "user"
