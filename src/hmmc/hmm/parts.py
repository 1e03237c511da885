"""What a model is made of: a chain of states and their emissions, each with its own M-step.

A part holds settings only. Parameters pass through it as arrays, keyed by attribute name.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Set
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from hmmc import engine
from hmmc.engine.arrays import Floats, Integers, Numbers
from hmmc.hmm import checks
from hmmc.hmm.starting import Guess

Parameters = dict[str, Floats]
# From the inputs to the engine's chain, and which of its matrices leads into each step.
ChainBinder = Callable[[Any], tuple[engine.Chain, Integers | None]]
# From observations and inputs to the engine's scorer, and what it is to score.
ScorerBinder = Callable[[Numbers, Any], tuple[engine.Scorer, Numbers]]


@dataclass(slots=True)
class Batch:
    """Concatenated sequences, as the parts have read them."""

    X: Numbers
    lengths: Any
    states: Integers | None
    inputs: Any


class Totals(NamedTuple):
    """What an E-step found. Totals of several batches add up, field by field."""

    log_likelihood: float
    start: Floats
    transitions: Floats
    emissions: Any
    # Only where the emissions are not `additive`.
    batch: Any
    posteriors: Any


class Part(ABC):
    n_states: int

    @property
    @abstractmethod
    def letters(self) -> Mapping[str, str]:
        """For each parameter, the letter that stands for it in `params` and `init_params`."""

    @abstractmethod
    def check(self, parameters: Parameters) -> Parameters:
        """This part's parameters, found sound and in the shapes that the other methods take."""

    @abstractmethod
    def initial(self, guess: Guess) -> Parameters:
        """Parameters for EM to start from."""

    @abstractmethod
    def m_step(self, parameters: Parameters, totals: Totals, free: Set[str]) -> Parameters:
        """Better parameters, given that the caller takes only those named in `free`."""

    @abstractmethod
    def n_free(self, parameters: Parameters) -> int:
        """How many numbers can vary independently."""


class EmissionPart(Part):
    # Whether a compiled scorer sums what the M-step needs. If not, the M-step works from the
    # whole batch and its posteriors.
    additive = True

    def read(self, X: Any) -> Numbers:
        """The observations as an array. Values are left for the engine to check as it goes."""
        return checks.features("X", X)

    def width(self, X: Numbers) -> int:
        """The `n_features` that these observations call for."""
        return int(X.shape[1])

    def rows(self, X: Numbers) -> Floats:
        """Observations as rows of floats, with NaN where missing."""
        return X.astype(np.float64)

    @abstractmethod
    def compile(self, parameters: Parameters) -> ScorerBinder: ...

    @abstractmethod
    def expected(self, parameters: Parameters, inputs: Any) -> Floats:
        """A row for each state: the mean observation, or each symbol's probability."""

    @abstractmethod
    def sample(
        self, parameters: Parameters, states: Integers, inputs: Any, rng: np.random.Generator
    ) -> Numbers:
        """A row of observations for each of the states."""
