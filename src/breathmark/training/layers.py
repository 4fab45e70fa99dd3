"""What the networks share in training. `breathmark.networks` runs the same layers without PyTorch."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from breathmark.music.arrays import Runs
from breathmark.networks.recurrence import Array

PRECISION = torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32


@contextmanager
def repeatable() -> Iterator[None]:
    """One thread gives the same weights on any number of cores. The caller's threads and random state come back."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with torch.random.fork_rng():
            yield
    finally:
        torch.set_num_threads(threads)


def stored_weights(network: nn.Module) -> dict[str, Array]:
    """For a model's file. Modules named ``aid_`` only help the training."""
    state = network.state_dict()
    return {name: value.numpy().astype(np.float16) for name, value in state.items() if "aid_" not in name}


class Grid(NamedTuple):
    """Sequences side by side, as time steps by columns, flattened."""

    steps: int
    slots: Tensor  # where each row of the sequences lies
    mirror: Tensor  # the grid with each sequence reversed

    @classmethod
    def of(cls, lengths: Array) -> "Grid":
        # Few distinct sizes keep PyTorch's kernels cached.
        stride = max(2 ** (int(lengths.max()).bit_length() - 4), 2)
        steps, columns = -(-int(lengths.max()) // stride) * stride, -(-len(lengths) // 4) * 4
        runs = Runs(lengths)
        slots, mirror = runs.index * columns + runs.melody, np.arange(steps * columns)
        mirror[slots] = runs.remaining * columns + runs.melody
        return cls(steps, torch.from_numpy(slots), torch.from_numpy(mirror))

    def laid_out(self, rows: Array) -> Tensor:
        """Rows in their slots, with zeros between."""
        cells = np.zeros((len(self.mirror), *rows.shape[1:]), rows.dtype)
        cells[self.slots.numpy()] = rows
        return torch.from_numpy(cells)


def normalised(stream: Tensor) -> Tensor:
    return stream * torch.rsqrt(stream.square().mean(dim=1, keepdim=True) + 1e-5)


def dropped(values: Tensor, share: float) -> Tensor:
    """Dropout, for a number of values that divides by 8. Random bytes cost a fraction of PyTorch's own on a CPU."""
    if not share:
        return values
    noise = torch.empty(values.numel() // 8, dtype=torch.int64).random_(-(2**63), None).view(torch.uint8)
    return values * ((noise.view_as(values) >= round(256 * share)).to(values.dtype) / (1 - share))


class _Mirrored(torch.autograd.Function):
    """Reversing undoes itself, so the gradient is a cheap gather too."""

    @staticmethod
    def forward(context, values: Tensor, mirror: Tensor) -> Tensor:  # type: ignore[no-untyped-def]
        context.mirror = mirror
        return values.index_select(0, mirror)

    @staticmethod
    def backward(context, gradient: Tensor) -> tuple[Tensor, None]:  # type: ignore[no-untyped-def]
        return gradient.index_select(0, context.mirror), None


class Recurrence(nn.Module):
    def __init__(self, width: int, hidden: int) -> None:
        super().__init__()
        self.forwards = nn.LSTM(width, hidden)
        self.backwards = nn.LSTM(width, hidden)
        self.merge = nn.Linear(2 * hidden, width, bias=False)

    def forward(self, state: Tensor, grid: Grid) -> Tensor:
        """What to add to the stream whose `normalised` state this is."""

        def run(lstm: nn.LSTM, values: Tensor) -> Tensor:
            return lstm(values.view(grid.steps, -1, values.shape[1]))[0].reshape(len(values), -1)

        mirrored = _Mirrored.apply
        backwards = mirrored(run(self.backwards, mirrored(state, grid.mirror)), grid.mirror)  # type: ignore[no-untyped-call]
        return self.merge(torch.cat([run(self.forwards, state), backwards], dim=1))


class Descent:
    """Muon for the matrices of the ``inner`` modules, which it fits in far fewer steps, and AdamW for the rest."""

    def __init__(self, network: nn.Module, rate: float, decay: float, inner: tuple[str, ...]) -> None:
        self.network, self.rate = network, rate
        matrices: list[Tensor] = []
        others: list[Tensor] = []
        for name, parameter in network.named_parameters():
            (matrices if "weight" in name and name.startswith(inner) else others).append(parameter)
        self.optimisers: list[torch.optim.Optimizer] = [
            *([torch.optim.Muon(matrices, rate, decay, adjust_lr_fn="match_rms_adamw")] if matrices else []),
            torch.optim.AdamW(others, rate, betas=(0.9, 0.98), weight_decay=decay, fused=True),
        ]

    def step(self, loss: Tensor, done: float) -> None:
        """Learn from one batch when ``done`` of all training is over."""
        loss.backward()  # type: ignore[no-untyped-call]
        nn.utils.clip_grad_norm_(self.network.parameters(), 0.5, foreach=True)
        for optimiser in self.optimisers:
            optimiser.param_groups[0]["lr"] = self.rate * min(0.02 + done / 0.02, 1.01 - done)
            optimiser.step()
            optimiser.zero_grad()
