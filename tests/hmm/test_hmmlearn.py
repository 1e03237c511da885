"""From the same parameters and priors, hmmc answers as hmmlearn does."""

import inspect

import numpy as np
import pytest
from hmm_models import COVARIANCE_TYPES, FAMILIES, parameters_of, random_model
from hmmlearn import hmm as hmmlearn
from numpy.testing import assert_allclose, assert_array_equal
from threadpoolctl import threadpool_limits

from hmmc import hmm

LENGTHS = [150, 1, 90, 59]


@pytest.fixture(autouse=True, scope="module")
def _one_thread():
    """hmmlearn always runs k-means, whose idle threads slow a busy machine."""
    with threadpool_limits(1):
        yield


def pair(family, **settings):
    settings = {"n_iter": 10, "tol": -np.inf, **settings}
    if family.startswith("GaussianHMM"):
        settings.setdefault("covars_prior", 1e-2)
    if family == "GMMHMM-spherical":
        # The flat prior, which is hmmlearn's default only where n_mix equals n_features.
        settings.setdefault("covars_prior", -3.0)
    ours = random_model(family, **settings)
    theirs = random_model(family, library=hmmlearn, **settings)
    # Near the model, but not from it, so that EM has somewhere to go.
    X = ours.sample(sum(LENGTHS), random_state=1)[0]
    return ours, theirs, X + 0.5 if X.dtype.kind == "f" else X


def assert_same_fit(ours, theirs, X):
    ours.fit(X, LENGTHS)
    theirs.fit(X, LENGTHS)
    assert_allclose(ours.monitor_.history, theirs.monitor_.history, rtol=1e-9)
    for name, values in parameters_of(ours).items():
        expected = getattr(theirs, name)
        if len(expected) > len(values):
            # hmmlearn repeats a fitted spherical covariance once for each feature.
            expected = expected[:: X.shape[1]]
        assert_allclose(values, expected, rtol=1e-7, atol=1e-9, err_msg=name)


@pytest.mark.parametrize("family", FAMILIES)
def test_inference(family):
    ours, theirs, X = pair(family)
    assert_allclose(ours.score(X, LENGTHS), theirs.score(X, LENGTHS), rtol=1e-9)
    assert_allclose(ours.predict_proba(X, LENGTHS), theirs.predict_proba(X, LENGTHS), atol=1e-9)
    # hmmlearn counts the mixture weights of one state only.
    uncounted = 2 if family.startswith("GMM") else 0
    assert_allclose(ours.aic(X), theirs.aic(X) + 2 * uncounted, rtol=1e-9)
    assert_allclose(ours.bic(X), theirs.bic(X) + np.log(len(X)) * uncounted, rtol=1e-9)
    assert_allclose(ours.score_samples(X)[0], theirs.score_samples(X)[0], rtol=1e-9)
    assert_allclose(ours.decode(X, LENGTHS)[0], theirs.decode(X, LENGTHS)[0], rtol=1e-9)
    assert_array_equal(ours.predict(X, LENGTHS), theirs.predict(X, LENGTHS))
    assert_array_equal(ours.decode(X, LENGTHS, "map")[1], theirs.decode(X, LENGTHS, "map")[1])
    assert_allclose(ours.get_stationary_distribution(), theirs.get_stationary_distribution())
    assert ours.n_features == theirs.n_features


@pytest.mark.parametrize("family", FAMILIES)
def test_ten_iterations(family):
    assert_same_fit(*pair(family))


def priors(family):
    name, _, kind = family.partition("-")
    if name == "GMMHMM":
        matrices = kind in ("full", "tied")
        return {
            "weights_prior": np.array([2.0, 4.0]),
            "means_prior": np.arange(4.0),
            "means_weight": 0.7,
            "covars_prior": np.eye(4) * 2 if matrices else 1.5,
            "covars_weight": 3.0,
        }
    return {
        "CategoricalHMM": {"emissionprob_prior": np.arange(1.0, 5.0)},
        "MultinomialHMM": {},
        "PoissonHMM": {"lambdas_prior": 20.0, "lambdas_weight": 5.0},
        "GaussianHMM": {
            "means_prior": np.arange(4.0),
            "means_weight": 0.7,
            "covars_prior": 0.5,
            "covars_weight": 7,
        },
    }[name]


@pytest.mark.parametrize("family", FAMILIES)
def test_ten_iterations_with_priors(family):
    chain = {"startprob_prior": np.array([2, 1, 3.5]), "transmat_prior": 1 + 3 * np.eye(3)}
    assert_same_fit(*pair(family, **chain, **priors(family)))


@pytest.mark.parametrize("params", ["mc", "tm"])
@pytest.mark.parametrize("family", ["GaussianHMM-full", "GaussianHMM-diag", "GMMHMM-tied"])
def test_fitting_some_parameters(family, params):
    assert_same_fit(*pair(family, params=params))


@pytest.mark.parametrize("kind", COVARIANCE_TYPES[1:])
def test_min_covar_widens_the_initial_covariances(kind):
    ours, theirs, X = pair(f"GaussianHMM-{kind}", init_params="c", min_covar=2.0, n_iter=2)
    assert_same_fit(ours, theirs, X)


def test_a_prior_leaves_forbidden_transitions_forbidden():
    ours, theirs, X = pair("PoissonHMM", transmat_prior=5.0, startprob_prior=2.0)
    for model in (ours, theirs):
        model.startprob_ = np.array([0.5, 0.5, 0])
        model.transmat_ = np.array([[0.5, 0.5, 0], [0, 0.5, 0.5], [0.5, 0, 0.5]])
    assert_same_fit(ours, theirs, X)
    assert (ours.transmat_ == 0).sum() == 3


def test_em_stops_at_the_same_iteration():
    ours, theirs, X = pair("PoissonHMM", tol=1e-3, n_iter=100)
    assert_same_fit(ours, theirs, X)
    assert ours.monitor_.converged
    assert ours.monitor_.iter == theirs.monitor_.iter < 100


@pytest.mark.parametrize("name", sorted({family.split("-")[0] for family in FAMILIES}))
def test_arguments_come_in_the_same_order_with_the_same_defaults(name):
    ours, theirs = (
        inspect.signature(getattr(library, name)).parameters.values() for library in (hmm, hmmlearn)
    )
    for own, expected in zip(ours, theirs, strict=False):
        assert (own.name, own.kind) == (expected.name, expected.kind)
        assert own.default == expected.default or own.name in ("min_covar", "covars_prior")
