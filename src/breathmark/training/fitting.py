"""Fitting any model by its name.

Each model has a function ``fit(melodies, *, seed, settings, progress) -> Model``: in its own module, or in this
package if it needs PyTorch.
"""

from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

import numpy as np

from breathmark.errors import BreathmarkError
from breathmark.evaluation.corpus import Labelled
from breathmark.extras import require
from breathmark.models import Model, Settings, model_module

NEURAL = ("default", "attention")


def usable(items: Sequence[Labelled]) -> list[Labelled]:
    """The melodies worth learning from. One with no inner boundary was probably never phrased."""
    kept = [item for item in items if len(item.melody.phrase_ends or ()) > 1]
    if not kept:
        raise BreathmarkError("no melody has a phrase boundary before its last note, so there is nothing to learn")
    return kept


def sampled(items: list[Labelled], size: int | None, seed: int) -> list[Labelled]:
    """So many melodies, with the styles taking turns."""
    if size is None or size >= len(items):
        return items
    turns: dict[str, int] = {}
    ranked = []
    for index in np.random.default_rng(seed).permutation(len(items)).tolist():
        turns[items[index].row.style] = turn = turns.get(items[index].row.style, 0) + 1
        ranked.append((turn, index))
    return [items[index] for index in sorted(index for _, index in sorted(ranked)[:size])]


def check_trainable(name: str) -> None:
    """Refuse a model that is unknown, or whose training needs a library that is not installed."""
    model_module(name)
    if name in NEURAL:
        require("train", f"training model {name}", "torch")
    elif name == "forest":
        require("research", "training a forest", "sklearn")


def fit(
    name: str,
    items: Sequence[Labelled],
    *,
    seed: int = 0,
    settings: Settings | None = None,
    progress: bool = False,
    start: Model | None = None,
    checkpoint: Path | None = None,
) -> Model:
    """``start`` and ``checkpoint`` are for the default model."""
    check_trainable(name)
    items = usable(items)
    extra = {}
    if name == "default":
        extra = {"styles": [item.row.style for item in items], "start": start, "checkpoint": checkpoint}
    elif start:
        raise BreathmarkError("only the default model can start from another")
    module = import_module(f"breathmark.training.{name}") if name in NEURAL else model_module(name)
    melodies = [item.melody for item in items]
    model: Model = module.fit(melodies, seed=seed, settings=settings or {}, progress=progress, **extra)
    model.name = name
    return model
