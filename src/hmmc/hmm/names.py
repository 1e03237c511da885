"""Translates between the names of states or symbols and their numbers."""

from collections.abc import Mapping, Set
from itertools import repeat
from numbers import Number
from typing import Any

import numpy as np

from hmmc.engine.arrays import Integers, Numbers
from hmmc.errors import InputError, InputTypeError
from hmmc.hmm import checks

_UNLISTED = -2


class Names:
    """Distinct names, numbered in order. `setting` is the argument that gave them."""

    def __init__(self, setting: str, names: Any) -> None:
        self._setting = setting
        if isinstance(names, Set | Mapping):
            raise InputTypeError(f"{setting} must be a list in order, not a set or a dict")
        try:
            listed = list(names)
            self._codes = {name: code for code, name in enumerate(listed)}
        except TypeError:
            raise InputTypeError(f"{setting} must be a list of hashable names") from None
        for code, name in enumerate(listed):
            if self._codes[name] != code:
                raise InputError(f"{setting} holds {name!r} twice")
        self._numeric = any(isinstance(name, Number) for name in listed)
        self._names = _as_array(listed)

    def __len__(self) -> int:
        return len(self._names)

    def decode(self, codes: Integers) -> Numbers:
        return self._names[codes]

    def encode(self, what: str, values: Any, unknown: int | None = None) -> Integers:
        """The number of each name, and -1 for a missing one or for `unknown`.

        Where no name is a number, the names' own numbers are taken too.
        """
        items = _as_items(what, values)
        try:
            codes = np.fromiter(map(self._codes.get, items, repeat(_UNLISTED)), np.int64)
        except TypeError as error:
            raise InputTypeError(f"{what} must hold one name for each step: {error}") from None
        for step in np.flatnonzero(codes == _UNLISTED).tolist():
            codes[step] = self._unlisted(items[step], f"{what}[{step}]", unknown)
        return codes

    def _unlisted(self, item: Any, place: str, unknown: int | None) -> int:
        if checks.is_missing(item) or item == unknown:
            return -1
        if not self._numeric and item in range(len(self)):
            return int(item)
        raise InputError(f"{place} is {item!r}, which is not in {self._setting}")


def names_or_none(setting: str, names: Any) -> Names | None:
    return None if names is None else Names(setting, names)


def encode(
    what: str, values: Any, names: Names | None, limit: int, unknown: bool = False
) -> Integers:
    """Numbers below `limit` from names or numbers; -1 where missing, or given if `unknown`."""
    if names is not None:
        return names.encode(what, values, -1 if unknown else None)
    numbers = checks.column(what, checks.numbers(what, values))
    return checks.codes(what, numbers, -1 if unknown else 0, limit)


def _as_array(names: list[Any]) -> Numbers:
    """A plain array where that changes no name, and otherwise one of objects."""
    if all(np.isscalar(name) for name in names) and np.array(names).tolist() == names:
        return np.array(names)
    return np.fromiter(names, object)


def _as_items(what: str, values: Any) -> list[Any]:
    if isinstance(values, str):
        return list(values)
    if isinstance(values, list | tuple) and not (
        values and isinstance(values[0], list | np.ndarray)
    ):
        return list(values)
    array = values if isinstance(values, np.ndarray) else np.asarray(values, object)
    return checks.column(what, array).tolist()
