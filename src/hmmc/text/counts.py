"""Raw counts of events. They add up, which is all that updating, merging and a cluster need."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hmmc.errors import InputError
from hmmc.storage import ModelFile, pack_strings

Keys = NDArray[np.uint64]
Floats = NDArray[np.float64]


class Field(NamedTuple):
    """A part of a packed event: a position in a vocabulary or, without one, a plain number."""

    bits: int
    vocabulary: str | None = None


Layout = Sequence[Field]  # most significant first, 64 bits at most


class Events(NamedTuple):
    keys: Keys  # ascending and distinct
    counts: Floats


def pack(columns: Sequence[ArrayLike], layout: Layout) -> Keys:
    keys = np.zeros(np.broadcast_shapes(*map(np.shape, columns)), np.uint64)
    for column, field in zip(columns, layout, strict=True):
        keys <<= np.uint64(field.bits)
        keys |= np.asarray(column).astype(np.uint64, copy=False)
    return keys


def unpack(keys: Keys, layout: Layout) -> list[NDArray[np.int64]]:
    columns = []
    for field in reversed(layout):
        columns.append(low_bits(keys, field.bits).view(np.int64))
        keys = keys >> np.uint64(field.bits)
    return columns[::-1]


def low_bits(keys: Keys, n_bits: int) -> Keys:
    return keys & np.uint64((1 << n_bits) - 1)


def runs(ordered: NDArray[Any]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Where each run of equal values starts, and its length."""
    is_start = np.ones(len(ordered), bool)
    is_start[1:] = ordered[1:] != ordered[:-1]
    starts = np.flatnonzero(is_start)
    return starts, np.diff(starts, append=len(ordered))


def tally(keys: Keys, weights: Floats | None = None) -> Events:
    if weights is None:
        ordered = np.sort(keys)
        starts, lengths = runs(ordered)
        return Events(ordered[starts], lengths.astype(np.float64))
    # A stable sort merges already ordered parts in linear time.
    order = np.argsort(keys, kind="stable")
    starts, _ = runs(keys[order])
    return Events(keys[order[starts]], np.add.reduceat(weights[order], starts))


def renumber(keys: Keys, layout: Layout, numbers: Mapping[str, NDArray[Any]]) -> Keys:
    """The keys with each position in a named vocabulary replaced by numbers[name][position]."""
    columns = [
        numbers[name][column] if name is not None and name in numbers else column
        for column, (_, name) in zip(unpack(keys, layout), layout, strict=True)
    ]
    return pack(columns, layout)


class Counts:
    """Tables of events over sorted vocabularies, so that the corpus's order leaves no trace."""

    def __init__(
        self,
        vocabularies: Mapping[str, list[str]],
        layouts: Mapping[str, Layout],
        tables: Mapping[str, Events],
        heaviest: float = 1.0,
    ) -> None:
        _check_sizes(vocabularies, layouts)
        self.vocabularies = vocabularies
        self.layouts = layouts
        self.tables = tables
        self.heaviest = heaviest  # the greatest weight of any corpus that was counted

    @classmethod
    def collect(
        cls,
        vocabularies: Mapping[str, list[str]],
        layouts: Mapping[str, Layout],
        keys: Mapping[str, Keys],
        weights: Floats | None = None,
    ) -> Counts:
        """Count `keys`, whose fields point into vocabularies that are in any order."""
        _check_sizes(vocabularies, layouts)
        ordered = {name: sorted(entries) for name, entries in vocabularies.items()}
        moves = _moves(vocabularies, ordered)
        tables = {name: tally(_moved(keys[name], layouts[name], moves), weights) for name in keys}
        return cls(ordered, layouts, tables)

    @classmethod
    def read(cls, file: ModelFile, layouts: Mapping[str, Layout]) -> Counts:
        names = [key.split(".")[-1] for key in file if key.startswith("counts.vocabulary.")]
        vocabularies = {name: file.strings(f"counts.vocabulary.{name}") for name in names}
        tables = {
            name: Events(
                np.asarray(file.array(f"counts.{name}.keys"), np.uint64),
                np.asarray(file.array(f"counts.{name}.counts"), np.float64),
            )
            for name in layouts
        }
        with file.checking():
            (heaviest,) = file.array("counts.heaviest") if "counts.heaviest" in file else [1.0]
            if not 0 < heaviest <= 1:
                raise ValueError("its weights are impossible")
            for name, events in tables.items():
                _check_events(events, layouts[name], vocabularies)
        return cls(vocabularies, layouts, tables, heaviest)

    def arrays(self) -> dict[str, Any]:
        arrays: dict[str, Any] = {
            f"counts.vocabulary.{name}": pack_strings(entries)
            for name, entries in self.vocabularies.items()
        }
        for name, events in self.tables.items():
            arrays |= {f"counts.{name}.keys": events.keys, f"counts.{name}.counts": events.counts}
        if self.heaviest < 1:
            arrays["counts.heaviest"] = np.array([self.heaviest])
        return arrays

    def whole(self) -> Counts:
        """Scaled up if every corpus was light, as smoothing takes 1 for a single sighting."""
        return self * (1 / self.heaviest) if self.heaviest < 1 else self

    def __mul__(self, weight: float) -> Counts:
        tables = {
            name: Events(keys, counts * weight) for name, (keys, counts) in self.tables.items()
        }
        return Counts(self.vocabularies, self.layouts, tables, self.heaviest * weight)

    def __add__(self, other: Counts) -> Counts:
        union = {
            name: list(dict.fromkeys(sorted(entries + other.vocabularies[name])))
            for name, entries in self.vocabularies.items()
        }
        _check_sizes(union, self.layouts)
        parts = [(part.tables, _moves(part.vocabularies, union)) for part in (self, other)]
        tables = {
            name: tally(
                np.concatenate([_moved(part[name].keys, layout, moves) for part, moves in parts]),
                np.concatenate([part[name].counts for part, _ in parts]),
            )
            for name, layout in self.layouts.items()
        }
        return Counts(union, self.layouts, tables, max(self.heaviest, other.heaviest))


def _moves(
    old: Mapping[str, list[str]], new: Mapping[str, list[str]]
) -> dict[str, NDArray[np.uint64]]:
    """The new position of each entry, for the vocabularies that change."""
    moves = {}
    for name, entries in old.items():
        if entries != new[name]:
            position = dict(zip(new[name], range(len(new[name])), strict=True))
            moves[name] = np.fromiter(map(position.__getitem__, entries), np.uint64, len(entries))
    return moves


def _moved(keys: Keys, layout: Layout, moves: Mapping[str, NDArray[np.uint64]]) -> Keys:
    affected = any(field.vocabulary in moves for field in layout)
    return renumber(keys, layout, moves) if affected else keys


def _check_sizes(vocabularies: Mapping[str, list[str]], layouts: Mapping[str, Layout]) -> None:
    for bits, name in (field for layout in layouts.values() for field in layout):
        if name and len(vocabularies[name]) > 1 << bits:
            raise InputError(f"the corpus has more than {1 << bits:,} distinct {name}, the limit")


def _check_events(events: Events, layout: Layout, vocabularies: Mapping[str, list[str]]) -> None:
    keys, counts = events
    sound: Any = len(keys) == len(counts) and np.all((counts > 0) & (counts < np.inf))
    for column, (_, name) in zip(unpack(keys, layout), layout, strict=True):
        sound = sound and (name is None or np.all(column < len(vocabularies[name])))
    if not sound or np.any(keys[1:] <= keys[:-1]):
        raise ValueError("its counts are impossible")
