"""Numbers a CRF segmenter's features, and folds their trained rows into n-gram rows."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hmmc._native.segmenting.scorer import LAYOUT
from hmmc.storage import ModelFile
from hmmc.text.counts import Keys, pack, tally
from hmmc.text.segmenter.edges import NGRAM_TERMS, SHAPE_TERM, analyse
from hmmc.text.segmenter.encoding import Steps
from hmmc.text.segmenter.lexicon import N_CLASSES, Classes
from hmmc.text.segmenter.ngrams import (
    CODE,
    UNKNOWN,
    WIDE_REACH,
    Ngrams,
    NgramScores,
    Rows,
    alphabet_of,
    index_arrays,
    unigram_places,
)
from hmmc.text.segmenter.opening import open_decoder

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


class Features:
    """Every n-gram in a step's window, the window's shape, and the lexicon's classes of those."""

    def __init__(
        self, texts: Sequence[Steps], min_counts: Sequence[int], lexicon: list[Classes]
    ) -> None:
        windows = np.hstack([steps.alphabet[np.array(steps.windows)] for steps in texts])
        keys = []
        for n, min_count in enumerate(min_counts, 1):
            seen = tally(pack(list(windows[n - 1 :: -1]), [CODE] * n))
            keys.append(seen.keys[seen.counts >= min_count])
        keys[0] = np.append(keys[0], np.uint64(UNKNOWN))
        self._own = NgramIndex(keys)
        self._listed = NgramIndex([table.keys for table in lexicon]) if lexicon else None
        self.count = self._own.n_rows
        self._class_features: list[NDArray[Any]] = []  # (n_kinds, n_keys, reach) for each n
        for (_, classes), reach in zip(lexicon, WIDE_REACH, strict=False):
            numbers = (classes + N_CLASSES * np.arange(classes.shape[1])).T[..., None]
            features = self.count + numbers * reach + np.arange(reach)
            self._class_features.append(np.where(classes.T[..., None] > 0, features, 0))
            self.count += classes.shape[1] * N_CLASSES * reach

    def of(self, text: str) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
        """Where each step's features start, and their numbers."""
        terms = self._own.terms(text)
        columns = [terms[:, term] for term, _, _ in NGRAM_TERMS] + [terms[:, SHAPE_TERM]]
        if self._listed:
            terms = self._listed.terms(text)
            for n, kinds in enumerate(self._class_features, 1):
                for features in kinds:
                    of_row = np.zeros(self._listed.n_rows, np.int32)
                    of_row[self._listed.rows[n - 1]] = features
                    columns += [
                        of_row[terms[:, term]] for term, size, _ in NGRAM_TERMS if size == n
                    ]
        ids = np.stack(columns, axis=1)
        present = ids >= N_ZERO_ROWS
        return np.append(0, np.cumsum(present.sum(axis=1))), ids[present]

    def fold(self, rows: Rows) -> NgramScores:
        own = zip(self._own.keys, self._own.rows, strict=True)
        scores = NgramScores(
            [Ngrams(keys, rows[numbers]) for keys, numbers in own], rows[_SHAPE_ROWS]
        )
        if not self._listed:
            return scores
        listed = zip(self._listed.keys, self._class_features, strict=True)
        return scores.plus(
            NgramScores([Ngrams(keys, rows[kinds].sum(0)) for keys, kinds in listed])
        )
