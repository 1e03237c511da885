from itertools import pairwise, product

import numpy as np
import pytest

from hmmc.text.crf import Chain, Examples, Recipe, gradients, score_tokens, train_crf
from hmmc.text.nbest import best_paths


def path_score(chain, scores, path):
    moves = sum(chain.transitions[move] for move in pairwise(path))
    return chain.start[path[0]] + moves + scores[range(len(path)), path].sum() + chain.end[path[-1]]


def all_scores(chain, scores):
    paths = product(range(scores.shape[1]), repeat=len(scores))
    return {path: path_score(chain, scores, path) for path in paths}


def loss(chain, scores, gold, lengths):
    cuts = np.cumsum(lengths)[:-1]
    return sum(
        np.logaddexp.reduce(list(all_scores(chain, part).values())) - path_score(chain, part, path)
        for part, path in zip(np.split(scores, cuts), np.split(gold, cuts), strict=True)
    )


@pytest.fixture
def problem():
    random = np.random.default_rng(0)
    chain = Chain(random.normal(size=3), random.normal(size=(3, 3)), random.normal(size=3))
    chain.transitions[2, 0] = -np.inf
    return chain, random.normal(size=(6, 3)), np.array([0, 1, 2, 0, 0, 2]), np.array([3, 1, 2])


def test_the_gradient_agrees_with_finite_differences(problem):
    chain, scores, gold, lengths = problem
    of_scores, of_chain = gradients(scores, chain, gold, lengths)
    for values, gradient in zip([scores, *chain], [of_scores, *of_chain], strict=True):
        for index in np.ndindex(values.shape):
            values[index] += 1e-5
            above = loss(*problem)
            values[index] -= 2e-5
            assert gradient[index] == pytest.approx((above - loss(*problem)) / 2e-5, abs=1e-6)
            values[index] += 1e-5


def test_best_paths_are_all_paths_in_order(problem):
    chain, scores, _, _ = problem
    possible = [item for item in all_scores(chain, scores).items() if item[1] > -np.inf]
    paths, expected = zip(*sorted(possible, key=lambda item: -item[1]), strict=True)
    found = list(best_paths(chain.start, chain.transitions, scores, chain.end))
    assert tuple(tuple(path) for _, path in found) == paths
    assert [score for score, _ in found] == pytest.approx(expected, abs=1e-12)


def test_training_reaches_the_weighted_frequencies():
    # One feature, always on, whose state is 1 once with weight 3 and 0 once with weight 1.
    n_tokens = 2000
    gold = np.arange(n_tokens) % 2
    starts, ids = np.arange(n_tokens + 1), np.zeros(n_tokens, np.int32)
    examples = Examples(starts, ids, gold, np.ones(n_tokens, np.int64), weights=1.0 + 2 * gold)
    chain = Chain(np.zeros(2), np.zeros((2, 2)), np.zeros(2))
    rows, _ = train_crf(examples, 1, chain, Recipe(epochs=20, rate=0.3))
    assert np.diff(score_tokens(examples, rows)[0]) == pytest.approx(np.log(3), abs=0.1)
