import os

import dask
import numpy as np
import psutil
import pytest
from distributed import Client, LocalCluster
from hmm_models import parameters_of, random_model, weather, with_gaps
from numpy.testing import assert_allclose
from tiny_models import TAGGED, WORDS

import hmmc
from hmmc import cli, distributed, hmm

LENGTHS = [[40, 0, 25], [], [70], [1, 30, 34]]
ALL_LENGTHS = [length for lengths in LENGTHS for length in lengths]


@pytest.fixture(scope="module")
def client():
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    options = {"scheduler_kwargs": {"dashboard": False}, "silence_logs": 50}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **loopback, **options) as cluster,
        Client(cluster) as client,
    ):
        yield client


def cut(values):
    return np.split(values, np.cumsum([sum(lengths) for lengths in LENGTHS])[:-1])


def assert_same(model, expected):
    assert_allclose(model.monitor_.history, expected.monitor_.history, rtol=1e-12)
    for name, values in parameters_of(expected).items():
        assert_allclose(getattr(model, name), values, rtol=1e-9, atol=1e-12, err_msg=name)


@pytest.mark.parametrize(
    "family", ["CategoricalHMM", "PoissonHMM", "MultinomialHMM", "GaussianHMM-diag", "GMMHMM-full"]
)
def test_the_fit_is_that_of_one_machine_from_the_start_on(client, family):
    X, states = random_model(family).sample(200, random_state=0)
    X, states = with_gaps(X, family), np.where(np.arange(200) % 9, -1, states)
    settings = {"init_params": None, "n_init": 2, "n_iter": 3, "random_state": 0}
    partitions = zip(cut(X), LENGTHS, cut(states), strict=True)
    model = distributed.fit(random_model(family, **settings), partitions, client)
    assert_same(model, random_model(family, **settings).fit(X, ALL_LENGTHS, states))


def test_categories_as_inputs(client):
    X, inputs = np.random.default_rng(0).integers(3, size=(2, 200))
    model, expected = (hmm.InputOutputHMM(2, "categorical", random_state=0) for _ in range(2))
    distributed.fit(model, zip(cut(X), LENGTHS, [None] * 4, cut(inputs), strict=True), client)
    assert_same(model, expected.fit(X, ALL_LENGTHS, inputs=inputs))


def test_partitions_can_be_values_delayed_or_futures(client):
    partitions = [
        ["dry", "wet"],
        dask.delayed(str.split)("wet wet damp"),
        (dask.delayed(str.split)("dry dry"), [1, 1]),
        client.submit(str.split, "damp dry"),
    ]
    settings = {"symbols": ["dry", "damp", "wet"], "init_params": "", "n_iter": 2}
    X = ["dry", "wet", "wet", "wet", "damp", "dry", "dry", "damp", "dry"]
    expected = weather(**settings).fit(X, [2, 3, 1, 1, 2])
    assert_same(distributed.fit(weather(**settings), partitions), expected)


def test_errors_name_the_partition(client):
    with pytest.raises(hmmc.InputError, match=r"partition 1: X\[2\]"):
        distributed.fit(weather(init_params=""), [[0, 1], [0, 1, 5]])
    with pytest.raises(hmmc.InputError, match="differ in their number of features"):
        distributed.fit(hmm.GaussianHMM(), [np.ones((3, 2)), np.ones((3, 1))])
    with pytest.raises(hmmc.InputError, match="empty"):
        distributed.fit(weather(), [])
    with pytest.raises(hmmc.InputTypeError, match="must be a list"):
        distributed.fit(weather(), np.zeros((5, 1), int))
    with pytest.raises(hmmc.InputTypeError, match="is one partition"):
        distributed.fit(weather(), ([0, 1], [1, 1]))
    with pytest.raises(hmmc.InputError, match="in one place"):
        distributed.fit(hmm.InputOutputHMM(), [[0.0]])


def test_killing_a_worker_midway_changes_nothing(client):
    killed = []

    class Killer(hmm.ConvergenceMonitor):
        def report(self, log_prob):
            super().report(log_prob)
            if self.iter == 2:
                held = client.has_what()
                busiest = max(held, key=lambda address: len(held[address]))
                nannies = client.cluster.workers.values()
                killed.extend(nanny.pid for nanny in nannies if nanny.worker_address == busiest)
                psutil.Process(killed[0]).kill()

    model, expected = (random_model("GaussianHMM-full", n_iter=5, tol=0) for _ in range(2))
    X = model.sample(200, random_state=0)[0]
    model.monitor_ = Killer(0, 5, False)
    distributed.fit(model, zip(cut(X), LENGTHS, strict=True))
    assert len(killed) == 1
    assert_same(model, expected.fit(X, ALL_LENGTHS))


@pytest.mark.parametrize(("kind", "corpus"), [(hmmc.Segmenter, WORDS), (hmmc.Tagger, TAGGED)])
def test_counting_on_workers_gives_the_file_of_one_machine(client, kind, corpus, content_of):
    parts = distributed.corpus([corpus[:3], [], dask.delayed(list)(corpus[3:8]), corpus[8:]])
    assert content_of(kind.train(parts)) == content_of(kind.train(corpus))
    updated = kind.train(corpus[:2], "textbook").update(parts, weight=2)
    assert content_of(updated) == content_of(kind.train(corpus[:2] + 2 * corpus, "textbook"))
    with pytest.raises(hmmc.InputError, match="can only be counted"):
        kind.train(parts, "crf")
    with pytest.raises(hmmc.InputTypeError, match="partition 1: sentence"):
        kind.train(distributed.corpus([corpus, ["a str"]]))


def test_a_worker_killed_while_it_counts_changes_nothing(client, tmp_path, content_of):
    # The other test's victim may still be starting, and one worker must survive.
    client.wait_for_workers(2, timeout=120)
    marker = tmp_path / "killed"

    class Deadly:
        def __init__(self, sentences):
            self.sentences = sentences

        def __iter__(self):
            yield self.sentences[0]
            if not marker.exists():
                marker.write_text(str(os.getpid()))
                psutil.Process().kill()
            yield from self.sentences[1:]

    model = hmmc.Segmenter.train(distributed.corpus([WORDS[:5], Deadly(WORDS[5:9]), WORDS[9:]]))
    assert int(marker.read_text()) != os.getpid()
    assert content_of(model) == content_of(hmmc.Segmenter.train(WORDS))


def test_the_command_trains_on_many_files(client, tmp_path, content_of, capsys):
    paths = [tmp_path / f"{number}.txt" for number in range(3)]
    for number, path in enumerate(paths):
        path.write_text("\n".join(map(" ".join, WORDS[number::3])), encoding="utf-8")
    output = tmp_path / "model.hmmc"
    command = ["train", "segmenter", *map(str, paths), "-o", str(output), "--weights", "1,1,2"]
    assert cli.main([*command, "--scheduler", client.scheduler.address]) == 0
    assert output.read_bytes() == content_of(hmmc.Segmenter.train(WORDS + WORDS[2::3]))
    assert cli.main([*command, "--scheduler", "no-such-protocol://127.0.0.1:1"]) == 1
    assert "cannot reach a Dask scheduler" in capsys.readouterr().err
