"""RIPPER's training cases, and the search for the condition with the highest gain.

A set of cases is a Python integer with a bit for each case, the positive cases lowest.
"""

from collections.abc import Iterable, Sequence
from math import log2
from typing import Literal, NamedTuple

import numpy as np

from breathmark.networks.recurrence import Array

Operator = Literal["=", ">=", "<=", ">", "<"]  # the last two only in rules that a person writes
OPERATIONS = {"=": np.equal, ">=": np.greater_equal, "<=": np.less_equal, ">": np.greater, "<": np.less}

_MOST_BINS = 48  # a column with more values is counted in coarse bins, and sorted only where it could win
_ROUNDING = 1e-9
_NUMERIC: tuple[Operator, ...] = (">=", "<=")
_NOMINAL: tuple[Operator, ...] = ("=",)


class Test(NamedTuple):
    """A condition on a column of a table. A missing value, NaN, satisfies none."""

    column: int
    operator: Operator
    value: float


class Choice(NamedTuple):
    gain: float
    positives: int  # how many the test keeps
    test: Test


def gain(positives: Array, total: Array, accuracy: float) -> Array:
    """FOIL's information gain of keeping ``total`` cases, where the rule so far has this accuracy."""
    return positives * (np.log2((positives + 1) / (total + 1)) - log2(accuracy))


def _bits(flags: Array) -> int:
    return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")


def _first_best(gains: Array) -> int:
    return int((gains >= gains.max() - _ROUNDING).argmax())


class Cases:
    def __init__(self, values: Array, nominal: Sequence[int], labels: Array) -> None:
        """``nominal`` gives each column's number of values, or 0 if it is numeric."""
        self.columns = np.ascontiguousarray(values[np.argsort(~labels, kind="stable")].T)
        self.size, self.positive_count = len(labels), int(labels.sum())
        self.all, self.positive = (1 << self.size) - 1, (1 << self.positive_count) - 1
        self.words = -(-self.size // 64)
        self.possible_conditions = 0
        self._passing: dict[Test, int] = {}
        self._make_bins(nominal)

    def _make_bins(self, nominal: Sequence[int]) -> None:
        """Number the bins of all columns in one run. Each candidate test then keeps a range of them."""
        self.tests: list[Test] = []
        self.coarse: list[tuple[int, int]] = []  # a column, and where its tests start
        ranges, bitsets = [], []
        self.codes = np.zeros(self.columns.shape, np.uint16 if len(nominal) * _MOST_BINS < 2**16 else np.uint32)
        first = 1  # bin 0 is for missing values
        for column, (values, codes) in enumerate(zip(self.columns, self.codes)):
            ordered = np.sort(values)
            ordered = ordered[: np.searchsorted(ordered, np.nan)]
            edges = ordered[np.flatnonzero(np.diff(ordered, prepend=-np.inf))]
            self.possible_conditions += nominal[column] or 2 * len(edges)
            if len(edges) > _MOST_BINS and not nominal[column]:
                edges = np.unique(ordered[:: len(ordered) // _MOST_BINS + 1])
                self.coarse.append((column, len(self.tests)))
            reached = np.zeros((len(edges) + 1, 64 * self.words), bool)
            np.greater_equal(values, edges[:, None], out=reached[:-1, : self.size])
            codes[:] = reached[:, : self.size].sum(axis=0, dtype=codes.dtype)
            codes += (codes > 0) * codes.dtype.type(first - 1)
            packed = np.packbits(reached, axis=1, bitorder="little").view("<u8")
            bitsets.append(packed[:-1] ^ packed[1:])
            end = first + len(edges)
            for own, value in enumerate(edges.tolist(), first):
                spans = {"=": (own, own + 1), ">=": (own, end), "<=": (first, own + 1)}
                for operator in _NOMINAL if nominal[column] else _NUMERIC:
                    self.tests.append(Test(column, operator, value))
                    ranges.append((own, *spans[operator]))
            first = end
        self.codes = np.ascontiguousarray(self.codes.T)
        self.bitsets = np.concatenate(bitsets)
        self.own_bin, self.low, self.high = np.array(ranges, np.intp).reshape(-1, 3).T.copy()
        test_columns = np.array([test.column for test in self.tests])
        self.coarse_tests = np.flatnonzero(np.isin(test_columns, [column for column, _ in self.coarse]))
        self.coarse_starts = np.searchsorted(self.coarse_tests, [start for _, start in self.coarse])

    def passing(self, test: Test) -> int:
        if test not in self._passing:
            self._passing[test] = _bits(OPERATIONS[test.operator](self.columns[test.column], test.value))
        return self._passing[test]

    def covered(self, tests: Iterable[Test], cases: int) -> int:
        for test in tests:
            cases &= self.passing(test)
        return cases

    def count(self, cases: int) -> tuple[int, int]:
        """How many are positive, and how many there are."""
        return (cases & self.positive).bit_count(), cases.bit_count()

    def _as_words(self, cases: int) -> Array:
        return np.frombuffer(cases.to_bytes(8 * self.words, "little"), "<u8")

    def _rows(self, cases: int) -> Array:
        return np.unpackbits(self._as_words(cases).view(np.uint8), bitorder="little").view(bool).nonzero()[0]

    def third(self, cases: int, random: np.random.Generator) -> int:
        """A random third of each class."""
        chosen = np.zeros(self.size, bool)
        for rows in np.split(self._rows(cases), [self.count(cases)[0]]):
            chosen[rows[random.choice(len(rows), len(rows) // 3, replace=False, shuffle=False)]] = True
        return _bits(chosen)

    def _histogram(self, cases: int) -> Array:
        """The cases in each bin: from the bitsets if there are many, and one by one if there are few."""
        words = -(-cases.bit_length() // 64)
        if 2 * cases.bit_count() * len(self.columns) < words * len(self.bitsets):
            return np.bincount(self.codes.take(self._rows(cases), axis=0).ravel(), minlength=len(self.bitsets) + 1)
        counts = np.zeros(len(self.bitsets) + 1, np.uint32)
        np.bitwise_count(self.bitsets[:, :words] & self._as_words(cases)[:words]).sum(axis=1, out=counts[1:])
        return counts

    def best_threshold(self, column: int, rows: Array, positives: int, accuracy: float) -> Choice:
        """By sorting. Only the value of a positive case can be the best threshold."""
        values = self.columns[column].take(rows)
        thresholds = np.sort(values[:positives])
        thresholds = thresholds[: thresholds.searchsorted(np.nan)]
        kept = np.empty((2, len(thresholds), 2))
        for counts, ordered in zip(kept, (thresholds, np.sort(values))):
            counts[:, 0] = ordered.searchsorted(np.nan) - ordered.searchsorted(thresholds)
            counts[:, 1] = ordered.searchsorted(thresholds, "right")
        gains = gain(kept[0].ravel(), kept[1].ravel(), accuracy)
        best = _first_best(gains)
        test = Test(column, _NUMERIC[best % 2], float(thresholds[best // 2]))
        return Choice(gains[best], int(kept[0].flat[best]), test)

    def best_test(self, cases: int) -> Choice | None:
        """The test with the highest gain, if any is positive. Ties go to the earlier column, then the lower value."""
        if not self.tests:
            return None
        positives, total = self.count(cases)
        accuracy = (positives + 1) / (total + 1)
        counts = np.array([self._histogram(cases & self.positive), self._histogram(cases)], float)
        below = counts.cumsum(axis=1) - counts
        below = np.hstack([below, below[:, -1:] + counts[:, -1:]])
        kept_positives, kept = below.take(self.high, axis=1) - below.take(self.low, axis=1)
        own_positives, own = counts.take(self.own_bin, axis=1)
        # No threshold inside a coarse bin can do better than to keep its positives and lose its negatives.
        kept[self.coarse_tests] -= (own - own_positives)[self.coarse_tests]
        gains = gain(kept_positives, kept, accuracy) * (own_positives > 0)
        bounds = np.maximum.reduceat(gains[self.coarse_tests], self.coarse_starts) if self.coarse else np.zeros(0)
        gains[self.coarse_tests] = 0
        index = _first_best(gains)
        best = Choice(gains[index], int(kept_positives[index]), self.tests[index])
        rows = None
        for index in np.argsort(-bounds).tolist():
            if bounds[index] < max(best.gain - _ROUNDING, _ROUNDING):
                break
            rows = self._rows(cases) if rows is None else rows
            rival = self.best_threshold(self.coarse[index][0], rows, positives, accuracy)
            if rival.gain > best.gain + (_ROUNDING if rival.test.column > best.test.column else -_ROUNDING):
                best = rival
        return best if best.gain > _ROUNDING else None
