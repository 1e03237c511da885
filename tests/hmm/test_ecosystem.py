"""scikit-learn, pandas, pickles, model files and threads."""

import copy
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from hmm_models import FAMILIES, parameters_of, random_model, weather
from numpy.testing import assert_allclose, assert_array_equal, assert_equal
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import hmmc
from hmmc import hmm
from hmmc.storage import ModelFile


@pytest.mark.parametrize("family", FAMILIES)
def test_a_clone_has_the_settings_and_no_parameters(family):
    model = random_model(family, n_iter=7, state_names=["a", "b", "c"])
    assert clone(model).get_params() == model.get_params()
    assert not parameters_of(clone(model))


def test_grid_search_and_pipelines():
    X = random_model("GaussianHMM-diag").sample(400, random_state=0)[0]
    pipeline = make_pipeline(StandardScaler(), hmm.GaussianHMM(random_state=0))
    search = GridSearchCV(pipeline, {"gaussianhmm__n_components": [1, 3]}, cv=2).fit(X)
    assert search.best_params_ == {"gaussianhmm__n_components": 3}
    assert set(search.predict(X)) == {0, 1, 2}


def test_repr_shows_what_differs_from_the_defaults():
    assert repr(hmm.GMMHMM(3, tol=0.5)) == "GMMHMM(n_components=3, tol=0.5)"


def test_data_frames_and_float32():
    model = random_model("GaussianHMM-full")
    X = model.sample(50, random_state=0)[0].astype(np.float32)
    X[3, 1] = np.nan
    expected = model.score(X.astype(float), [20, 30])
    for same in (X, pd.DataFrame(X), pd.DataFrame(X).astype("Float64"), X.tolist()):
        assert_allclose(model.score(same, pd.Series([20, 30])), expected, rtol=1e-12)


@pytest.mark.parametrize("order", [1, 2])
@pytest.mark.parametrize("family", FAMILIES)
def test_a_model_answers_as_before_once_saved_or_pickled(family, order, tmp_path):
    settings = {"state_names": ["晴", 2, 0.5], "startprob_prior": [1, 2, 3], "tol": -np.inf}
    model = random_model(family, order=order, n_iter=2, **settings)
    X = model.sample(80, random_state=0)[0]
    expected = model.fit(X).decode(X)
    model.save(tmp_path / "model")
    for twin in (hmmc.load(tmp_path / "model"), pickle.loads(pickle.dumps(model))):
        assert_equal(twin.decode(X), expected)
        assert_equal(twin.get_params(), model.get_params())
        assert twin.monitor_.history == model.monitor_.history
        twin.transmat_[...] = 1 / 3
        assert twin.decode(X)[0] != expected[0]


def test_a_copy_is_independent():
    model = weather()
    before = model.score([0, 1])
    twin = copy.deepcopy(model)
    twin.startprob_[:] = 0.5
    assert model.score([0, 1]) == before != twin.score([0, 1])


def test_what_a_file_cannot_hold_is_refused(tmp_path):
    with pytest.raises(hmmc.InputError, match="only strings and numbers"):
        weather(state_names=[(0, 1), (1, 0)]).save(tmp_path / "model")
    with pytest.raises(hmmc.InputError, match="lacks"):
        hmm.PoissonHMM().save(tmp_path / "model")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("settings", "arrays"),
    [
        ({"model": "os.system"}, {}),
        ({"arguments": {"n_components": 5}}, {}),
        ({"arguments": {"colour": 5}}, {}),
        ({}, {"transmat_": np.full((2, 2), np.nan)}),
    ],
)
def test_a_file_with_impossible_content_is_refused(settings, arrays, tmp_path):
    weather().save(tmp_path / "model")
    ModelFile.open(tmp_path / "model").replace(settings, arrays).save(tmp_path / "bad")
    with pytest.raises(hmmc.ModelFileError, match="bad is damaged"):
        hmmc.load(tmp_path / "bad")


def test_threads_share_a_model():
    X = random_model("GMMHMM-diag").sample(500, random_state=0)[0]
    with ThreadPoolExecutor(4) as pool:
        paths = list(pool.map(random_model("GMMHMM-diag").predict, [X] * 16))
    assert_array_equal(paths, [random_model("GMMHMM-diag").predict(X)] * 16)


def test_numpy_is_the_only_dependency():
    script = (
        "import sys; from hmmc import hmm; hmm.GMMHMM(2).fit([1, 2, 8, 9]).sample();"
        "assert not {'scipy', 'sklearn', 'pandas', 'tqdm'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-W", "error", "-c", script], check=True)
