"""Packs scores into the arrays that tables.pxd describes, and unpacks them again."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hmmc._native.tagging.atoms import ATOMS, fill_atoms
from hmmc.storage import ModelFile
from hmmc.text.counts import Floats, Keys, low_bits, runs, tally
from hmmc.text.tables import build_table, table_entries
from hmmc.text.tagger.states import STATE_BITS
from hmmc.text.tagger.templates import is_state, parse_template, template_name

ROW_BITS, CELL_BITS = 24, 16
UNITS_PER_NAT = 512
KNOWN, FREQUENT = 1, 2
_LAST_ENTRY = 0x8000
_N_SAMPLES = 200

Columns = Mapping[str, NDArray[Any]]  # by term, such as "symbol[-1]": atoms or states


class Rows(NamedTuple):
    """Scores for single states, one an item. Those with the same key and state add up."""

    keys: Keys  # as the table holds them, without the low ROW_BITS
    states: NDArray[Any]
    scores: NDArray[Any]
    counts: NDArray[Any]  # how often a CRF met the key in training, roughly; only compress asks

    def where(self, chosen: NDArray[Any]) -> "Rows":
        return Rows(*(column[chosen] for column in self))

    @classmethod
    def joined(cls, parts: Iterable["Rows"]) -> "Rows":
        empty = Rows(np.zeros(0, np.uint64), np.zeros(0, np.intp), np.zeros(0), np.zeros(0))
        return cls(*map(np.concatenate, zip(empty, *parts, strict=True)))


class Scores:
    """Gathers scores under the templates that their columns spell."""

    def __init__(self, n_states: int) -> None:
        self.transitions = np.zeros((n_states, n_states))
        self.templates: dict[str, None] = {}
        self._rows: list[Rows] = []
        self._cell_keys, self._cell_scores = [np.zeros(0, np.uint64)], [np.zeros(0)]

    def add(self, columns: Columns, scores: Floats) -> None:
        """No two items of one call may agree in every column."""
        name = template_name(columns)
        if name == "tag[-1]":
            self.transitions[columns["tag[-1]"]] += scores[:, None]
        elif name == "tag[-1] tag[0]":
            self.transitions[columns["tag[-1]"], columns["tag[0]"]] += scores
        elif len(scores):
            self._add_keyed(name, columns, scores)

    def arrays(self) -> dict[str, Any]:
        cells = tally(np.concatenate(self._cell_keys), np.concatenate(self._cell_scores))
        return {
            "transitions": self.transitions.astype(np.float32),
            **pack_rows(Rows.joined(self._rows)),
            **build_table("cells", cells.keys, _units(cells.counts).view(np.uint16), CELL_BITS),
        }

    def _add_keyed(self, name: str, columns: Columns, scores: Floats) -> None:
        self.templates[name] = None
        template = parse_template(name)
        keys, states = (
            np.full(len(scores), template.seed, np.uint64),
            np.zeros(len(scores), np.intp),
        )
        for term in name.split():
            if is_state(term):
                states = states << STATE_BITS | columns[term]
            else:
                keys = chain(keys, columns[term])
        if template.tag_offsets == (0,):
            self._rows.append(Rows(keys >> np.uint64(ROW_BITS), states, scores, 0 * scores))
        else:
            self._cell_keys.append(chain(keys, states.astype(np.uint64)) >> np.uint64(CELL_BITS))
            self._cell_scores.append(scores)


def chain(keys: Keys, atoms: Keys) -> Keys:
    """The `chain` of atoms.pxd."""
    return (keys + atoms) * np.uint64(0x9E3779B97F4A7C15)


def atoms_of(tokens: list[Any], n_fields: int) -> Keys:
    atoms = np.zeros((len(tokens), len(ATOMS) + n_fields - 1), np.uint64)
    fill_atoms(tokens, n_fields, atoms)
    return atoms


def pack_values(name: str, hashes: Sequence[int] | Keys = (), values: Any = ()) -> dict[str, Any]:
    """The table `tokens` or `lexicon`. Of two values for one key, the first counts."""
    shortened = np.asarray(hashes, np.uint64) >> np.uint64(ROW_BITS)
    keys, firsts = np.unique(shortened, return_index=True)
    return build_table(name, keys, np.asarray(values, np.int64)[firsts], ROW_BITS)


def pack_samples(tokens: Sequence[Any], counts: Any) -> dict[str, bytes]:
    """The commonest tokens as text, for `inspect`, as the tables hold only hashes."""
    commonest = np.argsort(-np.asarray(counts), kind="stable")[:_N_SAMPLES]
    samples = [tokens[i] for i in commonest if counts[i] and len(str(tokens[i])) < 50]
    return {"samples": json.dumps(samples, separators=(",", ":")).encode()}


def unpack_samples(file: ModelFile) -> list[Any]:
    with file.checking():
        samples = json.loads(bytes(file.array("samples")))
        return [sample if isinstance(sample, str) else tuple(sample) for sample in samples]


def pack_known(tokens: list[Any], n_fields: int, older: ModelFile | None = None) -> dict[str, Any]:
    """A CRF's table `tokens`, with those of an older model. Dicts have none."""
    hashes = atoms_of(tokens if n_fields else [], max(n_fields, 1))[:, 0]
    if older is not None:
        keys, _ = table_entries(older.array("tokens.slots"), ROW_BITS)
        hashes = np.append(hashes, keys << np.uint64(ROW_BITS))
    return pack_values("tokens", hashes, np.full(len(hashes), KNOWN))


def pack_rows(rows: Rows) -> dict[str, Any]:
    places = rows.keys << np.uint64(STATE_BITS) | rows.states.astype(np.uint64)
    counts = tally(places, rows.counts.astype(np.float64)).counts if rows.counts.any() else 0
    places, scores = tally(places, rows.scores.astype(np.float64))
    count_classes = np.rint(np.log2(np.clip(counts, 1, 1 << 15))).astype(np.uint64)
    entries = _units(scores).view(np.uint16).astype(np.uint64) << np.uint64(16)
    is_kept = entries != 0
    entries |= count_classes << np.uint64(STATE_BITS) | low_bits(places, STATE_BITS)
    places, entries = places[is_kept], entries[is_kept]
    keys = places >> np.uint64(STATE_BITS)
    starts, lengths = runs(keys)
    entries[starts + lengths - 1] |= np.uint64(_LAST_ENTRY)

    # Equal rows are stored once. Offset 0 holds an empty row, which is what an absent key finds.
    mixed = chain(entries, entries << np.uint64(32))
    hashes = np.add.reduceat(chain(mixed ^ mixed >> np.uint64(29), mixed >> np.uint64(47)), starts)
    _, firsts, twins = np.unique(hashes, return_index=True, return_inverse=True)
    is_stored = np.zeros(len(starts), bool)
    is_stored[firsts] = True
    offsets = 1 + np.cumsum(lengths * is_stored) - lengths
    stored = np.insert(entries[np.repeat(is_stored, lengths)].astype(np.uint32), 0, _LAST_ENTRY)
    return {
        "entries": stored,
        **build_table("rows", keys[starts], offsets[firsts][twins], ROW_BITS),
    }


def unpack_rows(file: ModelFile) -> Rows:
    keys, offsets = table_entries(file.array("rows.slots"), ROW_BITS)
    entries = np.asarray(file.array("entries"))
    keys, offsets = keys[offsets < len(entries)], offsets[offsets < len(entries)]
    ends = np.flatnonzero(entries & _LAST_ENTRY) + 1
    lengths = ends[np.searchsorted(ends, offsets, "right")] - offsets
    found = entries[
        np.arange(lengths.sum()) + np.repeat(offsets + lengths - lengths.cumsum(), lengths)
    ]
    count_classes, states = np.divmod((found % _LAST_ENTRY).astype(np.intp), 1 << STATE_BITS)
    scores = (found >> 16).astype(np.int16) / UNITS_PER_NAT
    return Rows(np.repeat(keys, lengths), states, scores, 2.0**count_classes)


def _units(scores: Floats) -> NDArray[np.int16]:
    units: NDArray[np.int16] = np.rint(scores * UNITS_PER_NAT).clip(-32767, 32767).astype(np.int16)
    return units
