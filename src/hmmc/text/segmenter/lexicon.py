"""Word-list features, as classes of n-grams, so that they cost nothing once they are trained.

A word of up to three characters is an n-gram. A longer one shows through its trigrams.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hmmc.text.counts import Keys, pack
from hmmc.text.dictionary import Entry
from hmmc.text.segmenter.encoding import code_points, folded_symbols
from hmmc.text.segmenter.ngrams import CODE, UNKNOWN

N_CLASSES = 64
_N_COMMON_TAGS = 30


class Classes(NamedTuple):
    keys: Keys
    classes: NDArray[np.intp]  # (n_keys, n_kinds), each below N_CLASSES, and 0 for none


def classify(entries: Sequence[Entry]) -> list[Classes]:
    """For n = 1, 2, 3: the count and tag of the word, and whether it starts or ends one."""
    words, counts, tags = zip(*entries, strict=True)
    alphabet, symbols = folded_symbols(code_points("".join(words)))
    codes = alphabet[symbols]
    lengths = np.fromiter(map(len, words), np.intp)
    starts = np.cumsum(lengths) - lengths
    octaves = np.array([min((count or 0).bit_length(), 24) + 1 for count in counts])
    common = {tag: n for n, (tag, _) in enumerate(Counter(tags).most_common(_N_COMMON_TAGS), 1)}
    tag_numbers = np.array([common.get(tag, _N_COMMON_TAGS + 1) for tag in tags])

    def keys_at(places: NDArray[np.intp], n: int) -> Keys:
        return pack([codes[places + offset] for offset in range(n)], [CODE] * n)

    tables = []
    for n in (1, 2, 3):
        keys = keys_at(starts[lengths == n], n)
        kinds = [(keys, octaves[lengths == n]), (keys, tag_numbers[lengths == n])]
        if n == 1:
            kinds.append((np.array([UNKNOWN], np.uint64), np.zeros(1, np.intp)))
        if n == 3:
            long = np.flatnonzero(lengths > 3)
            grades = octaves[long] // 2 + 1 + 16 * (lengths[long] > 4)
            kinds.append((keys_at(starts[long], 3), grades))
            kinds.append((keys_at(starts[long] + lengths[long] - 3, 3), grades))
        tables.append(_tabulate(kinds))
    return [Classes(tables[0].keys, tables[0].classes[:, :2]), *tables[1:]]


def _tabulate(kinds: list[tuple[Keys, NDArray[np.intp]]]) -> Classes:
    """Where several words give an n-gram a class of one kind, the highest stands."""
    all_keys = np.unique(np.concatenate([keys for keys, _ in kinds]))
    table = np.zeros((len(kinds), len(all_keys)), np.intp)
    for column, (keys, classes) in zip(table, kinds, strict=True):
        np.maximum.at(column, np.searchsorted(all_keys, keys), classes)
    return Classes(all_keys, table.T)
