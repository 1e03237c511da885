"""Packs a word list, so that a CRF can see each listed word's tags and how common it is."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from hmmc.errors import InputError
from hmmc.text.dictionary import Entry
from hmmc.text.tagger.packing import atoms_of, chain, pack_values
from hmmc.text.tagger.states import number_items
from hmmc.text.tagger.templates import atom_number

# A value is tag << TAG_SHIFT | count class << 1 | BEGINS_PHRASE, as in tables.pxd.
TAG_SHIFT, BEGINS_PHRASE = 5, 1
_LONGEST_PHRASE = 32


def pack_lexicon(entries: Iterable[Entry], is_character_level: bool) -> tuple[dict[str, Any], int]:
    """The table, and the most tokens in an entry. Entries are split as the corpus's text is."""
    entries = list(entries)
    if not entries:
        raise InputError("the lexicon has no words")
    phrases = [word if is_character_level else word.split() for word, _, _ in entries]
    tokens, numbers = number_items(phrases, None)
    words = np.append(np.uint64(0), atoms_of(tokens[1:], 1)[:, atom_number("word")])[numbers]
    gaps = np.flatnonzero(numbers == 0)
    firsts, lengths = gaps[:-1] + 1, np.diff(gaps) - 1
    longest = min(int(lengths.max()), _LONGEST_PHRASE)

    # A longer entry ends up as the beginning of a phrase, which never matches.
    keys, beginnings = np.zeros(len(entries), np.uint64), []
    for n_tokens in range(1, longest + 1):
        goes_on = lengths >= n_tokens
        keys[goes_on] = chain(keys[goes_on], words[firsts[goes_on] + n_tokens - 1])
        beginnings.append(keys[(lengths > n_tokens) & (n_tokens > 1)])
    fits = np.flatnonzero(lengths <= longest)
    keys, values = _describe(keys[fits], [entries[i] for i in fits])
    beginning_keys = np.unique(np.concatenate(beginnings))
    values |= BEGINS_PHRASE * np.isin(keys, beginning_keys)
    values = np.append(values, np.full(len(beginning_keys), BEGINS_PHRASE))
    return pack_values("lexicon", np.append(keys, beginning_keys), values), longest


def _describe(keys: Any, entries: list[Entry]) -> tuple[Any, Any]:
    """Each distinct key's value. A word that is listed several times has its set of tags."""
    keys, places = np.unique(keys, return_inverse=True)
    tags: list[tuple[str, ...]] = [()] * len(keys)
    for place, (_, _, tag) in zip(places.tolist(), entries, strict=True):
        if tag and tag not in tags[place]:
            tags[place] = tuple(sorted((*tags[place], tag)))
    number_of = {tag_set: number for number, tag_set in enumerate(sorted(set(tags)), 1)}
    counts = np.bincount(places, [min(count or 0, 1e9) for _, count, _ in entries])
    count_classes = np.ceil(np.log2(counts + 1) / 2).astype(np.int64).clip(0, 15)
    tag_numbers = np.array([number_of[tag_set] for tag_set in tags], np.int64)
    return keys, tag_numbers << TAG_SHIFT | count_classes << 1
