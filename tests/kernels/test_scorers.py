"""The compiled emission models against SciPy's densities and sums done in NumPy."""

from itertools import pairwise

import numpy as np
import pytest
from lattice_reference import random_scores
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from scipy.special import logsumexp

from hmmc import InputError, engine, lattice
from hmmc.engine.arrays import log_softmax

pytestmark = pytest.mark.usefixtures("instruction_set")
N_STATES, LENGTHS = 5, [3, 0, 70, 1, 27]
N_STEPS = sum(LENGTHS)


def close(actual, expected):
    assert_allclose(actual, expected, rtol=1e-10, atol=1e-11, equal_nan=False)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def run_model(rng, scorer, observations, log_emit):
    """Check all inference against the lattice's on `log_emit`; give posteriors and statistics."""
    scores = random_scores(rng, N_STATES), random_scores(rng, (N_STATES, N_STATES))
    trellis = engine.Trellis(engine.Chain(*scores), scorer, observations, LENGTHS)
    close(scorer.log_scores(observations), log_emit)
    close(trellis.viterbi()[0], lattice.viterbi(*scores, log_emit, LENGTHS)[0])
    log_alpha = lattice.forward(*scores, log_emit, LENGTHS)
    close(trellis.forward(), log_alpha)
    close(trellis.filter()[1], np.exp(log_alpha - logsumexp(log_alpha, axis=1, keepdims=True)))
    counts, expected = (
        trellis.expected_counts(),
        lattice.expected_counts(*scores, log_emit, LENGTHS),
    )
    for ours, theirs in zip(counts[:4], expected[:4], strict=True):
        close(ours, theirs)
    return expected.posteriors, counts.emissions


def with_gaps(rng, observations):
    gaps = (rng.random(observations.shape) < 0.2) | (rng.random((N_STEPS, 1)) < 0.1)
    return np.where(gaps, np.nan, observations)


@pytest.mark.parametrize("dtype", ["int64", "int32", "uint8", "float64", "float32"])
def test_categorical(rng, dtype):
    table = rng.dirichlet(np.ones(7), N_STATES) * (np.eye(N_STATES, 7) == 0)
    symbols = rng.integers(7, size=(N_STEPS, 1)).astype(dtype)
    symbols = with_gaps(rng, symbols) if "float" in dtype else symbols
    is_symbol = symbols == np.arange(7)
    log_emit = engine.log(np.where(np.isnan(symbols), 1, is_symbol @ table.T))
    posteriors, counts = run_model(rng, engine.Categorical(table), symbols, log_emit)
    close(counts, posteriors.T @ is_symbol)


@pytest.mark.parametrize("gaps", [False, True])
def test_poisson(rng, gaps):
    rates = rng.uniform(0.5, 2, (N_STATES, 3)) * [1, 5, 250]
    rates[0, 0] = 0
    counts = rng.poisson(rates[rng.integers(N_STATES, size=N_STEPS)])
    counts = with_gaps(rng, counts) if gaps else counts
    log_emit = np.nansum(stats.poisson.logpmf(counts[:, None], rates), axis=2)
    posteriors, moments = run_model(rng, engine.Poisson(rates), counts, log_emit)
    close(moments.observed, posteriors.T @ ~np.isnan(counts))
    close(moments.first, posteriors.T @ np.nan_to_num(counts))


def test_multinomial(rng):
    table = rng.dirichlet(np.ones(4), N_STATES)
    table[1] = [0.5, 0, 0.25, 0.25]
    counts = rng.poisson(1, (N_STEPS, 4)).astype(float)
    log_emit = np.transpose([stats.multinomial.logpmf(counts, counts.sum(1), p) for p in table])
    counts[5], log_emit[5] = np.nan, 0
    posteriors, moments = run_model(rng, engine.Multinomial(table), counts, log_emit)
    close(moments.first, posteriors.T @ np.nan_to_num(counts))


def normal_terms(values, mean, covar):
    """The marginal log density, and the expected deviation and its outer product."""
    seen = ~np.isnan(values)
    block, deviation = covar[np.ix_(seen, seen)], (values - mean)[seen]
    log_density = -0.5 * (
        np.linalg.slogdet(2 * np.pi * block)[1] + deviation @ np.linalg.solve(block, deviation)
    )
    gain = np.linalg.solve(block, covar[seen]).T
    first = gain @ deviation
    return log_density, first, np.outer(first, first) + covar - gain @ covar[seen]


@pytest.mark.parametrize("gaps", [False, True])
@pytest.mark.parametrize("n_features", [1, 4, 5])
@pytest.mark.parametrize("n_mixed", [1, 2])
@pytest.mark.parametrize("full", [False, True])
def test_gaussian(rng, full, n_mixed, n_features, gaps):
    shape = (N_STATES, n_mixed)
    weights, means = (
        rng.dirichlet(np.ones(n_mixed), N_STATES),
        rng.normal(size=(*shape, n_features)),
    )
    roots = rng.normal(size=(*shape, n_features, n_features + 3))
    covars = roots @ roots.swapaxes(-1, -2) * (1 if full else np.eye(n_features))
    values = rng.normal(size=(N_STEPS, n_features)).astype("float32" if n_mixed == 2 else float)
    values = with_gaps(rng, values) if gaps else values
    terms = [
        normal_terms(row, means[at], covars[at]) for row in values for at in np.ndindex(*shape)
    ]
    density, first, second = (
        np.reshape(term, (N_STEPS, *shape, *np.shape(term[0]))) for term in zip(*terms, strict=True)
    )
    log_emit = logsumexp(density + np.log(weights), axis=2)

    scorer = engine.Gaussian(means, covars if full else np.einsum("...ii->...i", covars), weights)
    posteriors, moments = run_model(rng, scorer, values, log_emit)

    seen = ~np.isnan(values)
    shares = weights * np.exp(density - log_emit[..., None]) * posteriors[..., None]
    shares *= seen.any(axis=1)[:, None, None]
    close(moments.weights, shares.sum(axis=0))
    close(moments.observed, np.einsum("tkc,ti->kci", shares, seen | full))
    close(moments.first, np.einsum("tkc,tkci->kci", shares, first))
    if full:
        close(moments.second, np.einsum("tkc,tkcij->kcij", shares, second))
    else:
        close(moments.second, np.einsum("tkc,tkcii,ti->kci", shares, second, seen))


@pytest.mark.parametrize("covars", [np.full((2, 1), 1e-6), np.full((2, 1, 1), 1e-6)])
def test_a_tight_cluster_far_from_zero_keeps_its_digits(covars):
    means, values = np.array([[0.0], [1e9]]), np.array([[1e9 + 2.0**-10], [0.05]])
    expected = stats.norm.logpdf(values, means.T, 1e-3)
    close(engine.Gaussian(means, covars).log_scores(values), expected)


@pytest.mark.parametrize("spread", [1, 500])
def test_known_states_and_shared_columns(rng, spread):
    columns = np.arange(11) % 3
    scores = random_scores(rng, 11), random_scores(rng, (11, 11), spread)
    table, symbols = rng.dirichlet(np.ones(4), 3), rng.integers(4, size=N_STEPS)
    for known in [None, rng.integers(-1, 3, size=N_STEPS)]:
        log_emit = np.log(table.T[symbols][:, columns])
        if known is not None:
            log_emit[(known[:, None] >= 0) & (known[:, None] != columns)] = -np.inf
        chain, scorer = engine.Chain(*scores, columns=columns), engine.Categorical(table)
        trellis = engine.Trellis(chain, scorer, symbols, LENGTHS, known=known)
        expected = lattice.expected_counts(*scores, log_emit, LENGTHS)
        counts = trellis.expected_counts(posteriors=True)
        close(counts.posteriors, expected.posteriors)
        close(counts.emissions, np.eye(3)[columns].T @ expected.posteriors.T @ np.eye(4)[symbols])
        assert_array_equal(trellis.viterbi()[1], lattice.viterbi(*scores, log_emit, LENGTHS)[1])


@pytest.mark.parametrize("n_states", [3, 8, 13])
@pytest.mark.parametrize(("spread", "forbidden"), [(1, 0), (1, 0.3), (400, 0.3)])
def test_moves_pick_from_a_stack(rng, n_states, spread, forbidden):
    start = random_scores(rng, n_states)
    stack = random_scores(rng, (3, n_states, n_states), spread, forbidden)
    stack[:, 0, 0] = 5
    log_emit = random_scores(rng, (N_STEPS, n_states), spread)
    moves = rng.integers(3, size=N_STEPS)
    chain, scorer = engine.Chain(start, stack, picked=True), engine.GivenScores(n_states)
    trellis = engine.Trellis(chain, scorer, log_emit, LENGTHS, moves=moves)
    by_step = start, stack[moves], log_emit, LENGTHS
    counts, expected = trellis.expected_counts(True), lattice.expected_counts(*by_step)
    close(counts.log_likelihood, expected.log_likelihood)
    close(counts.posteriors, expected.posteriors)
    close(counts.transitions, np.tensordot(np.eye(3)[moves].T, expected.transitions, axes=1))
    close(trellis.viterbi()[1], lattice.viterbi(*by_step)[1])


@pytest.mark.parametrize("spread", [1, 100, 1000])
@pytest.mark.parametrize("forbidden", [0, 0.3])
def test_advancing_in_pieces_keeps_every_state_exact(rng, spread, forbidden):
    scores = random_scores(rng, N_STATES), random_scores(rng, (N_STATES, N_STATES), 1, forbidden)
    log_emit = random_scores(rng, (9000, N_STATES), spread)
    log_alpha = lattice.forward(*scores, log_emit)
    totals = np.logaddexp.reduce(log_alpha, axis=1)
    chain, scorer = engine.Chain(*scores), engine.GivenScores(N_STATES)
    total, previous = 0, None
    for first, end in pairwise([0, 1, 2, 7, 8, 30, 9000]):
        trellis = engine.Trellis(chain, scorer, log_emit[first:end])
        gain, previous, filtered = trellis.advance(previous, True)
        total += gain
        expected = log_alpha[first:end] - totals[first:end, None]
        close(total, totals[end - 1])
        np.testing.assert_allclose(previous, expected[-1], atol=1e-7)
        np.testing.assert_allclose(filtered, np.exp(expected), atol=1e-7)


@pytest.mark.parametrize("by_step", [False, True])
def test_maxima(rng, by_step):
    start, log_emit = random_scores(rng, N_STATES), random_scores(rng, (5000, N_STATES))
    trans = random_scores(rng, (5000,) * by_step + (N_STATES, N_STATES), 1, 0.3)
    expected = [start + log_emit[0]]
    for step in range(1, 5000):
        arrivals = expected[-1][:, None] + (trans[step] if by_step else trans)
        expected.append(arrivals.max(axis=0) + log_emit[step])
    trellis = engine.Trellis(engine.Chain(start, trans), engine.GivenScores(N_STATES), log_emit)
    close(trellis.maxima(), expected)


@pytest.mark.parametrize("shape", [(1,), (0, 3), (37, 2, 5), (3, 100)])
def test_log_softmax(rng, shape):
    logs = random_scores(rng, shape, 300)
    close(log_softmax(logs.copy()), logs - np.logaddexp.reduce(logs, axis=-1, keepdims=True))


@pytest.mark.parametrize(
    ("scorer", "observations", "message"),
    [
        (engine.Categorical(np.eye(2)), [0, -1], r"X\[1\] is -1, but a symbol"),
        (engine.Categorical(np.eye(2)), [[0], [2]], r"X\[1, 0\] is 2"),
        (engine.Categorical(np.eye(2)), [0, 0.5], r"X\[1\] is 0.5"),
        (engine.Categorical(np.eye(2)), [np.inf], r"X\[0\] is inf"),
        (engine.Poisson(np.ones((2, 2))), [[1, -2]], r"X\[0, 1\] is -2, but a count"),
        (engine.Poisson(np.ones((2, 2))), [[np.nan, 1.5]], r"X\[0, 1\] is 1.5"),
        (engine.Multinomial(np.eye(2)), [[1, np.nan]], "all together"),
        (engine.Gaussian(np.eye(2), np.ones((2, 2))), [[0, -np.inf]], r"X\[0, 1\] is -inf"),
        (engine.Gaussian(np.eye(2), np.ones((2, 2))), [[0, 1, 2]], r"shape \(n_steps, 2\)"),
    ],
)
def test_a_bad_observation_is_named(scorer, observations, message):
    chain = engine.Chain(np.zeros(2), np.zeros((2, 2)))
    with pytest.raises(InputError, match=message):
        engine.Trellis(chain, scorer, observations).log_likelihood()
    with pytest.raises(InputError, match=message):
        scorer.log_scores(observations)


def test_a_singular_covariance_is_named():
    with pytest.raises(InputError, match=r"covars\[1\] is not positive definite"):
        engine.Gaussian(np.eye(2), [np.eye(2), np.ones((2, 2))])
