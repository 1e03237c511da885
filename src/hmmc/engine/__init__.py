"""Compiles a model's arrays for the kernels, runs them, and words their complaints.

A `Chain` and a `Scorer` are immutable and may be shared by threads. A `Trellis` joins them to
observations. This package serves `hmmc.lattice` and `hmmc.hmm`, and is not public.
"""

from hmmc.engine.arrays import log, offsets
from hmmc.engine.chain import Chain
from hmmc.engine.scorers import (
    Categorical,
    Gaussian,
    GivenScores,
    Moments,
    Multinomial,
    Poisson,
    Scorer,
)
from hmmc.engine.trellis import ExpectedCounts, Trellis

__all__ = [
    "Categorical",
    "Chain",
    "ExpectedCounts",
    "Gaussian",
    "GivenScores",
    "Moments",
    "Multinomial",
    "Poisson",
    "Scorer",
    "Trellis",
    "log",
    "offsets",
]
