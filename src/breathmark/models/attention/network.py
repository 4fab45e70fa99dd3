"""Henel et al.'s network in NumPy. `breathmark.training.attention` is the same network in PyTorch."""

from collections.abc import Mapping

import numpy as np

from breathmark.models.attention.windows import NOTE_TOKENS, PADDING, WINDOW, by_length
from breathmark.networks.logistic import sigmoid
from breathmark.networks.recurrence import Array

_BLOCK = 256  # windows at a time, to stay in the processor's cache


def _advance(gates: Array, cell: Array, hidden: Array) -> None:
    """One LSTM step, in place. Each column is a window."""
    into, forget, out, candidate = np.tanh(gates, out=gates).reshape(4, *cell.shape)
    sigmoids = gates[: 3 * len(cell)]
    sigmoids *= 0.5
    sigmoids += 0.5
    cell *= forget
    cell += np.multiply(into, candidate, out=into)
    np.multiply(np.tanh(cell, out=candidate), out, out=hidden)


def for_one_tanh(gates: Array) -> Array:
    """An LSTM's weights with the three sigmoid gates first and halved: a sigmoid is a shifted tanh of half as much."""
    into, forget, candidate, out = np.split(gates, 4)
    return np.concatenate([into / 2, forget / 2, out / 2, candidate])


class Network:
    def __init__(self, stored: Mapping[str, Array]) -> None:
        weights = {name: array.astype(np.float32) for name, array in stored.items()}
        bias = [weights[f"lstm.bias_ih_l{layer}"] + weights[f"lstm.bias_hh_l{layer}"] for layer in (0, 1)]
        notes, bars = np.divmod(np.arange(2 * NOTE_TOKENS), 2)
        embedded = np.hstack([weights["notes.weight"][notes], weights["bars.weight"][bars]])
        self.inputs = for_one_tanh((embedded @ weights["lstm.weight_ih_l0"].T + bias[0]).T)
        self.lower = for_one_tanh(weights["lstm.weight_hh_l0"])
        self.upper = for_one_tanh(np.hstack([weights["lstm.weight_ih_l1"], weights["lstm.weight_hh_l1"]]))
        self.upper_bias = for_one_tanh(bias[1])[:, None]
        # The head is linear, so each step's log odds can be weighted in the place of its whole state.
        head, head_bias = weights["head.weight"], weights["head.bias"]
        self.readout = np.stack([weights["attention.weight"][0], head[1] - head[0]])
        self.readout_bias = np.array([weights["attention.bias"][0], head_bias[1] - head_bias[0]])[:, None]

    def _log_odds(self, windows: Array) -> Array:
        """Of windows that are in order of length. One more column stands for all that have not begun."""
        size = self.lower.shape[1]
        codes = np.vstack([windows, np.full(WINDOW, PADDING)])
        state = np.zeros((4 * size, 1), np.float32)
        readings = np.empty((WINDOW, 2, len(codes)), np.float32)
        for step, begun in enumerate((windows != PADDING).sum(axis=0).tolist()):
            if begun >= state.shape[1]:
                state = state.take(np.arange(begun + 1), axis=1, mode="clip")
            lower, upper, lower_cell, upper_cell = state.reshape(4, size, -1)
            _advance(self.lower @ lower + self.inputs.take(codes[: begun + 1, step], axis=1), lower_cell, lower)
            _advance(self.upper @ state[: 2 * size] + self.upper_bias, upper_cell, upper)
            readings[step, :, : begun + 1] = reading = self.readout @ upper + self.readout_bias
            readings[step, :, begun + 1 :] = reading[:, -1:]
        attention = np.exp(np.tanh(readings[:, 0, :-1]))
        return (attention * readings[:, 1, :-1]).sum(axis=0) / attention.sum(axis=0)

    def __call__(self, windows: Array) -> Array:
        """For each window, the probability that the token after it ends a phrase."""
        order, _ = by_length(windows)
        log_odds = np.empty(len(windows))
        for start in range(0, len(order), _BLOCK):
            rows = order[start : start + _BLOCK]
            log_odds[rows] = self._log_odds(windows[rows])
        return sigmoid(log_odds)
