"""Baum-Welch with restarts, over one batch or over many that lie on other machines."""

from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from dataclasses import dataclass
from functools import partial, reduce
from typing import Any, NamedTuple, Protocol

import numpy as np

from hmmc import engine
from hmmc.engine.arrays import Floats, Integers
from hmmc.errors import InputError
from hmmc.hmm import checks, starting
from hmmc.hmm.composition import Compiled, Composition
from hmmc.hmm.monitor import ConvergenceMonitor
from hmmc.hmm.parts import Batch, Parameters, Totals
from hmmc.progress import progress_bar

# Enough observations to place the starting states; EM then sees them all.
_SAMPLE_SIZE = 10_000
# The sum of squares of a sample of such values is still finite.
_LARGEST_VALUE = 1e150


class Batches(Protocol):
    """Training data, in one or more batches."""

    def apply(self, function: Callable[[Any], Any]) -> "Batches":
        """`function(batch)` for each batch, kept where the batch is."""

    def map(self, function: Callable[..., Any], *arguments: Sequence[Any]) -> Iterable[Any]:
        """`function(batch, *its own arguments)` for each batch, in order."""


class OneBatch(NamedTuple):
    batch: Any

    def apply(self, function: Callable[[Any], Any]) -> "OneBatch":
        return OneBatch(function(self.batch))

    def map(self, function: Callable[..., Any], *arguments: Sequence[Any]) -> Iterable[Any]:
        return map(function, [self.batch], *arguments)


class _Run(NamedTuple):
    parameters: Parameters
    history: list[float]


@dataclass(frozen=True)
class BaumWelch:
    parts: Composition
    given: Parameters
    free: Set[str]
    n_iter: int
    n_init: int
    monitor: ConvergenceMonitor
    random_state: object

    def fit(self, batches: Batches) -> Parameters:
        """The best parameters of all starts. The monitor is left with their history."""
        history = list(self.monitor.history)
        runs = (
            self._climb(self.parts.check(start), batches, f"start {number}")
            for number, start in enumerate(self._starts(batches), 1)
        )
        try:
            parameters, history = max(runs, key=partial(self._final_score, batches))
        finally:
            self.monitor.history.clear()
            self.monitor.history.extend(history)
        return parameters

    def _climb(self, parameters: Parameters, batches: Batches, label: str) -> _Run:
        self.monitor.history.clear()
        steps = range(self.n_iter)
        bar = progress_bar(steps, label, shown=True) if self.monitor.verbose else None
        for _ in steps if bar is None else bar:
            totals = reduce(_add, batches.map(partial(_e_step, self.parts, parameters)))
            parameters = self.parts.m_step(parameters, totals, self.free)
            self.monitor.report(totals.log_likelihood)
            if bar is not None:
                bar.set_postfix_str(f"log-likelihood {totals.log_likelihood:.4f}", refresh=False)
            if self.monitor.converged:
                break
        return _Run(parameters, list(self.monitor.history))

    def _final_score(self, batches: Batches, run: _Run) -> float:
        if self.n_init == 1:
            return 0
        return float(sum(batches.map(partial(_score, self.parts, run.parameters))))

    def _starts(self, batches: Batches) -> Iterator[Parameters]:
        sizes = list(batches.map(_size))
        if not sum(sizes):
            raise InputError("X is empty, so there is nothing to fit")
        if self.given.keys() == self.parts.letters.keys():
            if self.n_init > 1:
                raise InputError("n_init would repeat one start, as every parameter is given")
            yield self.given
            return
        rng = checks.generator(self.random_state)
        n_states = self.parts.chain.n_states
        sample = _draw_sample(self.parts, batches, sizes, rng)
        left_to_right = starting.runs_left_to_right(self.given.get("transmat_"), n_states)
        for index in range(self.n_init):
            states = sample.states
            if left_to_right:
                turns = starting.stretches(sample.progress, n_states, rng, even=index == 0)
                states = np.where(states >= 0, states, turns)
            shape = (n_states, sample.n_features, sample.n_inputs)
            guess = starting.Guess(
                sample.X, sample.following, states, *shape, self.given, rng, index == 0
            )
            yield self.parts.initial(guess)


class _Sample(NamedTuple):
    X: Floats
    following: Floats
    states: Integers
    progress: Floats
    n_features: int
    n_inputs: int


def _draw_sample(
    parts: Composition, batches: Batches, sizes: list[int], rng: np.random.Generator
) -> _Sample:
    """Observed rows, chosen the same however the data is cut into batches."""
    offsets = np.cumsum([0, *sizes])
    n_rows = min(offsets[-1], max(_SAMPLE_SIZE, 20 * parts.chain.n_states))
    rows = np.sort(rng.choice(offsets[-1], n_rows, replace=False))
    shares = np.split(rows, rows.searchsorted(offsets[1:-1]))
    own_rows = [share - offset for share, offset in zip(shares, offsets, strict=False)]
    *columns, n_features, n_inputs = zip(*batches.map(partial(_take, parts), own_rows), strict=True)
    if len({X.shape[1] for X in columns[0]}) > 1:
        raise InputError(f"the partitions of X differ in their number of features: {n_features}")
    X, following, states, progress = map(np.concatenate, columns)
    if not len(X):
        raise InputError("X has too few values that are not missing to start from")
    return _Sample(X, following, states, progress, max(n_features), max(n_inputs))


def _take(parts: Composition, batch: Batch, rows: Integers) -> _Sample:
    n_features = parts.emissions.width(batch.X)
    X = parts.emissions.rows(batch.X[rows])
    for row, feature in np.argwhere(abs(X) > _LARGEST_VALUE)[:1]:
        place, value = f"X[{rows[row]}, {feature}]", X[row, feature]
        raise InputError(f"{place} is {value}, but it must lie within ±{_LARGEST_VALUE}")
    observed = ~np.isnan(X).all(axis=1)
    rows = rows[observed]
    offsets = engine.offsets(batch.lengths, len(batch.X))
    sequences = offsets.searchsorted(rows, "right") - 1
    goes_on = rows + 1 < offsets[sequences + 1]
    following = parts.emissions.rows(batch.X[rows + goes_on])
    return _Sample(
        X[observed],
        np.where(goes_on[:, None], following, np.nan),
        np.full(len(rows), -1) if batch.states is None else batch.states[rows],
        (rows + 0.5 - offsets[sequences]) / (offsets[sequences + 1] - offsets[sequences]),
        n_features,
        parts.chain.width(batch.inputs),
    )


def _size(batch: Batch) -> int:
    return len(batch.X)


def _score(parts: Composition, parameters: Parameters, batch: Batch) -> float:
    return float(Compiled(parts, parameters).trellis(batch).log_likelihood().sum())


def _e_step(parts: Composition, parameters: Parameters, batch: Batch) -> Totals:
    return Compiled(parts, parameters).e_step(batch)


def _add(left: Any, right: Any) -> Any:
    """The sum of numbers, arrays or named tuples of them, in which None stays None."""
    if isinstance(left, tuple):
        return type(left)(*map(_add, left, right))
    return None if left is None else left + right
