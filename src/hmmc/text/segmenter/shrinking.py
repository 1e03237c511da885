"""Prunes a segmenter's least useful n-grams, and lets the lesser of the rest share rows."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from hmmc.storage import ModelFile
from hmmc.text.compression import Shrinker, cluster_rows
from hmmc.text.segmenter.frequencies import Frequencies, read_frequencies, with_frequencies
from hmmc.text.segmenter.ngrams import UNKNOWN, Ngrams, NgramScores
from hmmc.text.segmenter.packing import pack_scores, read_scores
from hmmc.text.smoothing import look_up

# Shares of the budget: rows that stay exact, shared rows, and at most the list of known words.
_EXACT, _SHARED, _WORDS = 0.1, 0.1, 0.3
_BYTES_PER_NGRAM = 9
_ROOMY_BYTES = 2_000_000  # from here a file keeps its frequencies, to be compressed well again
_DAMPING = 0.6  # of counts: a common n-gram has common neighbours that vote with it
_USUAL_FREQUENCIES = (100, 3, 1)
_PRIORITIES = (3, 1, 0.5)  # by length, as a longer n-gram mostly repeats the shorter ones


def shrinker(file: ModelFile, max_bytes: int) -> Shrinker:
    scores, frequencies = read_scores(file), read_frequencies(file)
    # A constant in a row moves every path alike, and would only keep similar rows apart.
    tables = [Ngrams(keys, rows - rows.mean(2, keepdims=True)) for keys, rows in scores.tables]
    worths = _worths(tables, frequencies)
    ranked = np.sort(np.concatenate(worths))[::-1][: max_bytes // _BYTES_PER_NGRAM + 1]
    for n, (table, worth) in enumerate(zip(tables, worths, strict=True)):
        kept = np.argsort(-worth, kind="stable")[: np.count_nonzero(worth >= ranked[-1])]
        tables[n], worths[n] = _share_rows(table, kept, max_bytes / len(tables)), worth[kept]

    dropped = [key for key in file if key.startswith(("counts.", "frequencies"))]
    if "words" in file and file.array("words").nbytes > _WORDS * max_bytes:
        dropped.append("words")

    def shrink(share: float) -> ModelFile:
        least = ranked[int(share * (len(ranked) - 1))]
        sizes = [np.count_nonzero(worth >= least) for worth in worths]
        kept = [Ngrams(keys[:n], rows[:n]) for (keys, rows), n in zip(tables, sizes, strict=True)]
        small = file.replace(*pack_scores(NgramScores(kept, scores.shapes)), drop=dropped)
        if frequencies and max_bytes >= _ROOMY_BYTES:
            return with_frequencies(small, frequencies)
        return small

    return shrink


def _worths(tables: list[Ngrams], frequencies: Frequencies | None) -> list[NDArray[Any]]:
    """How strongly each n-gram votes and, where that is known, how often."""
    worths = []
    for n, (keys, rows) in enumerate(tables):
        strength = np.sqrt(np.square(rows).sum(axis=(1, 2)), dtype=np.float64)
        frequency = look_up(*frequencies[n], keys, 0.0) if frequencies else _USUAL_FREQUENCIES[n]
        worths.append(strength * frequency**_DAMPING * _PRIORITIES[n])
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
