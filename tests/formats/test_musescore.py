import os
import subprocess
import sys

import pytest

from breathmark.errors import ReadError
from breathmark.formats import musescore
from scores import marked, notes_of, read
from support import CASES

ORIGINAL = CASES / "xml_lyrics_verses_elision.musicxml"
EMPTY = b'<museScore version="4.20"><programVersion>4.2.1</programVersion></museScore>'


@pytest.mark.parametrize("suffix", [".mscz", ".mscx"])
def test_a_score_is_read_and_comes_back_as_musicxml(tmp_path, suffix):
    try:
        program = musescore.find_program()
    except ReadError:
        pytest.skip("needs MuseScore")
    path = tmp_path / f"song{suffix}"
    environment = os.environ | {"QT_QPA_PLATFORM": "offscreen"}
    subprocess.run([program, "-o", path, ORIGINAL], env=environment, check=True, capture_output=True)
    expected = read(ORIGINAL.read_bytes())
    assert notes_of(read(path.read_bytes(), path.name)) == notes_of(expected)
    output = read(marked(path.read_bytes(), [1], name=path.name), f"song{musescore.OUTPUT_SUFFIX}")
    assert (output.pitch, output.phrase_ends) == (expected.pitch, (1, 4))


def test_without_musescore_the_message_says_how_to_export(monkeypatch):
    monkeypatch.delenv(musescore.PROGRAM_VARIABLE, raising=False)
    monkeypatch.setattr(musescore, "_PROGRAMS", ())
    with pytest.raises(ReadError, match=r"song\.mscx: .*not found.*File > Export > MusicXML"):
        read(EMPTY, "song.mscx")


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in is a shell script")
@pytest.mark.parametrize(
    ("script", "data", "message"),
    [
        ("exit 1", EMPTY, r"cannot convert this file, which MuseScore 4\.2\.1 saved"),
        ("exit 0", EMPTY, "cannot convert"),
        ("exec sleep 30", EMPTY, r"took over 0\.5 seconds"),
        ("exit 0", b"<html/>", "not a MuseScore file"),
    ],
)
def test_a_failed_conversion_is_one_line(tmp_path, monkeypatch, script, data, message):
    program = tmp_path / "mscore"
    program.write_text(f"#!/bin/sh\n{script}\n")
    program.chmod(0o755)
    monkeypatch.setenv(musescore.PROGRAM_VARIABLE, str(program))
    monkeypatch.setattr(musescore, "TIMEOUT_SECONDS", 0.5)
    with pytest.raises(ReadError, match=message):
        read(data, "song.mscx")
