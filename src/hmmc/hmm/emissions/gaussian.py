"""Each state emits a real vector from one Gaussian."""

from collections.abc import Mapping, Set
from dataclasses import dataclass
from typing import Any

import numpy as np

from hmmc import engine
from hmmc.engine.arrays import Floats, Integers, Numbers
from hmmc.hmm import checks
from hmmc.hmm.arrays import one_hot, ratio
from hmmc.hmm.emissions.covariance import (
    LEAST_OBSERVATIONS,
    TYPES,
    Covariance,
    Floor,
    floor_of,
    variance_floor,
)
from hmmc.hmm.parts import EmissionPart, Parameters, ScorerBinder, Totals
from hmmc.hmm.starting import Guess


@dataclass(frozen=True)
class Gaussian(EmissionPart):
    n_states: int
    covariance_type: str
    min_covar: Any = None
    means_prior: Any = 0
    means_weight: Any = 0
    covars_prior: Any = None
    covars_weight: Any = 1

    def __post_init__(self) -> None:
        checks.choice("covariance_type", self.covariance_type, TYPES)

    @property
    def letters(self) -> Mapping[str, str]:
        return {"means_": "m", "covars_": "c"}

    @property
    def batch(self) -> tuple[int, ...]:
        return (self.n_states,)

    def covariance(self, means: Floats) -> Covariance:
        return Covariance(self.covariance_type, self.batch, means.shape[-1])

    def check(self, parameters: Parameters) -> Parameters:
        means = checks.finite("means_", parameters["means_"], (*self.batch, "n_features"))
        return {"means_": means, "covars_": self.covariance(means).check(parameters["covars_"])}

    def initial(self, guess: Guess) -> Parameters:
        points = guess.filled
        centre = points.mean(axis=0)
        deviations = points - centre
        means = np.tile(centre, (*self.batch, 1))
        if "means_" not in guess.given:
            members = one_hot(self._clusters(guess, points), means[..., 0].size)
            shifts = members.T @ deviations / np.maximum(members.sum(axis=0), 1)[:, None]
            means += shifts.reshape(means.shape)
            # Keeping some of the distance between clusters lets EM still move their borders.
            deviations -= 0.7 * members @ shifts
        spread = deviations.T @ deviations / max(len(points) - 1, 1)
        if self.min_covar is not None:
            spread += checks.number("min_covar", self.min_covar, 0) * np.eye(len(spread))
        covariance = self.covariance(means)
        covars = covariance.from_matrices(np.broadcast_to(spread, (*self.batch, *spread.shape)))
        return {"means_": means, "covars_": covariance.floored(covars, floor_of(guess.X))}

    def _clusters(self, guess: Guess, points: Floats) -> Integers:
        """For each point, the flat index of a Gaussian."""
        return guess.labels(points)

    def compile(self, parameters: Parameters) -> ScorerBinder:
        means = parameters["means_"]
        covars = self.covariance(means).expand(parameters["covars_"])
        scorer = engine.Gaussian(means, covars, parameters.get("weights_"))
        return lambda X, inputs: (scorer, X)

    def m_step(self, parameters: Parameters, totals: Totals, free: Set[str]) -> Parameters:
        # The sums are of distances from the old means, so they lose no digits far from zero.
        old, sums = parameters["means_"], totals.emissions
        covariance = self.covariance(old)
        prior_means = checks.prior("means_prior", self.means_prior, old.shape, signed=True)
        prior_weight = self._means_weight(old.shape)
        shift = np.zeros(old.shape)
        if "means_" in free:
            pull = sums.first + prior_weight * (prior_means - old)
            shift = ratio(pull, sums.observed + prior_weight, shift)
        means = old + shift
        strain = covariance.products(prior_weight * (means - prior_means), means - prior_means)
        scatter = self._scatter(covariance, sums, shift) + strain
        extra_scatter, extra_weight = self._covariance_prior(covariance)
        observed = sums.observed[..., None] if covariance.has_matrices else sums.observed
        covars = ratio(
            covariance.pool(scatter) + extra_scatter,
            covariance.pool(observed) + extra_weight,
            parameters["covars_"],
            LEAST_OBSERVATIONS,
        )
        covars = covariance.floored(covars, _floor(old, sums), parameters["covars_"])
        return {"means_": means, "covars_": covars}

    def _means_weight(self, shape: tuple[int, ...]) -> Floats:
        return checks.prior("means_weight", self.means_weight, shape)

    def _scatter(self, covariance: Covariance, sums: Any, shift: Floats) -> Floats:
        """Weighted squares of distances from the means, once those have moved by `shift`."""
        return (
            sums.second
            - covariance.products(shift, sums.first)
            - covariance.products(sums.first - sums.observed * shift, shift)
        )

    def _covariance_prior(self, covariance: Covariance) -> tuple[Floats, Floats]:
        """What the prior adds to the pooled scatter, and to the number of observations."""
        n_features = covariance.n_features
        given = 0 if self.covars_prior is None else self.covars_prior
        if covariance.has_matrices:
            scatter = checks.prior("covars_prior", given, covariance.shape, signed=True)
            weight = checks.prior("covars_weight", self.covars_weight, (*scatter.shape[:-2], 1, 1))
            return scatter, np.maximum(weight - n_features, 0)
        shape = (self.n_states, n_features)
        scatter = checks.prior("covars_prior", given, shape)
        weight = checks.prior("covars_weight", self.covars_weight, shape)
        return covariance.pool(scatter), covariance.pool(np.maximum(weight - 1, 0))

    def n_free(self, parameters: Parameters) -> int:
        return parameters["means_"].size + self.covariance(parameters["means_"]).n_free

    def expected(self, parameters: Parameters, inputs: Any) -> Floats:
        return parameters["means_"]

    def sample(
        self, parameters: Parameters, states: Integers, inputs: Any, rng: np.random.Generator
    ) -> Numbers:
        means = parameters["means_"]
        noise = self.covariance(means).noise(parameters["covars_"], states, rng)
        return means.reshape(-1, means.shape[-1])[states] + noise


def _floor(means: Floats, sums: Any) -> Floor:
    """The variance floor of the data, whose spread the sums give without another pass."""
    second = sums.second if sums.second.ndim == means.ndim else sums.second.diagonal(0, -2, -1)
    means, observed, first, second = (
        array.reshape(-1, means.shape[-1]) for array in (means, sums.observed, sums.first, second)
    )
    count = np.maximum(observed.sum(axis=0), LEAST_OBSERVATIONS)
    busiest = means[observed.argmax(axis=0), np.arange(means.shape[1])]
    mean = busiest + (first + observed * (means - busiest)).sum(axis=0) / count
    offsets = means - mean
    variance = (second + offsets * (2 * first + observed * offsets)).sum(axis=0) / count
    return variance_floor(mean, variance, second.sum(axis=0) / count)
