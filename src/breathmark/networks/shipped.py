"""The model files that come with breathmark."""

import os
from functools import cache
from pathlib import Path

from breathmark.errors import BreathmarkError
from breathmark.networks.recurrence import Array
from breathmark.networks.storage import unpack
from breathmark.networks.tagger import Network

BUNDLED = Path(__file__).parent.parent / "bundled"
FOLDER_VARIABLE = "BREATHMARK_MODELS"  # names a folder whose files stand in for the shipped ones of their names


def shipped_file(name: str) -> Path:
    folder = os.environ.get(FOLDER_VARIABLE)
    if folder and not Path(folder).is_dir():
        raise BreathmarkError(f"{FOLDER_VARIABLE} names no folder", source=folder)
    return Path(folder, name) if folder and Path(folder, name).is_file() else BUNDLED / name


@cache
def shipped(name: str) -> dict[str, Array]:
    return unpack(shipped_file(f"{name}.npz").read_bytes()).arrays


@cache
def shipped_network(name: str) -> Network:
    return Network(shipped(name))
