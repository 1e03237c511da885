"""Random models of every family, and what they should answer, computed the slow plain way."""

import itertools

import numpy as np
from scipy import stats
from scipy.special import gammaln, logsumexp, xlogy

from hmmc import hmm

COVARIANCE_TYPES = ["spherical", "diag", "full", "tied"]
FAMILIES = [
    "CategoricalHMM",
    "PoissonHMM",
    "MultinomialHMM",
    *(f"{name}-{kind}" for name in ("GaussianHMM", "GMMHMM") for kind in COVARIANCE_TYPES),
]


def weather(**settings):
    model = hmm.CategoricalHMM(2, **settings)
    model.startprob_ = np.array([0.6, 0.4])
    model.transmat_ = np.array([[0.7, 0.3], [0.4, 0.6]])
    model.emissionprob_ = np.array([[0.1, 0.4, 0.5], [0.6, 0.3, 0.1]])
    return model


def random_model(family, seed=0, n_states=3, width=4, library=hmm, **settings):
    """The same model for the same seed, from hmmc or from hmmlearn."""
    rng = np.random.default_rng(seed)
    name, _, kind = family.partition("-")

    def rows(*shape):
        return rng.dirichlet(np.full(shape[-1], 2.0), shape[:-1])

    parameters = {"startprob_": rows(n_states), "transmat_": rows(n_states, n_states)}
    if kind:
        batch = (n_states, 2) if name == "GMMHMM" else (n_states,)
        settings["covariance_type"] = kind
        parameters["means_"] = rng.normal(0, 2, (*batch, width))
        parameters["covars_"] = random_covars(kind, batch, width, rng)
    if name == "GMMHMM":
        settings["n_mix"], parameters["weights_"] = 2, rows(n_states, 2)
    elif name == "PoissonHMM":
        parameters["lambdas_"] = rng.uniform(0.5, 12, (n_states, width))
    elif not kind:
        parameters["emissionprob_"] = rows(n_states, width)
    if name == "MultinomialHMM":
        settings.setdefault("n_trials", 6)
    if settings.get("order") == 2:
        parameters["first_transmat_"] = parameters["transmat_"]
        parameters["transmat_"] = rows(n_states, n_states, n_states)
    model = getattr(library, name)(n_states, **{"init_params": "", **settings})
    for attribute, values in parameters.items():
        setattr(model, attribute, values)
    return model


def random_covars(kind, batch, width, rng):
    if kind in ("spherical", "diag"):
        return rng.uniform(0.5, 2, batch if kind == "spherical" else (*batch, width))
    roots = rng.normal(size=(*(batch if kind == "full" else batch[:-1]), width, width))
    return roots @ roots.swapaxes(-1, -2) / width + np.eye(width) / 2


def parameters_of(model):
    names = (name for name in vars(model) if name.endswith("_") and name != "monitor_")
    return {name: np.array(getattr(model, name)) for name in list(names)}


def with_gaps(X, family, seed=0):
    """A fifth of the rows missing and, where the family allows, a fifth of the single values."""
    rng = np.random.default_rng([seed, 1])
    X = X.astype(float)
    X[rng.random(len(X)) < 0.2] = np.nan
    if family != "MultinomialHMM":
        X[rng.random(X.shape) < 0.2] = np.nan
    return X


def log_scores(model, X):
    """The log-density of each row in each state, by SciPy."""
    X = np.asarray(X, float)
    scores = np.zeros((len(X), model.n_components))
    for seen in np.unique(~np.isnan(X), axis=0):
        steps = (np.isnan(X) != seen).all(axis=1)
        if seen.any():
            with np.errstate(divide="ignore"):
                scores[steps] = _scores_of_features(model, X[steps, None], seen)
    return scores


def _scores_of_features(model, rows, seen):
    if isinstance(model, hmm.CategoricalHMM):
        return np.log(model.emissionprob_.T[rows.ravel().astype(int)])
    if isinstance(model, hmm.PoissonHMM):
        return stats.poisson.logpmf(rows[..., seen], model.lambdas_[:, seen]).sum(axis=2)
    if isinstance(model, hmm.MultinomialHMM):
        terms = xlogy(rows, model.emissionprob_) - gammaln(rows + 1)
        return gammaln(rows.sum(axis=2) + 1) + terms.sum(axis=2)
    if isinstance(model, hmm.GaussianHMM):
        return log_density(rows - model.means_, model.covars_, seen)
    covars = model.covars_
    matrices = {
        "spherical": lambda: covars[..., None, None] * np.eye(len(seen)),
        "diag": lambda: covars[..., None] * np.eye(len(seen)),
        "full": lambda: covars,
        "tied": lambda: covars[:, None],
    }[model.covariance_type]()
    densities = log_density(rows[:, None] - model.means_, matrices, seen)
    return logsumexp(np.log(model.weights_) + densities, axis=2)


def log_density(deviations, matrices, seen):
    deviations, matrices = deviations[..., seen, None], matrices[..., seen, :][..., seen]
    squares = (deviations * np.linalg.solve(matrices, deviations)).sum(axis=(-2, -1))
    return -(squares + np.linalg.slogdet(2 * np.pi * matrices)[1]) / 2


def all_paths(startprob, move, scores):
    """Every path and its log-probability. `move(path, step)` is that of the step's transition."""
    paths = np.array(list(itertools.product(range(len(startprob)), repeat=len(scores))))
    moves = [[move(path, step) for step in range(1, len(scores))] for path in paths]
    with np.errstate(divide="ignore"):
        prior = np.log(startprob[paths[:, 0]]) + np.log(moves).sum(axis=1)
    return paths, prior + scores[np.arange(len(scores)), paths].sum(axis=1)


def assert_matches_paths(model, X, paths, log_probs, **inputs):
    total = logsumexp(log_probs)
    in_state = paths[:, :, None] == np.arange(model.n_components)
    posteriors = np.tensordot(np.exp(log_probs - total), in_state, 1)
    best, path = model.decode(X, **inputs)
    np.testing.assert_allclose(model.score(X, **inputs), total, rtol=1e-10)
    np.testing.assert_allclose(model.predict_proba(X, **inputs), posteriors, atol=1e-10)
    np.testing.assert_allclose(model.filter(X, **inputs)[-1], posteriors[-1], atol=1e-10)
    np.testing.assert_allclose(best, log_probs.max(), rtol=1e-10)
    np.testing.assert_allclose(log_probs[(paths == path).all(axis=1)], best, rtol=1e-10)


def assert_never_falls(model, slack=0):
    history = np.array(model.monitor_.history)
    assert np.isfinite(history).all()
    assert (np.diff(history) >= -slack - 1e-9 * (1 + abs(history[1:]))).all(), history
