"""A segmenter's scores as rows for character n-grams: what every trainer makes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hmmc.text.counts import Field, Keys

Rows = NDArray[np.float32]

UNKNOWN = 0x110000  # stands for any character that the model lacks
CODE = Field(21)
WIDE_REACH = (3, 2, 1)  # how many steps' windows hold a unigram, a bigram and a trigram


class Ngrams(NamedTuple):
    keys: Keys  # code points in fields of 21 bits
    rows: Rows  # (n_keys, reach, n_edges); row r scores the step r after the n-gram's end


class NgramScores(NamedTuple):
    """Scores in nats. A wide model has a reach of WIDE_REACH and shapes; a narrow one, 1."""

    tables: list[Ngrams]  # unigrams, which include UNKNOWN, then any bigrams and trigrams
    shapes: Rows | None = None

    def scaled(self, factor: float) -> NgramScores:
        tables = [Ngrams(keys, rows * np.float32(factor)) for keys, rows in self.tables]
        return NgramScores(tables, None if self.shapes is None else self.shapes * factor)

    def stronger_than(self, least: float) -> NgramScores:
        """Without the bigrams and trigrams that give no edge more than `least`, either way."""
        tables = self.tables[:1]
        for keys, rows in self.tables[1:]:
            kept = np.abs(rows).max(axis=(1, 2), initial=0) > least
            tables.append(Ngrams(keys[kept], rows[kept]))
        return self._replace(tables=tables)

    def plus(self, other: NgramScores) -> NgramScores:
        """The model that scores each step as the sum of the two."""
        tables = [
            add_ngrams([*self.tables[n : n + 1], *other.tables[n : n + 1]])
            for n in range(max(len(self.tables), len(other.tables)))
        ]
        for keys, rows in self.tables[0], other.tables[0]:
            lacking = ~np.isin(tables[0].keys, keys)
            tables[0].rows[lacking, : rows.shape[1]] += rows[keys == UNKNOWN]
        shapes = [shapes for shapes in (self.shapes, other.shapes) if shapes is not None]
        return NgramScores(tables, np.sum(shapes, axis=0) if shapes else None)


def add_ngrams(parts: Sequence[Ngrams]) -> Ngrams:
    """The sum of tables whose own keys are distinct."""
    if len(parts) == 1:
        return parts[0]
    keys, places = np.unique(np.concatenate([part.keys for part in parts]), return_inverse=True)
    reach = max(part.rows.shape[1] for part in parts)
    total = np.zeros((len(keys), reach, parts[0].rows.shape[2]), np.float32)
    for _, rows in parts:
        total[places[: len(rows)], : rows.shape[1]] += rows
        places = places[len(rows) :]
    return Ngrams(keys, total)
