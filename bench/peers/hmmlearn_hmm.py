"""hmmlearn's estimators, and the compiled routines under them."""

import logging
from collections.abc import Callable
from typing import Any

import numpy as np
from hmmlearn import _hmmc as routines
from hmmlearn import hmm

from bench import models

# Each new MultinomialHMM would log a paragraph about an old release.
logging.getLogger("hmmlearn").setLevel(logging.ERROR)


class _Mixture(hmm.GMMHMM):
    def _init(self, X: Any, lengths: Any = None) -> None:
        """hmmlearn would run k-means even with every parameter given. That is no part of EM."""
        self.n_features = X.shape[1]
        self._init_covar_priors()
        self._fix_priors_shape()


class _Library:
    CategoricalHMM, GaussianHMM, GMMHMM = hmm.CategoricalHMM, hmm.GaussianHMM, _Mixture
    PoissonHMM, MultinomialHMM = hmm.PoissonHMM, hmm.MultinomialHMM


def job(problem: models.Problem, operation: str, implementation: str) -> Callable[[], Any]:
    return models.job(_Library, problem, operation, problem.lengths, implementation=implementation)


def log_likelihood(start: Any, trans: Any, sequences: list[Any]) -> list[float]:
    return [routines.forward_log(start, trans, log_emit)[0] for log_emit in sequences]


def viterbi(start: Any, trans: Any, sequences: list[Any]) -> list[float]:
    return [routines.viterbi(start, trans, log_emit)[0] for log_emit in sequences]


def posteriors(start: Any, trans: Any, sequences: list[Any]) -> Any:
    logs = []
    for log_emit in sequences:
        total, log_alpha = routines.forward_log(start, trans, log_emit)
        logs.append(log_alpha + routines.backward_log(start, trans, log_emit) - total)
    return np.exp(np.concatenate(logs))
