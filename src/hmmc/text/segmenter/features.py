"""Numbers a CRF segmenter's features, and folds their trained rows into n-gram rows."""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hmmc._native.segmenting.scorer import LAYOUT
from hmmc.storage import ModelFile
from hmmc.text.counts import Keys, pack, tally
from hmmc.text.segmenter.edges import NGRAM_TERMS, SHAPE_TERM, analyse
from hmmc.text.segmenter.encoding import Steps
from hmmc.text.segmenter.lexicon import N_CLASSES, Lexicon
from hmmc.text.segmenter.ngrams import CODE, UNKNOWN, WIDE_REACH, Ngrams, NgramScores, Rows
from hmmc.text.segmenter.opening import open_decoder
from hmmc.text.segmenter.packing import alphabet_of, index_arrays, unigram_places

N_ZERO_ROWS = LAYOUT["n_zero_rows"]
N_SHARED_ROWS = LAYOUT["shape_rows"] + LAYOUT["n_shapes"]
_SHAPE_ROWS = slice(LAYOUT["shape_rows"], N_SHARED_ROWS)


class NgramIndex:
    """Gives each n-gram its own rows, which the decoder's own lookup then finds in a text."""

    def __init__(self, keys: Sequence[Keys]) -> None:
        self.keys = keys
        self.n_rows = N_SHARED_ROWS
        self.rows: list[NDArray[np.intp]] = []  # (n_keys, reach)
        for part, reach in zip(keys, WIDE_REACH, strict=True):
            self.rows.append(self.n_rows + np.arange(len(part) * reach).reshape(-1, reach))
            self.n_rows += len(part) * reach
        alphabet, firsts = alphabet_of(keys), [rows[:, 0] for rows in self.rows]
        firsts[0] = firsts[0][unigram_places(keys[0], alphabet)]
        arrays = index_arrays(alphabet, keys[1:], firsts)
        arrays["rows"] = np.zeros((self.n_rows + N_ZERO_ROWS, 16), np.int16)
        self._decoder = open_decoder(ModelFile.pack("index", {"n_tables": 2, "wide": True}, arrays))

    def terms(self, text: str) -> NDArray[np.int32]:
        return analyse(self._decoder, text).terms


class ListFeatures:
    """A word list's classes of the n-grams in a step's window.

    Every list numbers its features alike, so rows trained with one list also serve another.
    """

    def __init__(self, lexicon: Lexicon) -> None:
        tables = lexicon.classes()
        self.index = NgramIndex([table.keys for table in tables])
        self.count = 1  # feature 0 stands for none
        self._numbers: list[NDArray[Any]] = []  # (n_kinds, n_keys, reach) for each n
        for (_, classes), reach in zip(tables, WIDE_REACH, strict=True):
            kinds = (classes + N_CLASSES * np.arange(classes.shape[1])).T[..., None]
            numbers = self.count + kinds * reach + np.arange(reach)
            self._numbers.append(np.where(classes.T[..., None] > 0, numbers, 0))
            self.count += classes.shape[1] * N_CLASSES * reach

    def columns(self, text: str, first: int) -> Iterator[NDArray[np.int32]]:
        terms = self.index.terms(text)
        for n, (kinds, rows) in enumerate(zip(self._numbers, self.index.rows, strict=True), 1):
            for numbers in kinds:
                of_row = np.zeros(self.index.n_rows, np.int32)
                of_row[rows] = np.where(numbers > 0, first + numbers, 0)
                yield from (of_row[terms[:, term]] for term, size, _ in NGRAM_TERMS if size == n)

    def fold(self, rows: Rows) -> NgramScores:
        listed = zip(self.index.keys, self._numbers, strict=True)
        return NgramScores([Ngrams(keys, rows[kinds].sum(axis=0)) for keys, kinds in listed])


class Features:
    """Every n-gram in a step's window, the window's shape, and word lists' classes of those."""

    def __init__(
        self, texts: Sequence[Steps], min_counts: Sequence[int], lists: Sequence[ListFeatures]
    ) -> None:
        windows = np.hstack([steps.alphabet[np.array(steps.windows)] for steps in texts])
        keys = []
        for n, min_count in enumerate(min_counts, 1):
            seen = tally(pack(list(windows[n - 1 :: -1]), [CODE] * n))
            keys.append(seen.keys[seen.counts >= min_count])
        keys[0] = np.append(keys[0], np.uint64(UNKNOWN))
        self._index, self._lists = NgramIndex(keys), lists
        *self._firsts, self.count = accumulate(
            [self._index.n_rows, *(each.count for each in lists)]
        )

    def of(
        self, text: str, lists: Sequence[ListFeatures]
    ) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
        """How many features each step has, and their numbers, with `lists` standing in."""
        terms = self._index.terms(text)
        columns = [terms[:, term] for term, _, _ in NGRAM_TERMS] + [terms[:, SHAPE_TERM]]
        for word_list, first in zip(lists, self._firsts, strict=True):
            columns += word_list.columns(text, first)
        ids = np.stack(columns, axis=1)
        present = ids >= N_ZERO_ROWS
        return present.sum(axis=1), ids[present]

    def fold(self, rows: Rows) -> NgramScores:
        own = zip(self._index.keys, self._index.rows, strict=True)
        scores = NgramScores(
            [Ngrams(keys, rows[numbers]) for keys, numbers in own], rows[_SHAPE_ROWS]
        )
        for word_list, first in zip(self._lists, self._firsts, strict=True):
            scores = scores.plus(word_list.fold(rows[first:]))
        return scores
