"""Labels in other tools' formats. Each is a module named in `ENDINGS`, with two functions:

``write(labels, frame)`` gives a file's text, and ``read(text, frame)`` yields the fields of each label that it holds,
as a record of corrections has them. What is none of our kinds, such as a chord, is passed over.
"""

import os
import re
from contextlib import suppress
from importlib import import_module
from types import ModuleType
from urllib.parse import quote, unquote

ENDINGS = {"jams": ".jams", "dez": ".dez", "tsv": ".tsv", "audacity": ".txt"}


def exchange_format_of(path: str) -> str | None:
    return next((format for format, ending in ENDINGS.items() if path.lower().endswith(ending)), None)


def is_exchanged(path: str) -> bool:
    """Whether a path is a folder, or a file of one of these formats. JSON Lines may be saved as ``.txt`` too."""
    with suppress(OSError):
        if exchange_format_of(path) == "audacity" and os.path.isfile(path):
            with open(path, "rb") as file:
                return not file.read(64).lstrip(b"\xef\xbb\xbf\xff\xfe\0 \r\n").startswith(b"{")
    return os.path.isdir(path) or bool(exchange_format_of(path))


def exchange_module(format: str) -> ModuleType:
    return import_module(f"breathmark.exchange.{format}")


def file_name(id: str, format: str) -> str:
    """What no file's name may hold is written as in an address."""
    plain = (c if c.isprintable() and c not in '/\\:*?"<>|%' and (at or c != ".") else None for at, c in enumerate(id))
    return "".join(own or quote(c, safe="").replace(".", "%2E") for own, c in zip(plain, id)) + ENDINGS[format]


def piece_named(path: str) -> str:
    """The id of the piece that a file is for. DCML's corpora put the name of the table before the ending."""
    return unquote(re.sub(r"(?i)\.harmonies$", "", os.path.splitext(os.path.basename(path))[0]))
