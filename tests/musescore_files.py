"""Small MuseScore files written in a line, and MuseScore itself, where it is installed."""

import io
import json
import os
import re
import shutil
import subprocess
import zipfile

import pytest

from breathmark.music.pitch import key_fifths, spell

_NOTE = re.compile(r"([A-G])([#b]?)(\d)(~?)")
_TOKEN = re.compile(
    r"\{(?P<raw>.*?)\}(?=\s|$)|(?P<heads>[\w#+~]+)(?::(?P<value>\w+)(?P<dots>\.*))?(?:\[(?P<more>.*?)\])?"
)
BREATH = "{<Breath><symbol>breathMarkComma</symbol></Breath>}"


def _head(text, version):
    letter, accidental, octave, tied = _NOTE.fullmatch(text).groups()
    pitch = spell(letter, {"#": 1, "b": -1, "": 0}[accidental], int(octave))[0]
    tie = '<Tie id="9"/>' if version < 3 else spanner("Tie", "<fractions>1/4</fractions>")
    tpc = 14 + key_fifths(letter + accidental, "major")
    return f"<Note>{tie * bool(tied)}<pitch>{pitch}</pitch><tpc>{tpc}</tpc></Note>"


def _element(match, version):
    if match["raw"] is not None:
        return match["raw"]
    dots = f"<dots>{len(match['dots'])}</dots>" if match["dots"] else ""
    body = f"{dots}<durationType>{match['value'] or 'quarter'}</durationType>{match['more'] or ''}"
    if match["heads"] == "r":
        return f"<Rest>{body}</Rest>"
    return f"<Chord>{body}{''.join(_head(head, version) for head in match['heads'].split('+'))}</Chord>"


def _measure(bar, opening, version):
    """What stands before ``::`` belongs to the bar itself; ``len=1/4`` there gives its length."""
    own, _, music = bar.rpartition("::")
    length = re.search(r"len=(\S+)", own)
    voices = [
        "\n        ".join([opening * (not index), *(_element(match, version) for match in _TOKEN.finditer(voice))])
        for index, voice in enumerate(music.split(" & "))
    ]
    body = "".join(voices) if version < 3 else "".join(f"<voice>{voice}\n      </voice>" for voice in voices)
    attribute = f' len="{length[1]}"' if length else ""
    return f"    <Measure{attribute}>{re.sub(r'len=[^ ]+', '', own).strip()}{body}</Measure>\n"


def spanner(kind, reach, content="", end="next"):
    own = f"<{kind}>{content}</{kind}>" if end == "next" else ""
    return f'<Spanner type="{kind}">{own}<{end}><location>{reach}</location></{end}></Spanner>'


def mscx(*staves, version=3.01, meter="2/4", instrument="", after=""):
    """Each staff is bars between ``|``, with voices between ``&``.

    ``C4+E4~:half.[<xml/>]`` is a dotted half chord with a tied top note and more inside it.
    ``{<xml/>}`` stays as it is.
    """
    signature = "<TimeSig><sigN>{}</sigN><sigD>{}</sigD></TimeSig>".format(*meter.split("/"))
    parts = written = ""
    for number, staff in enumerate(staves, 1):
        parts += (
            f'  <Part><Staff id="{number}"><StaffType group="pitched"/></Staff><trackName>Tune {number}</trackName>'
        )
        parts += f"<Instrument>{instrument}<Channel/></Instrument></Part>\n"
        bars = (_measure(bar, signature * (not index), version) for index, bar in enumerate(staff.split("|")))
        written += f'  <Staff id="{number}">\n{"".join(bars)}  </Staff>\n'
    return (
        f'<?xml version="1.0" encoding="UTF-8"?>\n<museScore version="{version:.2f}">\n<Score>\n'
        '  <Division>480</Division>\n  <metaTag name="source">My own &amp; yours</metaTag>\n'
        f"{parts}{written}{after}</Score>\n</museScore>\n"
    ).encode()


def mscz(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


def save_in_musescore(*pairs):
    """Open each first path in MuseScore 3, and save it as the second."""
    if not shutil.which("mscore3"):
        pytest.skip("needs MuseScore 3, as mscore3")
    job = pairs[0][1].with_name("job.json")
    job.write_text(json.dumps([{"in": str(source), "out": str(target)} for source, target in pairs]))
    environment = os.environ | {"QT_QPA_PLATFORM": "offscreen", "HOME": str(job.parent)}
    subprocess.run(["mscore3", "-f", "-j", job], env=environment, capture_output=True, check=True, timeout=120)
