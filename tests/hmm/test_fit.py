import numpy as np
import pytest
from hmm_models import (
    COVARIANCE_TYPES,
    FAMILIES,
    assert_never_falls,
    parameters_of,
    random_model,
    weather,
    with_gaps,
)
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import hmmc
from hmmc import hmm

GAUSSIANS = [family for family in FAMILIES if "-" in family]


def blank(family, n_states=3, **settings):
    """An unfitted model of the family."""
    arguments = random_model(family, n_states=n_states, **settings).get_params()
    del arguments["init_params"]
    return getattr(hmm, family.split("-")[0])(**{**arguments, "random_state": 0})


def variances(model):
    whole = isinstance(model, hmm.GaussianHMM) or model.covariance_type in ("full", "tied")
    return np.linalg.eigvalsh(model.covars_) if whole else model.covars_


@settings(max_examples=80)
@given(
    family=st.sampled_from(FAMILIES),
    seed=st.integers(0, 1000),
    n_states=st.integers(1, 4),
    order=st.integers(1, 2),
    lengths=st.lists(st.integers(0, 40), max_size=4).map(lambda lengths: [25, *lengths]),
    gaps=st.booleans(),
    labelled=st.sampled_from([0, 0.3]),
)
def test_em_never_falls(family, seed, n_states, order, lengths, gaps, labelled):
    X, states = random_model(family, seed, n_states).sample(sum(lengths), random_state=seed)
    states[np.random.default_rng([seed, 2]).random(len(X)) >= labelled] = -1
    model = blank(family, n_states, order=order, n_iter=8, tol=-np.inf)
    model.fit(with_gaps(X, family, seed) if gaps else X, lengths, states)
    assert_never_falls(model, slack=1e-5 * len(X) * family.endswith(("full", "tied")))


@pytest.mark.parametrize("family", FAMILIES)
def test_the_default_start_reaches_the_truth(family):
    truth = random_model(family)
    truth.transmat_ = 0.8 * np.eye(3) + 0.2 * truth.transmat_
    if family.startswith("GMM"):
        truth.means_ += 4 * np.eye(3, 4)[:, None]
    X = truth.sample(1500, random_state=0)[0]
    assert blank(family, n_iter=200).fit(X).score(X) > truth.score(X)


@pytest.mark.parametrize("family", FAMILIES)
def test_a_sample_gives_back_its_parameters_despite_gaps(family):
    truth = random_model(family)
    X, states = truth.sample(30_000, random_state=0)
    model = random_model(family, n_iter=5).fit(with_gaps(X, family), states=states)
    for name, values in parameters_of(truth).items():
        if name != "startprob_":
            assert_allclose(getattr(model, name), values, rtol=0.05, atol=0.15, err_msg=name)


@pytest.mark.parametrize(("n_states", "published"), [(2, -341.88), (3, -328.53)])
def test_earthquakes(data, n_states, published):
    X = np.loadtxt(data / "series" / "earthquakes.txt")
    model = hmm.PoissonHMM(n_states, n_init=10, n_iter=1000, tol=1e-8, random_state=0).fit(X)
    assert model.score(X) == pytest.approx(published, abs=0.01)


def test_restarts_keep_the_best_run_and_its_history():
    X = random_model("PoissonHMM", n_states=9).sample(300, random_state=0)[0]
    models = [blank("PoissonHMM", 5, n_init=n_init, n_iter=5).fit(X) for n_init in range(1, 13)]
    scores = [model.score(X) for model in models]
    assert scores == sorted(scores)
    assert scores[0] < scores[-1]
    assert models[scores.index(scores[-1])].monitor_.history == models[-1].monitor_.history


def test_supervised_counts_and_pseudo_counts():
    X, states = [0, 1, 1, 1], [0, 0, 1, 1]
    model = hmm.CategoricalHMM(2).fit(X, states=states)
    assert_allclose(model.transmat_, [[0.5, 0.5], [0, 1]], atol=1e-15)
    assert_allclose(model.emissionprob_, [[0.5, 0.5], [0, 1]], atol=1e-15)
    model = hmm.CategoricalHMM(2, 2, 2, emissionprob_prior=2).fit(X, states=states)
    assert_allclose(model.startprob_, [2 / 3, 1 / 3])
    assert_allclose(model.transmat_, [[1 / 2, 1 / 2], [1 / 3, 2 / 3]])
    assert_allclose(model.emissionprob_, [[1 / 2, 1 / 2], [1 / 4, 3 / 4]])


def test_supervised_gaussians_are_each_states_own_moments():
    X, states = random_model("GaussianHMM-full").sample(200, random_state=0)
    model = hmm.GaussianHMM(3, "full").fit(X, states=states)
    for state in range(3):
        assert_allclose(model.means_[state], X[states == state].mean(axis=0))
        assert_allclose(model.covars_[state], np.cov(X[states == state].T, ddof=0))


def test_a_few_labels_say_which_state_is_which():
    names = ["low", "middle", "high"]
    truth = random_model("GaussianHMM-diag", state_names=names)
    X, states = truth.sample(400, random_state=0)
    labels = [state if step % 20 == 0 else None for step, state in enumerate(states)]
    model = hmm.GaussianHMM(3, state_names=names, random_state=0).fit(X, states=labels)
    assert (model.predict(X) == states).mean() > 0.95 * (truth.predict(X) == states).mean()


def test_order_2_predicts_what_order_1_cannot():
    X = [0, 0, 1, 1] * 10
    second = hmm.CategoricalHMM(2, order=2).fit(X, states=X)
    for step in range(1, 12):
        assert_allclose(second.predict_next(X[:step]), np.eye(2)[X[step]], atol=1e-15)
    assert_allclose(hmm.CategoricalHMM(2).fit(X, states=X).predict_next(X[:2]), [0.5, 0.5])


@pytest.mark.parametrize("family", FAMILIES)
def test_a_state_never_visited_keeps_its_parameters(family):
    model = random_model(family)
    model.startprob_ = [0.5, 0.5, 0]
    model.transmat_[:2] = [0.5, 0.5, 0]
    before = parameters_of(model)
    model.fit(model.sample(100, random_state=0)[0])
    for name, values in parameters_of(model).items():
        if (family, name) != ("GaussianHMM-tied", "covars_"):
            assert_allclose(values[2], before[name][2], rtol=1e-15, err_msg=name)
    assert_allclose(model.transmat_.sum(axis=1), 1)


@pytest.mark.parametrize("constant", [0, 0.1, 1e9 + 0.1])
@pytest.mark.parametrize("family", [family for family in GAUSSIANS if "spherical" not in family])
def test_a_constant_feature_changes_no_state(family, constant):
    X = random_model(family).sample(300, random_state=0)[0]
    padded = np.column_stack([X, np.full(300, constant)])
    model = blank(family).fit(padded)
    assert_never_falls(model)
    assert (variances(model) > 0).all()
    assert_array_equal(model.predict(padded), blank(family).fit(X).predict(X))


@pytest.mark.parametrize("family", GAUSSIANS)
@pytest.mark.parametrize("unit", [1e-6, 1e6])
def test_a_collapsed_component_keeps_a_tiny_share_of_the_variance(family, unit):
    X = np.repeat([[0.0, 1], [3, 7], [5, 2]], 10, axis=0) * unit
    least = variances(blank(family, n_iter=50).fit(X)).min()
    assert 1e-11 * X.var(axis=0).min() < least < 1e-9 * X.var(axis=0).max()


@pytest.mark.parametrize("family", GAUSSIANS)
@pytest.mark.parametrize(
    ("unit", "origin"), [(1e-9, 0), (1e9, 0), (1, 1e9), ([1e-6, 1, 1e6, 5], 3)]
)
def test_the_states_are_the_same_in_any_units(family, unit, origin):
    X = random_model(family).sample(300, random_state=0)[0]
    moved = X * (np.mean(unit) if "spherical" in family else unit) + origin
    assert_array_equal(blank(family).fit(moved).predict(moved), blank(family).fit(X).predict(X))


@pytest.mark.parametrize("kind", COVARIANCE_TYPES[:3])
def test_raw_daily_returns_show_their_regimes(kind):
    rng = np.random.default_rng(0)
    deviations = np.repeat([0.004, 0.02, 0.004, 0.02], 250)
    X = rng.normal(0, deviations)
    model = hmm.GaussianHMM(2, kind, n_iter=100, random_state=0).fit(X)
    assert_allclose(np.sort(model.covars_.ravel()) ** 0.5, [0.004, 0.02], rtol=0.1)


def test_the_default_start_tells_vowels_from_consonants():
    rng = np.random.default_rng(0)
    text = "".join(rng.choice(list("ptkmns")) + rng.choice(list("aeiou")) for _ in range(300))
    model = hmm.CategoricalHMM(2, symbols="aeiouptkmns", random_state=0).fit(text)
    assert model.emissionprob_[:, :5].sum(axis=1).max() > 0.999


def test_a_left_to_right_model_starts_in_order():
    X = np.tile(np.repeat([9.0, 1, 5, 1], 10), 5) + np.random.default_rng(0).normal(0, 0.1, 200)
    model = hmm.GaussianHMM(4, init_params="mc")
    model.startprob_ = [1, 0, 0, 0]
    model.transmat_ = (np.eye(4) + np.eye(4)[[1, 2, 3, 3]]) / 2
    assert_allclose(model.fit(X, [40] * 5).means_.ravel(), [9, 1, 5, 1], atol=0.1)


def test_running_out_of_iterations_is_not_convergence():
    X = weather().sample(200, random_state=0)[0]
    model = weather(init_params="", n_iter=3, tol=1e-9).fit(X)
    assert (model.monitor_.iter, model.monitor_.converged) == (3, False)
    assert model.set_params(n_iter=500, tol=0.1).fit(X).monitor_.converged


def test_a_monitor_of_ones_own_decides_when_to_stop():
    class Impatient(hmm.ConvergenceMonitor):
        converged = property(lambda self: self.iter == 2)

    model = weather(init_params="")
    model.monitor_ = monitor = Impatient(0, 10, False)
    model.fit([0, 1, 2, 2, 0])
    assert monitor.iter == 2


def test_parameters_set_by_hand_are_the_start_and_stay_if_left_out_of_params():
    model = weather(init_params="", params="e")
    transmat, table = model.transmat_, model.emissionprob_
    model.fit([0, 1, 2])
    assert_allclose(np.exp(model.monitor_.history[0]), 0.033612)
    assert model.transmat_ is transmat
    assert_array_equal(transmat, weather().transmat_)
    assert_array_equal(table, weather().emissionprob_)
    assert not np.allclose(model.emissionprob_, table)


def test_overwriting_parameters_set_by_hand_is_logged(caplog):
    weather(init_params="t").fit([0, 1, 2]).fit([0, 1, 2])
    assert [record.args for record in caplog.records] == [("transmat_",)]


def test_a_failed_fit_loses_nothing():
    model = weather(init_params="s").fit([0, 1, 2])
    before, history = parameters_of(model), list(model.monitor_.history)
    with pytest.raises(hmmc.InputError):
        model.fit([0, 1, 7])
    np.testing.assert_equal(parameters_of(model), before)
    assert list(model.monitor_.history) == history


def test_only_verbose_shows_a_progress_bar(capsys):
    hmm.PoissonHMM(2).fit([1, 5, 2, 9])
    assert capsys.readouterr() == ("", "")
    hmm.PoissonHMM(2, verbose=True).fit([1, 5, 2, 9])
    assert "log-likelihood" in capsys.readouterr().err


@pytest.mark.parametrize("family", ["CategoricalHMM", "GMMHMM-full"])
def test_the_fit_is_the_same_on_any_number_of_threads(family):
    X = random_model(family).sample(60_000, random_state=0)[0]
    one, two = (blank(family, n_threads=n, n_iter=2).fit(X, [30] * 2000) for n in (1, 2))
    np.testing.assert_equal(parameters_of(one), parameters_of(two))
