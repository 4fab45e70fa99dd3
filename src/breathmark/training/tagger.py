"""The network of `breathmark.networks.tagger` in PyTorch."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from breathmark.music.arrays import Runs
from breathmark.networks.recurrence import Array
from breathmark.networks.tagger import Steps, joined_plan
from breathmark.training.layers import Grid, Recurrence, dropped, normalised

_LONGEST = 64  # steps in a sequence; as many as run together in NumPy


class Sample(NamedTuple):
    features: Array
    plan: list[Steps]
    targets: Array

    @classmethod
    def joined(cls, samples: Sequence["Sample"]) -> "Sample":
        """End to end, as one batch."""
        features, plans, targets = zip(*samples)
        return cls(np.concatenate(features), joined_plan(plans, list(map(len, features))), np.concatenate(targets))


def _layout(steps: Steps, rows: int) -> tuple[Grid, Tensor, Tensor]:
    """A grid, the cell on it of each row's step, and each row's weight in the mean of its step."""
    pieces = Runs(-(-steps.lengths // _LONGEST))
    grid = Grid.of((pieces.spread(steps.lengths) + pieces.index) // pieces.spread(pieces.lengths))
    sizes = np.diff(steps.firsts, append=rows)
    share = np.repeat(1 / sizes, sizes).astype(np.float32)[:, None]
    cell = np.repeat(grid.slots.numpy(), sizes)
    back = slice(None) if steps.order is None else steps.order.argsort()
    return grid, torch.from_numpy(cell[back]), torch.from_numpy(share[back])


class Network(nn.Module):
    def __init__(self, sample: Sample, width: int, hidden: int, outputs: int, dropout: float) -> None:
        super().__init__()
        self.dropout = dropout
        self.embedding = nn.Linear(sample.features.shape[1], width)
        self.perceptrons = nn.ModuleList(
            nn.Sequential(nn.Linear(width, 2 * width), nn.ReLU(), nn.Linear(2 * width, width)) for _ in range(2)
        )
        self.recurrences = nn.ModuleList(Recurrence(width, hidden) for _ in sample.plan)
        self.head = nn.Linear(width, outputs)
        nn.init.zeros_(self.head.weight)

    def _dropped(self, values: Tensor) -> Tensor:
        return dropped(values, self.dropout * self.training)

    def forward(self, features: Tensor, plan: list[Steps], precision: torch.dtype = torch.float32) -> Tensor:
        with torch.autocast("cpu", torch.bfloat16, enabled=precision == torch.bfloat16):
            stream = self._dropped(self.embedding(features)).float()
            stream = stream + self._dropped(self.perceptrons[0](normalised(stream)))
            for recurrence, steps in zip(self.recurrences, plan, strict=True):
                grid, cell, share = _layout(steps, len(stream))
                means = stream.new_zeros(len(grid.mirror), stream.shape[1]).index_add_(0, cell, stream * share)
                stream = stream + self._dropped(recurrence(normalised(means).to(precision), grid)).index_select(0, cell)
            stream = stream + self._dropped(self.perceptrons[1](normalised(stream)))
        return self.head(normalised(stream))
