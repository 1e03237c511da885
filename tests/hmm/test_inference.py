import pickle

import numpy as np
import pandas as pd
import pytest
from hmm_models import (
    COVARIANCE_TYPES,
    FAMILIES,
    all_paths,
    assert_matches_paths,
    log_scores,
    random_model,
    weather,
    with_gaps,
)
from numpy.testing import assert_allclose, assert_array_equal

import hmmc
from hmmc import hmm


def enumerate_paths(model, X):
    def move(path, step):
        if model.order == 2 and step == 1:
            return model.first_transmat_[path[0], path[1]]
        return model.transmat_[tuple(path[step - model.order : step + 1])]

    return all_paths(model.startprob_, move, log_scores(model, X))


def test_the_weather_model():
    model = weather()
    assert_allclose(np.exp(model.score([0, 1, 2])), 0.033612)
    log_prob, path = model.decode([[0], [1], [2]])
    assert_allclose(np.exp(log_prob), 0.01344)
    assert path.tolist() == [1, 0, 0]
    assert_allclose(model.filter([0, 1, 2])[:, 0], [0.2, 0.531792, 0.863977], atol=1e-6)
    assert_allclose(model.predict_next([0, 1, 2]), [0.270403, 0.365919, 0.363677], atol=1e-6)
    assert_allclose(model.score([0, 1, 2, 0], [3, 1]), -4.596845, atol=1e-6)


@pytest.mark.parametrize(
    "X",
    [
        [0, np.nan, 2],
        [0, None, 2],
        np.ma.masked_array([0, 9, 2], [False, True, False]),
        pd.Series([0, pd.NA, 2], dtype="Int64"),
        pd.DataFrame({"symbol": [0, pd.NA, 2]}),
    ],
)
def test_a_missing_symbol(X):
    assert_allclose(np.exp(weather().score(X)), 0.09456)


@pytest.mark.parametrize("dtype", [np.uint8, np.int16, np.uint64, np.float32, ">i4", object])
def test_symbols_of_any_type_and_stride(dtype):
    X = np.array([0, 9, 1, 9, 2], dtype)[::2]
    assert_allclose(np.exp(weather().score(X)), 0.033612)


def test_an_empty_sequence_has_log_likelihood_zero():
    model = weather()
    assert_allclose(model.score_each([0, 1, 2, 0], [0, 3, 0, 1]), np.log([1, 0.033612, 1, 0.3]))
    assert model.predict([0, 1, 2], [0, 3]).tolist() == [1, 0, 0]
    assert model.score([]) == 0
    assert model.predict_proba([]).shape == (0, 2)
    assert_allclose(model.predict_next([]), model.startprob_ @ model.emissionprob_)


@pytest.mark.parametrize("order", [1, 2])
@pytest.mark.parametrize("family", FAMILIES)
def test_against_all_paths_with_missing_values(family, order):
    model = random_model(family, order=order)
    X = with_gaps(model.sample(6, random_state=0)[0], family)
    assert_matches_paths(model, X, *enumerate_paths(model, X))


@pytest.mark.parametrize("family", [family for family in FAMILIES if "-" in family])
def test_an_observation_far_from_every_mean(family):
    model = random_model(family)
    X = model.sample(5, random_state=0)[0]
    X[2] = 100
    assert_matches_paths(model, X, *enumerate_paths(model, X))


def test_map_decoding_scores_its_own_path():
    model = random_model("CategoricalHMM", algorithm="map")
    X = model.sample(6, random_state=3)[0]
    paths, log_probs = enumerate_paths(model, X)
    log_prob, path = model.decode(X)
    assert_array_equal(path, model.predict_proba(X).argmax(axis=1))
    assert_array_equal(path, model.predict(X))
    assert_allclose(log_prob, log_probs[(paths == path).all(axis=1)])


def test_an_impossible_sequence():
    model = weather(init_params="")
    model.emissionprob_ = [[0.5, 0.5, 0], [0.2, 0.8, 0]]
    X, lengths = [0, 1, 0, 2, 1], [2, 3]
    assert model.score(X, lengths) == -np.inf
    assert np.isfinite(model.score_each(X, lengths)).tolist() == [True, False]
    for method in (model.decode, model.predict_proba, model.filter, model.fit):
        with pytest.raises(hmmc.InputError, match="sequence 1"):
            method(X, lengths)


def test_a_band_of_transitions():
    model = random_model("GaussianHMM-diag", n_states=40)
    band = np.triu(np.tril(model.transmat_, 1), -1)
    model.transmat_ = band / band.sum(axis=1, keepdims=True)
    X = model.sample(60, random_state=0)[0]
    assert abs(np.diff(model.predict(X))).max() == 1
    sparse = model.predict_proba(X)
    model.transmat_ += 1e-300
    assert_allclose(sparse, model.predict_proba(X), atol=1e-12)


@pytest.mark.parametrize("name", ["startprob_", "transmat_", "emissionprob_"])
@pytest.mark.parametrize("layout", [np.array, np.asfortranarray, np.ndarray.tolist])
def test_a_change_in_place_takes_effect(name, layout):
    model, fresh = weather(), weather()
    setattr(model, name, layout(getattr(model, name)))
    before = model.score([0, 1, 2])
    for changed in (model, fresh):
        getattr(changed, name)[:] = getattr(changed, name)[::-1].copy()
    assert before != model.score([0, 1, 2]) == fresh.score([0, 1, 2])


@pytest.mark.parametrize("name", ["GaussianHMM", "GMMHMM"])
@pytest.mark.parametrize("kind", COVARIANCE_TYPES)
def test_covars_can_be_assigned_back_and_changed_in_place(name, kind):
    model, wider = random_model(f"{name}-{kind}"), random_model(f"{name}-{kind}")
    X = model.sample(20, random_state=0)[0]
    before = model.score(X)
    model.covars_ = model.covars_
    assert model.score(X) == before
    model.covars_[...] *= 2
    wider.covars_ = wider.covars_ * 2
    assert before != model.score(X) == wider.score(X)


@pytest.mark.parametrize("order", [1, 2])
@pytest.mark.parametrize("family", ["CategoricalHMM", "PoissonHMM", "GMMHMM-full"])
def test_a_stream_filters_as_the_batch_does(family, order):
    model = random_model(family, order=order)
    X = with_gaps(model.sample(30, random_state=0)[0], family)
    stream = model.stream()
    rows = [*map(stream.update, X[:10]), *stream.extend(X[10:])]
    assert_allclose(rows, model.filter(X), atol=1e-12)
    assert_allclose(stream.log_likelihood, model.score(X))
    assert_allclose(stream.predict_state(), model.filter([*X, X[0] * np.nan])[-1])
    assert stream.n_steps == 30


@pytest.mark.parametrize("order", [1, 2])
def test_a_stream_takes_none_for_a_whole_step_and_can_be_pickled(order):
    model = random_model("GaussianHMM-full", order=order)
    X = model.sample(6, random_state=0)[0]
    X[3] = np.nan
    stream = model.stream()
    stream.absorb(X[:3])
    stream = pickle.loads(pickle.dumps(stream))
    rows = [stream.update(None), *stream.extend(X[:0]), *stream.extend(X[4:])]
    assert_allclose(rows, model.filter(X)[3:])
    assert_allclose([stream.log_likelihood, stream.n_steps], [model.score(X), 6])


def test_a_stream_remembers_a_state_too_unlikely_for_a_double():
    model = weather()
    model.transmat_ = np.eye(2)
    stream = model.stream()
    for symbol in [0] * 500 + [2] * 1000:
        filtered = stream.update(symbol)
    assert_allclose(filtered, [1, 0], atol=1e-12)
    assert_allclose(stream.log_likelihood, np.log(0.6) + 500 * np.log(0.1) + 1000 * np.log(0.5))


def test_a_stream_survives_a_refusal_and_a_change_of_model():
    model = weather()
    model.emissionprob_ = [[0.5, 0.5, 0], [0.2, 0.8, 0]]
    expected, stream = model.filter([0, 1]), model.stream()
    stream.update(0)
    model.transmat_[0] = [0.1, 0.9]
    with pytest.raises(hmmc.InputError, match="from step 2"):
        stream.extend([1, 2])
    assert_allclose(stream.update(1), expected[1])


@pytest.mark.parametrize("family", ["PoissonHMM", "GaussianHMM-full", "GMMHMM-diag"])
def test_predict_next_is_the_mean_of_the_next_sample(family):
    model = random_model(family)
    X = model.sample(5, random_state=0)[0]
    expected = model.predict_next(X)
    model.transmat_ = np.tile(model.filter(X)[-1] @ model.transmat_, (3, 1))
    assert_allclose(model.sample(40_000, random_state=0)[0].mean(axis=0), expected, atol=0.08)


@pytest.mark.parametrize(
    ("transmat", "expected"),
    [
        ([[0, 1], [1, 0]], [0.5, 0.5]),
        ([[1, 0], [0, 1]], [0.6, 0.4]),
        ([[0.5, 0.5], [0, 1]], [0, 1]),
        ([[1, 1e-200], [3e-200, 1]], [0.75, 0.25]),
    ],
)
def test_the_stationary_distribution_of_awkward_chains(transmat, expected):
    model = weather()
    model.transmat_ = transmat
    assert_allclose(model.get_stationary_distribution(), expected, atol=1e-12)


def test_second_order_samples_follow_the_stationary_distribution():
    model = random_model("CategoricalHMM", order=2)
    states = model.sample(30_000, random_state=0)[1]
    assert_allclose(np.bincount(states) / 30_000, model.get_stationary_distribution(), atol=0.02)


def test_sampling_is_seeded_and_can_start_from_a_state():
    model = weather(random_state=4)
    assert_array_equal(model.sample(50)[0], model.sample(50, random_state=4)[0])
    assert all(model.sample(3, seed, currstate=1)[1][0] == 1 for seed in range(10))
    shared = np.random.RandomState(0)
    assert model.sample(50, shared)[1].tolist() != model.sample(50, shared)[1].tolist()


def test_named_states_and_symbols():
    model = weather(state_names=["rainy", "sunny"], symbols=["dry", "damp", "wet"])
    assert model.predict(["dry", "wet"]).tolist() == ["sunny", "rainy"]
    for X in (np.array([["dry"], ["damp"], ["wet"]]), pd.Series(["dry", "damp", "wet"]), [0, 1, 2]):
        assert_allclose(np.exp(model.score(X)), 0.033612)
    for gap in (None, np.nan, pd.NA):
        assert_allclose(np.exp(model.score(["dry", gap, "wet"])), 0.09456)
    X, states = model.sample(99, random_state=0, currstate="sunny")
    assert (set(X.ravel()), states[0]) == ({"dry", "damp", "wet"}, "sunny")
    model.state_names[0] = "grey"
    assert model.predict(["wet"]).tolist() == ["grey"]


def test_symbols_can_be_characters_or_numbers():
    assert_allclose(np.exp(weather(symbols="ACG").score("ACG")), 0.033612)
    dice = weather(symbols=[1, 2, 3], state_names=[1, "loaded"])
    assert_allclose(np.exp(dice.score([1, 2, 3])), 0.033612)
    assert dice.predict([1, 2, 3]).tolist() == ["loaded", 1, 1]
    with pytest.raises(hmmc.InputError, match=r"X\[0\] is 0, which is not in symbols"):
        dice.score([0])


def test_bic_counts_only_observed_steps():
    assert_allclose(weather().bic([0, 1, 2, None]), weather().bic([0, 1, 2]))
    assert hmm.CategoricalHMM().n_features is None
