"""Guesses a token's state from its spelling, as learnt from the rare tokens.

Each chain of ever longer affixes gives P(state | affix), backed off to the affix one shorter. Its
logarithm is a sum of sparse rows, up to a constant, and the chains' rows are added with weights.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hmmc.text.counts import Floats
from hmmc.text.tagger.events import TaggedEvents
from hmmc.text.tagger.packing import Scores, chain
from hmmc.text.tagger.states import Numbers
from hmmc.text.tagger.templates import atom_number

# Each chain's weight, and the atoms of each of its levels.
_CHAINS = [
    (1.0, [["group"], *(["group", f"suffix{n}"] for n in range(1, 5))]),
    (0.7, [[f"prefix{n}"] for n in range(1, 4)]),
    (0.3, [["length"]]),
]
_OTHER_CASES_WEIGHT = 0.7  # of the same word in any letter case
_SHORTER_AFFIX_COUNT = 2.0  # the shorter affix is worth this many tokens
_RARE_COUNT = 10
_SMALLEST_GAIN = 0.02
_UNSEEN_PER_SINGLETON = 3
_CELLS_AT_ONCE = 1 << 20


def add_spelling(scores: Scores, events: TaggedEvents) -> Floats:
    """Add rows for log P(state | spelling) - log prior, and return that prior."""
    token_counts = events.token_counts[events.seen_tokens]
    shares = events.seen_counts / events.unit / token_counts
    # A frequent token says little about new ones, but it is all that a small corpus has.
    weights = shares * np.minimum(1, _RARE_COUNT / token_counts) ** 2
    prior: Floats = np.full(events.n_states, 0.05)
    prior += np.bincount(events.seen_states, weights, events.n_states)
    prior[0] = 0
    prior /= prior.sum()
    for strength, levels in _CHAINS:
        probs = prior[events.seen_states]
        for atoms in levels:
            probs = _add_level(scores, events, atoms, weights, probs, strength)
    weights, probs = shares * np.minimum(token_counts, 3), prior[events.seen_states]
    _add_level(scores, events, ["word"], weights, probs, _OTHER_CASES_WEIGHT)
    return prior


def normalise_spelling(
    scores: Scores,
    events: TaggedEvents,
    prior: Floats,
    spelling_rows: Callable[[list[Any]], NDArray[np.float32]],
    unknown_is_common: bool,
) -> tuple[Floats, Floats]:
    """Add what turns the rows into P(token | state), over the known tokens and the unknown one.

    Returns that probability for each seen token and state, and the same for the token's symbol.
    """
    shares = events.is_known.astype(np.float64)
    if unknown_is_common:
        shares[events.unknown] += _UNSEEN_PER_SINGLETON * np.sum(events.token_counts <= 1)
    shares /= shares.sum()
    _, groups = np.unique(events.symbols * ~events.is_frequent, return_inverse=True)
    group_totals = np.zeros((groups.max() + 1, events.n_states))
    factors, token_probs = np.zeros(len(shares)), np.zeros(len(events.seen_tokens))
    step = _CELLS_AT_ONCE // events.n_states
    for start in range(0, len(shares), step):
        part = slice(start, start + step)
        probs = np.exp(spelling_rows(events.tokens[part]), dtype=np.float64)
        factors[part] = shares[part] / np.einsum("ij,j->i", probs, prior)
        probs *= factors[part, None]
        _add_by_group(group_totals, groups[part], probs)
        seen = slice(*np.searchsorted(events.seen_tokens, [start, start + step]))
        token_probs[seen] = probs[events.seen_tokens[seen] - start, events.seen_states[seen]]

    totals, known = group_totals.sum(axis=0), np.flatnonzero(events.is_known)
    if not events.cutoff:  # These change no tag, and serve only perplexity.
        every_state = np.zeros_like(known)
        columns = {"token[0]": events.hashes[known], "tag[0]": every_state}
        scores.add(columns, np.log(factors[known]))
    scores.add({"tag[0]": np.arange(1, events.n_states)}, -np.log(totals[1:]))
    group_probs = group_totals[groups[events.seen_tokens], events.seen_states]
    symbol_probs = np.where(events.is_frequent[events.seen_tokens], token_probs, group_probs)
    return token_probs / totals[events.seen_states], symbol_probs / totals[events.seen_states]


def _add_level(
    scores: Scores,
    events: TaggedEvents,
    atoms: list[str],
    weights: Floats,
    shorter_probs: Floats,
    strength: float,
) -> Floats:
    """Returns P(state | this affix) for each seen token and state."""
    columns = {f"{atom}[0]": events.atoms[events.seen_tokens, atom_number(atom)] for atom in atoms}
    keys = np.zeros(len(weights), np.uint64)
    for column in columns.values():
        keys = chain(keys, column)
    # An affix longer than its word is 0, and adds nothing.
    weights = weights * (columns[f"{atoms[-1]}[0]"] != 0)
    _, affixes = np.unique(keys, return_inverse=True)
    _, firsts, pairs = np.unique(
        affixes * events.n_states + events.seen_states, return_index=True, return_inverse=True
    )
    seen, totals = np.bincount(pairs, weights)[pairs], np.bincount(affixes, weights)[affixes]
    gains = strength * np.log1p(seen / (_SHORTER_AFFIX_COUNT * shorter_probs))
    kept = firsts[(gains[firsts] > _SMALLEST_GAIN) & (seen[firsts] >= events.cutoff - 1)]
    kept_columns = {term: column[kept] for term, column in columns.items()}
    scores.add({**kept_columns, "tag[0]": events.seen_states[kept]}, gains[kept])
    return (seen + _SHORTER_AFFIX_COUNT * shorter_probs) / (totals + _SHORTER_AFFIX_COUNT)


def _add_by_group(totals: Floats, groups: Numbers, rows: Floats) -> None:
    places = groups[:, None] * rows.shape[1] + np.arange(rows.shape[1])
    np.add.at(totals.ravel(), places.ravel(), rows.ravel())
