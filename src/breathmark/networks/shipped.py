"""The weights that come with breathmark for reading MIDI and lyrics."""

from functools import cache
from pathlib import Path

from breathmark.networks.recurrence import Array
from breathmark.networks.storage import unpack
from breathmark.networks.tagger import Network


@cache
def shipped(name: str) -> dict[str, Array]:
    return unpack((Path(__file__).parent / "bundled" / f"{name}.npz").read_bytes()).arrays


@cache
def shipped_network(name: str) -> Network:
    return Network(shipped(name))
