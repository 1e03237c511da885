"""The estimators: each names its settings and chooses its emissions. docs/hmm.md lists both."""

from typing import Any

from hmmc.hmm import checks
from hmmc.hmm.base import BaseHMM
from hmmc.hmm.emissions.categorical import Categorical, alphabet
from hmmc.hmm.emissions.counts import Multinomial, Poisson
from hmmc.hmm.emissions.custom import Custom, Emissions
from hmmc.hmm.emissions.gaussian import Gaussian
from hmmc.hmm.emissions.mixture import Mixture

_GAUSSIAN_SETTINGS = (
    "covariance_type", "min_covar", "means_prior", "means_weight", "covars_prior", "covars_weight"
)  # fmt: skip


class CategoricalHMM(BaseHMM):
    """Emits one symbol a step: a number below `n_features`, or one of `symbols`.

    `emissionprob_` is (n_components, n_features).
    """

    emissionprob_prior: Any
    symbols: Any
    emissionprob_: Any

    def __init__(
        self,
        n_components: int = 1,
        startprob_prior: Any = 1.0,
        transmat_prior: Any = 1.0,
        *,
        emissionprob_prior: Any = 1.0,
        n_features: int | None = None,
        algorithm: str = "viterbi",
        random_state: Any = None,
        n_iter: int = 10,
        tol: float = 1e-2,
        verbose: bool = False,
        params: str = "ste",
        init_params: str = "ste",
        implementation: str = "log",
        n_init: int = 1,
        order: int = 1,
        n_threads: int | None = None,
        state_names: Any = None,
        symbols: Any = None,
    ) -> None:
        self._store(locals())

    def _emissions(self, n_states: int) -> Categorical:
        n_symbols, symbols = alphabet(vars(self)["n_features"], self.symbols)
        return Categorical(n_states, self.emissionprob_prior, n_symbols, symbols)


class GaussianHMM(BaseHMM):
    """Emits a real vector a step, from the state's Gaussian.

    `means_` is (n_components, n_features). `covariance_type` is "spherical", "diag", "full", or
    "tied" for one matrix shared by all states.
    """

    means_: Any

    def __init__(
        self,
        n_components: int = 1,
        covariance_type: str = "diag",
        min_covar: float | None = None,
        startprob_prior: Any = 1.0,
        transmat_prior: Any = 1.0,
        means_prior: Any = 0,
        means_weight: Any = 0,
        covars_prior: Any = None,
        covars_weight: Any = 1,
        algorithm: str = "viterbi",
        random_state: Any = None,
        n_iter: int = 10,
        tol: float = 1e-2,
        verbose: bool = False,
        params: str = "stmc",
        init_params: str = "stmc",
        implementation: str = "log",
        *,
        n_init: int = 1,
        order: int = 1,
        n_threads: int | None = None,
        state_names: Any = None,
    ) -> None:
        self._store(locals())

    @property
    def covars_(self) -> Any:
        """A whole matrix for each state. It can be set so, or in the type's compact shape."""
        if "covars_" not in vars(self):
            raise AttributeError("covars_ is not set")
        covars = self._parameters(["covars_"])["covars_"]
        if covars.ndim < 3 and "means_" in vars(self):
            means = self._parameters(["means_"])["means_"]
            covariance = self._emissions(self.n_components).covariance(means)
            if covars.shape == covariance.shape:
                # Kept in place of the compact array, so that the caller's edits take effect.
                self.covars_ = covariance.matrices(covars)
        return vars(self)["covars_"]

    @covars_.setter
    def covars_(self, covars: Any) -> None:
        vars(self)["covars_"] = covars

    def _emissions(self, n_states: int) -> Gaussian:
        return Gaussian(n_states, **{name: getattr(self, name) for name in _GAUSSIAN_SETTINGS})


class GMMHMM(BaseHMM):
    """Emits a real vector a step, from the state's mixture of `n_mix` Gaussians.

    `weights_` is (n_components, n_mix) and `means_` (n_components, n_mix, n_features). "tied"
    shares one matrix among the components of each state.
    """

    n_mix: int
    weights_prior: Any
    weights_: Any
    means_: Any
    covars_: Any

    def __init__(
        self,
        n_components: int = 1,
        n_mix: int = 1,
        min_covar: float | None = None,
        startprob_prior: Any = 1.0,
        transmat_prior: Any = 1.0,
        weights_prior: Any = 1.0,
        means_prior: Any = 0.0,
        means_weight: Any = 0.0,
        covars_prior: Any = None,
        covars_weight: Any = None,
        algorithm: str = "viterbi",
        covariance_type: str = "diag",
        random_state: Any = None,
        n_iter: int = 10,
        tol: float = 1e-2,
        verbose: bool = False,
        params: str = "stmcw",
        init_params: str = "stmcw",
        implementation: str = "log",
        *,
        n_init: int = 1,
        order: int = 1,
        n_threads: int | None = None,
        state_names: Any = None,
    ) -> None:
        self._store(locals())

    def _emissions(self, n_states: int) -> Mixture:
        settings = {name: getattr(self, name) for name in _GAUSSIAN_SETTINGS}
        n_mix = checks.integer("n_mix", self.n_mix, 1)
        return Mixture(n_states, **settings, n_mix=n_mix, weights_prior=self.weights_prior)


class PoissonHMM(BaseHMM):
    """Emits independent counts a step, whose means `lambdas_` are (n_components, n_features)."""

    lambdas_prior: Any
    lambdas_weight: Any
    lambdas_: Any

    def __init__(
        self,
        n_components: int = 1,
        startprob_prior: Any = 1.0,
        transmat_prior: Any = 1.0,
        lambdas_prior: Any = 0.0,
        lambdas_weight: Any = 0.0,
        algorithm: str = "viterbi",
        random_state: Any = None,
        n_iter: int = 10,
        tol: float = 1e-2,
        verbose: bool = False,
        params: str = "stl",
        init_params: str = "stl",
        implementation: str = "log",
        *,
        n_init: int = 1,
        order: int = 1,
        n_threads: int | None = None,
        state_names: Any = None,
    ) -> None:
        self._store(locals())

    def _emissions(self, n_states: int) -> Poisson:
        return Poisson(n_states, self.lambdas_prior, self.lambdas_weight)


class MultinomialHMM(BaseHMM):
    """Emits, at each step, how often each symbol came up in a number of trials.

    `emissionprob_` is (n_components, n_features). For one symbol a step, see `CategoricalHMM`.
    """

    n_trials: Any
    emissionprob_prior: Any
    emissionprob_: Any

    def __init__(
        self,
        n_components: int = 1,
        n_trials: Any = None,
        startprob_prior: Any = 1.0,
        transmat_prior: Any = 1.0,
        algorithm: str = "viterbi",
        random_state: Any = None,
        n_iter: int = 10,
        tol: float = 1e-2,
        verbose: bool = False,
        params: str = "ste",
        init_params: str = "ste",
        implementation: str = "log",
        *,
        n_init: int = 1,
        order: int = 1,
        n_threads: int | None = None,
        state_names: Any = None,
        emissionprob_prior: Any = 1.0,
    ) -> None:
        self._store(locals())

    def _emissions(self, n_states: int) -> Multinomial:
        return Multinomial(n_states, self.emissionprob_prior, self.n_trials)


class CustomHMM(BaseHMM):
    """Emits what `emissions`, a user's own family, describes."""

    emissions: Emissions

    def __init__(
        self,
        emissions: Emissions,
        n_components: int = 1,
        *,
        startprob_prior: Any = 1.0,
        transmat_prior: Any = 1.0,
        algorithm: str = "viterbi",
        random_state: Any = None,
        n_iter: int = 10,
        tol: float = 1e-2,
        verbose: bool = False,
        params: str | None = None,
        init_params: str | None = None,
        n_init: int = 1,
        order: int = 1,
        n_threads: int | None = None,
        state_names: Any = None,
    ) -> None:
        self._store(locals())

    def _emissions(self, n_states: int) -> Custom:
        return Custom(n_states, self.emissions)
