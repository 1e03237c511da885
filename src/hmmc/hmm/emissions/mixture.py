"""Each state emits a real vector from a mixture of Gaussians."""

from collections.abc import Mapping, Set
from dataclasses import dataclass
from typing import Any

import numpy as np

from hmmc.engine.arrays import Floats, Integers, Numbers
from hmmc.hmm import checks, kmeans
from hmmc.hmm.arrays import dirichlet_mode, draw, groups
from hmmc.hmm.emissions.covariance import Covariance
from hmmc.hmm.emissions.gaussian import Gaussian
from hmmc.hmm.parts import Parameters, Totals
from hmmc.hmm.starting import Guess


@dataclass(frozen=True)
class Mixture(Gaussian):
    n_mix: int = 1
    weights_prior: Any = 1

    @property
    def letters(self) -> Mapping[str, str]:
        return {**super().letters, "weights_": "w"}

    @property
    def batch(self) -> tuple[int, ...]:
        return (self.n_states, self.n_mix)

    def check(self, parameters: Parameters) -> Parameters:
        weights = checks.probabilities("weights_", parameters["weights_"], self.batch)
        return {**super().check(parameters), "weights_": weights}

    def initial(self, guess: Guess) -> Parameters:
        return {**super().initial(guess), "weights_": np.full(self.batch, 1 / self.n_mix)}

    def _clusters(self, guess: Guess, points: Floats) -> Integers:
        clusters = np.empty(len(points), np.int64)
        for state, rows in groups(guess.labels(points)):
            unknown = np.full(len(rows), -1)
            components = kmeans.cluster(points[rows], unknown, self.n_mix, guess.rng, guess.first)
            clusters[rows] = state * self.n_mix + components
        return clusters

    def m_step(self, parameters: Parameters, totals: Totals, free: Set[str]) -> Parameters:
        prior = checks.prior("weights_prior", self.weights_prior, self.batch)
        weights = dirichlet_mode(totals.emissions.weights, prior, parameters["weights_"])
        return {**super().m_step(parameters, totals, free), "weights_": weights}

    def _means_weight(self, shape: tuple[int, ...]) -> Floats:
        return super()._means_weight(self.batch)[..., None]

    def _scatter(self, covariance: Covariance, sums: Any, shift: Floats) -> Floats:
        # About the old means, as in hmmlearn. EM still climbs, and to the same fixed points.
        return sums.second

    def _covariance_prior(self, covariance: Covariance) -> tuple[Floats, Floats]:
        """The mode of a normal-inverse-Wishart or -gamma prior. None leaves its term out."""
        shape, n_features = covariance.shape, covariance.n_features
        if covariance.has_matrices:
            n_means = self.n_mix if self.covariance_type == "tied" else 1
            scatter = self._term("covars_prior", shape, 0)
            weight = self._term("covars_weight", shape[:-2], n_means + n_features + 1)
            return scatter, weight[..., None, None]
        # For these types hmmlearn calls the scale `covars_weight`, and the shape `covars_prior`.
        n_means = n_features if self.covariance_type == "spherical" else 1
        scale = self._term("covars_weight", shape, 0)
        return 2 * scale, 2 * self._term("covars_prior", shape, n_means / 2 + 1)

    def _term(self, name: str, shape: tuple[int, ...], offset: float) -> Floats:
        value = getattr(self, name)
        if value is None:
            return np.zeros(shape)
        return checks.prior(name, value, shape, signed=True) + offset

    def n_free(self, parameters: Parameters) -> int:
        return super().n_free(parameters) + self.n_states * (self.n_mix - 1)

    def expected(self, parameters: Parameters, inputs: Any) -> Floats:
        return (parameters["weights_"][..., None] * parameters["means_"]).sum(axis=1)

    def sample(
        self, parameters: Parameters, states: Integers, inputs: Any, rng: np.random.Generator
    ) -> Numbers:
        components = draw(parameters["weights_"], states, rng)
        return super().sample(parameters, states * self.n_mix + components, inputs, rng)
