"""Threads, processes and signals. tests/cli covers Ctrl-C and a closed pipe on the command line."""

import multiprocessing
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from ctypes.util import find_library
from itertools import cycle
from pathlib import Path

import numpy as np
import pytest
from tiny_models import RECIPES, SERIES, TAGGED, TEXT, TOKENS, WORDS, answer, batch_answer

import hmmc
from hmmc import hmm

KINDS = ["segmenter-hmm", "segmenter-crf", "tagger-hmm", "tagger-crf", "categorical", "mixture"]


@pytest.fixture(params=KINDS)
def recipe(request):
    return RECIPES[request.param]


@pytest.fixture
def _eager_switching():
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    yield
    sys.setswitchinterval(interval)


@contextmanager
def meanwhile(action):
    """Another thread repeats the action."""
    done = threading.Event()

    def repeat():
        while not done.is_set():
            action()

    with ThreadPoolExecutor(1) as pool:
        future = pool.submit(repeat)
        try:
            yield
        finally:
            done.set()
        future.result()


@pytest.mark.usefixtures("_eager_switching")
def test_threads_share_a_model_from_its_first_call(recipe):
    model, asks = recipe(), [answer, answer, batch_answer] * 4
    with ThreadPoolExecutor(6) as pool:
        answers = list(pool.map(lambda ask: ask(model), asks))
    assert answers == [answer(model), answer(model), batch_answer(model)] * 4


@pytest.mark.parametrize(
    "method", sorted({"fork", "spawn"} & {*multiprocessing.get_all_start_methods()})
)
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_workers_answer_as_their_parent_did_on_several_threads(method):
    models = [RECIPES[kind]() for kind in KINDS]
    expected = list(map(batch_answer, models))
    with multiprocessing.get_context(method).Pool(1) as pool:
        assert pool.map_async(batch_answer, models).get(timeout=300) == expected


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.parametrize("first", [0, 1, 2])
def test_a_child_forked_after_any_parallel_region_can_run_every_other(first):
    code = f"""
import os, signal, sys
sys.path.append({str(Path(__file__).parent)!r})
from tiny_models import RECIPES, batch_answer
kinds = ["segmenter-hmm", "tagger-hmm", "gaussian"]
model = RECIPES[kinds[{first}]]()
expected = batch_answer(model)
if not os.fork():
    signal.alarm(300)
    for kind in kinds:
        batch_answer(RECIPES[kind]())
    os._exit(0 if batch_answer(model) == expected else 1)
sys.exit(os.waitstatus_to_exitcode(os.wait()[1]))
"""
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.skipif(not find_library("gomp"), reason="needs GCC's OpenMP")
def test_a_child_may_be_the_first_to_run_a_batch_after_another_librarys_parallel_region():
    code = f"""
import ctypes, os, signal, sys, hmmc
ctypes.CDLL({find_library("gomp")!r}).GOMP_parallel(ctypes.CDLL(None).getpid, None, 2, 0)
if not os.fork():
    signal.alarm(300)
    hmmc.Segmenter.train([["a"]]).cut_batch(["a" * 10_000] * 4, n_threads=2)
    os._exit(0)
sys.exit(os.waitstatus_to_exitcode(os.wait()[1]))
"""
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.usefixtures("_eager_switching")
def test_another_thread_may_change_the_list_of_texts():
    segmenter, texts = hmmc.Segmenter.train(WORDS), [TEXT * 20] * 200
    expected = segmenter.cut(TEXT * 20)

    def replace():
        texts.clear()
        texts.extend([TEXT * 20 for _ in range(200)])  # new objects, as the old ones are freed

    with meanwhile(replace):
        for _ in range(20):
            assert all(words == expected for words in segmenter.cut_batch(texts, 2))


@pytest.mark.usefixtures("_eager_switching")
def test_another_thread_may_change_the_list_of_sentences_and_their_tokens():
    tagger, sentences = hmmc.Tagger.train(TAGGED), [TOKENS * 120 for _ in range(4)]
    expected, line = tagger.tag(TOKENS * 120), " ".join(TOKENS * 120)

    def replace():
        sentences.pop(0).clear()
        sentences.append(line.split())

    with meanwhile(replace):
        for _ in range(20):
            assert all(tags in (expected, []) for tags in tagger.tag_batch(sentences, 2))


@pytest.mark.usefixtures("_eager_switching")
def test_another_thread_may_change_the_observations():
    model, X, lengths = RECIPES["categorical"](), np.zeros((20_000, 1), int), np.full(200, 100)

    def spoil():
        X[::7], lengths[::3] = 1 << 40, -(1 << 40)
        X[::7], lengths[::3] = 1, 100

    with meanwhile(spoil):
        for _ in range(200):
            try:
                assert np.isfinite(model.predict_proba(X, lengths)).all()
            except hmmc.InputError:
                assert np.isfinite(model.score(SERIES[:, :1]))


def ignore(*_):
    pass


LONG_WORK = {
    "cut_batch": lambda: hmmc.Segmenter.train(WORDS).spans_batch([TEXT * 1000] * 4000, 2),
    "tag_batch": lambda: hmmc.Tagger.train(TAGGED).tag_batch([TOKENS * 100] * 10**6, 2),
    "count words": lambda: hmmc.Segmenter.train(WORDS[0] for _ in range(10**12)),
    "count tags": lambda: hmmc.Tagger.train(TAGGED[0] for _ in range(10**12)),
    "segmenter crf": lambda: hmmc.Segmenter.train(WORDS, "crf", epochs=10**9),
    "tagger crf": lambda: hmmc.Tagger.train(TAGGED, "crf", epochs=10**9),
    "fit": lambda: hmm.PoissonHMM(2, n_iter=10**9, tol=-np.inf).fit(SERIES),
}


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs a timer of processor time")
@pytest.mark.parametrize("work", LONG_WORK)
def test_ctrl_c_stops_long_work(work):
    """Unheard signals merge into one, so only work that keeps listening gets to the last."""
    # Python drops an interrupt that lands in a finaliser, so it is repeated.
    handlers = cycle([ignore] * 3 + [signal.default_int_handler] + [ignore] * 50)
    previous = signal.signal(signal.SIGVTALRM, lambda *args: next(handlers)(*args))
    signal.setitimer(signal.ITIMER_VIRTUAL, 0.1, 0.02)
    try:
        with pytest.raises(KeyboardInterrupt):
            LONG_WORK[work]()
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)
