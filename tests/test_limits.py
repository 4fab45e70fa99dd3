"""Input past each limit is refused by a process that may use little memory and little processor time."""

import gzip
import io
import json
import subprocess
import sys
import zipfile

import pytest

from breathmark import limits

resource = pytest.importorskip("resource", reason="needs POSIX resource limits")

MANY = limits.NOTES + 1
NOTE = "<note><pitch><step>C</step><octave>4</octave></pitch><duration>1</duration></note>"


def score(measure):
    parts = '<part-list><score-part id="P"/></part-list>'
    return f'<score-partwise>{parts}<part id="P"><measure>{measure}</measure></part></score-partwise>'


def zipped(size):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("score.xml", b" " * size)
    return buffer.getvalue()


def midi(notes):
    track = b"\0\x90<@" + b"\1<\0\0<@" * notes
    return b"MThd\0\0\0\6\0\0\0\1\0\4MTrk" + len(track).to_bytes(4, "big") + track


TOO_LARGE = {
    "notes.krn": lambda: "**kern\n" + "4c\n" * 10_000_000,
    "chords.krn": lambda: "**kern\n" + "4c " * MANY,
    "bytes.krn": lambda: "!" * (limits.TEXT_BYTES + 1),
    "voices.krn": lambda: "\n".join("\t".join([token] * (limits.VOICES + 1)) for token in ("**kern", "4c", "*-")),
    "notes.abc": lambda: "X:1\nK:C\n" + "C" * MANY,
    "notes.sm": lambda: "KEY[A 08 C 4/4]\nMEL[" + "1" * MANY + " //]",
    "notes.mid": lambda: midi(MANY),
    "notes.musicxml": lambda: score(NOTE * MANY),
    "nesting.musicxml": lambda: score("<a>" * 100_000 + "</a>" * 100_000),
    "unpacked.mxl": lambda: zipped(limits.UNPACKED_BYTES + 1),
    "notes.jsonl": lambda: json.dumps({"pitch": [60] * MANY, "onset": [0], "duration": [1]}),
    "line.jsonl.gz": lambda: gzip.compress(b"[" * (2 * limits.TEXT_BYTES), compresslevel=1),
}


def cap():
    resource.setrlimit(resource.RLIMIT_DATA, (500 * limits.MEGABYTE,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (3, 3))


@pytest.mark.parametrize("name", TOO_LARGE)
def test_input_past_a_limit_is_refused(tmp_path, name):
    content = TOO_LARGE[name]()
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    command = [sys.executable, "-m", "breathmark", "notes", tmp_path / name]
    done = subprocess.run(command, capture_output=True, text=True, preexec_fn=cap)
    (tmp_path / name).unlink()
    [line] = done.stderr.splitlines()
    assert done.returncode == 1
    assert "over the limit of" in line
