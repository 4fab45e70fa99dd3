"""Finished cells of the tables, a small file each, so that a run can stop and go on."""

import json
import os
from collections.abc import Callable, Iterable, Sequence
from hashlib import sha256
from pathlib import Path

from breathmark.errors import BreathmarkError
from breathmark.output import whole_file
from breathmark.version import VERSION


def usual_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "breathmark" / "reproduce"


def fingerprint(paths: Iterable[Path]) -> str:
    """Of the contents of these files, all of which must exist."""
    digest = sha256()
    for path in paths:
        try:
            digest.update(path.read_bytes())
        except OSError as error:
            raise BreathmarkError(f"reproduce needs this file: {error.strerror}", source=str(path)) from None
    return digest.hexdigest()


class Cache:
    def __init__(self, folder: Path, seed: int) -> None:
        self.folder, self.seed = folder, seed

    def path(self, key: Sequence[object], suffix: str) -> Path:
        """The ``key`` names the cell, with the fingerprints of its inputs."""
        return self.folder / (sha256(repr((VERSION, self.seed, *key)).encode()).hexdigest()[:24] + suffix)

    def counts(self, key: Sequence[object], compute: Callable[[], Iterable[int]]) -> tuple[int, int, int]:
        """Every cell is three counts."""
        path = self.path(key, ".json")
        try:
            first, second, third = map(int, json.loads(path.read_bytes())["counts"])
        except (OSError, ValueError, LookupError, TypeError):
            first, second, third = map(int, compute())
            with whole_file(path) as file:
                file.write(json.dumps({"cell": key, "counts": [first, second, third]}).encode())
        return first, second, third
