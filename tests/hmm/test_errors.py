"""Bad input gets an error that names it, and where it is."""

import numpy as np
import pytest
from hmm_models import random_model, weather

import hmmc
from hmmc import hmm


@pytest.mark.parametrize("symbol", [-1, -1.0, 3, 3.0, 1.5, np.inf, 2**62])
@pytest.mark.parametrize("method", ["score", "decode", "predict_proba", "predict_next", "fit"])
def test_a_bad_symbol(symbol, method):
    with pytest.raises(hmmc.InputError, match=r"X\[2\]"):
        getattr(weather(n_features=3), method)([0, 1, symbol, 2])


@pytest.mark.parametrize("lengths", [[4, -1], [1, 1], [2, 2], [1.5, 1.5]])
@pytest.mark.parametrize("method", ["score", "fit"])
def test_bad_lengths(lengths, method):
    with pytest.raises(hmmc.Error, match="lengths"):
        getattr(weather(), method)([0, 1, 2], lengths)


@pytest.mark.parametrize(
    ("family", "value"),
    [
        ("GaussianHMM-diag", np.inf),
        ("GMMHMM-full", -np.inf),
        ("PoissonHMM", -1),
        ("PoissonHMM", 0.5),
        ("MultinomialHMM", -2),
    ],
)
@pytest.mark.parametrize("method", ["score", "fit"])
def test_a_bad_feature(family, value, method):
    model = random_model(family)
    X = model.sample(20, random_state=0)[0].astype(float)
    X[7, 1] = value
    if method == "fit":
        model = type(model)(2)
    with pytest.raises(hmmc.InputError, match=r"X\[7"):
        getattr(model, method)(X)


@pytest.mark.parametrize(
    ("family", "name", "place", "value", "message"),
    [
        ("CategoricalHMM", "startprob_", 1, np.nan, r"startprob_\[1\] is nan"),
        ("CategoricalHMM", "transmat_", (1, 2), -0.1, r"transmat_\[1, 2\] is -0.1"),
        ("CategoricalHMM", "transmat_", 2, 0.5, r"the sum of transmat_\[2\] is 1.5"),
        ("MultinomialHMM", "emissionprob_", 0, 0, r"the sum of emissionprob_\[0\] is 0"),
        ("PoissonHMM", "lambdas_", (0, 1), -1, r"lambdas_\[0, 1\] is -1"),
        ("GaussianHMM-diag", "means_", (2, 0), np.inf, r"means_\[2, 0\] is inf"),
        ("GaussianHMM-diag", "covars_", (1, 0, 0), 0, r"covars_\[1, 0\] is 0"),
        ("GaussianHMM-diag", "covars_", (1, 0, 1), 0.1, r"covars_\[1, 0, 1\].*'diag'"),
        ("GaussianHMM-tied", "covars_", (1, 0, 0), 9, r"covars_\[1, 0, 0\].*'tied'"),
        ("GaussianHMM-full", "covars_", (1, 0, 1), 9, "must be symmetric"),
        ("GaussianHMM-full", "covars_", (1, [0, 1], [1, 0]), 9, r"covars\[1\] is not positive"),
        ("GMMHMM-diag", "weights_", (1, 0), 2, r"the sum of weights_\[1\]"),
    ],
)
def test_a_bad_parameter(family, name, place, value, message):
    model = random_model(family)
    X = model.sample(5, random_state=0)[0]
    getattr(model, name)[place] = value
    for method in (model.score, model.fit):
        with pytest.raises(hmmc.InputError, match=message):
            method(X)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"n_components": 0}, "n_components must be at least 1"),
        ({"n_components": 2.0}, "n_components must be an integer"),
        ({"covariance_type": "diagonal"}, "covariance_type must be one of"),
        ({"algorithm": "best"}, "algorithm must be one of"),
        ({"implementation": "fast"}, "implementation must be one of"),
        ({"order": 3}, "order must be one of"),
        ({"order": 2, "n_components": 1000}, "up to 64 states"),
        ({"params": "ste"}, "params must be made of the letters 'stmc'"),
        ({"n_init": 0}, "n_init"),
        ({"n_threads": 0}, "n_threads"),
        ({"tol": np.nan}, "tol"),
        ({"min_covar": -1}, "min_covar"),
        ({"random_state": "seed"}, "random_state"),
        ({"transmat_prior": -1}, "transmat_prior is -1"),
        ({"means_prior": [1, 2, 3]}, r"means_prior has shape \(3,\)"),
        ({"state_names": ["a"]}, "1 state_names, but n_components is 2"),
        ({"state_names": ["a", "a"]}, "holds 'a' twice"),
        ({"state_names": {"a", "b"}}, "in order"),
    ],
)
def test_a_bad_setting(settings, message):
    with pytest.raises(hmmc.Error, match=message):
        hmm.GaussianHMM(**{"n_components": 2, **settings}).fit([1.0, 2, 4, 8])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: hmm.GaussianHMM().score([1.0]), "lacks startprob_, transmat_, means_, covars_"),
        (lambda: hmm.GaussianHMM().fit([]), "empty"),
        (lambda: hmm.GaussianHMM().fit([np.nan]), "missing"),
        (lambda: hmm.GaussianHMM().fit([1, 1e200]), r"X\[1, 0\] is 1e\+200"),
        (lambda: hmm.GaussianHMM().fit([[1.0], [1, 2]]), "regular array"),
        (lambda: hmm.GaussianHMM().fit(np.ones((2, 3, 4))), "pass their `lengths`"),
        (lambda: hmm.GaussianHMM().fit([1j]), "real numbers"),
        (lambda: hmm.CategoricalHMM().fit([0, 10**12]), r"X\[1\]"),
        (lambda: random_model("GaussianHMM-diag").score([[1.0, 2.0]]), "4"),
        (lambda: random_model("MultinomialHMM").score([[1, 1, 1, 1]]), "must equal n_trials"),
        (lambda: random_model("MultinomialHMM", n_trials=None).sample(), "set n_trials"),
        (lambda: weather().score(["dry"]), "list them in `symbols`"),
        (lambda: weather().score([[0, 1, 2]] * 2), r"not \(2, 3\)"),
        (lambda: weather().score([0], inputs=[0]), "only InputOutputHMM"),
        (lambda: weather().decode([0], algorithm="best"), "algorithm"),
        (lambda: weather().fit([0, 1], states=[0, 2]), r"states\[1\] is 2"),
        (lambda: weather().fit([0, 1], states=[0]), "1 entries for 2 steps"),
        (lambda: weather().sample(currstate=2), "currstate"),
        (lambda: weather().set_params(n_mix=2), "no setting 'n_mix'"),
        (lambda: weather().set_params(n_components=3).score([0]), r"shape \(3,\), not \(2,\)"),
        (lambda: weather(n_features=4).score([0]), r"shape \(2, 4\)"),
        (lambda: weather(symbols="abc").score("abd"), r"X\[2\] is 'd'"),
        (lambda: weather(init_params="", n_init=2).fit([0]), "n_init"),
    ],
)
def test_a_bad_call(call, message):
    with pytest.raises(hmmc.Error, match=message):
        call()
