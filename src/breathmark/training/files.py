"""The files that training leaves: models, rule sets and checkpoints."""

from collections.abc import Collection
from functools import partial
from pathlib import Path
from typing import BinaryIO

from breathmark import limits
from breathmark.errors import BreathmarkError
from breathmark.models import MODELS
from breathmark.networks.storage import Stored, unpack
from breathmark.output import Kind, sealed


def _stored(file: BinaryIO) -> Stored | None:
    try:
        return unpack(file.read(limits.MODEL_BYTES))
    except BreathmarkError:
        return None


def _holds(kinds: Collection[str], file: BinaryIO) -> bool:
    stored = _stored(file)
    return stored is not None and stored.kind in kinds


MODEL = Kind("a model", partial(_holds, MODELS))
RULES = sealed("a rule set", b"\n# breathmark wrote this file, and can tell by this line if it is edited: %b\n")
CHECKPOINT = Kind("a checkpoint", partial(_holds, ["checkpoint"]))


def remove_checkpoints(first: Path) -> None:
    """Those of a finished run, whose names begin alike. Each holds its own name, so that a user's copy stays."""
    for path in first.parent.iterdir():
        if path.name.startswith(first.name) and path.is_file():
            with path.open("rb") as file:
                stored = _stored(file)
            if stored and stored.kind == "checkpoint" and stored.header.get("name") == path.name:
                path.unlink()
