"""The default network in PyTorch. `breathmark.models.default.network` explains it, and runs it without PyTorch."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from breathmark.models.default.crf import OUTPUTS, REACH
from breathmark.models.default.features import STYLES, Features
from breathmark.models.default.notes import Notes
from breathmark.models.default.repetition import LEVELS
from breathmark.training.layers import Grid, Recurrence, dropped, normalised


class Shape(NamedTuple):
    width: int
    hidden: int
    layers: int
    message: int


class Padded(NamedTuple):
    """A batch of melodies on a grid."""

    grid: Grid
    share: Tensor  # each cell's weight in its melody's mean
    codes: Tensor
    partners: Tensor
    gate_rows: Tensor


def padded(notes: Notes, features: Features) -> Padded:
    grid = Grid.of(notes.lengths)
    share = notes.spread(1 / notes.lengths.astype(np.float32))[:, None]
    whole = features.codes.T, grid.slots.numpy()[features.partners.T], features.gate_rows()
    return Padded(grid, grid.laid_out(share), *(grid.laid_out(rows.astype(np.int64)) for rows in whole))


def _rows(table: Tensor, rows: Tensor) -> Tensor:
    """``table[rows]`` flattened to a row a note. Gathering single numbers has the fastest gradient on a CPU."""
    return table.T.gather(1, rows.reshape(1, -1).expand(table.shape[1], -1))


class _Exchange(nn.Module):
    def __init__(self, shape: Shape, links: int) -> None:
        super().__init__()
        self.message = nn.Linear(shape.width, shape.message, bias=False)
        strength = torch.linspace(0, 1, LEVELS).sqrt().repeat(links)
        self.gates = nn.Parameter(strength[:, None].repeat(1, shape.message))
        self.heard = nn.Linear(links * shape.message, shape.width, bias=False)
        self.own = nn.Linear(shape.width, shape.width)
        self.mean = nn.Linear(shape.width, shape.width, bias=False)
        self.out = nn.Linear(shape.width, shape.width, bias=False)

    def forward(self, state: Tensor, batch: Padded) -> Tensor:
        heard = _rows(self.message(state).float(), batch.partners) * _rows(self.gates, batch.gate_rows)
        heard = heard.to(state.dtype).T.reshape(len(state), -1)
        mixed = (self.heard(heard) + self.own(state)).view(batch.grid.steps, -1, state.shape[1])
        added: Tensor = self.out(functional.relu(mixed + self.mean(_means(state, batch))).view_as(state))
        return added


def _means(state: Tensor, batch: Padded) -> Tensor:
    return (state * batch.share).view(batch.grid.steps, -1, state.shape[1]).sum(dim=0)


class Outputs(NamedTuple):
    crf: Tensor
    early: Tensor  # each earlier layer's own guess at the boundaries, which speeds learning
    style: Tensor


class Network(nn.Module):
    def __init__(self, shape: Shape, vocabulary: int, links: int, dropout: float) -> None:
        super().__init__()
        self.dropout = dropout
        self.embedding = nn.Parameter(torch.randn(vocabulary, shape.width) * 0.05)
        self.recurrences = nn.ModuleList(Recurrence(shape.width, shape.hidden) for _ in range(shape.layers))
        self.exchanges = nn.ModuleList(_Exchange(shape, links) for _ in range(shape.layers - 1))
        self.head = nn.Linear(shape.width, 1 + OUTPUTS)
        self.aid_early = nn.Linear(shape.width, 1)
        self.aid_style = nn.Linear(shape.width, STYLES)
        nn.init.zeros_(self.head.weight)

    def _dropped(self, values: Tensor) -> Tensor:
        return dropped(values, self.dropout * self.training)

    def forward(self, batch: Padded, precision: torch.dtype = torch.float32) -> Outputs:
        with torch.autocast("cpu", torch.bfloat16, enabled=precision == torch.bfloat16):
            present = torch.zeros(len(batch.codes), len(self.embedding), dtype=precision).scatter_(1, batch.codes, 1)
            stream = self._dropped(present @ self.embedding).float()
            early = []
            for layer, recurrence in enumerate(self.recurrences):
                if layer:
                    state = normalised(stream).to(precision)
                    early.append(self.aid_early(state))
                    stream = stream + self._dropped(self.exchanges[layer - 1](state, batch))
                stream = stream + self._dropped(recurrence(normalised(stream).to(precision), batch.grid))
        state = normalised(stream)
        head = self.head(state.index_select(0, batch.grid.slots))
        crf = torch.cat([head[:, 1 : REACH + 2] + head[:, :1], head[:, REACH + 2 :]], dim=1)
        guesses = torch.cat(early, dim=1).float().index_select(0, batch.grid.slots)
        return Outputs(crf, guesses, self.aid_style(_means(state, batch)))
