"""Every lattice function against independent answers, on every instruction set."""

import numpy as np
import pytest
from lattice_reference import (
    enumerate_paths,
    log_space,
    path_score,
    random_scores,
    transition_pattern,
)
from numpy.testing import assert_allclose, assert_array_equal

from hmmc import InputError, lattice

pytestmark = pytest.mark.usefixtures("instruction_set")
PATTERNS = ["dense", "band", "ring", "left_to_right", "de_bruijn", "scattered"]


def close(actual, expected):
    assert_allclose(actual, expected, rtol=1e-11, atol=1e-9, equal_nan=False)


def check(reference, log_start, log_trans, log_emit, lengths, log_end=None):
    def run(function):
        return function(log_start, log_trans, log_emit, lengths, log_end=log_end)

    spans = [slice(end - n, end) for n, end in zip(lengths, np.cumsum(lengths), strict=True) if n]
    end = np.zeros_like(log_start) if log_end is None else log_end
    per_step = log_trans.ndim == 3
    problems = [
        (log_start, log_trans[s] if per_step else log_trans, log_emit[s], end) for s in spans
    ]
    answers = [reference(*problem) for problem in problems]

    def joined(key):
        return np.concatenate([answer[key] for answer in answers])

    def by_sequence(key):
        values = np.zeros(len(lengths))
        values[np.flatnonzero(lengths)] = [answer[key] for answer in answers]
        return values

    close(run(lattice.log_likelihood), by_sequence("log_likelihood"))
    close(run(lattice.forward), joined("forward"))
    close(run(lattice.backward), joined("backward"))
    impossible = np.flatnonzero(by_sequence("log_likelihood") == -np.inf)
    if impossible.size:
        for function in [lattice.viterbi, lattice.posteriors, lattice.expected_counts]:
            with pytest.raises(InputError, match=f"sequence {impossible[0]} .* probability zero"):
                run(function)
        return

    best, path = run(lattice.viterbi)
    close(best, by_sequence("best"))
    for problem, span, answer in zip(problems, spans, answers, strict=True):
        close(path_score(*problem, path[span]), answer["best"])
    close(run(lattice.posteriors), joined("posteriors"))
    counts = run(lattice.expected_counts)
    close(counts.log_likelihood, by_sequence("log_likelihood"))
    close(counts.posteriors, joined("posteriors"))
    close(counts.start, sum(answer["posteriors"][0] for answer in answers))
    close(counts.end, sum(answer["posteriors"][-1] for answer in answers))
    close(counts.transitions, joined("pairs") if per_step else joined("pairs").sum(axis=0))


@pytest.mark.parametrize("per_step", [False, True])
@pytest.mark.parametrize("forbidden", [0, 0.2])
@pytest.mark.parametrize("spread", [1, 300])
def test_agrees_with_enumerating_all_paths(spread, forbidden, per_step):
    rng = np.random.default_rng(0)
    for n_states in [1, 2, 3, 5]:
        lengths = rng.permutation([0, 1, 2, 3, 3 if n_states == 5 else 4])
        n_steps = lengths.sum()
        shapes = [n_states, (n_steps,) * per_step + (n_states, n_states), (n_steps, n_states)]
        scores = [random_scores(rng, shape, spread, forbidden) for shape in shapes]
        check(enumerate_paths, *scores, lengths, random_scores(rng, n_states, spread, forbidden))


@pytest.mark.parametrize("pattern", PATTERNS)
@pytest.mark.parametrize("spread", [1, 40, 400])
@pytest.mark.parametrize("n_states", [4, 10, 16, 45])
def test_agrees_with_log_space_on_a_batch(n_states, spread, pattern):
    rng = np.random.default_rng(n_states + spread)
    lengths = rng.integers(0, 30, size=11)
    edges = transition_pattern(pattern, n_states)
    log_trans = np.where(edges, random_scores(rng, edges.shape), -np.inf)
    log_start = np.where(edges[0], random_scores(rng, n_states), -np.inf)
    log_emit = random_scores(rng, (lengths.sum(), n_states), spread)
    check(log_space, log_start, log_trans, log_emit, lengths)


@pytest.mark.parametrize("n_states", [2, 7, 8, 13, 20, 33, 64, 70])
@pytest.mark.parametrize("per_step", [False, True])
def test_sizes_that_do_not_fill_vectors(n_states, per_step):
    rng = np.random.default_rng(n_states)
    lengths = rng.integers(1, 6, size=10 if per_step else 70)
    log_trans = random_scores(rng, (lengths.sum(),) * per_step + (n_states, n_states))
    log_start, log_end = random_scores(rng, (2, n_states))
    log_emit = random_scores(rng, (lengths.sum(), n_states))
    check(log_space, log_start, log_trans, log_emit, lengths, log_end)


def test_random_hostile_scores():
    rng = np.random.default_rng(1)
    for _ in range(150):
        n_states, lengths = rng.integers(2, 7), rng.integers(1, 25, size=rng.integers(1, 3))
        shapes = [n_states, (n_states, n_states), (lengths.sum(), n_states), n_states]
        start, trans, emit, end = (
            random_scores(rng, shape, rng.choice([1, 30, 100, 300]), rng.choice([0, 0, 0.1, 0.4]))
            for shape in shapes
        )
        check(log_space, start, trans, emit, lengths, end)


@pytest.mark.parametrize("pattern", ["dense", "left_to_right"])
def test_a_sequence_of_several_blocks(pattern):
    rng = np.random.default_rng(2)
    log_trans = np.where(transition_pattern(pattern, 3), random_scores(rng, (3, 3)), -np.inf)
    lengths = [5, 2 * 8192 + 30, 2]
    check(log_space, np.zeros(3), log_trans, random_scores(rng, (sum(lengths), 3), 3), lengths)


def test_absorbing_states_do_not_lose_the_one_that_fell_behind():
    log_emit = np.array([[0.0, -10]] * 100 + [[-10, 0]] * 200)
    problem = np.log([0.5, 0.5]), np.where(np.eye(2), 0, -np.inf), log_emit
    close(lattice.log_likelihood(*problem), [-1000 - np.log(2)])
    close(lattice.posteriors(*problem), [[0, 1]] * 300)


def test_tiny_transitions():
    log_emit = [[0, -2000, -2000], [-2000, 0, -300], [-2000, -2000, 0]]
    log_trans = np.log(np.where(np.eye(3), 1, 1e-200))
    result = lattice.log_likelihood(np.log([1 / 3] * 3), log_trans, log_emit)
    assert result == pytest.approx([-761.62], abs=0.005)


def test_the_last_step_can_change_the_whole_path():
    log_emit = np.tile([0.0, -1], (50_000, 1))
    log_emit[-1, 0] = -np.inf
    best, path = lattice.viterbi([0, 0], np.where(np.eye(2), 0, -np.inf), log_emit)
    assert best == [-50_000]
    assert path.all()


@pytest.mark.parametrize("pattern", ["dense", "band"])
def test_ties_go_to_the_lowest_state(pattern):
    log_trans = np.where(transition_pattern(pattern, 40), 0, -np.inf)
    log_emit = np.zeros((4, 40))
    log_emit[-1, :37] = -1
    path = lattice.viterbi(np.zeros(40), log_trans, log_emit)[1]
    assert_array_equal(path, [0, 0, 0, 37] if pattern == "dense" else [34, 35, 36, 37])


@pytest.mark.parametrize("mask", [-1e4, -1e30, np.finfo(np.float32).min, np.finfo(float).min])
def test_a_very_low_score_acts_like_minus_infinity(mask):
    rng = np.random.default_rng(3)
    edges, scores = transition_pattern("band", 6), random_scores(rng, (6, 6))
    log_emit = random_scores(rng, (30, 6))
    masked, forbidden = (
        lattice.expected_counts(np.where(edges[0], 0, low), np.where(edges, scores, low), log_emit)
        for low in [np.float64(mask), -np.inf]
    )
    for ours, theirs in zip(masked, forbidden, strict=True):
        close(ours, theirs)
