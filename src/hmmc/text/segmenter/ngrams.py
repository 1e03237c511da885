"""A segmenter's scores as rows for character n-grams: what trainers make and files hold."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hmmc._native.segmenting.characters import class_of
from hmmc._native.segmenting.scorer import LAYOUT
from hmmc.storage import ModelFile
from hmmc.text.counts import Field, Keys, pack, unpack
from hmmc.text.segmenter.encoding import EDGE
from hmmc.text.tables import build_table, distinct_rows, table_entries

Rows = NDArray[np.float32]

UNKNOWN = 0x110000  # stands for any character that the model lacks
CODE, SYMBOL = Field(21), Field(LAYOUT["symbol_bits"])
UNITS_PER_NAT = LAYOUT["units_per_nat"]
WIDE_REACH = (3, 2, 1)  # how many steps' windows hold a unigram, a bigram and a trigram

_RESERVED = np.array([EDGE, UNKNOWN, UNKNOWN + 1], np.uint32)
_MAX_SCORE = 32767 // 8  # so that no sum of a step's eight rows leaves 16 bits
_NUMERALS = "0〇○零一二两兩三四五六七八九十百千万萬亿億"
# In nats: the cost of gluing unknown punctuation to a neighbour, and the worth of a listed word.
_GLUE_PENALTY = 12.0
_EVIDENCE = 3.0  # any more, and a large general list lowers F1 on held-out text
# For each hint in work.pxd: the mask and value of the edges that it favours, and by how much.
_HINTS = [(7, 0b101, 1), (15, 0b1001, 1.5), (15, 0b1000, 1), (15, 0, 0.5), (15, 0b0001, 1)]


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

    def compile(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """The settings and arrays of a model file."""
        n_edges = self.tables[0].rows.shape[2]
        alphabet = alphabet_of([table.keys for table in self.tables])
        blocks = [np.zeros((LAYOUT["n_zero_rows"], n_edges), np.int16), _hint_rows(n_edges)]
        if self.shapes is not None:
            blocks.append(_quantise(self.shapes))
        first_rows = []
        for rows in [self._unigram_rows(alphabet), *(table.rows for table in self.tables[1:])]:
            reach = rows.shape[1]
            distinct, numbers = distinct_rows(_quantise(rows).reshape(-1, reach * n_edges))
            # With an even start, no bigram's pair of rows lies across two cache lines.
            blocks.append(blocks[0][: sum(map(len, blocks)) % 2])
            offset = sum(map(len, blocks))
            first_rows.append(np.where(numbers > 0, offset + (numbers - 1) * reach, 0))
            blocks.append(distinct[1:].reshape(-1, n_edges))
        # The decoder allows any n-gram the longest reach.
        blocks.append(blocks[0][1:])
        arrays = index_arrays(alphabet, [table.keys for table in self.tables[1:]], first_rows)
        settings = {"n_tables": len(self.tables) - 1, "wide": self.shapes is not None}
        return settings, {**arrays, "rows": np.concatenate(blocks)}

    @classmethod
    def read(cls, file: ModelFile) -> NgramScores:
        rows = read_rows(file).astype(np.float32) / np.float32(UNITS_PER_NAT)
        wide = file.settings["wide"]
        codes = np.concatenate([_RESERVED, file.array("alphabet")]).astype(np.uint64)
        is_stored = codes <= UNKNOWN
        entries = [(codes[is_stored], np.asarray(file.array("unigrams"))[is_stored])]
        with file.checking():
            for n in range(2, file.settings["n_tables"] + 2):
                keys, firsts = table_entries(file.array(f"{n}grams.slots"), LAYOUT["row_bits"])
                columns = [codes[column] for column in unpack(keys, [SYMBOL] * n)]
                entries.append((pack(columns, [CODE] * n), firsts))
            tables = [
                Ngrams(keys, rows[firsts[:, None] + np.arange(reach if wide else 1)])
                for (keys, firsts), reach in zip(entries, WIDE_REACH, strict=False)
            ]
        start = LAYOUT["shape_rows"]
        return cls(tables, rows[start : start + LAYOUT["n_shapes"]] if wide else None)

    def _unigram_rows(self, alphabet: NDArray[np.uint32]) -> Rows:
        keys, rows = self.tables[0]
        rows = rows[unigram_places(keys, alphabet)]
        edges = np.arange(rows.shape[2])
        rows[len(_RESERVED) - 1, 0] -= _GLUE_PENALTY * (2 - (edges & 1) - (edges >> 1 & 1))
        return rows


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


def alphabet_of(keys: Sequence[Keys]) -> NDArray[np.uint32]:
    """The characters of these n-grams. If a key cannot number them all, those in the most."""
    columns = [column for n, part in enumerate(keys, 1) for column in unpack(part, [CODE] * n)]
    uses = np.bincount(np.concatenate(columns), minlength=UNKNOWN + 2)
    uses[_RESERVED] = 0
    present = np.flatnonzero(uses)
    commonest = np.argsort(-uses[present], kind="stable")[: (1 << SYMBOL.bits) - len(_RESERVED)]
    return np.sort(present[commonest]).astype(np.uint32)


def unigram_places(keys: Keys, alphabet: NDArray[np.uint32]) -> NDArray[np.intp]:
    """Which of the unigrams stands for each of a model's symbols."""
    places = np.full(UNKNOWN + 2, np.flatnonzero(keys == UNKNOWN)[0])
    places[keys] = np.arange(len(keys))
    return places.take(np.concatenate([_RESERVED, alphabet]))


def index_arrays(
    alphabet: NDArray[np.uint32], keys: Sequence[Keys], first_rows: Sequence[NDArray[Any]]
) -> dict[str, Any]:
    """The arrays that lead from symbols, and from the n-grams in `keys`, to their first rows."""
    codes = np.concatenate([_RESERVED, alphabet])
    numbers = np.full(UNKNOWN + 2, -1, np.int32)
    numbers[codes] = np.arange(len(codes))
    shapes = np.array([2, 0, 2, *map(_shape, alphabet.tolist())])
    arrays = {
        "alphabet": alphabet,
        "symbols": (shapes << SYMBOL.bits | np.arange(len(codes))).astype(np.uint16),
        "unigrams": first_rows[0].astype(np.uint32),
    }
    for n, (ngrams, firsts) in enumerate(zip(keys, first_rows[1:], strict=True), 2):
        columns = np.array([numbers[column] for column in unpack(ngrams, [CODE] * n)])
        known = columns.min(axis=0) >= 0
        packed = pack(list(columns[:, known]), [SYMBOL] * n)
        arrays |= build_table(f"{n}grams", packed, firsts[known], LAYOUT["row_bits"])
    return arrays


def read_rows(file: ModelFile) -> NDArray[np.int16]:
    return np.asarray(file.array("rows"), np.int16).reshape(file.shape("rows"))


def _shape(code: int) -> int:
    """0 for a Chinese character, 1 for a numeral, 2 for punctuation, 3 for a letter."""
    return 1 if chr(code) in _NUMERALS else 3 if chr(code) == "a" else 2 if class_of(code) else 0


def _quantise(rows: NDArray[Any]) -> NDArray[np.int16]:
    scaled = rows * np.float32(UNITS_PER_NAT)
    np.rint(scaled.clip(-_MAX_SCORE, _MAX_SCORE, out=scaled), out=scaled)
    return np.asarray(scaled, np.int16)


def _hint_rows(n_edges: int) -> NDArray[np.int16]:
    favoured = [worth * (np.arange(n_edges) & mask == value) for mask, value, worth in _HINTS]
    hints = np.arange(1 << len(_HINTS))[:, None] >> np.arange(len(_HINTS)) & 1
    return _quantise(_EVIDENCE * hints @ np.array(favoured))
