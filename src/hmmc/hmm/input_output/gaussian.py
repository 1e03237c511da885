"""Real vectors whose mean depends on the state and on the step's input."""

from collections.abc import Iterator, Mapping, Set
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from hmmc import engine
from hmmc.engine.arrays import Floats, Integers, Numbers, require_shape
from hmmc.hmm import checks
from hmmc.hmm.arrays import Bools, groups, ratio
from hmmc.hmm.emissions.covariance import LEAST_OBSERVATIONS, floor_of
from hmmc.hmm.emissions.gaussian import Gaussian
from hmmc.hmm.input_output.inputs import Categories, Features
from hmmc.hmm.input_output.regression import least_squares
from hmmc.hmm.parts import EmissionPart, Parameters, ScorerBinder, Totals
from hmmc.hmm.starting import Guess


@dataclass(frozen=True)
class GaussianRegression(EmissionPart):
    """Each state has one covariance, and a mean for each category or one linear in the features."""

    n_states: int
    plain: Gaussian
    inputs: Categories | Features
    additive = False

    @property
    def _means(self) -> str:
        return "means_" if isinstance(self.inputs, Categories) else "mean_coef_"

    @property
    def letters(self) -> Mapping[str, str]:
        return {self._means: "m", "covars_": "c"}

    def check(self, parameters: Parameters) -> Parameters:
        width = len(parameters["transmat_" if self._means == "means_" else "transition_coef_"])
        shape = (width, self.n_states, "n_features")
        coef = checks.finite(self._means, parameters[self._means], shape)
        covars = self.plain.covariance(coef).check(parameters["covars_"])
        return {self._means: coef, "covars_": covars}

    def initial(self, guess: Guess) -> Parameters:
        plain = self.plain.initial(replace(guess, given={}))
        coef = self.inputs.constant(plain["means_"], guess.n_inputs)
        return {self._means: coef, "covars_": plain["covars_"]}

    def compile(self, parameters: Parameters) -> ScorerBinder:
        coef = parameters[self._means]
        covars = self.plain.covariance(coef).expand(parameters["covars_"])
        scorer = engine.GivenScores(self.n_states)
        noises = [engine.Gaussian(np.zeros((1, coef.shape[-1])), own[None]) for own in covars]

        def bind(X: Numbers, inputs: Any) -> tuple[engine.GivenScores, Floats]:
            pairs = zip(noises, self._residuals(coef, X, inputs), strict=True)
            return scorer, np.hstack([noise.log_scores(residuals) for noise, residuals in pairs])

        return bind

    def _residuals(self, coef: Floats, X: Numbers, inputs: Any) -> Iterator[Floats]:
        require_shape("X", X, (len(X), coef.shape[-1]))
        return (X - self.inputs.apply(coef[:, state], inputs) for state in range(self.n_states))

    def m_step(self, parameters: Parameters, totals: Totals, free: Set[str]) -> Parameters:
        coef, X, inputs = parameters[self._means], totals.batch.X, totals.batch.inputs
        covariance = self.plain.covariance(coef)
        design, to_coef = self.inputs.basis(inputs, len(coef))
        gaps = np.isnan(X)
        weights = totals.posteriors * ~gaps.all(axis=1, keepdims=True)
        matrices = covariance.matrices(parameters["covars_"])
        shifts, scatters = np.zeros(coef.shape), np.zeros(matrices.shape)
        for state, residuals in enumerate(self._residuals(coef, X, inputs)):
            scatters[state] = _fill_gaps(residuals, gaps, weights[:, state], matrices[state])
            if self._means in free:
                step = least_squares(design, weights[:, state], residuals)
                shifts[:, state] = to_coef @ step
                residuals -= design @ step
            scatters[state] += (residuals.T * weights[:, state]) @ residuals
        counts = weights.sum(axis=0)[:, None, None] * np.ones(matrices.shape)
        sums = covariance.from_matrices(scatters), covariance.from_matrices(counts)
        covars = ratio(*sums, parameters["covars_"], LEAST_OBSERVATIONS)
        covars = covariance.floored(covars, floor_of(X), parameters["covars_"])
        return {self._means: coef + shifts, "covars_": covars}

    def n_free(self, parameters: Parameters) -> int:
        coef = parameters[self._means]
        return coef.size + self.plain.covariance(coef).n_free

    def expected(self, parameters: Parameters, inputs: Any) -> Floats:
        return self.inputs.apply(parameters[self._means], inputs)[0]

    def sample(
        self, parameters: Parameters, states: Integers, inputs: Any, rng: np.random.Generator
    ) -> Numbers:
        coef = parameters[self._means]
        means = self.inputs.apply(coef, inputs)[np.arange(len(states)), states]
        return means + self.plain.covariance(coef).noise(parameters["covars_"], states, rng)


def _fill_gaps(residuals: Floats, gaps: Bools, weights: Floats, matrix: Floats) -> Floats:
    """Put each gap's expected value in place, and return the scatter that this leaves out."""
    scatter = np.zeros(matrix.shape)
    gapped = np.flatnonzero(gaps.any(axis=1))
    patterns, labels = np.unique(gaps[gapped], axis=0, return_inverse=True)
    for label, members in groups(labels.ravel()):
        rows, hidden, seen = gapped[members], patterns[label], ~patterns[label]
        slopes = np.linalg.solve(matrix[seen][:, seen], matrix[seen][:, hidden])
        residuals[np.ix_(rows, hidden)] = residuals[rows][:, seen] @ slopes
        unexplained = matrix[hidden][:, hidden] - matrix[hidden][:, seen] @ slopes
        scatter[np.ix_(hidden, hidden)] += weights[rows].sum() * unexplained
    return scatter
