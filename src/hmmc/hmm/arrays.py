"""The few array operations that several parts share."""

import numpy as np
from numpy.typing import NDArray

from hmmc.engine.arrays import Floats, Integers

Bools = NDArray[np.bool_]

# Below this, a weight's products with the data are subnormal and have lost their digits.
LEAST_WEIGHT = 1e-250


def one_hot(labels: Integers, n_labels: int) -> Floats:
    """A row for each label, all zeros for a negative one."""
    return (labels[:, None] == np.arange(n_labels)).astype(np.float64)


def feature_means(X: Floats) -> Floats:
    """The mean of each column without its NaNs, and 0 for one that has nothing else."""
    return np.nansum(X, axis=0, dtype=np.float64) / np.maximum((~np.isnan(X)).sum(axis=0), 1)


def normalise(weights: Floats) -> Floats:
    """Each row scaled to sum to 1."""
    return weights / weights.sum(axis=-1, keepdims=True)


def ratio(total: Floats, weight: Floats, old: Floats, least: float = LEAST_WEIGHT) -> Floats:
    """total / weight, or the old value where the data gave no weight."""
    return np.divide(total, weight, out=np.array(old, order="C"), where=weight > least)


def dirichlet_mode(counts: Floats, prior: Floats | float, old: Floats) -> Floats:
    """The most probable rows after these counts. A row with no counts keeps its old values."""
    counts = np.maximum(counts + (prior - 1), 0)
    return ratio(counts, counts.sum(axis=-1, keepdims=True), old)


def thresholds(probabilities: Floats) -> Floats:
    """Cumulative rows that end in exactly 1, so that no draw from [0, 1) picks a zero."""
    cumulative = probabilities.cumsum(axis=-1)
    return cumulative / cumulative[..., -1:]


def draw(probabilities: Floats, rows: Integers, rng: np.random.Generator) -> Integers:
    """One outcome from each of these rows of a table of probabilities."""
    draws = rng.random(len(rows))
    outcomes = np.empty(len(rows), np.int64)
    for row, steps in groups(rows):
        outcomes[steps] = thresholds(probabilities[row]).searchsorted(draws[steps], "right")
    return outcomes


def groups(labels: Integers) -> list[tuple[int, Integers]]:
    """Each label that occurs, with the indices where it does."""
    order = labels.argsort(kind="stable")
    present, starts = np.unique(labels[order], return_index=True)
    return list(zip(present.tolist(), np.split(order, starts)[1:], strict=True))
