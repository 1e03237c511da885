"""Data and parameters as users really hold them are read rightly, or refused by name."""

import copy

import numpy as np
import pandas as pd
import pytest
from hmm_models import random_model, weather
from numpy.testing import assert_allclose

import hmmc
from hmmc import hmm

NAMES = ["dry", "damp", "wet"]


@pytest.mark.parametrize("row", [np.ma.array([1.0, 50], mask=[0, 1]), [1.0, pd.NA], [1, None]])
def test_a_gap_inside_a_row(row):
    model = random_model("GaussianHMM-diag", width=2)
    assert model.score([row]) == model.score([[1, np.nan]])
    assert_allclose(model.stream().update(row), model.filter([[1, np.nan]])[0])


def test_other_shapes():
    assert weather().score([[0, 1, 2]]) == weather().score([0, 1, 2])
    assert random_model("GaussianHMM-diag").score([]) == 0
    named = weather(symbols=NAMES)
    X = named.sample(3)[0]
    assert_allclose(list(map(named.stream().update, X)), named.filter(X))
    model = random_model("GaussianHMM-spherical", width=2)
    expected = model.score([[0, 1]])
    model.covars_ = model.covars_.diagonal(0, 1, 2)
    assert model.score([[0, 1]]) == expected


@pytest.mark.parametrize("convert", [np.asfortranarray, np.float32])
def test_a_change_to_the_users_own_array_takes_effect(convert):
    model = weather(symbols=np.array(NAMES))
    table = model.emissionprob_ = convert(model.emissionprob_)
    model.score(["dry"])
    table[:] = [0.5, 0.25, 0.25]
    assert_allclose(model.score(["dry"]), np.log(0.5))
    model.symbols[:] = NAMES[::-1]
    assert_allclose(model.score(["dry"]), np.log(0.25))


def test_the_stationary_distribution_needs_only_transitions():
    model = hmm.GaussianHMM(2)
    model.transmat_ = [[0.7, 0.3], [0.4, 0.6]]
    assert_allclose(model.get_stationary_distribution(), [4 / 7, 3 / 7])


def test_nothing_stale_or_shared_is_kept():
    model = hmm.CategoricalHMM(2, order=2).fit([0, 1, 1])
    assert not hasattr(model.set_params(order=1).fit([0, 1, 1]), "first_transmat_")
    copy.copy(model).tol = 5
    assert model.monitor_.tol == model.tol


def test_the_next_input_comes_with_the_others():
    model = hmm.InputOutputHMM(2, input_names="ab").fit([0.0, 1, 2, 3], inputs="abab")
    expected = model.predict_next([0, 1], inputs=["a", "b", "a"])
    for inputs in ["aba", pd.DataFrame({"input": list("aba")})]:
        assert_allclose(model.predict_next([0, 1], inputs=inputs), expected)
    with pytest.raises(hmmc.InputError, match="2 entries for 3 steps"):
        model.predict_next([0, 1], inputs="ab")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: type("Own", (hmm.GaussianHMM,), {"_do_mstep": print}), "never call _do_mstep"),
        (lambda: hmm.MultinomialHMM(2).fit([[0], [2], [1]]), "use CategoricalHMM"),
        (lambda: weather(symbols={"a": 2, "b": 1, "c": 0}).score("a"), "not a set or a dict"),
        (lambda: hmm.CategoricalHMM(params=[["s"]]).fit([0]), "made of the letters"),
    ],
)
def test_what_would_be_misread_is_refused(call, message):
    with pytest.raises(hmmc.Error, match=message):
        call()
