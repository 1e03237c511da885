"""A user's own emission family, written in NumPy."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass
from typing import Any

import numpy as np

from hmmc import engine
from hmmc.engine.arrays import Floats, Integers, Numbers
from hmmc.errors import InputError, InputTypeError
from hmmc.hmm import checks
from hmmc.hmm.arrays import LEAST_WEIGHT
from hmmc.hmm.parts import EmissionPart, Parameters, ScorerBinder, Totals
from hmmc.hmm.starting import Guess


class Emissions(ABC):
    """An emission family for `CustomHMM`.

    `parameters` names its arrays. Each name ends in an underscore, becomes an attribute of the
    model, and holds one entry for each state along its first axis. Methods get the arrays as a
    dict. `X` is (n_samples, n_features), without the rows that are wholly missing.
    """

    parameters: Sequence[str]

    @abstractmethod
    def log_scores(self, X: Floats, parameters: Parameters) -> Floats:
        """The log-density of each row in each state, (n_samples, n_components)."""

    @abstractmethod
    def m_step(self, X: Floats, posteriors: Floats) -> Parameters:
        """The parameters that best fit X, each state weighting it by its column of posteriors."""

    def mean(self, parameters: Parameters) -> Floats:
        """Each state's mean observation, (n_components, n_features), for `predict_next`."""
        raise InputError(f"predict_next needs {type(self).__name__} to define `mean`")

    def sample(self, states: Integers, parameters: Parameters, rng: np.random.Generator) -> Numbers:
        """A random row for each of the states, for the model's `sample`."""
        raise InputError(f"sample needs {type(self).__name__} to define `sample`")

    def n_free(self, parameters: Parameters) -> int:
        """How many numbers can vary independently, for `aic` and `bic`. By default, all."""
        return sum(values.size for values in parameters.values())


@dataclass(frozen=True)
class Custom(EmissionPart):
    """Gives an `Emissions` what every family has: a start, missing rows and unvisited states."""

    n_states: int
    family: Emissions
    additive = False

    def __post_init__(self) -> None:
        if not isinstance(self.family, Emissions):
            raise InputTypeError(f"emissions must be an Emissions object, not {self.family!r}")
        names = getattr(self.family, "parameters", None)
        taken = ("startprob_", "transmat_", "first_transmat_", "monitor_")
        if names is None or not all(name.endswith("_") and name not in taken for name in names):
            raise InputError(
                f"{type(self.family).__name__}.parameters must list names of its own that end "
                f"in an underscore, such as ('rates_',), not {names!r}"
            )

    @property
    def letters(self) -> Mapping[str, str]:
        return dict.fromkeys(self.family.parameters, "e")

    def read(self, X: Any) -> Numbers:
        return super().read(X).astype(np.float64, copy=False)

    def check(self, parameters: Parameters) -> Parameters:
        for name, values in self._own(parameters).items():
            checks.finite(name, values, (self.n_states, *values.shape[1:]))
        return self._own(parameters)

    def _own(self, parameters: Parameters) -> Parameters:
        return {name: parameters[name] for name in self.letters}

    def initial(self, guess: Guess) -> Parameters:
        return self._estimate(guess.X, guess.posteriors(guess.filled))

    def _estimate(self, X: Floats, posteriors: Floats) -> Parameters:
        # A state without weight divides zero by zero, and `m_step` then keeps its old values.
        with np.errstate(divide="ignore", invalid="ignore"):
            found = self.family.m_step(X, posteriors)
        if not isinstance(found, Mapping) or found.keys() != self.letters.keys():
            raise InputError(f"m_step must return a dict of {', '.join(self.letters)}")
        return {name: checks.floats(name, values) for name, values in found.items()}

    def compile(self, parameters: Parameters) -> ScorerBinder:
        scorer, own = engine.GivenScores(self.n_states, "log_scores"), self._own(parameters)

        def bind(X: Numbers, inputs: None) -> tuple[engine.GivenScores, Numbers]:
            rows = _observed(X)
            scores = checks.floats("log_scores", self.family.log_scores(X[rows], own))
            if scores.shape != (wanted := (len(X[rows]), self.n_states)):
                raise InputError(f"log_scores must return shape {wanted}, not {scores.shape}")
            every_step = np.zeros((len(X), self.n_states))
            every_step[rows] = scores
            return scorer, every_step

        return bind

    def m_step(self, parameters: Parameters, totals: Totals, free: Set[str]) -> Parameters:
        if not free & self.letters.keys():
            return {}
        batch, posteriors = totals.batch, totals.posteriors
        rows = _observed(batch.X)
        unvisited = posteriors[rows].sum(axis=0) < LEAST_WEIGHT
        better = {}
        for name, values in self._estimate(batch.X[rows], posteriors[rows]).items():
            old = parameters[name]
            if values.shape == old.shape:
                values = np.where(unvisited.reshape(-1, *[1] * (old.ndim - 1)), old, values)
            better[name] = checks.finite(f"m_step's {name}", values, old.shape)
        return better

    def n_free(self, parameters: Parameters) -> int:
        return self.family.n_free(self._own(parameters))

    def expected(self, parameters: Parameters, inputs: Any) -> Floats:
        return self.family.mean(self._own(parameters))

    def sample(
        self, parameters: Parameters, states: Integers, inputs: Any, rng: np.random.Generator
    ) -> Numbers:
        return self.family.sample(states, self._own(parameters), rng)


def _observed(X: Numbers) -> Any:
    """An index of the rows that are not wholly missing, which copies nothing if that is all."""
    missing = np.isnan(X).all(axis=1)
    return ~missing if missing.any() else slice(None)
