"""Counts and estimates the two generative segmenters.

    "textbook":  P(tag | earlier tags) P(character | tag)
    "hmm":       P(character, tag | earlier characters and tags)

A smoothed log probability is a sum: the shortest context's estimate, then for each longer context
its back-off weight and the event's own gain. Each of those joins the row of an n-gram.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hmmc.text.counts import Counts, Events, Field, Floats, Keys, pack, tally, unpack
from hmmc.text.model import Settings
from hmmc.text.segmenter.encoding import EDGE, encode
from hmmc.text.segmenter.ngrams import CODE, UNKNOWN, Ngrams, NgramScores, add_ngrams
from hmmc.text.segmenter.tagsets import TAG_SETS, TagSet
from hmmc.text.smoothing import look_up, probability, smooth

_CHARACTER, _TAG, _OPENING = Field(17, "characters"), Field(3), Field(2)
_PAIR = [_CHARACTER, _TAG]
_PAIR_BITS = _CHARACTER.bits + _TAG.bits
LAYOUTS = {"steps": [*_PAIR, *_PAIR, _OPENING, *_PAIR]}


def count(sentences: list[list[str]], training: Settings) -> Counts:
    steps = encode(sentences)
    tags, openings = _edge_tags(TAG_SETS[training["tag_set"]])
    order, n_characters = training["order"], 0 if training["method"] == "textbook" else 3
    # Whatever the model does not condition on is zero, which keeps the table small.
    characters = [steps.windows[back] if back <= min(order, n_characters) else 0 for back in (2, 1)]
    tag_fields = [0, tags[2] * (order == 2), 0, tags[1], openings, 0, tags[0]]
    keys = pack(tag_fields, LAYOUTS["steps"])[steps.edges % len(openings)]
    keys |= pack([characters[0], 0, characters[1], 0, 0, steps.windows[0], 0], LAYOUTS["steps"])
    vocabularies = {
        "characters": list(map(chr, steps.alphabet.tolist())),
        "words": sorted(set().union(*sentences)),
    }
    return Counts(vocabularies, LAYOUTS, {"steps": tally(keys)})


def estimate(counts: Counts, training: Settings) -> NgramScores:
    estimator = _estimate_textbook if training["method"] == "textbook" else _estimate_hmm
    return estimator(
        counts.tables["steps"], _codes(counts), TAG_SETS[training["tag_set"]], training
    )


def ngram_counts(counts: Counts, n: int) -> Events:
    """Of characters, whatever their tags."""
    events, codes = counts.tables["steps"], _codes(counts)
    first, _, last, _, _, character, _ = unpack(events.keys, LAYOUTS["steps"])
    columns = [codes[column] for column in [first, last, character][-n:]]
    return tally(pack(columns, [CODE] * n), events.counts)


def _codes(counts: Counts) -> Keys:
    return np.array(list(map(ord, counts.vocabularies["characters"])), np.uint64)


def _estimate_textbook(
    events: Events, codes: Keys, tag_set: TagSet, training: Settings
) -> NgramScores:
    _, first_tag, _, last_tag, opening, character, tag = unpack(events.keys, LAYOUTS["steps"])
    edge_tags, openings = _edge_tags(tag_set)
    method, order = training["smoothing"], training["order"]

    layout = [_TAG, _TAG, _OPENING, _TAG]
    moves = tally(pack([first_tag, last_tag, opening, tag], layout), events.counts)
    context_bits = [_OPENING.bits + _TAG.bits * back for back in range(1, order + 1)]
    levels = smooth(moves, _TAG.bits, context_bits, 2, method)
    edges = pack([edge_tags[2], edge_tags[1], openings, edge_tags[0]], layout)
    transitions = probability(levels, edges, 1 / 2)

    layout, n_outcomes = [_TAG, Field(_CHARACTER.bits + 1)], len(codes) + 1
    emitted = tally(pack([tag, character], layout), events.counts)
    levels = smooth(emitted, layout[1].bits, [_TAG.bits], n_outcomes, method)
    cells = pack([edge_tags[0], np.arange(n_outcomes)[:, None]], layout)
    rows = np.log(transitions * probability(levels, cells, 1 / n_outcomes))
    keys = np.append(codes, np.uint64(UNKNOWN))
    return NgramScores([Ngrams(keys, rows[:, None].astype(np.float32))])


def _estimate_hmm(events: Events, codes: Keys, tag_set: TagSet, training: Settings) -> NgramScores:
    order, n_outcomes = training["order"], 2 * (len(codes) + 1)
    context_bits = [_OPENING.bits + _PAIR_BITS * back for back in range(order + 1)]
    # Trigrams seen once are most of the table, and help only where they lie inside a word.
    _, first_tag, _, last_tag, _, _, tag = unpack(events.keys, LAYOUTS["steps"])
    if tag_set.marks_ends:
        crosses_words = np.maximum(first_tag, last_tag) >= len(tag_set.inner)
    else:
        crosses_words = np.minimum(last_tag, tag) == 0
    method, dropped = training["smoothing"], crosses_words & (order == 2)
    levels = smooth(events, _PAIR_BITS, context_bits, n_outcomes, method, drop_singletons=dropped)
    _, openings = _edge_tags(tag_set)
    tables = []
    for n, level in enumerate(levels, 1):
        *history, opening, character, tag = unpack(level.keys, LAYOUTS["steps"][-1 - 2 * n :])
        parts = [_spread([*history, character, tag], opening, level.gains, codes, tag_set)]
        if n <= order:
            # A context's back-off weight is charged a step early, to the n-gram that it is.
            longer = levels[n]
            *pairs, _ = unpack(longer.contexts, [*_PAIR * n, _OPENING])
            parts.append(_spread(pairs, None, np.log(longer.backoffs), codes, tag_set))
        tables.append(add_ngrams(parts))

    unseen = look_up(levels[0].contexts, levels[0].backoffs, openings, 1.0) / n_outcomes
    everything = np.append(codes, np.uint64(UNKNOWN))
    rows = np.tile(np.log(unseen).astype(np.float32), (len(everything), 1, 1))
    if order == 2:
        # No step ends with the two edges before a sentence, so its last step pays for them.
        start = tables[1].rows[tables[1].keys == pack([EDGE, EDGE], [CODE] * 2)]
        rows[everything == EDGE] += start[..., -1].sum()
    tables[0] = add_ngrams([tables[0], Ngrams(everything, rows)])
    return NgramScores(tables)


def _spread(
    pairs: Sequence[NDArray[np.int64]],
    opening: NDArray[np.int64] | None,
    scores: Floats,
    codes: Keys,
    tag_set: TagSet,
) -> Ngrams:
    """Rows from the scores of events, given as columns of characters and tags in turn."""
    n = len(pairs) // 2
    edge_tags, openings = _edge_tags(tag_set)
    layout = [_OPENING, *[_TAG] * n]
    of_edges = pack([0 if opening is None else openings, *edge_tags[n - 1 :: -1]], layout)
    of_events = pack([0 if opening is None else opening, *pairs[1::2]], layout)
    patterns, columns = np.unique(of_edges, return_inverse=True)
    ngrams = pack([codes[column] for column in pairs[::2]], [CODE] * n)
    keys, places = np.unique(ngrams, return_inverse=True)
    table = np.zeros((len(keys), len(patterns)), np.float32)
    table[places, np.searchsorted(patterns, of_events)] = scores
    return Ngrams(keys, table.take(columns, axis=1)[:, None])


def _edge_tags(tag_set: TagSet) -> tuple[list[NDArray[Any]], Keys]:
    openings = np.array(list(map(tag_set.opening, range(tag_set.n_edges))), np.uint64)
    return list(np.array(tag_set.recent_tags())), openings
