"""Writing the page: one file that holds its own script, styles and music."""

import hashlib
import json
from collections.abc import Sequence
from importlib.resources import files
from string import Template
from typing import BinaryIO
from urllib.parse import quote

from breathmark.display import counted
from breathmark.reporting import lyrics
from breathmark.reporting.families import family_fields
from breathmark.reporting.packing import Entry
from breathmark.reporting.sheet import DOUBTFUL
from breathmark.version import VERSION

_ASSETS = files("breathmark.reporting") / "assets"
_STYLES = ("page.css", "collection.css", "melody.css", "map.css", "score.css")


def _asset(name: str) -> str:
    return (_ASSETS / name).read_text(encoding="utf-8")


def _script_json(data: object) -> str:
    """JSON that can stand inside a script element, whatever text it holds."""
    return json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")


def _import_map() -> str:
    """Each module as an address that holds its text, since a page that is mailed cannot load other files."""
    names = sorted(file.name for file in _ASSETS.iterdir() if file.name.endswith(".js"))
    readable = " (){}[],.;:=+*|&!'`$/"
    addresses = {
        f"page/{name}": f"data:text/javascript;charset=utf-8,{quote(_asset(name), readable)}" for name in names
    }
    return _script_json({"imports": addresses})


def write_page(entries: Sequence[Entry], file: BinaryIO) -> None:
    pieces = {packet: number for number, packet in enumerate(dict.fromkeys(e.piece for e in entries if e.piece))}
    families = family_fields([entry.tune for entry in entries])
    rows = [e.row | family | {"piece": pieces[e.piece] if e.piece else None} for e, family in zip(entries, families)]
    glyphs = {id: outline for entry in entries for id, outline in entry.glyphs.items()}
    title = entries[0].row["title"] if len(rows) == 1 else counted(len(rows), "melody", "melodies")
    index = _script_json({"rows": rows, "doubtful": DOUBTFUL, "lyrics": {"font": lyrics.FONT, "size": lyrics.SIZE}})
    # Only scripts that carry this may run, and no text in the page can know its own digest.
    nonce = hashlib.sha256(b"".join([index.encode(), *(entry.packet for entry in entries), *pieces])).hexdigest()[:32]
    fields = {
        "title": lyrics.xml_text(title),
        "version": VERSION,
        "styles": "".join(map(_asset, _STYLES)),
        "glyphs": "".join(glyphs.values()),
        "modules": _import_map(),
        "nonce": nonce,
    }
    before, after = (Template(half).substitute(fields) for half in _asset("page.html").split("<!-- data -->"))
    file.write(f'{before}<script type="application/json" id="index">{index}</script>\n'.encode())
    for kind, packets in ((b"melody", [entry.packet for entry in entries]), (b"piece", list(pieces))):
        for number, packet in enumerate(packets):
            file.write(b'<script type="text/plain" id="%b-%d">%b</script>\n' % (kind, number, packet))
    file.write(after.encode())
