"""Prunes a segmenter's least useful n-grams, and lets the lesser of the rest share rows."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from hmmc.storage import ModelFile
from hmmc.text.compression import Shrinker, cluster_rows
from hmmc.text.counts import Counts
from hmmc.text.segmenter.generative import LAYOUTS, ngram_counts
from hmmc.text.segmenter.ngrams import UNKNOWN, Ngrams, NgramScores
from hmmc.text.smoothing import look_up

# Shares of the budget: rows that stay exact, shared rows, and at most the list of known words.
_EXACT, _SHARED, _WORDS = 0.1, 0.1, 0.3
_BYTES_PER_NGRAM = 9
_DAMPING = 0.6  # of counts: a common n-gram has common neighbours that vote with it
_PRIORITIES = (3, 1, 0.5)  # by length, as a longer n-gram mostly repeats the shorter ones


def shrinker(file: ModelFile, max_bytes: int) -> Shrinker:
    scores = NgramScores.read(file)
    # A constant in a row moves every path alike, and would only keep similar rows apart.
    tables = [Ngrams(keys, rows - rows.mean(2, keepdims=True)) for keys, rows in scores.tables]
    worths = _worths(file, tables)
    ranked = np.sort(np.concatenate(worths))[::-1][: max_bytes // _BYTES_PER_NGRAM + 1]
    for n, (table, worth) in enumerate(zip(tables, worths, strict=True)):
        kept = np.argsort(-worth, kind="stable")[: np.count_nonzero(worth >= ranked[-1])]
        tables[n], worths[n] = _share_rows(table, kept, max_bytes / len(tables)), worth[kept]

    dropped = [key for key in file if key.startswith("counts.")]
    if "words" in file and file.array("words").nbytes > _WORDS * max_bytes:
        dropped.append("words")

    def shrink(share: float) -> ModelFile:
        least = ranked[int(share * (len(ranked) - 1))]
        sizes = [np.count_nonzero(worth >= least) for worth in worths]
        kept = [Ngrams(keys[:n], rows[:n]) for (keys, rows), n in zip(tables, sizes, strict=True)]
        return file.replace(*NgramScores(kept, scores.shapes).compile(), drop=dropped)

    return shrink


def _worths(file: ModelFile, tables: list[Ngrams]) -> list[NDArray[Any]]:
    """How strongly each n-gram votes and, where the model has counts, how often."""
    worths = [np.sqrt(np.square(rows).sum(axis=(1, 2)), dtype=np.float64) for _, rows in tables]
    if "counts.steps.keys" in file:
        counts = Counts.read(file, LAYOUTS)
        for n, ((keys, _), worth) in enumerate(zip(tables, worths, strict=True), 1):
            worth *= look_up(*ngram_counts(counts, n), keys, 0.0) ** _DAMPING * _PRIORITIES[n - 1]
    worths[0][tables[0].keys == UNKNOWN] = np.inf
    return worths


def _share_rows(table: Ngrams, kept: NDArray[np.intp], n_bytes: float) -> Ngrams:
    rows = table.rows[kept]
    n_affordable = n_bytes / (2 * rows.shape[1] * rows.shape[2])
    tail = rows[int(_EXACT * n_affordable) + 1 :]
    flat = tail.reshape(-1, rows.shape[1] * rows.shape[2])
    centres, numbers = cluster_rows(flat, int(_SHARED * n_affordable) + 1)
    flat[:] = centres[numbers]
    return Ngrams(table.keys[kept], rows)
