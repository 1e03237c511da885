"""Turns a segmenter's scores into the arrays that the decoder reads, and back."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hmmc._native.segmenting.characters import class_of
from hmmc._native.segmenting.scorer import LAYOUT
from hmmc.storage import ModelFile
from hmmc.text.counts import Field, Keys, pack, unpack
from hmmc.text.segmenter.encoding import EDGE
from hmmc.text.segmenter.ngrams import CODE, UNKNOWN, WIDE_REACH, Ngrams, NgramScores, Rows
from hmmc.text.tables import build_table, distinct_rows, table_entries

SYMBOL = Field(LAYOUT["symbol_bits"])
UNITS_PER_NAT = LAYOUT["units_per_nat"]

_RESERVED = np.array([EDGE, UNKNOWN, UNKNOWN + 1], np.uint32)  # the last is unknown punctuation
_MAX_SCORE = 32767 // 8  # so that no sum of a step's eight rows leaves 16 bits
_CACHE_LINE = 64
_PLAIN, _NUMERAL, _PUNCTUATION, _LETTER = range(4)  # a character's shape
_NUMERALS = "0〇○零一二两兩三四五六七八九十百千万萬亿億"
# In nats: the cost of gluing unknown punctuation to a neighbour, and the worth of a listed word.
_GLUE_PENALTY = 12.0
_EVIDENCE = 3.0  # any more, and a large general list lowers F1 on held-out text
# For each hint in work.pxd: the latest boundaries that it favours, 1 for a cut, and by how much.
_HINTS = [("101", 1), ("1001", 1.5), ("1000", 1), ("0000", 0.5), ("0001", 1)]


def pack_scores(scores: NgramScores) -> tuple[dict[str, Any], dict[str, Any]]:
    """The settings and arrays of a model file."""
    unigrams, *longer = scores.tables
    n_edges = unigrams.rows.shape[2]
    alphabet = alphabet_of([table.keys for table in scores.tables])
    blocks = [np.zeros((LAYOUT["n_zero_rows"], n_edges), np.int16), _hint_rows(n_edges)]
    if scores.shapes is not None:
        blocks.append(_quantise(scores.shapes))
    first_rows = []
    for rows in [_unigram_rows(unigrams, alphabet), *(table.rows for table in longer)]:
        reach = rows.shape[1]
        distinct, numbers = distinct_rows(_quantise(rows).reshape(-1, reach * n_edges))
        # With an even start, no bigram's pair of rows lies across two cache lines.
        blocks.append(blocks[0][: sum(map(len, blocks)) % 2])
        offset = sum(map(len, blocks))
        first_rows.append(np.where(numbers > 0, offset + (numbers - 1) * reach, 0))
        blocks.append(distinct[1:].reshape(-1, n_edges))
    # The decoder allows any n-gram the longest reach.
    blocks.append(blocks[0][1:])
    arrays = index_arrays(alphabet, [table.keys for table in longer], first_rows)
    settings = {"n_tables": len(longer), "wide": scores.shapes is not None}
    return settings, {**arrays, "rows": _aligned(np.concatenate(blocks))}


def read_scores(file: ModelFile) -> NgramScores:
    rows = read_rows(file).astype(np.float32) / np.float32(UNITS_PER_NAT)
    wide = file.settings["wide"]
    tables = [
        Ngrams(keys, rows[firsts[:, None] + np.arange(reach if wide else 1)])
        for (keys, firsts), reach in zip(stored_ngrams(file), WIDE_REACH, strict=False)
    ]
    start = LAYOUT["shape_rows"]
    return NgramScores(tables, rows[start : start + LAYOUT["n_shapes"]] if wide else None)


def stored_ngrams(file: ModelFile) -> list[tuple[Keys, NDArray[Any]]]:
    """The keys of each table, and their first rows."""
    codes = np.concatenate([_RESERVED, file.array("alphabet")]).astype(np.uint64)
    is_stored = codes <= UNKNOWN
    entries = [(codes[is_stored], np.asarray(file.array("unigrams"))[is_stored])]
    with file.checking():
        for n in range(2, file.settings["n_tables"] + 2):
            keys, firsts = table_entries(file.array(f"{n}grams.slots"), LAYOUT["row_bits"])
            columns = [codes[column] for column in unpack(keys, [SYMBOL] * n)]
            entries.append((pack(columns, [CODE] * n), firsts))
    return entries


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
    shapes = np.array([_PUNCTUATION, _PLAIN, _PUNCTUATION, *map(_shape, alphabet.tolist())])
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


def _aligned(rows: NDArray[np.int16]) -> NDArray[np.int16]:
    """A copy that starts a cache line, as it would in a file, so that no row lies across two."""
    memory = np.empty(rows.nbytes + _CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % _CACHE_LINE
    copy = memory[start : start + rows.nbytes].view(np.int16).reshape(rows.shape)
    copy[:] = rows
    return copy


def _shape(code: int) -> int:
    if chr(code) in _NUMERALS:
        return _NUMERAL
    return _LETTER if chr(code) == "a" else _PUNCTUATION if class_of(code) else _PLAIN


def _unigram_rows(unigrams: Ngrams, alphabet: NDArray[np.uint32]) -> Rows:
    rows = unigrams.rows[unigram_places(unigrams.keys, alphabet)]
    edges = np.arange(rows.shape[2])
    rows[len(_RESERVED) - 1, 0] -= _GLUE_PENALTY * (2 - (edges & 1) - (edges >> 1 & 1))
    return rows


def _quantise(rows: NDArray[Any]) -> NDArray[np.int16]:
    scaled = rows * np.float32(UNITS_PER_NAT)
    np.rint(scaled.clip(-_MAX_SCORE, _MAX_SCORE, out=scaled), out=scaled)
    return np.asarray(scaled, np.int16)


def _hint_rows(n_edges: int) -> NDArray[np.int16]:
    edges = np.arange(n_edges)
    favoured = [worth * (edges % 2 ** len(bits) == int(bits, 2)) for bits, worth in _HINTS]
    hints = np.arange(1 << len(_HINTS))[:, None] >> np.arange(len(_HINTS)) & 1
    return _quantise(_EVIDENCE * hints @ np.array(favoured))
