import numpy as np
import pytest
from hmm_models import (
    COVARIANCE_TYPES,
    all_paths,
    assert_matches_paths,
    assert_never_falls,
    log_density,
    parameters_of,
    random_covars,
    random_model,
    with_gaps,
)
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import softmax
from sklearn.linear_model import LinearRegression, LogisticRegression

import hmmc
from hmmc import hmm

KINDS = [(kind, type) for kind in ("gaussian", "categorical") for type in ("category", "real")]
every_kind = pytest.mark.parametrize(("emissions", "input_type"), KINDS)


def example(emissions, input_type, n_steps, **settings):
    """A two-state model with three categories or two input features, and a sample of it."""
    rng = np.random.default_rng(0)
    if emissions == "gaussian":
        settings["covariance_type"] = "full"
    model = hmm.InputOutputHMM(2, emissions, input_type, **settings)
    model.startprob_ = np.array([0.3, 0.7])
    moves, outputs = rng.normal(size=(3, 2, 2)), rng.normal(size=(3, 2, 3))
    if input_type == "category":
        inputs = rng.integers(3, size=n_steps)
        model.transmat_ = softmax(moves, axis=2)
    else:
        inputs = rng.normal(size=(n_steps, 2))
        model.transition_coef_ = moves
    if emissions == "gaussian":
        setattr(model, "means_" if input_type == "category" else "mean_coef_", 2 * outputs)
        model.covars_ = random_covars("full", (2,), 3, rng)
    elif input_type == "category":
        model.emissionprob_ = softmax(outputs, axis=2)
    else:
        model.emission_coef_ = outputs
    return model, inputs, *model.sample(n_steps, 0, inputs=inputs)


def at_each_step(model, table, coef, inputs, link=lambda logits: softmax(logits, axis=2)):
    if model.input_type == "category":
        return getattr(model, table)[inputs]
    return link(np.tensordot(np.insert(inputs, 0, 1, axis=1), getattr(model, coef), 1))


def outputs(model, inputs):
    if model.emissions == "gaussian":
        return at_each_step(model, "means_", "mean_coef_", inputs, np.array)
    return at_each_step(model, "emissionprob_", "emission_coef_", inputs)


@every_kind
def test_against_all_paths(emissions, input_type):
    model, inputs, X, _ = example(emissions, input_type, 8)
    X = with_gaps(X, emissions)
    scores = np.zeros((8, 2))
    for step, (row, table) in enumerate(zip(X, outputs(model, inputs), strict=True)):
        if emissions == "gaussian":
            scores[step] = log_density(row - table, model.covars_, ~np.isnan(row))
        elif not np.isnan(row[0]):
            scores[step] = np.log(table[:, int(row[0])])
    moves = at_each_step(model, "transmat_", "transition_coef_", inputs)
    paths = all_paths(model.startprob_, lambda path, t: moves[t, path[t - 1], path[t]], scores)
    assert_matches_paths(model, X, *paths, inputs=inputs)


@every_kind
def test_streams_and_forecasts(emissions, input_type):
    model, inputs, X, _ = example(emissions, input_type, 6)
    stream, filtered = model.stream(), model.filter(X, inputs=inputs)
    for step in range(6):
        assert_allclose(stream.update(X[step], input=inputs[step]), filtered[step])
    states = filtered[4] @ at_each_step(model, "transmat_", "transition_coef_", inputs)[5]
    assert_allclose(model.predict_next(X[:5], inputs=inputs), states @ outputs(model, inputs)[5])
    first = model.startprob_ @ outputs(model, inputs)[0]
    assert_allclose(model.predict_next(X[:0], inputs=inputs[:1]), first)


@every_kind
def test_em_climbs_past_the_truth_and_the_result_can_be_saved(emissions, input_type, tmp_path):
    truth, inputs, X, _ = example(emissions, input_type, 600)
    X, lengths = with_gaps(X, emissions), [200, 0, 400]
    model = hmm.InputOutputHMM(**truth.get_params()).set_params(n_iter=60, n_init=2, random_state=0)
    assert_never_falls(model.fit(X, lengths, inputs=inputs))
    assert model.score(X, lengths, inputs=inputs) > truth.score(X, lengths, inputs=inputs)
    model.save(tmp_path / "model")
    assert hmmc.load(tmp_path / "model").aic(X, inputs=inputs) == model.aic(X, inputs=inputs)


@every_kind
def test_a_sample_gives_back_its_parameters(emissions, input_type):
    truth, inputs, X, states = example(emissions, input_type, 20_000)
    model = hmm.InputOutputHMM(**truth.get_params()).fit(X, states=states, inputs=inputs)
    assert abs(outputs(model, inputs) - outputs(truth, inputs)).mean() < 0.03
    found, true = (at_each_step(m, "transmat_", "transition_coef_", inputs) for m in (model, truth))
    assert abs(found - true).mean() < 0.02


def test_with_known_states_the_regressions_are_scikit_learns():
    truth, inputs, X, states = example("gaussian", "real", 500)
    model = hmm.InputOutputHMM(**truth.get_params()).fit(X, states=states, inputs=inputs)
    linear = LinearRegression().fit(inputs[states == 1], X[states == 1])
    assert_allclose(model.mean_coef_[:, 1], [linear.intercept_, *linear.coef_.T], atol=1e-9)
    after = np.flatnonzero(states[:-1] == 1) + 1
    logistic = LogisticRegression(C=np.inf, tol=1e-10).fit(inputs[after], states[after])
    odds = model.transition_coef_[:, 1, 1] - model.transition_coef_[:, 1, 0]
    assert_allclose(odds, [*logistic.intercept_, *logistic.coef_[0]], atol=1e-3)


@pytest.mark.parametrize("kind", COVARIANCE_TYPES)
def test_one_category_is_a_plain_model(kind):
    plain = random_model(f"GaussianHMM-{kind}")
    X, inputs = plain.sample(200, random_state=0)[0], np.zeros(200, int)
    model = hmm.InputOutputHMM(3, covariance_type=kind, init_params="")
    for name, values in parameters_of(plain).items():
        setattr(model, name, values[None] if name in ("transmat_", "means_") else values)
    assert_allclose(model.fit(X, inputs=inputs).monitor_.history, plain.fit(X).monitor_.history)


def test_the_states_are_the_same_in_any_units_of_input():
    _, inputs, X, _ = example("gaussian", "real", 300)
    moved = np.column_stack([inputs * [1e-6, 1e3] + [0, 1e9], np.full(300, 0.1), inputs[:, 0]])
    model = hmm.InputOutputHMM(2, input_type="real", random_state=0)
    paths = [model.fit(X, inputs=u).predict(X, inputs=u) for u in (inputs, moved)]
    assert_array_equal(*paths)


def test_named_inputs():
    model = hmm.InputOutputHMM(
        2, "categorical", symbols="01", input_names=["keep", "flip"], state_names=["off", "on"]
    )
    states, inputs = ["off", "off", "on", "on", "off"], ["keep", "keep", "flip", "keep", "flip"]
    model.fit("00110", states=states, inputs=inputs)
    assert_allclose(model.transmat_, [np.eye(2), 1 - np.eye(2)])
    assert_allclose(model.predict_next("0", inputs=["keep", "flip"]), [0, 1])


@pytest.mark.parametrize(
    ("input_type", "X", "inputs", "message"),
    [
        ("category", [0, 1], None, "needs an input"),
        ("category", [0, 1], [0, 3], r"inputs\[1\] is 3"),
        ("category", [0, 1], [0, 0.5], "input_type='real'"),
        ("category", [0, 1], [0, None], r"inputs\[1\] is missing"),
        ("category", [0, 1], [0], "1 entries for 2 steps"),
        ("category", [0, -1], [0, 0], r"X\[1\] is -1"),
        ("real", [0, 3], [[0, 0], [0, 0]], r"X\[1\] is 3"),
        ("real", [0, 1], [[0, 0], [0, np.nan]], r"inputs\[1, 1\] is nan"),
        ("real", [0, 1], [0, 0], r"shape \(2, 2\)"),
    ],
)
def test_bad_inputs(input_type, X, inputs, message):
    with pytest.raises(hmmc.InputError, match=message):
        example("categorical", input_type, 1)[0].score(X, inputs=inputs)


@pytest.mark.parametrize(
    "settings", [{"order": 2}, {"symbols": "ab"}, {"input_type": "real", "transmat_prior": 2}]
)
def test_a_setting_without_effect_is_refused(settings):
    with pytest.raises(hmmc.InputError, match="has no use for"):
        hmm.InputOutputHMM(**settings).fit([0, 1], inputs=[0, 0])
