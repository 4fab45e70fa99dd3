"""Writing the page: one file that holds its own script, styles and music."""

import base64
import hashlib
import re
from collections.abc import Sequence
from importlib.resources import files
from string import Template
from typing import BinaryIO

from breathmark.display import counted
from breathmark.reporting import lyrics
from breathmark.reporting.packing import Entry, script_json
from breathmark.reporting.sheet import DOUBTFUL
from breathmark.version import VERSION

_ASSETS = files("breathmark.reporting") / "assets"
_IMPORT = re.compile(r'^import \{[^}]*\} from "\./([\w.]+)";\n', re.MULTILINE)
_EXPORT = re.compile(r"^export ", re.MULTILINE)


def _asset(name: str) -> str:
    return (_ASSETS / name).read_text(encoding="utf-8")


def _joined_modules(name: str, done: set[str]) -> str:
    """A module and all that it imports, as one: a page that is mailed cannot load other files."""
    if name in done:
        return ""
    done.add(name)
    source = _asset(name)
    imported = [_joined_modules(other, done) for other in _IMPORT.findall(source)]
    return "".join(imported) + _EXPORT.sub("", _IMPORT.sub("", source))


def write_page(entries: Sequence[Entry], file: BinaryIO) -> None:
    script = _joined_modules("main.js", set())
    lanes = {packet: number for number, packet in enumerate(dict.fromkeys(e.lanes for e in entries if e.lanes))}
    rows = [entry.row | {"lanes": lanes[entry.lanes] if entry.lanes else None} for entry in entries]
    glyphs = {id: outline for entry in entries for id, outline in entry.glyphs.items()}
    title = entries[0].row["title"] if len(rows) == 1 else counted(len(rows), "melody", "melodies")
    before, after = (
        Template(half).substitute(
            title=lyrics.xml_text(title),
            version=VERSION,
            styles=_asset("page.css") + _asset("score.css"),
            glyphs="".join(glyphs.values()),
            script=script,
            script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        )
        for half in _asset("page.html").split("<!-- data -->")
    )
    index = {"rows": rows, "doubtful": DOUBTFUL, "lyrics": {"font": lyrics.FONT, "size": lyrics.SIZE}}
    file.write(before.encode())
    file.write(b'<script type="application/json" id="index">%b</script>\n' % script_json(index))
    for kind, packets in ((b"melody", [entry.packet for entry in entries]), (b"lanes", list(lanes))):
        for number, packet in enumerate(packets):
            file.write(b'<script type="text/plain" id="%b-%d">%b</script>\n' % (kind, number, packet))
    file.write(after.encode())
