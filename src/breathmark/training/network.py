"""The default network in PyTorch. `breathmark.models.default.network` explains it, and runs it without PyTorch."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from breathmark.models.default.crf import LONGEST, OUTPUTS, Candidates
from breathmark.models.default.features import STYLES, Features
from breathmark.models.default.network import Sieve, sifted
from breathmark.music.arrays import Runs
from breathmark.networks.recurrence import Array
from breathmark.repeats.links import LEVELS
from breathmark.training.layers import Grid, Recurrence, dropped, normalised


class Shape(NamedTuple):
    width: int
    hidden: tuple[int, ...]  # for each layer
    message: int
    levels: int

    @classmethod
    def of(cls, weights: Mapping[str, Array]) -> "Shape":
        hidden = tuple(array.shape[1] // 2 for name, array in weights.items() if name.endswith(".merge.weight"))
        message, width = weights["exchanges.0.message.weight"].shape
        return cls(width, hidden, message, len(weights["steps.bias"]))


class _Sifted(NamedTuple):
    """The candidates on their grid."""

    grid: Grid
    share: Tensor  # each cell's weight in its melody's mean
    partners: Tensor  # among this grid's cells, which after the sieve follow those of all notes
    gate_rows: Tensor

    @classmethod
    def of(cls, candidates: Candidates, features: Features, notes: Grid | None) -> "_Sifted":
        grid = Grid.of(candidates.lengths)
        cells = (notes or grid).slots.numpy().copy()
        if notes:
            cells[candidates.rows] = len(notes.mirror) + grid.slots.numpy()
        partners, gate_rows = features.links_of(candidates.rows)
        share = candidates.spread(1 / candidates.lengths.astype(np.float32))[:, None]
        return cls(grid, *map(grid.laid_out, (share, cells[partners], gate_rows)))

    def means(self, state: Tensor) -> Tensor:
        return (state * self.share).view(self.grid.steps, -1, state.shape[1]).sum(dim=0)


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

    def forward(self, state: Tensor, seen: Tensor | None, batch: _Sifted) -> Tensor:
        messages = self.message(state if seen is None else torch.cat([seen.to(state.dtype), state])).float()
        heard = _rows(messages, batch.partners) * _rows(self.gates, batch.gate_rows)
        heard = heard.to(state.dtype).T.reshape(len(state), -1)
        mixed = (self.heard(heard) + self.own(state)).view(batch.grid.steps, -1, state.shape[1])
        return self.out(functional.relu(mixed + self.mean(batch.means(state))).view_as(state))


class Outputs(NamedTuple):
    """As in NumPy, but the ``sieve`` gives log odds. Guessing the ``style`` speeds learning."""

    sieve: Tensor
    candidates: Candidates
    lengths: Tensor
    offsets: Tensor
    style: Tensor


class Network(nn.Module):
    def __init__(self, shape: Shape, sample: Features, fields: Sequence[str], sieve: Sieve, dropout: float) -> None:
        super().__init__()
        self.fields, self.sifting, self.dropout = fields, sieve, dropout
        sizes = [sample.fields[name][1] for name in fields]
        self.first_rows = np.cumsum(sizes) - sizes
        self.embedding = nn.Parameter(torch.randn(sum(sizes), shape.width) * 0.05)
        self.recurrences = nn.ModuleList(Recurrence(shape.width, hidden) for hidden in shape.hidden)
        self.exchanges = nn.ModuleList(_Exchange(shape, len(sample.partners)) for _ in shape.hidden[1:])
        self.sieve = nn.Linear(shape.width, 1)
        self.head = nn.Linear(shape.width, 1 + OUTPUTS)
        self.steps = nn.Linear(shape.width, shape.levels)
        self.aid_style = nn.Linear(shape.width, STYLES)
        for layer in self.head, self.steps:
            nn.init.zeros_(layer.weight)
        nn.init.constant_(self.steps.bias, 1)
        nn.init.constant_(self.steps.bias[:1], -2)

    def _dropped(self, values: Tensor) -> Tensor:
        return dropped(values, self.dropout * self.training)

    def forward(self, notes: Runs, features: Features, precision: torch.dtype = torch.float32) -> Outputs:
        grid = Grid.of(notes.lengths)
        codes = grid.laid_out(np.column_stack([features.fields[name][0] for name in self.fields]) + self.first_rows)
        quick = torch.autocast("cpu", torch.bfloat16, enabled=precision == torch.bfloat16)
        with quick:
            present = torch.zeros(len(codes), len(self.embedding), dtype=precision).scatter_(1, codes, 1)
            stream = self._dropped(present @ self.embedding).float()
            stream = stream + self._dropped(self.recurrences[0](normalised(stream).to(precision), grid))
        batch, seen = _Sifted.of(Candidates(notes, np.ones(notes.count, bool)), features, None), None
        for layer in range(1, len(self.recurrences) + 1):
            if layer == self.sifting.after:
                seen = normalised(stream)
                sieve = self.sieve(seen)[:, 0].index_select(0, grid.slots)
                candidates = sifted(notes, sieve.detach().double().sigmoid().numpy(), self.sifting.least)
                batch = _Sifted.of(candidates, features, grid)
                stream = stream.index_select(0, batch.grid.laid_out(grid.slots.numpy()[candidates.rows]))
            if layer < len(self.recurrences):
                with quick:
                    exchange, recurrence = self.exchanges[layer - 1], self.recurrences[layer]
                    stream = stream + self._dropped(exchange(normalised(stream).to(precision), seen, batch))
                    stream = stream + self._dropped(recurrence(normalised(stream).to(precision), batch.grid))
        state = normalised(stream)
        means, state = batch.means(state)[: len(notes.lengths)], state.index_select(0, batch.grid.slots)
        head = self.head(state)
        lengths = torch.cat([head[:, 1 : LONGEST + 2] + head[:, :1], head[:, LONGEST + 2 :]], dim=1)
        steps = self.steps(state).T
        offsets = torch.cat([steps[:1], functional.softplus(steps[1:])]).cumsum(0)
        return Outputs(sieve, candidates, lengths, offsets, self.aid_style(means))
