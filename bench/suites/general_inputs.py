"""`InputOutputHMM` on one core, on sequences of 25 steps.

dynamax can be wired to score such a model. No peer trains one, so EM stands beside less work:
hmmlearn's without the inputs, or scikit-learn's regressions for the M-step alone.
"""

from collections.abc import Iterator
from copy import deepcopy
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.linear_model import LinearRegression, LogisticRegression

from bench.harness import Case
from bench.models import MEAN_LENGTH, N_SYMBOLS, Problem, one_core, same_answer
from bench.peers import dynamax_hmm, hmmlearn_hmm
from hmmc import hmm

N_STEPS, N_CATEGORIES, N_INPUTS, N_FEATURES = 50_000, 5, 3, 2
LENGTHS = np.full(N_STEPS // MEAN_LENGTH, MEAN_LENGTH)


def cases(data: Path) -> Iterator[Case]:
    rng = np.random.default_rng(0)
    with one_core():
        for n in [4, 16]:
            model = hmm.InputOutputHMM(n, "categorical", n_iter=1, init_params="")
            model.transmat_ = rng.dirichlet(np.ones(n), (N_CATEGORIES, n))
            model.emissionprob_ = rng.dirichlet(np.ones(N_SYMBOLS), (N_CATEGORIES, n))
            yield from cases_of(model, rng.integers(N_CATEGORIES, size=N_STEPS))

        model = hmm.InputOutputHMM(4, "gaussian", "real", n_iter=1, init_params="")
        model.transition_coef_ = rng.normal(size=(1 + N_INPUTS, 4, 4))
        model.mean_coef_ = rng.normal(size=(1 + N_INPUTS, 4, N_FEATURES))
        model.covars_ = np.ones((4, N_FEATURES))
        yield from cases_of(model, rng.normal(size=(N_STEPS, N_INPUTS)))


def cases_of(model: Any, inputs: np.ndarray) -> Iterator[Case]:
    model.startprob_ = np.full(model.n_components, 1 / model.n_components)
    X = model.sample(N_STEPS, random_state=0, inputs=inputs)[0]
    name = f"{model.input_type} inputs, N={model.n_components}"
    plain = Problem("categorical", model.n_components, N_STEPS, short=True)
    peer = partial(dynamax_hmm.score_with_inputs, model, X, inputs)
    entrants = {
        "hmmc": lambda: model.score(X, LENGTHS, inputs=inputs),
        "dynamax": dynamax_hmm.at_best_batch_size(plain, peer),
    }
    yield Case(f"{name}, score", entrants, N_STEPS, "steps", same_answer)

    entrants = {"hmmc": lambda: deepcopy(model).fit(X, LENGTHS, inputs=inputs)}
    if model.input_type == "category":
        entrants["hmmlearn without inputs"] = hmmlearn_hmm.job(plain, "EM", "scaling")
    else:
        posteriors = model.predict_proba(X, LENGTHS, inputs=inputs)
        entrants["scikit-learn's M-step"] = partial(regress, X, inputs, posteriors)
    yield Case(f"{name}, EM", entrants, N_STEPS, "steps")


def regress(X: np.ndarray, inputs: np.ndarray, posteriors: np.ndarray) -> None:
    """Soft counts reach a classifier as a weighted row for each outcome."""
    n_states = posteriors.shape[1]
    rows, outcomes = inputs[1:].repeat(n_states, axis=0), np.tile(range(n_states), len(X) - 1)
    for weights in posteriors.T:
        LinearRegression().fit(inputs, X, weights)
        LogisticRegression().fit(rows, outcomes, (weights[:-1, None] * posteriors[1:]).ravel())
