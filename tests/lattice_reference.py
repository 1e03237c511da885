"""Two slow and plain answers for `hmmc.lattice`, each for one sequence, and random problems."""

from itertools import product

import numpy as np

logsumexp = np.logaddexp.reduce


def by_step(log_trans, n_steps):
    return np.broadcast_to(log_trans, (n_steps, *log_trans.shape[-2:]))


def path_score(log_start, log_trans, log_emit, log_end, path):
    steps, path = np.arange(len(path)), np.asarray(path)
    moves = by_step(log_trans, len(path))[steps[1:], path[:-1], path[1:]]
    return log_start[path[0]] + moves.sum() + log_emit[steps, path].sum() + log_end[path[-1]]


def enumerate_paths(log_start, log_trans, log_emit, log_end):
    """Every quantity from its definition, as a sum over paths."""
    n_steps, n_states = log_emit.shape
    trans, zeros = by_step(log_trans, n_steps), np.zeros(n_states)

    def all_paths(start, begin, end, emit, finish):
        paths = product(range(n_states), repeat=end - begin)
        scores = [path_score(start, trans[begin:end], emit, finish, path) for path in paths]
        return np.reshape(scores, (n_states,) * (end - begin))

    scores = all_paths(log_start, 0, n_steps, log_emit, log_end)
    total = logsumexp(scores.ravel())
    forward, backward = np.empty_like(log_emit), np.empty_like(log_emit)
    for step in range(n_steps):
        prefixes = all_paths(log_start, 0, step + 1, log_emit[: step + 1], zeros)
        forward[step] = logsumexp(prefixes.reshape(-1, n_states), axis=0)
        suffixes = all_paths(
            zeros, step, n_steps, np.vstack([zeros, log_emit[step + 1 :]]), log_end
        )
        backward[step] = logsumexp(suffixes.reshape(n_states, -1), axis=1)
    with np.errstate(invalid="ignore"):
        shares = np.exp(scores - total)
    axes = list(range(n_steps))
    pairs = [np.einsum(shares, axes, [step - 1, step]) for step in axes[1:]]
    return {
        "log_likelihood": total,
        "best": scores.max(),
        "forward": forward,
        "backward": backward,
        "posteriors": np.array([np.einsum(shares, axes, [step]) for step in axes]),
        "pairs": np.array([np.zeros((n_states, n_states)), *pairs]),
    }


def log_space(log_start, log_trans, log_emit, log_end):
    """The textbook recursions. Each step is normalised, so that long inputs keep their digits."""
    n_steps = len(log_emit)
    trans = by_step(log_trans, n_steps)
    alpha, beta = np.empty_like(log_emit), np.empty_like(log_emit)
    ahead, back = np.zeros((n_steps, 1)), np.zeros((n_steps, 1))

    def normalise(row):
        scale = row.max() if row.max() > -np.inf else 0
        return row - scale, scale

    best = log_start + log_emit[0]
    alpha[0], beta[-1] = best, log_end
    for step in range(1, n_steps):
        best = (best[:, None] + trans[step]).max(axis=0) + log_emit[step]
        into = logsumexp(alpha[step - 1, :, None] + trans[step], axis=0)
        alpha[step], ahead[step] = normalise(into + log_emit[step])
        out = logsumexp(trans[-step] + log_emit[-step] + beta[-step], axis=1)
        beta[-step - 1], back[-step - 1] = normalise(out)
    pairs = alpha[:-1, :, None] + trans[1:] + (log_emit + beta)[1:, None]
    with np.errstate(invalid="ignore"):
        posteriors = np.exp(alpha + beta - logsumexp(alpha + beta, axis=1, keepdims=True))
        pairs = np.exp(pairs - logsumexp(pairs, axis=(1, 2), keepdims=True))
    return {
        "log_likelihood": logsumexp(alpha[-1] + log_end) + ahead.sum(),
        "best": (best + log_end).max(),
        "forward": alpha + ahead.cumsum(axis=0),
        "backward": beta + back[::-1].cumsum(axis=0)[::-1],
        "posteriors": posteriors,
        "pairs": np.concatenate([np.zeros_like(trans[:1]), pairs]),
    }


def random_scores(rng, shape, spread=1.0, forbidden=0.0):
    return np.where(rng.random(shape) < forbidden, -np.inf, spread * rng.normal(size=shape))


def transition_pattern(name, n_states):
    """Which edges exist."""
    source, target = np.indices((n_states, n_states))
    return {
        "dense": source >= 0,
        "band": abs(source - target) <= 1,
        "ring": (target - source) % n_states <= 1,
        "left_to_right": (target >= source) & (target <= source + 2),
        "de_bruijn": (target - 2 * source) % n_states <= 1,
        "scattered": (source == target) | ((7 * source + 3) % n_states == target),
    }[name]
