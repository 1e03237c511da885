"""Inference on a chain of scores from any source, such as a neural network.

Every function takes the same arguments:

    log_start   (n_states,)
    log_trans   (n_states, n_states) from row to column, or (n_steps, n_states, n_states) for
                the move into each step
    log_emit    (n_steps, n_states), with the sequences one after another
    lengths     (n_sequences,), or None for one sequence
    log_end     (n_states,), or None for zeros
    n_threads   None for all that the process may use

A path's score is the sum of its start, transition, emission and end scores. Scores need not be
normalised, and -inf forbids.
"""

from typing import NamedTuple

from numpy.typing import ArrayLike

from hmmc.engine import Chain, GivenScores, Trellis
from hmmc.engine.arrays import Floats, Integers

__all__ = [
    "ExpectedCounts",
    "backward",
    "expected_counts",
    "forward",
    "log_likelihood",
    "posteriors",
    "viterbi",
]


class ExpectedCounts(NamedTuple):
    """How often each score is used: the gradient of the summed log-likelihood."""

    log_likelihood: Floats  # (n_sequences,)
    start: Floats  # (n_states,)
    transitions: Floats  # the shape of log_trans
    end: Floats  # (n_states,)
    posteriors: Floats  # (n_steps, n_states)


def log_likelihood(
    log_start: ArrayLike,
    log_trans: ArrayLike,
    log_emit: ArrayLike,
    lengths: ArrayLike | None = None,
    *,
    log_end: ArrayLike | None = None,
    n_threads: int | None = None,
) -> Floats:
    """For each sequence, the log of the summed exponentiated scores of all paths."""
    return _trellis(log_start, log_trans, log_emit, lengths, log_end, n_threads).log_likelihood()


def forward(
    log_start: ArrayLike,
    log_trans: ArrayLike,
    log_emit: ArrayLike,
    lengths: ArrayLike | None = None,
    *,
    log_end: ArrayLike | None = None,
    n_threads: int | None = None,
) -> Floats:
    """Log alpha: the paths up to each step and state, that step's emission included."""
    return _trellis(log_start, log_trans, log_emit, lengths, log_end, n_threads).forward()


def backward(
    log_start: ArrayLike,
    log_trans: ArrayLike,
    log_emit: ArrayLike,
    lengths: ArrayLike | None = None,
    *,
    log_end: ArrayLike | None = None,
    n_threads: int | None = None,
) -> Floats:
    """Log beta: the paths on from each step and state, the end score included."""
    return _trellis(log_start, log_trans, log_emit, lengths, log_end, n_threads).backward()


def posteriors(
    log_start: ArrayLike,
    log_trans: ArrayLike,
    log_emit: ArrayLike,
    lengths: ArrayLike | None = None,
    *,
    log_end: ArrayLike | None = None,
    n_threads: int | None = None,
) -> Floats:
    """The probability of each state at each step, given the whole sequence."""
    return _trellis(log_start, log_trans, log_emit, lengths, log_end, n_threads).posteriors()[1]


def viterbi(
    log_start: ArrayLike,
    log_trans: ArrayLike,
    log_emit: ArrayLike,
    lengths: ArrayLike | None = None,
    *,
    log_end: ArrayLike | None = None,
    n_threads: int | None = None,
) -> tuple[Floats, Integers]:
    """The score of each sequence's best path, and the paths. Ties go to the lowest state."""
    return _trellis(log_start, log_trans, log_emit, lengths, log_end, n_threads).viterbi()


def expected_counts(
    log_start: ArrayLike,
    log_trans: ArrayLike,
    log_emit: ArrayLike,
    lengths: ArrayLike | None = None,
    *,
    log_end: ArrayLike | None = None,
    n_threads: int | None = None,
) -> ExpectedCounts:
    """The Baum-Welch statistics, summed over the sequences."""
    trellis = _trellis(log_start, log_trans, log_emit, lengths, log_end, n_threads)
    counts = trellis.expected_counts(posteriors=True)
    assert counts.posteriors is not None
    return ExpectedCounts(*counts[:4], counts.posteriors)


def _trellis(
    log_start: ArrayLike,
    log_trans: ArrayLike,
    log_emit: ArrayLike,
    lengths: ArrayLike | None,
    log_end: ArrayLike | None,
    n_threads: int | None,
) -> Trellis:
    chain = Chain(log_start, log_trans, log_end)
    return Trellis(chain, GivenScores(chain.n_states), log_emit, lengths, n_threads=n_threads)
