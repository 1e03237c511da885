"""Add-k, Good-Turing and Kneser-Ney estimates, each interpolated down a chain of contexts:

    P(outcome | context) = kept(context, outcome) / total(context)
                           + backoff(context) * P(outcome | shorter context)

The methods differ only in how much of each count is kept. An event's key holds its outcome in
the low bits and ever more distant context above, so a shorter context is a mask.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hmmc.text.counts import Events, Floats, Keys, low_bits, runs
from hmmc.text.options import added_count

Base = float | Callable[[Keys], Floats]


class Level(NamedTuple):
    """The estimates under contexts of one length."""

    outcome_bits: int
    context_bits: int
    keys: Keys  # ascending
    share: Floats  # kept / total, for each key
    probs: Floats  # the whole interpolated probability of each key
    contexts: Keys  # ascending; key >> outcome_bits
    backoffs: Floats  # for each context

    @property
    def gains(self) -> Floats:
        """What each key adds to log backoff + log P(outcome | shorter context)."""
        return -np.log1p(-np.minimum(self.share / self.probs, 1 - 1e-15))


def smooth(
    events: Events,
    outcome_bits: int,
    context_bits: Sequence[int],
    n_outcomes: int,
    method: str,
    base: Base | None = None,
    drop_singletons: bool | NDArray[np.bool_] = False,
) -> list[Level]:
    """One level for each width in `context_bits`, which ascend to the keys' whole context.

    The shortest context backs off to `base`, a probability or a function of that level's keys,
    which is uniform over `n_outcomes` by default. `drop_singletons` gives all the mass of events
    seen once under the longest context to the level below, and leaves them out. It may be a
    mask of the events to treat so.
    """
    keys, counts = events
    if added_count(method) is None:
        counts = counts / n_copies(counts)
    chain = []
    for shorter_bits in reversed(context_bits[:-1]):
        shorter, parents = np.unique(
            low_bits(keys, outcome_bits + shorter_bits), return_inverse=True
        )
        chain.append((keys, counts, parents))
        # Kneser-Ney asks in how many contexts an outcome occurs, not how often.
        passed_down = np.minimum(counts, 1.0) if method == "kneser-ney" else counts
        keys, counts = shorter, np.bincount(parents, passed_down).astype(np.float64, copy=False)
    chain.append((keys, counts, np.arange(len(keys))))

    levels: list[Level] = []
    probs = _base_probs(1 / n_outcomes if base is None else base, keys)
    for bits, (keys, counts, parents) in zip(context_bits, reversed(chain), strict=True):
        kept = counts - _discounts(counts, method)
        if bits == context_bits[-1]:
            kept[(counts <= 1) & drop_singletons] = 0
        contexts = keys >> np.uint64(outcome_bits)
        starts, lengths = runs(contexts)
        unseen = (added_count(method) or 0.0) * n_outcomes
        totals = np.add.reduceat(counts, starts) + unseen
        backoffs = (np.add.reduceat(counts - kept, starts) + unseen) / totals
        share = kept / np.repeat(totals, lengths)
        probs = share + np.repeat(backoffs, lengths) * probs[parents]
        seen, used = kept > 0, backoffs < 1
        estimates = keys[seen], share[seen], probs[seen], contexts[starts[used]], backoffs[used]
        levels.append(Level(outcome_bits, bits, *estimates))
    return levels


def n_copies(counts: Floats) -> float:
    """How often the corpus repeats itself. Copies say nothing more about what is still unseen."""
    if 10 * np.count_nonzero(counts <= 1) >= len(counts):
        return 1.0
    thousandths = np.rint(np.minimum(counts, 1e15) * 1000).astype(np.int64)
    values, n_events = np.unique(thousandths, return_counts=True)
    # A little other text beside the copies changes nothing.
    unit = max(1, values[n_events.argmax()])
    is_usual = np.mean(thousandths % unit == 0) > 0.9
    return max(1.0, int(unit if is_usual else np.gcd.reduce(values)) / 1000)


def probability(levels: Sequence[Level], keys: Keys, base: Base) -> Floats:
    """The probability of any events, seen or not."""
    probs = _base_probs(base, low_bits(keys, levels[0].outcome_bits + levels[0].context_bits))
    for level in levels:
        masked = low_bits(keys, level.outcome_bits + level.context_bits)
        contexts = masked >> np.uint64(level.outcome_bits)
        backoffs = look_up(level.contexts, level.backoffs, contexts, 1.0)
        probs = look_up(level.keys, level.share, masked, 0.0) + backoffs * probs
    return probs


def look_up(keys: Keys, values: Floats, wanted: Keys, default: float) -> Floats:
    if not len(keys):
        return np.full(wanted.shape, default)
    places = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
    return np.where(keys[places] == wanted, values[places], default)


def _base_probs(base: Base, keys: Keys) -> Floats:
    return base(keys) if callable(base) else np.full(keys.shape, base)


def _discounts(counts: Floats, method: str) -> Floats:
    """What each count gives up. Fractional counts lie on the line between their neighbours."""
    if added_count(method) is not None:
        return np.zeros_like(counts)
    small = np.arange(1, 4 if method == "kneser-ney" else 6)
    rounded = np.rint(np.minimum(counts, len(small) + 2)).astype(np.intp)
    n_seen = np.bincount(rounded, minlength=len(small) + 2)
    with np.errstate(divide="ignore", invalid="ignore"):
        # Good-Turing keeps (r + 1) n[r + 1] / n[r] of a count r. Chen and Goodman's modified
        # Kneser-Ney scales that by n[1] / (n[1] + 2 n[2]).
        kept = (small + 1) * n_seen[small + 1] / n_seen[small]
        if method == "kneser-ney":
            kept = kept * n_seen[1] / (n_seen[1] + 2 * n_seen[2])
    # Too little data gives estimates outside (0, r), which would not be probabilities.
    discounts = np.where((kept > 0) & (kept < small), small - kept, 0.75)
    return np.asarray(np.interp(counts, [0, *small], [0, *discounts]))
