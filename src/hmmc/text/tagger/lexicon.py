"""Packs a word list, so that a CRF can see each listed word's tags and how common it is."""

from typing import Any

import numpy as np

from hmmc._native.tagging.atoms import text_atom
from hmmc.text.dictionary import Entry
from hmmc.text.tagger.packing import ROW_BITS, atoms_of, chain, pack_values
from hmmc.text.tagger.states import Numbers, number_items
from hmmc.text.tagger.templates import atom_number

# A value is tag << TAG_SHIFT | count class << 1 | BEGINS_PHRASE, as in tables.pxd.
TAG_SHIFT, BEGINS_PHRASE = 5, 1
_LONGEST_PHRASE = 32
_N_TAG_SETS = (1 << ROW_BITS - TAG_SHIFT) - 1


def pack_lexicon(entries: list[Entry], is_character_level: bool) -> tuple[dict[str, Any], int]:
    """The table, and the most tokens in an entry. Entries are split as the corpus's text is."""
    if not entries:
        return pack_values("lexicon"), 0
    phrases = [word if is_character_level else word.split() for word, _, _ in entries]
    tokens, numbers = number_items(phrases, None)
    words = np.append(np.uint64(0), atoms_of(tokens[1:], 1)[:, atom_number("word")])[numbers]
    gaps = np.flatnonzero(numbers == 0)
    firsts, lengths = gaps[:-1] + 1, np.diff(gaps) - 1
    longest = min(int(lengths.max()), _LONGEST_PHRASE)

    # A longer entry ends up as the beginning of a phrase, which never matches.
    keys, beginnings, owners = np.zeros(len(entries), np.uint64), [], []
    for n_tokens in range(1, longest + 1):
        goes_on = lengths >= n_tokens
        keys[goes_on] = chain(keys[goes_on], words[firsts[goes_on] + n_tokens - 1])
        owners.append(np.flatnonzero((lengths > n_tokens) & (n_tokens > 1)))
        beginnings.append(keys[owners[-1]])
    fits = np.flatnonzero(lengths <= longest)
    keys, places = np.unique(np.concatenate([keys[fits], *beginnings]), return_inverse=True)
    of_entries, of_beginnings = places[: len(fits)], places[len(fits) :]

    # A beginning is as common as its commonest phrase, so that compress keeps it as long.
    given = np.array([min(count or 0, 1e9) for _, count, _ in entries], np.float64)
    counts = np.bincount(of_entries, given[fits], len(keys)).astype(np.float64)
    np.maximum.at(counts, of_beginnings, given[np.concatenate(owners)])
    values = np.ceil(np.log2(counts + 1) / 2).astype(np.int64).clip(0, 15) << 1
    values[of_beginnings] |= BEGINS_PHRASE
    values |= _tag_numbers(of_entries, [entries[i][2] for i in fits], len(keys)) << TAG_SHIFT
    return pack_values("lexicon", keys, values), longest


def _tag_numbers(places: Numbers, tags: list[str | None], n_places: int) -> Numbers:
    """0 where no entry is. A word that is listed several times has its set of tags."""
    tag_sets: dict[int, tuple[str, ...]] = dict.fromkeys(places.tolist(), ())
    for place, tag in zip(places.tolist(), tags, strict=True):
        if tag and tag not in tag_sets[place]:
            tag_sets[place] = tuple(sorted((*tag_sets[place], tag)))
    # A hash gives a set the same number in every list.
    distinct = set(tag_sets.values())
    number_of = {each: 1 + text_atom("\t".join(each)) % _N_TAG_SETS for each in distinct}
    numbers = np.zeros(n_places, np.intp)
    numbers[list(tag_sets)] = [number_of[each] for each in tag_sets.values()]
    return numbers
