"""Random models with zeros, tiny probabilities, outliers and constant features, and their check."""

import numpy as np
import pytest
from hmm_models import (
    FAMILIES,
    assert_never_falls,
    log_scores,
    parameters_of,
    random_model,
    with_gaps,
)
from lattice_reference import log_space, path_score
from numpy.testing import assert_allclose
from sklearn.base import clone

import hmmc
from hmmc.engine import log


def check(seed):
    """Compare one model's answers with the log-space reference, and name the outcome."""
    rng = np.random.default_rng(seed)
    model, X, lengths = awkward_case(rng)
    sequences = [rows for rows in np.split(X, np.cumsum(lengths)[:-1]) if len(rows)]
    lattices = [lattice(model, rows) for rows in sequences]
    expected = [log_space(*scores) for scores in lattices]
    totals = [answer["log_likelihood"] for answer in expected]
    assert_allclose(model.score_each(X, lengths)[lengths > 0], totals, rtol=1e-9, atol=1e-9)
    possible = np.isfinite(totals).all()
    if possible:
        check_inference(model, X, lengths, lattices, expected)
        check_fit(model, X, lengths)
    else:
        for method in (model.decode, model.predict_proba, model.filter, model.fit):
            with pytest.raises(hmmc.InputError, match="probability zero"):
                method(X, lengths)
    # There is no start to be had from no values, or from a multinomial of one symbol.
    if not np.isnan(X).all() and (type(model).__name__, X.shape[1]) != ("MultinomialHMM", 1):
        check_fit(clone(model).set_params(init_params=None), X, lengths)
    return "matched" if possible else "refused as impossible"


def awkward_case(rng):
    family = rng.choice(FAMILIES)
    order = 2 if rng.random() < 0.15 else 1
    n_states = int(rng.choice([1, 2, 3, 4] if order == 2 else [1, 2, 3, 4, 5, 8, 9, 17]))
    settings = {"order": order, "n_iter": 4, "tol": -np.inf, "random_state": 0}
    model = random_model(family, rng.integers(2**32), n_states, rng.integers(1, 6), **settings)
    lengths = rng.permutation(
        [rng.integers(1, 30), *rng.choice([0, 1, 2, 9, 150], rng.integers(3))]
    )
    # Data from before the model is spoiled is unlikely under it, and sometimes impossible.
    X = model.sample(lengths.sum())[0]
    for name in ("startprob_", "transmat_", "first_transmat_", "emissionprob_", "weights_"):
        if hasattr(model, name):
            rows = spoil(getattr(model, name), rng)
            setattr(model, name, rows / rows.sum(axis=-1, keepdims=True))
    if family == "PoissonHMM":
        model.lambdas_ = spoil(model.lambdas_, rng)
    if rng.random() < 0.5:
        X = model.sample(lengths.sum())[0]
    outliers = rng.random(X.shape) < rng.choice([0, 0.03])
    if family == "PoissonHMM":
        X[outliers] = rng.choice([200, 10**5])
    elif "-" in family:
        X[outliers] += rng.choice([-50, 50, 3000])
        X[:, rng.random(X.shape[1]) < 0.2] = rng.choice([0, 0.1])
        unit = rng.choice([1, 1e-8, 1e8])
        origin = unit * rng.choice([0, 1e6])
        X, model.means_ = X * unit + origin, model.means_ * unit + origin
        model.covars_ = model.covars_ * unit**2
    return model, with_gaps(X, family, rng.integers(2**32)) if rng.random() < 0.3 else X, lengths


def spoil(rows, rng):
    """Some entries become zero or tiny, but never the largest of a row."""
    factors = rng.choice([0, 1e-300, 1e-200, 1e-100, 1e-20], rows.shape) * (rng.random() < 0.7)
    chosen = rng.random(rows.shape) < rng.choice([0, 0.3, 1])
    return np.where(chosen & (rows < rows.max(axis=-1, keepdims=True)), rows * factors, rows)


def lattice(model, X):
    """Start, transition, emission and end scores. At order 2, a state is (previous, present)."""
    n_states, scores = model.n_components, log_scores(model, X)
    if model.order == 1:
        return log(model.startprob_), log(model.transmat_), scores, np.zeros(n_states)
    moves = np.tile(model.transmat_, (len(X), 1, 1, 1))
    moves[1:2] = model.first_transmat_
    pairs = np.einsum("tabc,bd->tabdc", moves, np.eye(n_states)).reshape(len(X), n_states**2, -1)
    start = np.pad(model.startprob_, (0, n_states**2 - n_states))
    return log(start), log(pairs), np.tile(scores, n_states), np.zeros(n_states**2)


def check_inference(model, X, lengths, lattices, expected):
    def by_state(probabilities):
        return probabilities.reshape(len(X), -1, model.n_components).sum(axis=1)

    # A log score is itself only good to about 15 digits, and a posterior is its exponential.
    tolerance = 1e-9 + 1e-14 * max(abs(answer["log_likelihood"]) for answer in expected)
    posteriors = np.concatenate([answer["posteriors"] for answer in expected])
    assert_allclose(model.predict_proba(X, lengths), by_state(posteriors), atol=tolerance)
    forward = np.concatenate([answer["forward"] for answer in expected])
    filtered = np.exp(forward - np.logaddexp.reduce(forward, axis=1, keepdims=True))
    assert_allclose(model.filter(X, lengths), by_state(filtered), atol=tolerance)

    best, path = model.decode(X, lengths)
    rescored = 0
    for scores, states in zip(
        lattices, np.split(path, lengths[lengths > 0].cumsum()), strict=False
    ):
        previous = np.append(0, states[:-1]) * (model.order - 1)
        rescored += path_score(*scores, previous * model.n_components + states)
    total = sum(answer["best"] for answer in expected)
    assert_allclose([best, rescored], total, rtol=1e-9, atol=1e-9)


def check_fit(model, X, lengths):
    model.fit(X, lengths)
    assert all(np.isfinite(values).all() for values in parameters_of(model).values())
    assert np.isfinite(model.score(X, lengths))
    # A matrix that has collapsed to the floor holds its least eigenvalue to about five digits.
    matrices = getattr(model, "covariance_type", None) in ("full", "tied")
    assert_never_falls(model, slack=1e-5 * len(X) * matrices)
