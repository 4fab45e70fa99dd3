"""IDyOM (Pearce 2005) as van Kranenburg (2020) set it up: pitch, inter-onset interval and rest, each predicted
from its own past by a long-term and a short-term model. Values are in bits, on the note that is predicted.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from breathmark.descriptors.ppm import Contexts, Symbols, Table, learn, predict
from breathmark.music.arrays import Flags, Floats, Integers, NoteArrays, portions
from breathmark.music.melody import Melody
from breathmark.networks.shipped import shipped_file

VIEWPOINTS = ("cpitch", "bioi", "deltast")
_LARGEST_ALPHABETS = {"cpitch": 128, "bioi": 32, "deltast": 16}
_NOTES_AT_ONCE = 8000
_TINY = np.float32(1e-30)


@dataclass(frozen=True)
class IdyomParameters:
    order: int = 12  # the longest context, in notes
    bias: float = 7.0  # how strongly the surer of the two models prevails
    long_term: bool = True
    short_term: bool = True


class Expectation(NamedTuple):
    """A row for each viewpoint, and a column for each note."""

    information: Floats
    entropy: Floats


def _viewpoints(notes: NoteArrays) -> list[Floats]:
    return [notes.pitch.astype(float), *(np.nan_to_num(notes.shifted(time, -1)) for time in (notes.ioi, notes.rest))]


def _symbols(notes: NoteArrays, viewpoint: str, values: Floats, alphabet: Floats) -> Symbols:
    """A value outside the alphabet is heard as the nearest in it; a pitch is first brought into range by octaves."""
    if viewpoint == "cpitch":
        below, above = np.maximum(alphabet[0] - values, 0), np.maximum(values - alphabet[-1], 0)
        values = values + 12 * (np.ceil(below / 12) - np.ceil(above / 12))
    return Symbols(np.searchsorted((alphabet[1:] + alphabet[:-1]) / 2, values), notes.index, len(alphabet))


def _entropy(distribution: Table, logs: Table) -> Floats:
    return -(distribution * logs).sum(axis=1).astype(float)


def _combined(distributions: Sequence[Table], symbols: Symbols, bias: float) -> tuple[Floats, Floats]:
    """Information content and entropy under the geometric mean of the models, weighted by their certainty."""
    logs = [np.log2(np.maximum(distribution, _TINY)) for distribution in distributions]
    entropies = np.maximum([_entropy(*pair) for pair in zip(distributions, logs)], 1e-9)
    weights = (entropies.min(axis=0) / entropies) ** bias
    weights = (weights / weights.sum(axis=0)).astype(np.float32)
    mixed = sum(weight[:, None] * log for weight, log in zip(weights, logs))
    distribution = np.exp2(mixed)
    total = distribution.sum(axis=1, keepdims=True)
    mixed = mixed - np.log2(total)
    return -mixed[np.arange(len(mixed)), symbols.values].astype(float), _entropy(distribution / total, mixed)


@dataclass(frozen=True)
class Listener:
    """A long-term memory of each viewpoint. It learns from a melody while hearing it, and then forgets that."""

    alphabets: Sequence[Floats]
    memories: Sequence[Sequence[Contexts]]
    parameters: IdyomParameters = IdyomParameters()

    @classmethod
    def trained(cls, melodies: Sequence[Melody], order: int, least_melodies: int) -> "Listener":
        """Remembers the contexts up to ``order`` notes long that occur in ``least_melodies`` or more."""
        notes = NoteArrays(melodies)
        alphabets, memories = [], []
        for viewpoint, values in zip(VIEWPOINTS, _viewpoints(notes)):
            if viewpoint == "cpitch":
                alphabet = np.arange(values.min(), values.max() + 1)
            else:
                alphabet, counts = np.unique(values, return_counts=True)
                alphabet = np.sort(alphabet[np.argsort(-counts, kind="stable")[: _LARGEST_ALPHABETS[viewpoint]]])
            alphabets.append(alphabet)
            memories.append(learn(_symbols(notes, viewpoint, values, alphabet), order, least_melodies))
        return cls(alphabets, memories)

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> "Listener":
        """Raises LookupError or ValueError unless they are what `to_arrays` gives."""
        alphabets, memories = [], []
        for viewpoint in VIEWPOINTS:
            alphabet, sizes, keys, counts = (
                arrays[f"{viewpoint}.{part}"] for part in ("alphabet", "sizes", "keys", "counts")
            )
            whole = 0 < len(alphabet) <= _LARGEST_ALPHABETS[viewpoint] and counts.shape == (sizes.sum(), len(alphabet))
            shaped = alphabet.ndim == 1 and keys.shape == counts.shape[:1] and sizes[0] == 1 and (sizes > 0).all()
            if not (whole and shaped and counts.dtype.kind == "u" and np.isfinite(alphabet).all()):
                raise ValueError("the contexts do not fit together")
            cuts = np.cumsum(sizes)[:-1]
            parts = np.split(keys.astype(np.int64), cuts), np.split(counts.astype(np.float32), cuts)
            alphabets.append(alphabet.astype(float))
            memories.append(list(map(Contexts, *parts)))
        return cls(alphabets, memories)

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        arrays: dict[str, NDArray[Any]] = {}
        for viewpoint, alphabet, memory in zip(VIEWPOINTS, self.alphabets, self.memories):
            arrays[f"{viewpoint}.alphabet"] = alphabet
            arrays[f"{viewpoint}.sizes"] = np.array([len(contexts.keys) for contexts in memory])
            arrays[f"{viewpoint}.keys"] = np.concatenate([contexts.keys for contexts in memory])
            arrays[f"{viewpoint}.counts"] = np.concatenate([contexts.counts for contexts in memory]).astype(np.uint32)
        return arrays

    def _hear(self, notes: NoteArrays) -> Floats:
        p, heard = self.parameters, []
        for viewpoint, values, alphabet, memory in zip(VIEWPOINTS, _viewpoints(notes), self.alphabets, self.memories):
            symbols = _symbols(notes, viewpoint, values, alphabet)
            distributions = [predict(symbols, p.order, memory)] if p.long_term else []
            distributions += [predict(symbols, p.order, short_term=True)] if p.short_term else []
            heard.append(_combined(distributions, symbols, p.bias))
        return np.array(heard)

    def expect(self, melodies: Sequence[Melody]) -> Expectation:
        """For the notes of these melodies, end to end."""
        heard = np.concatenate([self._hear(NoteArrays(some)) for some in portions(melodies, _NOTES_AT_ONCE)], axis=2)
        return Expectation(*np.abs(heard).round(5).swapaxes(0, 1))

    def information_content(self, melodies: Sequence[Melody]) -> list[Floats]:
        return NoteArrays(melodies).split(self.expect(melodies).information.sum(axis=0))


@cache
def shipped_listener() -> Listener:
    """The memory of the shipped ``idyom`` model."""
    with np.load(shipped_file("idyom.npz"), allow_pickle=False) as arrays:
        return Listener.from_arrays(arrays)


def cross_validated_information(
    melodies: Sequence[Melody], folds: int = 10, *, seed: int = 0, order: int = 24
) -> list[Floats]:
    """The papers' form: a long-term model learns from the other folds, and goes on learning through its own."""
    notes = NoteArrays(melodies)
    fold: Integers = notes.spread(np.random.default_rng(seed).permutation(len(melodies)) % folds)
    information = np.zeros(notes.count)
    for values in _viewpoints(notes):
        alphabet, numbers = np.unique(values, return_inverse=True)
        symbols = Symbols(numbers, notes.index, len(alphabet))
        distributions = predict(symbols, order, folds=fold), predict(symbols, order, short_term=True)
        information += _combined(distributions, symbols, IdyomParameters.bias)[0]
    return notes.split(information)


def peak_heights(information: Floats) -> Floats:
    """For each peak of one melody, how many standard deviations it stands above the notes before; else NaN.

    Their mean is weighted towards the latest. A phrase starts at a peak that is high enough.
    """
    count = np.arange(1, len(information) + 1)
    mean = np.cumsum(count * information) / np.cumsum(count)
    centred = information - information[0]
    variance = (np.cumsum(centred**2) - np.cumsum(centred) ** 2 / count) / np.maximum(count - 1, 1)
    here = information[2:-1]
    peak: Flags = (here > information[1:-2]) & (here >= information[3:])
    heights = np.full(len(information), np.nan)
    heights[2:-1][peak] = ((here - mean[1:-2]) / np.sqrt(np.maximum(variance[1:-2], 1e-12)))[peak]
    return heights


def peak_ends(information: Floats, k: float = 1.28) -> list[int]:
    """The notes of one melody after which Pearce's peak picker starts a phrase."""
    return (np.flatnonzero(peak_heights(information) > k) - 1).tolist()
