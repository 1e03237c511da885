"""Weighted regressions, as steps from present coefficients.

Coefficients have one entry for each column of the design along their first axis. A step leaves
alone whatever the weights say nothing about, such as a state that is never visited.
"""

import numpy as np

from hmmc.engine.arrays import Floats, log_softmax

_NEWTON_STEPS = 10
_HALVINGS = 30


def standardiser(design: Floats) -> Floats:
    """The matrix that centres and scales a design's columns after its intercept.

    Solving in those terms makes the result the same in any units. A constant column is dropped.
    """
    spread = np.where(np.ptp(design, axis=0) > 0, design.std(axis=0), np.inf)
    matrix = np.diag(1 / spread)
    matrix[0] = -design.mean(axis=0) / spread
    matrix[0, 0] = 1
    return matrix


def least_squares(design: Floats, weights: Floats, targets: Floats) -> Floats:
    weighted = design.T * weights
    return _solve(weighted @ design, weighted @ targets)


def softmax_step(design: Floats, logits: Floats, counts: Floats) -> Floats:
    """A change of coefficients under which `counts`, (n_samples, n_outcomes), are likelier."""
    totals = counts.sum(axis=1, keepdims=True)
    change = np.zeros((design.shape[1], counts.shape[1]))
    log_probabilities = log_softmax(logits.copy())
    for _ in range(_NEWTON_STEPS):
        expected = totals * np.exp(log_probabilities)
        # Newton's method for each outcome alone, whose cost grows only linearly with their number.
        curvatures = np.stack([(design.T * column) @ design for column in expected.T])
        step = _solve(curvatures, ((counts - expected).T @ design)[..., None])[..., 0].T
        for _ in range(_HALVINGS):
            tried = log_softmax(log_probabilities + design @ step)
            gain = (counts * (tried - log_probabilities)).sum()
            if gain >= 0:
                change += step
                log_probabilities = tried
                break
            step /= 2
        if not gain > 1e-8:
            break
    return change


def _solve(matrices: Floats, right: Floats) -> Floats:
    # The small ridge stands in for a pseudo-inverse, and bounds a step where there is no weight.
    ridge = 1e-12 * matrices.trace(axis1=-2, axis2=-1)[..., None, None] + 1e-12
    return np.linalg.solve(matrices + ridge * np.eye(matrices.shape[-1]), right)
