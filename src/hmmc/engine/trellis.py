"""Inference over a batch of sequences."""

from collections.abc import Callable
from typing import Any, NamedTuple, NoReturn, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from hmmc._native.kernels.driver import BadInput, Batch, ImpossibleSequence, LostDigits
from hmmc.engine.arrays import (
    Floats,
    Integers,
    as_integers,
    offsets,
    require,
    require_shape,
)
from hmmc.engine.chain import Chain
from hmmc.engine.scorers import Scorer
from hmmc.errors import InputError

Result = TypeVar("Result")


class ExpectedCounts(NamedTuple):
    log_likelihood: Floats  # by sequence
    start: Floats
    transitions: Floats  # in the shape of log_trans
    end: Floats
    posteriors: Floats | None
    emissions: Any  # what the scorer's `unpack` gives


class Trellis:
    """A model and its observations.

    `known` is the emission column that each step must be in, or -1. `moves` is for a chain of
    picked matrices: the one that leads into each step.
    """

    __slots__ = ("chain", "known", "lengths", "moves", "n_threads", "observations", "scorer")

    def __init__(
        self,
        chain: Chain,
        scorer: Scorer,
        observations: ArrayLike,
        lengths: ArrayLike | None = None,
        known: ArrayLike | None = None,
        moves: ArrayLike | None = None,
        n_threads: int | None = None,
    ) -> None:
        self.chain, self.scorer, self.n_threads = chain, scorer, n_threads
        self.observations = scorer.read(observations)
        n_steps = len(self.observations)
        self.lengths = None if lengths is None else as_integers("lengths", lengths)
        self.known = None if known is None else as_integers("states", known, n_steps)
        self.moves = None if moves is None else as_integers("moves", moves, n_steps)
        if chain.n_columns != scorer.n_columns:
            raise InputError(
                f"the chain has {chain.n_columns} states, but there are emissions for "
                f"{scorer.n_columns}"
            )
        if chain.picked == (moves is None):
            raise InputError("moves and a chain of picked matrices go together")
        if moves is None and chain.stack_size not in (None, n_steps):
            raise InputError(
                f"log_trans has {chain.stack_size} matrices, but there are {n_steps} steps: "
                "give one for the move into each step, first steps included"
            )

    def log_likelihood(self) -> Floats:
        """By sequence. It is -inf for one of probability zero."""
        return self._run(Batch.log_likelihood)

    def forward(self) -> Floats:
        """Log alpha."""
        return self._run(Batch.forward)

    def maxima(self) -> Floats:
        """The score of the best path up to each step and state, that step's emission included."""
        return self._run(Batch.maxima)

    def advance(self, previous: Floats | None, filtered: bool) -> tuple[float, Floats, Any]:
        """Go on with one sequence, by at least a step, under a chain with no end scores.

        The result is the gain in log-likelihood; the last step's log probabilities, to be the next
        call's `previous`; and if `filtered`, every step's probabilities. Those are NaN from a step
        of probability zero on.
        """
        if previous is not None:
            require_shape("previous", previous, (self.chain.n_states,))
        return self._run(Batch.advance, previous, filtered)

    def backward(self) -> Floats:
        """Log beta."""
        return self._run(Batch.backward)

    def viterbi(self) -> tuple[Floats, Integers]:
        """The score of each sequence's best path, and the paths."""
        return self._run(Batch.viterbi)

    def filter(self) -> tuple[Floats, Floats]:
        """Log-likelihoods, and state probabilities given the steps so far."""
        return self._run(Batch.filter)

    def posteriors(self) -> tuple[Floats, Floats]:
        """Log-likelihoods, and state probabilities given the whole sequence."""
        return self._run(Batch.posteriors)

    def expected_counts(self, posteriors: bool = False) -> ExpectedCounts:
        """The E-step."""
        counts = self._run(Batch.expected_counts, posteriors)
        return ExpectedCounts(*counts[:5], self.scorer.unpack(counts[5], self.chain.compiled.lanes))

    def _run(self, operation: Callable[..., Result], *arguments: object) -> Result:
        try:
            batch = Batch(
                self.chain.compiled,
                self.scorer.compiled,
                self.observations,
                self.lengths,
                self.known,
                self.moves,
                self.n_threads,
            )
            return operation(batch, *arguments)
        except BadInput:
            refuse = self._refuse
        except ImpossibleSequence:
            refuse = self._refuse_impossible
        except LostDigits as error:
            raise InputError(
                f"the paths through sequence {error} differ by scores beyond 1e15, so that its "
                "probabilities are lost in rounding; forbid with -inf, and mark fill values as NaN"
            ) from None
        refuse()

    def _refuse(self) -> NoReturn:
        offsets(self.lengths, len(self.observations))
        for name, values, lowest, end in [
            ("states", self.known, -1, self.scorer.n_columns),
            ("moves", self.moves, 0, self.chain.stack_size or 0),
        ]:
            if values is not None:
                valid = (lowest <= values) & (values < end)
                require(valid, name, values, f"it must be from {lowest} to {end - 1}")
        self.scorer.refuse(self.observations)

    def _refuse_impossible(self) -> NoReturn:
        starts = offsets(self.lengths, len(self.observations))
        sequence = int(np.argmin(self.log_likelihood()))
        raise InputError(
            f"sequence {sequence} (steps {starts[sequence]} to {starts[sequence + 1] - 1}) has "
            "probability zero: every path through it is forbidden"
        )
