"""A first guess at the state behind each of a sample of observations, for EM to start from."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from hmmc.engine.arrays import Floats, Integers
from hmmc.hmm import kmeans
from hmmc.hmm.arrays import feature_means, one_hot


@dataclass(frozen=True)
class Guess:
    """What a part may use to choose its initial parameters."""

    X: Floats  # Sampled observations. NaN is missing, and no row is wholly so.
    following: Floats  # The observation after each row, NaN at the end of a sequence.
    states: Integers  # For each row, -1 where unknown.
    n_states: int
    n_features: int
    n_inputs: int
    given: Mapping[str, Floats]  # Parameters that the user set, and that will prevail.
    rng: np.random.Generator
    first: bool  # The first start is the best that we know. Later ones are there to differ.

    @property
    def filled(self) -> Floats:
        """The observations, with each feature's mean in its gaps."""
        return np.where(np.isnan(self.X), feature_means(self.X), self.X)

    def labels(self, points: Floats) -> Integers:
        """The known state of each row, and elsewhere the cluster of its point."""
        return kmeans.cluster(points, self.states, self.n_states, self.rng, self.first)

    def posteriors(self, points: Floats) -> Floats:
        """`labels` as weights, blurred by one observation a state so that none is empty."""
        return one_hot(self.labels(points), self.n_states) + 1 / len(points)


def runs_left_to_right(transmat: Floats | None, n_states: int) -> bool:
    """Whether each state can reach the next, and none an earlier one."""
    if transmat is None or transmat.shape != (n_states, n_states):
        return False
    return bool(transmat.diagonal(1).all() and not np.tril(transmat, -1).any())


def stretches(progress: Floats, n_states: int, rng: np.random.Generator, even: bool) -> Integers:
    """States that take turns along a sequence, `progress` being from 0 to 1 through it."""
    shares = np.full(n_states, 1 / n_states) if even else rng.dirichlet(np.full(n_states, 2.0))
    return shares.cumsum()[:-1].searchsorted(progress, "right")
