import pickle

import numpy as np
import pytest
from hmm_models import random_model, with_gaps
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.base import clone

import hmmc
from hmmc import hmm


class Counts(hmm.Emissions):
    parameters = ("lambdas_",)

    def log_scores(self, X, parameters):
        return stats.poisson.logpmf(X, parameters["lambdas_"].T)

    def m_step(self, X, posteriors):
        return {"lambdas_": posteriors.T @ X / posteriors.sum(axis=0)[:, None]}

    def mean(self, parameters):
        return parameters["lambdas_"]

    def sample(self, states, parameters, rng):
        return rng.poisson(parameters["lambdas_"][states])


class Given(hmm.Emissions):
    parameters = ()

    def log_scores(self, X, parameters):
        return X

    def m_step(self, X, posteriors):
        return {}


def twins(**settings):
    built_in = random_model("PoissonHMM", width=1, **settings)
    custom = hmm.CustomHMM(Counts(), 3, init_params="", **settings)
    for name in ("startprob_", "transmat_", "first_transmat_", "lambdas_"):
        if hasattr(built_in, name):
            setattr(custom, name, getattr(built_in, name))
    return custom, built_in


@pytest.mark.parametrize("order", [1, 2])
def test_a_family_in_numpy_matches_the_compiled_one(order):
    custom, built_in = twins(order=order)
    assert_allclose(custom.sample(9, random_state=0)[0], built_in.sample(9, random_state=0)[0])
    X = with_gaps(built_in.sample(200, random_state=0)[0], "PoissonHMM")
    assert_allclose(custom.fit(X, [80, 120]).lambdas_, built_in.fit(X, [80, 120]).lambdas_)
    for method in ("predict_proba", "predict_next", "bic"):
        assert_allclose(getattr(custom, method)(X), getattr(built_in, method)(X), atol=1e-12)


def test_a_family_gets_its_start_from_its_m_step():
    X = np.random.default_rng(0).poisson(np.repeat([2, 20], 200))
    model = clone(hmm.CustomHMM(Counts(), 2, random_state=0)).fit(X)
    assert_allclose(np.sort(model.lambdas_.ravel()), [2, 20], rtol=0.1)
    assert pickle.loads(pickle.dumps(model)).score(X) == model.score(X)


def test_an_unvisited_state_keeps_its_parameters():
    model, _ = twins()
    before = model.lambdas_[2]
    assert model.fit([1, 2, 3, 4], states=[0, 0, 1, 1]).lambdas_[2] == before


def test_tiny_transitions_are_not_lost():
    model = hmm.CustomHMM(Given(), 3)
    model.startprob_ = np.full(3, 1 / 3)
    model.transmat_ = np.eye(3) + 1e-200
    scores = [[0, -2000, -2000], [-2000, 0, -300], [-2000, -2000, 0]]
    assert model.score(scores) == pytest.approx(-761.62, abs=0.005)


def test_mistakes_in_a_family_are_named(tmp_path):
    with pytest.raises(hmmc.InputError, match=r"log_scores must return shape \(2, 3\)"):
        hmm.CustomHMM(Given(), 3).fit([1, 2])
    with pytest.raises(hmmc.InputTypeError, match="Emissions object"):
        hmm.CustomHMM(Counts).fit([1, 2])
    with pytest.raises(hmmc.InputError, match="define `sample`"):
        hmm.CustomHMM(Given()).fit([1, 2]).sample()
    with pytest.raises(hmmc.InputError, match="pickle it"):
        twins()[0].save(tmp_path / "model")
