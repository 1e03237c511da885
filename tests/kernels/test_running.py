"""Threads, Ctrl-C, memory and the choice of instruction set."""

import os
import pickle
import signal
import subprocess
import sys
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from hmmc import engine, lattice

OPERATIONS = ["log_likelihood", "viterbi", "filter", "forward", "backward", "expected_counts"]


def mixture_trellis(n_threads):
    rng = np.random.default_rng(0)
    lengths = [*rng.integers(0, 50, size=1500), 20_000]
    chain = engine.Chain(rng.normal(size=6), rng.normal(size=(6, 6)))
    scorer = engine.Gaussian(rng.normal(size=(6, 2, 3)), np.ones((6, 2, 3)), np.full((6, 2), 0.5))
    values = rng.normal(size=(sum(lengths), 3))
    return engine.Trellis(chain, scorer, values, lengths, n_threads=n_threads)


@pytest.mark.usefixtures("instruction_set")
@pytest.mark.parametrize("operation", OPERATIONS)
def test_results_are_bit_identical_at_any_thread_count(operation):
    results = {pickle.dumps(getattr(mixture_trellis(n), operation)()) for n in [1, 2, 5]}
    assert len(results) == 1


def test_threads_can_share_a_model():
    trellis = mixture_trellis(2)
    with ThreadPoolExecutor(4) as pool:
        results = set(pool.map(lambda _: pickle.dumps(trellis.expected_counts()), range(8)))
    assert results == {pickle.dumps(trellis.expected_counts())}


@pytest.mark.parametrize("n_threads", [1, 2])
@pytest.mark.parametrize("operation", ["log_likelihood", "viterbi", "expected_counts"])
def test_ctrl_c_stops_hours_of_work(operation, n_threads):
    """With two threads, the calling one is left with nothing to do but wait."""
    n_states, lengths = 700, [1000, 30_000_000]
    chain = engine.Chain(np.zeros(n_states), np.zeros((n_states, n_states)))
    scorer, symbols = engine.Categorical(np.ones((n_states, 1))), np.zeros(sum(lengths), "int32")
    trellis = engine.Trellis(chain, scorer, symbols, lengths, n_threads=n_threads)
    threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        getattr(trellis, operation)()


@pytest.mark.parametrize(
    ("operation", "output_bytes"), [("log_likelihood", 0), ("expected_counts", 0), ("viterbi", 8)]
)
def test_a_long_sequence_needs_little_memory(operation, output_bytes):
    chain, scorer = engine.Chain(np.zeros(8), np.zeros((8, 8))), engine.Categorical(np.ones((8, 1)))
    symbols = np.zeros(4_000_000, int)
    tracemalloc.start()
    getattr(engine.Trellis(chain, scorer, symbols), operation)()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < output_bytes * len(symbols) + 10e6


def run_python(code, **variables):
    command = [sys.executable, "-c", code]
    return subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limit on address space")
def test_running_out_of_memory_is_a_memory_error():
    code = """
import resource, numpy as np
from hmmc import lattice
problem = np.zeros(3000), np.zeros((3000, 3000)), np.zeros((1, 3000))
in_use = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (in_use + 50_000_000, -1))
try:
    lattice.posteriors(*problem)
except MemoryError:
    print(lattice.log_likelihood([0], [[0]], [[-1]]))
"""
    assert run_python(code).stdout == "[-1.]\n"


def test_the_environment_forces_an_instruction_set():
    code = "from hmmc._native.kernels import cpu; print(cpu.instruction_set)"
    assert run_python(code, HMMC_SIMD="Baseline").stdout == "baseline\n"
    assert "HMMC_SIMD must be one of" in run_python(code, HMMC_SIMD="mmx").stderr


def test_a_million_steps_keep_their_digits():
    log_trans, log_emit = np.log([[0.9, 0.1], [0.1, 0.9]]), np.full((1_000_000, 2), -0.1)
    counts = lattice.expected_counts(np.log([0.5, 0.5]), log_trans, log_emit)
    assert counts.log_likelihood == pytest.approx([-100_000], rel=1e-12)
    assert abs(counts.posteriors - 0.5).max() < 1e-9
