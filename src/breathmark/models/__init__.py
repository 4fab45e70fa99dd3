"""Phrase models behind one interface.

A model is a module of this package, named in `MODELS`, with a function ``load(stored: Stored) -> Model``.
Its shipped form is the file of its name in ``breathmark/bundled/``. A rule set is text, and ``ripper.parse`` opens it.
"""

import os
from functools import lru_cache
from importlib import import_module
from pathlib import Path
from types import ModuleType

from breathmark import limits
from breathmark.errors import BreathmarkError, opening
from breathmark.models.base import Model, Scores, Settings
from breathmark.networks.shipped import shipped_file
from breathmark.networks.storage import unpack

__all__ = ["MODELS", "Model", "ModelSpec", "Scores", "Settings", "load_model", "model_module"]

MODELS = (
    "default",
    "ripper",
    "forest",
    "attention",
    "lbdm",
    "grouper",
    "idyom",
    "gpr",
    "tenney",
    "rest",
    "always",
)

ModelSpec = str | os.PathLike[str] | Model


def model_module(name: str) -> ModuleType:
    if name not in MODELS:
        raise BreathmarkError(f"there is no model called {name!r} (the names are: {', '.join(MODELS)})")
    return import_module(f"breathmark.models.{name}")


def model_from_bytes(data: bytes, name: str) -> Model:
    model: Model
    if not data.startswith(b"PK"):
        model = model_module("ripper").parse(data)
    else:
        stored = unpack(data)
        try:
            model = model_module(stored.kind).load(stored)
        except (LookupError, ValueError, TypeError, AttributeError):
            raise BreathmarkError(f"the file is damaged: it does not hold a whole {stored.kind} model") from None
    model.name = name
    return model


def file_of(model: str | os.PathLike[str]) -> Path:
    ending = "rules" if model == "ripper" else "npz"
    return shipped_file(f"{model}.{ending}") if model in MODELS else Path(os.path.expanduser(model))


@lru_cache(maxsize=16)
def _open(path: Path, name: str, _changed: tuple[int, int]) -> Model:
    return model_from_bytes(path.read_bytes(), name)


def load_model(model: ModelSpec = "default", settings: Settings | None = None) -> Model:
    """A shipped model by its name, or a model file by its path."""
    if not isinstance(model, Model):
        path = file_of(model)
        with opening(path):
            try:
                status = path.stat()
            except FileNotFoundError:
                raise BreathmarkError(f"no such file or model (the models are: {', '.join(MODELS)})") from None
            limits.check(status.st_size, limits.MODEL_BYTES, "bytes in a model")
            model = _open(path, path.stem if model in MODELS else path.name, (status.st_mtime_ns, status.st_size))
    return model.configured(settings) if settings else model
