"""Word-list features, as classes of n-grams, so that they cost nothing once they are trained.

A word of up to three characters is an n-gram. A longer one shows through its trigrams.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hmmc.text.counts import Events, Keys, pack, tally
from hmmc.text.dictionary import Entry
from hmmc.text.segmenter.encoding import code_points, folded_symbols
from hmmc.text.segmenter.ngrams import CODE, UNKNOWN

N_CLASSES = 64
_N_COMMON_TAGS = 30
_MAX_COUNT = 10**15


class Classes(NamedTuple):
    keys: Keys
    classes: NDArray[np.intp]  # (n_keys, n_kinds), each below N_CLASSES, and 0 for none


class Lexicon:
    def __init__(self, entries: Sequence[Entry]) -> None:
        words, counts, self._tags = zip(*entries, strict=True)
        alphabet, symbols = folded_symbols(code_points("".join(words)))
        self._codes = alphabet[symbols]
        self._counts = np.array([min(count or 0, _MAX_COUNT) for count in counts], np.float64)
        self._lengths = np.fromiter(map(len, words), np.intp)
        self._ends = np.cumsum(self._lengths)

    def classes(self) -> list[Classes]:
        """For n = 1, 2, 3: the count and tag of the word, and whether it starts or ends one."""
        lengths, starts = self._lengths, self._ends - self._lengths
        octaves = np.minimum(np.frexp(self._counts)[1], 24) + 1
        common = Counter(self._tags).most_common(_N_COMMON_TAGS)
        numbers = {tag: number for number, (tag, _) in enumerate(common, 1)}
        tags = np.array([numbers.get(tag, _N_COMMON_TAGS + 1) for tag in self._tags])
        kinds = []
        for n in (1, 2, 3):
            keys = self._keys_at(starts[lengths == n], n)
            kinds.append([(keys, octaves[lengths == n]), (keys, tags[lengths == n])])
        long = lengths > 3
        grades = octaves[long] // 2 + 1 + 16 * (lengths[long] > 4)
        kinds[2] += [(self._keys_at(at[long], 3), grades) for at in (starts, self._ends - 3)]
        return list(map(_tabulate, kinds, [[UNKNOWN], [], []]))

    def frequencies(self, n_words: float) -> list[Events]:
        """Of its n-grams, were the list a text of at most `n_words`."""
        counts = np.maximum(self._counts, 1)
        weights = np.repeat(counts * min(1, n_words / counts.sum()), self._lengths)
        n_left = np.repeat(self._ends, self._lengths) - np.arange(len(self._codes))
        places = [np.flatnonzero(n_left >= n) for n in (1, 2, 3)]
        return [tally(self._keys_at(at, n), weights[at]) for n, at in enumerate(places, 1)]

    def _keys_at(self, places: NDArray[np.intp], n: int) -> Keys:
        return pack([self._codes[places + offset] for offset in range(n)], [CODE] * n)


def _tabulate(kinds: list[tuple[Keys, NDArray[np.intp]]], classless: list[int]) -> Classes:
    """Where several words give an n-gram a class of one kind, the highest stands."""
    all_keys = np.unique(np.concatenate([np.array(classless, np.uint64), *(k for k, _ in kinds)]))
    table = np.zeros((len(kinds), len(all_keys)), np.intp)
    for column, (keys, classes) in zip(table, kinds, strict=True):
        np.maximum.at(column, np.searchsorted(all_keys, keys), classes)
    return Classes(all_keys, table.T)
