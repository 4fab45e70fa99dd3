"""Writing the page: one file that holds its own script, styles and music."""

import hashlib
import json
import secrets
from collections.abc import Sequence
from importlib.resources import files
from string import Template
from typing import Any, BinaryIO
from urllib.parse import quote

from breathmark.display import counted
from breathmark.music.labels import CADENCE_TYPES
from breathmark.reporting.engraving import lyrics
from breathmark.reporting.engraving.shapes import definitions
from breathmark.reporting.entries import Entry
from breathmark.reporting.families import family_fields
from breathmark.reporting.sheet import COLOURS, DOUBTFUL, GREY
from breathmark.version import VERSION

_ASSETS = files("breathmark.reporting") / "assets"
_KINDS = "melody", "piece", "staves"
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


def write_page(
    entries: Sequence[Entry], file: BinaryIO, handed: dict[str, Any] | None = None, served: dict[str, Any] | None = None
) -> None:
    """A page may be ``handed`` on with corrections in it. One that is ``served`` asks for its music."""
    packets = {kind: list(dict.fromkeys(e.packets[kind] for e in entries if kind in e.packets)) for kind in _KINDS}
    numbers = {packet: number for own in packets.values() for number, packet in enumerate(own)}
    families = family_fields([entry.tune for entry in entries]) if entries else []
    rows = [
        e.row | family | {kind: numbers[own] for kind, own in e.packets.items()} for e, family in zip(entries, families)
    ]
    title = entries[0].row["title"] if len(rows) == 1 else counted(len(rows), "melody", "melodies")
    constants = {"doubtful": DOUBTFUL, "colours": COLOURS, "grey": GREY, "cadences": CADENCE_TYPES}
    index = _script_json(
        {"rows": rows, "served": served, "lyrics": {"font": lyrics.FONT, "size": lyrics.SIZE}, **constants}
    )
    # Only scripts that carry this may run, and no text in the page can know its own digest.
    digest = hashlib.sha256(b"".join([index.encode(), _script_json(handed).encode(), *(own.text for own in numbers)]))
    fields = {
        "title": lyrics.xml_text("Open a score" if served else title),
        "version": VERSION,
        "styles": "".join(map(_asset, _STYLES)),
        "glyphs": definitions({code for packet in numbers for code in packet.glyphs}),
        "modules": _import_map(),
        "nonce": secrets.token_hex(16) if served else digest.hexdigest()[:32],
        "connect": "'self'" if served else "'none'",
    }
    before, after = (Template(half).substitute(fields) for half in _asset("page.html").split("<!-- data -->"))
    file.write(before.encode())
    for name, text in (
        ("index", index),
        ("handed", _script_json(handed and handed | {"edition": digest.hexdigest()[:16]})),
    ):
        file.write(f'<script type="application/json" id="{name}">{text}</script>\n'.encode())
    for kind, own in packets.items():
        for number, packet in enumerate(own):
            file.write(b'<script type="text/plain" id="%b-%d">%b</script>\n' % (kind.encode(), number, packet.text))
    file.write(after.encode())
