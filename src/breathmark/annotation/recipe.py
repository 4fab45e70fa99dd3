"""Digests of what a copy is made from, by which a later run sees that it is up to date."""

import hashlib
import os
from pathlib import Path
from typing import Any

from breathmark.formats.source import Source
from breathmark.inputs.discovery import STANDARD_INPUT, Found
from breathmark.models import Model, file_of
from breathmark.networks.shipped import shipped_file
from breathmark.phrases.segmenter import Segmenter
from breathmark.version import VERSION


def digest_of(path: str | Path) -> str | None:
    try:
        if not os.path.isfile(path):
            return None
        with open(path, "rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return None


def content_of(found: Found, first: Source) -> str:
    """The digest of a file that starts with this source; empty if it cannot be known before all is read."""
    if not first.in_blocks:
        return hashlib.sha256(first.data).hexdigest()
    return "" if found.path == STANDARD_INPUT else digest_of(found.path) or ""


def _weights(model: Any) -> list[str | None]:
    own = hashlib.sha256(model.to_bytes()).hexdigest() if isinstance(model, Model) else digest_of(file_of(model))
    return [
        own,
        *(
            digest_of(shipped_file(f"{name}.npz"))
            for name in ("cadences", "families", "form", "gaps", "part", "tune", "metre")
        ),
    ]


class Recipes:
    def __init__(self, segmenter: Segmenter, options: dict[str, Any]) -> None:
        """``options`` are all others that change a copy. One that is not set counts as one that does not exist."""
        given = {name: value for name, value in {**segmenter.options, **options}.items() if value is not None}
        weights = _weights(given.pop("model", "default"))
        self._settings = repr((VERSION, segmenter.load().name, weights, sorted(given.items())))

    def of(self, content: str, tune: str | None, corrections: object) -> str:
        """Empty if the file's content is not known."""
        ingredients = repr((self._settings, content, corrections, tune))
        return content and hashlib.sha256(ingredients.encode()).hexdigest()
