"""The methods that every model shares."""

import logging
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np

from hmmc.engine.arrays import Floats, Integers, Numbers, require
from hmmc.errors import InputError, InputTypeError
from hmmc.hmm import checks
from hmmc.hmm.chains import MarkovChain, chain_of_order
from hmmc.hmm.composition import Compiled, Composition
from hmmc.hmm.estimator import Estimator, require_parameters
from hmmc.hmm.names import encode, names_or_none
from hmmc.hmm.parts import Batch, EmissionPart
from hmmc.hmm.stream import Stream
from hmmc.hmm.training import Batches, BaumWelch, OneBatch
from hmmc.storage import StrPath

_ALGORITHMS = ("viterbi", "map")
# Each of these has a last axis of `n_features`.
_EMISSION_PARAMETERS = ("emissionprob_", "emission_coef_", "means_", "mean_coef_", "lambdas_")
_OPTIONAL_PARAMETERS = {
    *_EMISSION_PARAMETERS,
    "covars_",
    "transmat_",
    "first_transmat_",
    "transition_coef_",
}
_HMMLEARN_HOOKS = {
    "_accumulate_sufficient_statistics", "_check", "_compute_likelihood", "_compute_log_likelihood",
    "_do_mstep", "_generate_sample_from_state", "_init", "_initialize_sufficient_statistics",
}  # fmt: skip


class BaseHMM(Estimator):
    """A hidden Markov model.

    In every method, `X` has a row for each step of sequences laid end to end, `lengths` says how
    long each is (by default there is one), and NaN is a missing value. `inputs` is for
    `InputOutputHMM`.
    """

    n_components: int
    startprob_prior: Any
    transmat_prior: Any
    algorithm: str
    random_state: Any
    n_iter: int
    tol: float
    params: str | None
    init_params: str | None
    n_init: int
    order: int
    n_threads: int | None
    state_names: Any
    startprob_: Any
    transmat_: Any

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        for hook in _HMMLEARN_HOOKS.intersection(dir(cls)):
            raise InputTypeError(f"hmmc would never call {hook}; write an Emissions for CustomHMM")

    def fit(self, X: Any, lengths: Any = None, states: Any = None, *, inputs: Any = None) -> Self:
        """Estimate the parameters by Baum-Welch. `states` has each step's state, -1 if unknown."""
        return self.fit_batches(OneBatch((X, lengths, states, inputs)))

    def fit_batches(self, batches: Batches) -> Self:
        """`fit` for data in pieces, each a tuple of its arguments. See `hmmc.distributed`."""
        parts = self._compose()
        if not (parts.emissions.additive or isinstance(batches, OneBatch)):
            raise InputError(f"{type(self).__name__} needs all of its data in one place; use fit")
        batches = batches.apply(parts.read_tuple)
        fresh = parts.named_by("init_params", self.init_params)
        if not self.monitor_.history and (lost := sorted(fresh & vars(self).keys())):
            logging.getLogger("hmmc").warning(
                "fit starts %s afresh; to keep what you set, change init_params", ", ".join(lost)
            )
        checks.number("tol", self.tol)
        given = self._parameters(name for name in parts.letters if name not in fresh)
        free = parts.named_by("params", self.params)
        n_iter = checks.integer("n_iter", self.n_iter, 0)
        n_init = checks.integer("n_init", self.n_init, 1)
        training = BaumWelch(parts, given, free, n_iter, n_init, self.monitor_, self.random_state)
        # Nothing is assigned until all is done, so an error or Ctrl-C loses no parameter.
        for name, values in training.fit(batches).items():
            if name in free or name not in given:
                setattr(self, name, values)
        for name in (_OPTIONAL_PARAMETERS & vars(self).keys()) - parts.letters.keys():
            delattr(self, name)  # left by a fit under other settings
        return self

    def score(self, X: Any, lengths: Any = None, *, inputs: Any = None) -> float:
        """The log-likelihood of all the sequences."""
        return _total(self.score_each(X, lengths, inputs=inputs))

    def score_each(self, X: Any, lengths: Any = None, *, inputs: Any = None) -> Floats:
        """The log-likelihood of each sequence, -inf for an impossible one."""
        model = self._compiled()
        return model.trellis(model.parts.read(X, lengths, None, inputs)).log_likelihood()

    def score_samples(
        self, X: Any, lengths: Any = None, *, inputs: Any = None
    ) -> tuple[float, Floats]:
        """The log-likelihood, and each state's probability at each step given its sequence."""
        model = self._compiled()
        scores, posteriors = model.trellis(model.parts.read(X, lengths, None, inputs)).posteriors()
        return _total(scores), model.parts.chain.marginal(posteriors)

    def predict_proba(self, X: Any, lengths: Any = None, *, inputs: Any = None) -> Floats:
        """Each state's probability at each step, given its whole sequence."""
        return self.score_samples(X, lengths, inputs=inputs)[1]

    def filter(self, X: Any, lengths: Any = None, *, inputs: Any = None) -> Floats:
        """Each state's probability at each step, given the observations up to that step."""
        model = self._compiled()
        _, filtered = model.trellis(model.parts.read(X, lengths, None, inputs)).filter()
        return model.parts.chain.marginal(filtered)

    def decode(
        self, X: Any, lengths: Any = None, algorithm: str | None = None, *, inputs: Any = None
    ) -> tuple[float, Numbers]:
        """The joint log-probability of X and a path, and that path.

        "viterbi" finds the most probable path, and "map" the most probable state of each step.
        """
        model = self._compiled()
        parts = model.parts
        batch = parts.read(X, lengths, None, inputs)
        if algorithm is None:
            algorithm = self.algorithm
        if algorithm == "viterbi":
            scores, path = model.trellis(batch).viterbi()
            return _total(scores), parts.name(parts.chain.states_of(path))
        checks.choice("algorithm", algorithm, _ALGORITHMS)
        path = _likeliest_states(model, batch)
        return _total(model.trellis(replace(batch, states=path)).log_likelihood()), parts.name(path)

    def predict(self, X: Any, lengths: Any = None, *, inputs: Any = None) -> Numbers:
        """The path that `decode` finds."""
        if self.algorithm == "viterbi":
            return self.decode(X, lengths, inputs=inputs)[1]
        model = self._compiled()
        batch = model.parts.read(X, lengths, None, inputs)
        return model.parts.name(_likeliest_states(model, batch))

    def predict_next(self, X: Any, *, inputs: Any = None) -> Floats:
        """Each symbol's probability, or else the mean observation, at the step after X.

        `inputs` covers that step too.
        """
        stream = self.stream()
        if inputs is None:
            stream.absorb(X)
            return stream.predict_next()
        parts = self._compiled().parts
        checks.same_length("inputs", parts.chain.read(inputs), len(parts.emissions.read(X)) + 1)
        rows = inputs if isinstance(inputs, Sequence) else np.asarray(inputs)
        stream.absorb(X, inputs=rows[:-1])
        return stream.predict_next(input=rows[-1])

    def stream(self) -> Stream:
        """A filter that takes one sequence as it comes, under the present parameters."""
        return Stream(self._compiled())

    def sample(
        self,
        n_samples: int = 1,
        random_state: Any = None,
        currstate: Any = None,
        *,
        inputs: Any = None,
    ) -> tuple[Numbers, Numbers]:
        """Random observations and their states. `currstate` is the first state, if given."""
        model = self._compiled()
        parts, chain = model.parts, model.parts.chain
        n_samples = checks.integer("n_samples", n_samples, 0)
        rng = checks.generator(self.random_state if random_state is None else random_state)
        inputs = chain.read(inputs)
        if inputs is not None:
            checks.same_length("inputs", inputs, n_samples)
        parameters = model.parameters
        if currstate is not None:
            first = encode("currstate", [currstate], parts.state_names, chain.n_states)
            require(first >= 0, "currstate", np.array([currstate]), "it must be a state")
            parameters = {**parameters, "startprob_": np.eye(chain.n_states)[first[0]]}
        states = chain.sample(parameters, rng.random(n_samples), inputs)
        return parts.emissions.sample(parameters, states, inputs, rng), parts.name(states)

    def aic(self, X: Any, lengths: Any = None, *, inputs: Any = None) -> float:
        """Akaike's information criterion. Lower is better."""
        return 2 * self._n_free() - 2 * self.score(X, lengths, inputs=inputs)

    def bic(self, X: Any, lengths: Any = None, *, inputs: Any = None) -> float:
        """The Bayesian information criterion. Lower is better."""
        score = self.score(X, lengths, inputs=inputs)
        emissions = self._compiled().parts.emissions
        n_observed = (~np.isnan(emissions.rows(emissions.read(X))).all(axis=1)).sum()
        return self._n_free() * float(np.log(max(n_observed, 1))) - 2 * score

    def get_stationary_distribution(self) -> Floats:
        """The long-run share of time in each state, starting from `startprob_` if it is set."""
        chain = self._compose().chain
        uniform = {"startprob_": np.full(chain.n_states, 1 / chain.n_states)}
        parameters = uniform | self._parameters(chain.letters)
        require_parameters(chain.letters, parameters)
        return chain.stationary(chain.check(parameters))

    def save(self, path: StrPath) -> None:
        """Write the settings and parameters to a file that `hmmc.load` opens."""
        # `saving` needs the subclasses of this class.
        from hmmc.hmm.saving import pack

        pack(self).save(path)

    @property
    def n_features(self) -> int | None:
        """How many features an observation has, or how many symbols there are."""
        for name in _EMISSION_PARAMETERS:
            if name in vars(self):
                return int(np.shape(vars(self)[name])[-1])
        return vars(self).get("n_features")

    @n_features.setter
    def n_features(self, n_features: int | None) -> None:
        vars(self)["n_features"] = n_features

    @abstractmethod
    def _emissions(self, n_states: int) -> EmissionPart: ...

    def _chain(self, n_states: int) -> MarkovChain:
        return chain_of_order(self.order, n_states, self.startprob_prior, self.transmat_prior)

    def _compose(self) -> Composition:
        n_states = checks.integer("n_components", self.n_components, 1)
        checks.choice("algorithm", self.algorithm, _ALGORITHMS)
        checks.choice("implementation", vars(self).get("implementation", "log"), ("log", "scaling"))
        names = names_or_none("state_names", self.state_names)
        if names is not None and len(names) != n_states:
            raise InputError(f"there are {len(names)} state_names, but n_components is {n_states}")
        return Composition(self._chain(n_states), self._emissions(n_states), names, self.n_threads)

    def _n_free(self) -> int:
        model = self._compiled()
        parts = (model.parts.chain, model.parts.emissions)
        return sum(part.n_free(model.parameters) for part in parts)


def _total(scores: Floats) -> float:
    # NumPy's sum would take as long as decoding a short sequence does.
    return scores.item() if len(scores) == 1 else float(scores.sum())


def _likeliest_states(model: Compiled, batch: Batch) -> Integers:
    return model.parts.chain.marginal(model.trellis(batch).posteriors()[1]).argmax(axis=1)
