"""Trains a linear-chain CRF by minibatch AdaGrad, with gradients from the lattice's expectations.

A token's scores are the sum of its features' rows, plus any fixed `offsets`. Training starts from
zero, so with an older model's scores as the offsets it learns a correction that stays small.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hmmc import lattice
from hmmc._native.gradient import AdaGrad, Features
from hmmc.progress import progress_bar

Rows = NDArray[np.float32]
Integers = NDArray[np.int64]

_PATIENCE = 2  # epochs without a better held-out score


class Examples(NamedTuple):
    """Sentences, none empty, end to end. Token t has the features ids[starts[t]:starts[t + 1]]."""

    starts: Integers
    ids: NDArray[np.int32]
    gold: NDArray[Any]
    lengths: Integers
    values: Rows | None = None  # of each feature's occurrence; 1 by default
    weights: NDArray[Any] | None = None  # of each sentence
    offsets: Rows | None = None  # (n_tokens, n_states)


class Chain(NamedTuple):
    """Log scores, where -inf forbids."""

    start: NDArray[np.float64]
    transitions: NDArray[np.float64]
    end: NDArray[np.float64]


class Recipe(NamedTuple):
    epochs: int
    rate: float
    l1: float = 0.0
    l2: float = 0.0
    dropout: float = 0.0  # the share of features hidden at a time; scale the result by the rest
    margin: float | Rows = 0.0  # nats by which the gold state should lead; or one for each state
    batch_tokens: int = 2000
    seed: int = 0
    chain_rate: float = 0.0  # 0 leaves the chain as it is given
    n_frozen: int = 0  # features below this number keep rows of zeros
    # (n_states, n_states), symmetric: ties states together, as if rows were sums of shared parts.
    coupling: Rows | None = None


class Batch(NamedTuple):
    tokens: Integers
    lengths: Integers
    weight: float = 1.0


def train_crf(
    examples: Examples,
    n_features: int,
    chain: Chain,
    recipe: Recipe,
    held_out: Examples | None = None,
) -> tuple[Rows, Chain]:
    """The rows of the features, and the chain. With `held_out`, those of its best epoch."""
    best: tuple[Rows, Chain] | None = None
    fewest_errors, n_waited = np.inf, 0
    for rows, trained in _epochs(examples, n_features, chain, recipe):
        if held_out is None:
            best = rows, trained
            continue
        n_errors = _count_errors(held_out, rows * np.float32(1 - recipe.dropout), trained)
        n_waited += 1
        if n_errors <= fewest_errors:
            best, fewest_errors, n_waited = (rows.copy(), trained), n_errors, 0
        if n_waited > _PATIENCE:
            break
    assert best is not None
    rows, trained = best
    rows *= np.float32(1 - recipe.dropout)
    return rows, trained


def gradients(
    scores: NDArray[Any], chain: Chain, gold: NDArray[Any], lengths: Integers
) -> tuple[Rows, Chain]:
    """Of the gold paths' negative log probability: expected counts less observed ones."""
    expected = lattice.expected_counts(
        chain.start, chain.transitions, scores, lengths, log_end=chain.end, n_threads=1
    )
    of_scores = np.asarray(expected.posteriors, np.float32)
    of_scores[np.arange(len(gold)), gold] -= 1
    n_states, ends = len(chain.start), np.cumsum(lengths)
    moves = np.delete(gold[:-1] * np.int64(n_states) + gold[1:], ends[:-1] - 1)
    return of_scores, Chain(
        expected.start - np.bincount(gold[ends - lengths], minlength=n_states),
        expected.transitions - np.bincount(moves, minlength=n_states**2).reshape(n_states, -1),
        expected.end - np.bincount(gold[ends - 1], minlength=n_states),
    )


def score_tokens(examples: Examples, rows: Rows) -> Rows:
    tokens = np.arange(len(examples.gold))
    scores = _offsets(examples, tokens, rows.shape[1])
    _features(examples, len(rows)).add_scores(rows, tokens, scores)
    return scores


def _epochs(
    examples: Examples, n_features: int, chain: Chain, recipe: Recipe
) -> Iterator[tuple[Rows, Chain]]:
    random = np.random.default_rng(recipe.seed)
    rows = np.zeros((n_features, len(chain.start)), np.float32)
    features = _features(examples, n_features)
    optimiser = AdaGrad(features, rows, recipe.n_frozen, recipe.l1, recipe.l2, recipe.dropout)
    margins = np.broadcast_to(recipe.margin, len(chain.start))
    chain_squares = [np.ones_like(part) for part in chain]
    n_tokens, n_done = recipe.epochs * len(examples.gold), 0
    with progress_bar(None, "training", total=n_tokens, unit=" tokens", unit_scale=True) as bar:
        for _ in range(recipe.epochs):
            seed = int(random.integers(1 << 62))
            for tokens, lengths, weight in _batches(examples, recipe.batch_tokens, random):
                gold, scores = examples.gold[tokens], _offsets(examples, tokens, rows.shape[1])
                features.add_scores(rows, tokens, scores, recipe.dropout, seed)
                scores[np.arange(len(gold)), gold] -= margins[gold]
                of_scores, of_chain = gradients(scores, chain, gold, lengths)
                if recipe.coupling is not None:
                    of_scores = of_scores @ recipe.coupling
                # Slowing to a stop does what averaging the weights would, at no cost in memory.
                speed = 1 - n_done / n_tokens
                optimiser.step(tokens, of_scores * np.float32(weight), recipe.rate * speed, seed)
                if recipe.chain_rate:
                    chain = _descend(
                        chain, of_chain, weight, chain_squares, recipe.chain_rate * speed
                    )
                n_done += len(tokens)
                bar.update(len(tokens))
            yield rows, chain


def _descend(
    chain: Chain, gradient: Chain, weight: float, squares: list[NDArray[Any]], rate: float
) -> Chain:
    parts = []
    for part, slope, total in zip(chain, gradient, squares, strict=True):
        total += (weight * slope) ** 2
        parts.append(part - rate * weight * slope / np.sqrt(total))
    return Chain(*parts)


def _batches(examples: Examples, batch_tokens: int, random: np.random.Generator) -> list[Batch]:
    """An epoch in random order. The sentences of a batch share a weight."""
    firsts = np.cumsum(examples.lengths) - examples.lengths
    weights = np.ones(len(firsts)) if examples.weights is None else examples.weights
    # A small corpus needs small batches, to take enough steps.
    batch_tokens = min(batch_tokens, len(examples.gold) // 50 + 1)
    batches = []
    for weight in np.unique(weights):
        sentences = random.permutation(np.flatnonzero(weights == weight))
        lengths = examples.lengths[sentences]
        before = np.cumsum(lengths) - lengths
        tokens = np.arange(lengths.sum()) + np.repeat(firsts[sentences] - before, lengths)
        cuts = np.flatnonzero(np.diff(before // batch_tokens)) + 1
        parts = zip(np.split(tokens, before[cuts]), np.split(lengths, cuts), strict=True)
        batches += [Batch(*part, float(weight)) for part in parts]
    return [batches[i] for i in random.permutation(len(batches))]


def _count_errors(examples: Examples, rows: Rows, chain: Chain) -> int:
    scores = score_tokens(examples, rows)
    _, path = lattice.viterbi(
        chain.start, chain.transitions, scores, examples.lengths, log_end=chain.end
    )
    return int(np.count_nonzero(path != examples.gold))


def _offsets(examples: Examples, tokens: Integers, n_states: int) -> Rows:
    if examples.offsets is None:
        return np.zeros((len(tokens), n_states), np.float32)
    return examples.offsets.take(tokens, axis=0)


def _features(examples: Examples, n_features: int) -> Features:
    starts, ids = examples.starts, examples.ids
    assert (len(starts), starts[-1]) == (len(examples.gold) + 1, len(ids))
    assert ids.view(np.uint32).max(initial=0) < max(n_features, 1)
    return Features(starts, ids, examples.values)
