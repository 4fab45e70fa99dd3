"""The files that training leaves: models, rule sets and checkpoints."""

import os
from collections.abc import Collection
from functools import partial
from pathlib import Path
from typing import BinaryIO

from breathmark import limits
from breathmark.display import counted
from breathmark.errors import BreathmarkError, opening
from breathmark.formats.text import decode
from breathmark.models import MODELS
from breathmark.networks.storage import Stored, pack, unpack
from breathmark.output import Kind, Output, sealed

_CARD_BYTES = 64 * 1024


def _stored(file: BinaryIO) -> Stored | None:
    try:
        return unpack(file.read(limits.MODEL_BYTES))
    except BreathmarkError:
        return None


def holds(kinds: Collection[str], file: BinaryIO) -> bool:
    stored = _stored(file)
    return stored is not None and stored.kind in kinds


MODEL = Kind("a model", partial(holds, MODELS))
RULES = sealed("a rule set", b"\n# breathmark wrote this file, and can tell by this line if it is edited: %b\n")


def checkpoint_at(path: Path) -> Output:
    try:
        return Output(path, Kind("a checkpoint", partial(holds, ["checkpoint"])))
    except BreathmarkError:  # the user did not name this file, so --force does not reach it
        raise BreathmarkError("training needs this name for its checkpoint; move it away", source=str(path)) from None


def read_card(path: str | os.PathLike[str]) -> str:
    with opening(path), open(os.path.expanduser(path), "rb") as file:
        if len(data := file.read(_CARD_BYTES + 1)) > _CARD_BYTES:
            raise BreathmarkError(f"over the limit of {_CARD_BYTES:,} bytes in a card")
    return decode(data).text.strip()


def with_card(model: bytes, melodies: int, text: str) -> bytes:
    """A model's file that says what it learned from: in its header, or in comments if it is a rule set."""
    lines = [f"This model learned from {counted(melodies, 'melody', 'melodies')}.", *text.splitlines()]
    if not model.startswith(b"PK"):
        return "".join(f"# {line}".rstrip() + "\n" for line in lines).encode() + b"\n" + model
    kind, header, arrays = unpack(model)
    return pack(kind, header | {"card": lines}, arrays)


def remove_checkpoints(first: Path) -> None:
    """Those of a finished run, whose names begin alike. Each holds its own name, so that a user's copy stays."""
    for path in first.parent.iterdir():
        if path.name.startswith(first.name) and path.is_file():
            with path.open("rb") as file:
                stored = _stored(file)
            if stored and stored.kind == "checkpoint" and stored.header.get("name") == path.name:
                path.unlink()
