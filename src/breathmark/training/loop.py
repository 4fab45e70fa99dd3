"""The one loop in which networks learn. It is seeded, and goes on from its checkpoint."""

import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from tqdm import tqdm

from breathmark.training.checkpoint import restore, save
from breathmark.training.layers import Descent, repeatable
from breathmark.training.recipe import Recipe

_Network = TypeVar("_Network", bound=nn.Module)
_Batch = TypeVar("_Batch")

_SAVING_SECONDS = 10
_BAR = "{l_bar}{bar}| epoch {n:.1f} of {total} [{elapsed}<{remaining}]"


class Run(NamedTuple):
    checkpoint: Path | None = None
    identity: str = ""  # of the data, so that no other run resumes from the checkpoint
    title: str | None = None  # of a progress bar


def learn(
    build: Callable[[], _Network],
    batches_of: Callable[[int, Generator], Sequence[_Batch]],
    loss_of: Callable[[_Network, _Batch, float, Generator], Tensor],
    recipe: Recipe,
    inner: tuple[str, ...],
    run: Run,
) -> _Network:
    """``batches_of`` is told the epoch, and ``loss_of`` how much of all is done. For ``inner``, see `Descent`."""
    identity, pause = f"{run.identity} {recipe}", 0.2 if sys.stderr.isatty() else 30
    bar = tqdm(total=recipe.epochs, desc=run.title, disable=not run.title, bar_format=_BAR, mininterval=pause)
    with bar, repeatable():
        torch.manual_seed(recipe.seed)
        network = build()
        descent = Descent(network, recipe.learning_rate, recipe.weight_decay, inner)
        first = restore(run.checkpoint, identity, network, descent.optimisers) if run.checkpoint else 0
        saved_at = time.monotonic()
        for epoch in range(first, recipe.epochs):
            # Seeding each epoch makes a resumed run the same as an unbroken one.
            random = np.random.default_rng([recipe.seed, epoch])
            torch.manual_seed(int(random.integers(2**31)))
            batches = batches_of(epoch, random)
            for index, batch in enumerate(batches):
                done = (epoch + index / len(batches)) / recipe.epochs
                descent.step(loss_of(network, batch, done, random), done)
                bar.update(epoch + (index + 1) / len(batches) - bar.n)
            # Short epochs would spend more time saving than a crash could lose.
            if run.checkpoint and (epoch + 1 == recipe.epochs or time.monotonic() - saved_at >= _SAVING_SECONDS):
                saved_at = time.monotonic()
                save(run.checkpoint, identity, epoch + 1, network, descent.optimisers)
    return network
