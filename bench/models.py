"""Random general HMMs and data for the benchmarks, and the job that every library does on them."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

N_SYMBOLS, N_MIXED, N_TRIALS, MEAN_LENGTH = 100, 4, 20, 25
OPERATIONS = ["score", "decode", "posteriors", "EM"]


@dataclass(frozen=True)
class Problem:
    """`family` is "categorical", "poisson", "multinomial", "diag", "full" or "mixture".

    Short sequences are ragged.
    """

    family: str
    n_states: int
    n_steps: int
    short: bool
    n_features: int = 13

    @cached_property
    def parameters(self) -> dict[str, np.ndarray]:
        """By hmmlearn's attribute names."""
        rng, n = np.random.default_rng(0), self.n_states
        chain = {"startprob_": rng.dirichlet(np.ones(n)), "transmat_": rng.dirichlet(np.ones(n), n)}
        if self.family == "categorical":
            return chain | {"emissionprob_": rng.dirichlet(np.ones(N_SYMBOLS), n)}
        shape = (n, N_MIXED, self.n_features) if self.family == "mixture" else (n, self.n_features)
        if self.family == "poisson":
            return chain | {"lambdas_": rng.uniform(1, 10, shape)}
        if self.family == "multinomial":
            return chain | {"emissionprob_": rng.dirichlet(np.full(self.n_features, 3), n)}
        normals = {"means_": rng.normal(size=shape), "covars_": rng.uniform(0.5, 2, shape)}
        if self.family == "full":
            roots = rng.normal(size=(*shape, self.n_features))
            normals["covars_"] = roots @ roots.swapaxes(1, 2) / shape[1] + np.eye(shape[1])
        if self.family == "mixture":
            normals["weights_"] = rng.dirichlet(np.full(N_MIXED, 5), n)
        return chain | normals

    @cached_property
    def observations(self) -> np.ndarray:
        rng = np.random.default_rng(1)
        if self.family == "categorical":
            return rng.integers(N_SYMBOLS, size=(self.n_steps, 1))
        if self.family == "poisson":
            return rng.poisson(rng.choice(self.parameters["lambdas_"], self.n_steps))
        if self.family == "multinomial":
            shares = rng.choice(self.parameters["emissionprob_"], self.n_steps)
            return rng.multinomial(N_TRIALS, shares)
        centres = rng.choice(self.parameters["means_"].reshape(-1, self.n_features), self.n_steps)
        return centres + rng.normal(size=centres.shape)

    @cached_property
    def lengths(self) -> np.ndarray | None:
        return ragged_lengths(self.n_steps) if self.short else None


def ragged_lengths(n_steps: int) -> np.ndarray:
    lengths = np.random.default_rng(2).integers(5, 2 * MEAN_LENGTH - 4, size=n_steps // 5 + 1)
    ends = lengths.cumsum()
    return np.diff([0, *ends[ends < n_steps], n_steps])


def blank_model(library: Any, problem: Problem, **settings: Any) -> Any:
    """A model of `hmmc.hmm` or `hmmlearn.hmm`, with no parameters."""
    if problem.family == "categorical":
        return library.CategoricalHMM(problem.n_states, n_features=N_SYMBOLS, **settings)
    if problem.family == "poisson":
        return library.PoissonHMM(problem.n_states, **settings)
    if problem.family == "multinomial":
        return library.MultinomialHMM(problem.n_states, N_TRIALS, **settings)
    if problem.family == "mixture":
        return library.GMMHMM(problem.n_states, N_MIXED, covariance_type="diag", **settings)
    return library.GaussianHMM(problem.n_states, problem.family, **settings)


def new_model(library: Any, problem: Problem, **settings: Any) -> Any:
    """A model with the problem's parameters, set for one iteration of EM."""
    model = blank_model(library, problem, n_iter=1, init_params="", **settings)
    for name, values in problem.parameters.items():
        setattr(model, name, values.copy())
    return model


def job(
    library: Any, problem: Problem, operation: str, lengths: Any, **settings: Any
) -> Callable[[], Any]:
    """The answer to EM is the new transitions."""
    model, data = new_model(library, problem, **settings), (problem.observations, lengths)
    return {
        "score": lambda: model.score(*data),
        "decode": lambda: model.decode(*data)[1],
        "posteriors": lambda: model.predict_proba(*data),
        "EM": lambda: new_model(library, problem, **settings).fit(*data).transmat_,
        "filter": lambda: model.filter(*data),
        "MAP path": lambda: model.set_params(algorithm="map").predict(*data),
    }[operation]


def same_answer(ours: Any, theirs: Any) -> bool:
    ours, theirs = np.ravel(ours), np.ravel(theirs)
    if ours.dtype.kind == "i":
        # A repeated symbol can give two paths the same score, and rounding then picks one.
        return bool(np.mean(ours == theirs) > 0.99)
    return np.allclose(ours, theirs, rtol=1e-7, atol=1e-7)


@contextmanager
def one_core() -> Iterator[None]:
    """Holds BLAS and OpenMP to one thread and, on Linux, any new thread to one core."""
    cores = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else None
    if cores:
        os.sched_setaffinity(0, {max(cores)})
    try:
        with threadpool_limits(1):
            yield
    finally:
        if cores:
            os.sched_setaffinity(0, cores)
