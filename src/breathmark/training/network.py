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


class Shape(NamedTuple):
    width: int
    hidden: int
    layers: int
    message: int


class Padded(NamedTuple):
    """A batch on a grid of time steps by melodies, flattened. Few distinct sizes keep PyTorch's kernels cached."""

    steps: int
    slots: Tensor  # where each note lies on the grid
    mirror: Tensor  # the grid with each melody reversed
    share: Tensor  # each cell's weight in its melody's mean
    codes: Tensor
    partners: Tensor
    gate_rows: Tensor


def padded(notes: Notes, features: Features, steps: int, columns: int) -> Padded:
    cells = steps * columns
    slots = notes.index * columns + notes.melody
    lengths = notes.spread(notes.lengths)
    links = len(features.partners)
    mirror = np.arange(cells)
    mirror[slots] = (lengths - 1 - notes.index) * columns + notes.melody
    share = np.zeros((cells, 1), np.float32)
    share[slots, 0] = 1 / lengths
    codes = np.zeros((cells, len(features.codes)), np.int64)
    partners, gate_rows = np.zeros((2, cells, links), np.int64)
    codes[slots] = features.codes.T
    partners[slots] = slots[features.partners.T]
    gate_rows[slots] = features.gate_rows()
    return Padded(steps, *map(torch.from_numpy, (slots, mirror, share, codes, partners, gate_rows)))


def _normalised(stream: Tensor) -> Tensor:
    return stream * torch.rsqrt(stream.square().mean(dim=1, keepdim=True) + 1e-5)


class _Mirrored(torch.autograd.Function):
    """Reversing undoes itself, so the gradient is a cheap gather too."""

    @staticmethod
    def forward(context, values: Tensor, mirror: Tensor) -> Tensor:  # type: ignore[no-untyped-def]
        context.mirror = mirror
        return values.index_select(0, mirror)

    @staticmethod
    def backward(context, gradient: Tensor) -> tuple[Tensor, None]:  # type: ignore[no-untyped-def]
        return gradient.index_select(0, context.mirror), None


def _rows(table: Tensor, rows: Tensor) -> Tensor:
    """``table[rows]`` flattened to a row a note. Gathering single numbers has the fastest gradient on a CPU."""
    return table.T.gather(1, rows.reshape(1, -1).expand(table.shape[1], -1))


class _Recurrence(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.forwards = nn.LSTM(shape.width, shape.hidden)
        self.backwards = nn.LSTM(shape.width, shape.hidden)
        self.merge = nn.Linear(2 * shape.hidden, shape.width, bias=False)

    def forward(self, state: Tensor, batch: Padded) -> Tensor:
        def run(lstm: nn.LSTM, values: Tensor) -> Tensor:
            hidden: Tensor = lstm(values.view(batch.steps, -1, values.shape[1]))[0]
            return hidden.reshape(len(values), -1)

        mirrored = _Mirrored.apply
        backwards = mirrored(run(self.backwards, mirrored(state, batch.mirror)), batch.mirror)  # type: ignore[no-untyped-call]
        merged: Tensor = self.merge(torch.cat([run(self.forwards, state), backwards], dim=1))
        return merged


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
        mixed = (self.heard(heard) + self.own(state)).view(batch.steps, -1, state.shape[1])
        added: Tensor = self.out(functional.relu(mixed + self.mean(_means(state, batch))).view_as(state))
        return added


def _means(state: Tensor, batch: Padded) -> Tensor:
    return (state * batch.share).view(batch.steps, -1, state.shape[1]).sum(dim=0)


class Outputs(NamedTuple):
    crf: Tensor
    early: Tensor  # each earlier layer's own guess at the boundaries, which speeds learning
    style: Tensor


class Network(nn.Module):
    def __init__(self, shape: Shape, vocabulary: int, links: int, dropout: float) -> None:
        super().__init__()
        self.dropout = dropout
        self.embedding = nn.Parameter(torch.randn(vocabulary, shape.width) * 0.05)
        self.recurrences = nn.ModuleList(_Recurrence(shape) for _ in range(shape.layers))
        self.exchanges = nn.ModuleList(_Exchange(shape, links) for _ in range(shape.layers - 1))
        self.head = nn.Linear(shape.width, 1 + OUTPUTS)
        self.aid_early = nn.Linear(shape.width, 1)
        self.aid_style = nn.Linear(shape.width, STYLES)
        nn.init.zeros_(self.head.weight)

    def _dropped(self, values: Tensor) -> Tensor:
        if not self.training:
            return values
        # Random bytes cost a fraction of what PyTorch's own dropout does on a CPU.
        noise = torch.empty(values.numel() // 8, dtype=torch.int64).random_(-(2**63), None).view(torch.uint8)
        return values * ((noise.view_as(values) >= round(256 * self.dropout)).to(values.dtype) / (1 - self.dropout))

    def forward(self, batch: Padded, precision: torch.dtype = torch.float32) -> Outputs:
        with torch.autocast("cpu", torch.bfloat16, enabled=precision == torch.bfloat16):
            present = torch.zeros(len(batch.codes), len(self.embedding), dtype=precision).scatter_(1, batch.codes, 1)
            stream = self._dropped(present @ self.embedding).float()
            early = []
            for layer, recurrence in enumerate(self.recurrences):
                if layer:
                    state = _normalised(stream).to(precision)
                    early.append(self.aid_early(state))
                    stream = stream + self._dropped(self.exchanges[layer - 1](state, batch))
                stream = stream + self._dropped(recurrence(_normalised(stream).to(precision), batch))
        state = _normalised(stream)
        head = self.head(state.index_select(0, batch.slots))
        crf = torch.cat([head[:, 1 : REACH + 2] + head[:, :1], head[:, REACH + 2 :]], dim=1)
        guesses = torch.cat(early, dim=1).float().index_select(0, batch.slots)
        return Outputs(crf, guesses, self.aid_style(_means(state, batch)))
