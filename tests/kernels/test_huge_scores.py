"""One huge score must not absorb the digits of the steps around it."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import hmmc
from hmmc import lattice

pytestmark = pytest.mark.usefixtures("instruction_set")
TRANS = np.log([[0.7, 0.3], [0.4, 0.6]])


@pytest.mark.parametrize("n_steps", [9, 20_000])
@pytest.mark.parametrize("by_step", [False, True])
@pytest.mark.parametrize(
    ("place", "huge", "equivalent"),
    [(4, [-1e30, -1e30], [0, 0]), (4, [-5e17, -2e17], [-np.inf, 0]), (0, [-5e17, 0], [0, 0])],
)
def test_a_huge_step_changes_no_other(n_steps, by_step, place, huge, equivalent):
    chain = [0, -np.inf], np.stack([TRANS] * n_steps) if by_step else TRANS
    log_emit, plain = [np.random.default_rng(0).normal(size=(n_steps, 2)) for _ in range(2)]
    log_emit[place], plain[place] = huge, equivalent
    counts, expected = (lattice.expected_counts(*chain, scores) for scores in (log_emit, plain))
    assert_allclose(counts.posteriors, expected.posteriors, atol=1e-9)
    assert_allclose(counts.transitions, expected.transitions, atol=1e-9)
    best, path = lattice.viterbi(*chain, log_emit)
    assert_array_equal(path, lattice.viterbi(*chain, plain)[1])
    assert_allclose([counts.log_likelihood, best], max(huge) if place else huge[0], rtol=1e-9)


@pytest.mark.parametrize("off_diagonal", [-1e30, -np.inf])
def test_probabilities_that_rounding_has_lost_are_refused(off_diagonal):
    log_trans = [[0, off_diagonal], [off_diagonal, 0]]
    scores = [0, 0], log_trans, [[0, 0], [0, -1e30], [0, 0], [-1e30, 0]], [1, 3]
    assert_allclose(lattice.log_likelihood(*scores), [np.log(2), -1e30])
    with pytest.raises(hmmc.InputError, match=r"sequence 1 .* lost in rounding"):
        lattice.posteriors(*scores)
