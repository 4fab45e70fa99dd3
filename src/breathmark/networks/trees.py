"""A random forest as plain arrays: grown by scikit-learn, and run in NumPy."""

from typing import Any, NamedTuple

import numpy as np

from breathmark.networks.recurrence import Array

TREES = 40
MOST_TREES = 2000
MOST_DEPTH = 200
_LEAF = -1
_STEPS_AT_ONCE = 40_000  # rows times trees, to stay in the processor's cache
_CERTAIN = 255


def grow(
    values: Array, labels: Array, *, trees: int = TREES, min_leaf: int = 1, seed: int = 0, jobs: int | None = 1
) -> Any:
    """scikit-learn's classifier, with its default settings but for these."""
    from sklearn.ensemble import RandomForestClassifier  # type: ignore[import-untyped, unused-ignore]

    forest = RandomForestClassifier(
        trees, min_samples_leaf=min_leaf, max_depth=MOST_DEPTH, random_state=seed, n_jobs=jobs or -1
    )
    return forest.fit(np.asfortranarray(values, np.float32), labels)


def _rounded_down(thresholds: Array) -> Array:
    """In single precision, so that every single-precision value stays on its side."""
    single = thresholds.astype(np.float32)
    return np.where(single > thresholds, np.nextafter(single, np.float32(-np.inf)), single)


class Trees(NamedTuple):
    """The nodes of all trees, depth first, so that each left child follows its parent."""

    roots: Array
    column: Array  # that the node tests, or _LEAF
    threshold: Array  # values up to this go left
    missing_left: Array
    to_right: Array  # how many nodes further on the right child is
    share: Array  # of positive cases at a leaf, from 0 to _CERTAIN

    @classmethod
    def of(cls, classifier: Any) -> "Trees":
        grown = [estimator.tree_ for estimator in classifier.estimators_]

        def joined(name: str) -> Array:
            return np.concatenate([getattr(tree, name) for tree in grown])

        sizes = np.array([tree.node_count for tree in grown])
        roots = np.cumsum(sizes) - sizes
        inner = joined("children_left") != _LEAF
        to_right = joined("children_right") + np.repeat(roots, sizes) - np.arange(len(inner))
        share = joined("value")[:, 0] @ classifier.classes_.astype(float)
        return cls(
            roots.astype(np.int32),
            np.where(inner, joined("feature"), _LEAF).astype(np.int16),
            _rounded_down(np.where(inner, joined("threshold"), 0)),
            inner & joined("missing_go_to_left").astype(bool),
            (inner * to_right).astype(np.int32),
            (~inner * share * _CERTAIN).round().astype(np.uint8),
        )

    def check(self, columns: int) -> None:
        """Raise ValueError or IndexError unless every path soon reaches a leaf."""
        size = len(self.column)
        kinds = "".join(array.dtype.kind for array in self)
        if kinds != "iifbiu" or self.share.itemsize != 1 or any(array.shape != (size,) for array in self[1:]):
            raise ValueError("the arrays do not match")
        if self.roots.ndim != 1 or not 0 < len(self.roots) <= MOST_TREES or self.roots.min() < 0:
            raise ValueError("there are no trees, or too many")
        if self.column.min() < _LEAF or self.column.max() >= columns:
            raise ValueError("a node tests no feature")
        level, visits = self.roots.astype(np.intp), 0
        for _ in range(MOST_DEPTH + 1):
            visits += len(level)
            level = level[self.column[level] != _LEAF]
            if visits > size or (self.to_right[level] < 2).any():
                break
            if not len(level):
                return
            level = np.concatenate([level + 1, level + self.to_right[level]])
        raise ValueError("the nodes do not form trees")

    def probability(self, values: Array) -> Array:
        """For each row, the mean over the trees of its leaf's share of positive cases."""
        width, trees = values.shape[1], len(self.roots)
        total = np.zeros(len(values))
        rows_at_once = max(_STEPS_AT_ONCE // trees, 1)
        for start in range(0, len(values), rows_at_once):
            block = values[start : start + rows_at_once].astype(np.float32)
            # Each row twice: with missing values too high to go left, then too low to go right.
            cells = np.hstack([block, np.where(np.isnan(block), -np.inf, block)]).ravel()
            node = np.repeat(self.roots.astype(np.intp), len(block))
            row = np.tile(np.arange(len(block)) * 2 * width, trees)
            while len(node):
                column = self.column.take(node)
                inner = column != _LEAF
                # Sorting out those that have arrived costs more than a step, so they wait at their leaves for company.
                if 2 * np.count_nonzero(inner) <= len(node):
                    shares = np.bincount(row // (2 * width), self.share.take(node) * ~inner, len(block))
                    total[start : start + len(block)] += shares
                    node, row = node[inner], row[inner]
                    continue
                left = cells.take(row + column + width * self.missing_left.take(node)) <= self.threshold.take(node)
                node += np.where(left, 1, self.to_right.take(node)) * inner
        return total / (trees * _CERTAIN)
