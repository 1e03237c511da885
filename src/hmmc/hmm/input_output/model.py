"""The input-output estimator."""

from typing import Any

import numpy as np

from hmmc.errors import InputError
from hmmc.hmm import checks
from hmmc.hmm.base import BaseHMM
from hmmc.hmm.chains import MarkovChain
from hmmc.hmm.emissions.categorical import alphabet
from hmmc.hmm.emissions.gaussian import Gaussian
from hmmc.hmm.input_output.chains import CategoryChain, RegressionChain
from hmmc.hmm.input_output.gaussian import GaussianRegression
from hmmc.hmm.input_output.inputs import Categories, Features
from hmmc.hmm.input_output.symbols import CategorySymbols, RegressionSymbols
from hmmc.hmm.names import names_or_none
from hmmc.hmm.parts import EmissionPart


class InputOutputHMM(BaseHMM):
    """A step's input sets the transitions into that step, and its emissions.

    `emissions` is "gaussian" or "categorical". With `input_type="category"`, `transmat_` and
    `means_` or `emissionprob_` gain a first axis for the category. With "real" they give way to
    `transition_coef_` and `mean_coef_` or `emission_coef_`, whose first axis holds an intercept
    and then a slope for each input feature. `params` and `init_params` default to everything.
    """

    emissions: str
    input_type: str
    covariance_type: str
    emissionprob_prior: Any
    symbols: Any
    input_names: Any

    def __init__(
        self,
        n_components: int = 1,
        emissions: str = "gaussian",
        input_type: str = "category",
        *,
        covariance_type: str = "diag",
        n_features: int | None = None,
        startprob_prior: Any = 1.0,
        transmat_prior: Any = 1.0,
        emissionprob_prior: Any = 1.0,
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
        symbols: Any = None,
        input_names: Any = None,
    ) -> None:
        self._store(locals())

    def _inputs(self) -> Categories | Features:
        checks.choice("input_type", self.input_type, ("category", "real"))
        if self.input_type == "category":
            return Categories(names_or_none("input_names", self.input_names))
        self._refuse("input_type='real'", input_names=None, transmat_prior=1, emissionprob_prior=1)
        return Features()

    def _chain(self, n_states: int) -> MarkovChain:
        self._refuse("InputOutputHMM", order=1)
        inputs = self._inputs()
        kind = CategoryChain if isinstance(inputs, Categories) else RegressionChain
        return kind(n_states, self.startprob_prior, self.transmat_prior, inputs)

    def _emissions(self, n_states: int) -> EmissionPart:
        checks.choice("emissions", self.emissions, ("gaussian", "categorical"))
        inputs = self._inputs()
        if self.emissions == "gaussian":
            self._refuse(
                "emissions='gaussian'", symbols=None, n_features=None, emissionprob_prior=1
            )
            return GaussianRegression(n_states, Gaussian(n_states, self.covariance_type), inputs)
        self._refuse("emissions='categorical'", covariance_type="diag")
        settings = (self.emissionprob_prior, *alphabet(vars(self)["n_features"], self.symbols))
        if isinstance(inputs, Categories):
            return CategorySymbols(n_states, *settings, inputs)
        return RegressionSymbols(n_states, *settings, inputs)

    def _refuse(self, reason: str, **defaults: Any) -> None:
        """A setting that would have no effect must stay at its default."""
        for name, default in defaults.items():
            if np.any(np.asarray(vars(self)[name], object) != default):
                raise InputError(f"{reason} has no use for {name}")
