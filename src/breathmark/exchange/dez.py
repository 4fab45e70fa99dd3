"""Dezrann (Giraud, Groult and Leguy 2018): labels with a type and a tag, in quarters. A layer names the author."""

import json
from collections.abc import Iterator, Sequence
from typing import get_args

from breathmark.exchange.frame import QUALIFIERS, Fields, Frame, cadence_named, check, checked, qualifiers
from breathmark.music.labels import Label, key_in
from breathmark.music.melody import Author
from breathmark.version import VERSION

_TYPES = {
    "form": ("Structure", "top.1"),
    "letter": ("Letter", "top.2"),
    "phrase": ("Phrase", "top.3"),
    "breath": ("Breath", "top.3"),
    "cadence": ("Cadence", "all"),
    "key": ("Tonality", "bot.1"),
}
_KINDS = {name.lower(): kind for kind, (name, _) in _TYPES.items()} | {"local key": "key", "key": "key"}


def write(labels: Sequence[Label], frame: Frame) -> str:
    entries = [
        {
            "type": _TYPES[label.kind][0],
            "start": (start := round(float(label.onset), 6)),
            "duration": (length := round(float(label.end - label.onset), 6)),
            "tag": label.text,
            "layers": [label.by],
            "check": check(label.text, start, length),
            **{name: value for name, value in qualifiers(label).items() if name != "by"},
            **({"line": "bot.2" if label.depth == 2 else "bot.3"} if (label.depth or 0) > 1 else {}),
            **({"line": "bot.3"} if label.kind == "form" and not label.depth else {}),
        }
        for label in labels
    ]
    layout = [{"filter": {"type": name}, "style": {"line": line}} for name, line in _TYPES.values()]
    meta = {"title": frame.score.title or frame.score.id, "producer": f"breathmark {VERSION}", "layout": layout}
    return json.dumps({"labels": entries, "meta": meta}, indent=1, ensure_ascii=False)


def read(text: str, frame: Frame) -> Iterator[Fields]:
    """A key that is given only as a numeral is passed over. In tables from DCML, a brace opens each phrase."""
    for entry in json.loads(text)["labels"]:
        kind, tag = _KINDS.get(str(entry.get("type")).lower()), str(entry.get("tag") or "")
        start, length = entry["start"], entry.get("duration") or 0
        by = next((layer for layer in entry.get("layers") or () if layer in get_args(Author)), None)
        own = checked(
            {name: entry.get(name) for name in QUALIFIERS} | {"by": by}, entry.get("check"), tag, start, length
        )
        tag = (cadence_named(tag) or "") if kind == "cadence" else tag
        if kind == "phrase" and tag in ("{", "}", "}{", "\\\\"):
            kind, length = kind if "{" in tag else None, 0
            start = float(frame.note_at(frame.nearest(start), None)[1]) if tag == "}{" else start
        if kind and (kind != "key" or key_in(tag)) and (tag or kind in ("phrase", "breath")):
            times = {"onset": frame.nearest(start), "end": frame.nearest(start + length)}
            yield own | times | {"kind": kind, "text": tag}
