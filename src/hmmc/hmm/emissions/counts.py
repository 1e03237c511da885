"""Each state emits a vector of counts: independent Poisson ones, or a multinomial draw."""

from collections.abc import Mapping, Set
from dataclasses import dataclass
from typing import Any

import numpy as np

from hmmc import engine
from hmmc.engine.arrays import Floats, Integers, Numbers, require
from hmmc.errors import InputError
from hmmc.hmm import checks
from hmmc.hmm.arrays import dirichlet_mode, normalise, ratio
from hmmc.hmm.parts import EmissionPart, Parameters, ScorerBinder, Totals
from hmmc.hmm.starting import Guess


@dataclass(frozen=True)
class Poisson(EmissionPart):
    n_states: int
    prior: Any
    prior_weight: Any

    @property
    def letters(self) -> Mapping[str, str]:
        return {"lambdas_": "l"}

    def check(self, parameters: Parameters) -> Parameters:
        shape = (self.n_states, "n_features")
        return {"lambdas_": checks.non_negative("lambdas_", parameters["lambdas_"], shape)}

    def initial(self, guess: Guess) -> Parameters:
        counts = _counts(guess)
        # Square roots give counts of any size the same spread.
        weights = guess.posteriors(np.sqrt(counts))
        return {"lambdas_": (weights.T @ counts + 0.1) / weights.sum(axis=0)[:, None]}

    def compile(self, parameters: Parameters) -> ScorerBinder:
        scorer = engine.Poisson(parameters["lambdas_"])
        return lambda X, inputs: (scorer, X)

    def m_step(self, parameters: Parameters, totals: Totals, free: Set[str]) -> Parameters:
        old, sums = parameters["lambdas_"], totals.emissions
        prior = checks.prior("lambdas_prior", self.prior, old.shape)
        weight = checks.prior("lambdas_weight", self.prior_weight, old.shape)
        # As in hmmlearn, the prior is weighed against all the samples, not the state's share.
        share = ratio(sums.observed, sums.observed.sum(axis=0), np.zeros(old.shape))
        return {"lambdas_": ratio(sums.first + share * prior, sums.observed + share * weight, old)}

    def n_free(self, parameters: Parameters) -> int:
        return parameters["lambdas_"].size

    def expected(self, parameters: Parameters, inputs: Any) -> Floats:
        return parameters["lambdas_"]

    def sample(
        self, parameters: Parameters, states: Integers, inputs: Any, rng: np.random.Generator
    ) -> Numbers:
        return rng.poisson(parameters["lambdas_"][states])


@dataclass(frozen=True)
class Multinomial(EmissionPart):
    n_states: int
    prior: Any
    n_trials: Any

    @property
    def letters(self) -> Mapping[str, str]:
        return {"emissionprob_": "e"}

    def read(self, X: Any) -> Numbers:
        counts = super().read(X)
        if self.n_trials is not None:
            # Along short rows this is several times faster than `sum`.
            sums = np.einsum("td->t", counts, dtype=np.promote_types(counts.dtype, np.int64))
            sound = (sums == self._trials(len(sums))) | np.isnan(sums)
            require(sound, "the sum of X", sums, "it must equal n_trials")
        return counts

    def width(self, X: Numbers) -> int:
        if X.shape[1] == 1:
            raise InputError(
                "X needs a column of counts for each symbol; "
                "for one symbol a step, use CategoricalHMM"
            )
        return super().width(X)

    def _trials(self, n_steps: int) -> Integers:
        trials = checks.floats("n_trials", self.n_trials)
        checks.finite("n_trials", trials, (n_steps,) if trials.ndim else ())
        return np.broadcast_to(checks.codes("n_trials", trials, 0, 2**53), n_steps)

    def check(self, parameters: Parameters) -> Parameters:
        shape = (self.n_states, "n_features")
        table = checks.probabilities("emissionprob_", parameters["emissionprob_"], shape)
        return {"emissionprob_": table}

    def initial(self, guess: Guess) -> Parameters:
        counts = _counts(guess)
        shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
        own = normalise(guess.posteriors(np.sqrt(shares)).T @ counts + 0.1)
        # Clusters of few trials are far purer than the states behind them.
        return {"emissionprob_": 0.7 * own + 0.3 * own.mean(axis=0)}

    def compile(self, parameters: Parameters) -> ScorerBinder:
        scorer = engine.Multinomial(parameters["emissionprob_"])
        return lambda X, inputs: (scorer, X)

    def m_step(self, parameters: Parameters, totals: Totals, free: Set[str]) -> Parameters:
        old = parameters["emissionprob_"]
        prior = checks.prior("emissionprob_prior", self.prior, old.shape)
        return {"emissionprob_": dirichlet_mode(totals.emissions.first, prior, old)}

    def n_free(self, parameters: Parameters) -> int:
        return parameters["emissionprob_"].size - self.n_states

    def expected(self, parameters: Parameters, inputs: Any) -> Floats:
        return parameters["emissionprob_"]

    def sample(
        self, parameters: Parameters, states: Integers, inputs: Any, rng: np.random.Generator
    ) -> Numbers:
        if self.n_trials is None:
            raise InputError("set n_trials to say how many trials each sample has")
        table = normalise(parameters["emissionprob_"])
        return rng.multinomial(self._trials(len(states)), table[states])


def _counts(guess: Guess) -> Floats:
    # The first E-step will refuse a negative count, and say where it is.
    return np.maximum(guess.filled, 0)
