"""Checks of settings, parameters and data, whose errors name the culprit and its place."""

from collections.abc import Sequence
from contextlib import suppress
from numbers import Integral, Real
from typing import Any

import numpy as np

from hmmc.engine.arrays import Floats, Integers, Numbers, require
from hmmc.errors import InputError, InputTypeError

# A name stands for an axis of any positive size.
Shape = tuple[int | str, ...]

_SUM_TOLERANCE = 1e-5
_MASKED = {np.ma.MaskedArray, type(np.ma.masked)}


def integer(name: str, value: object, least: int) -> int:
    if not isinstance(value, Integral) or isinstance(value, bool):
        raise InputTypeError(f"{name} must be an integer, not {value!r}")
    if int(value) < least:
        raise InputError(f"{name} must be at least {least}, not {value}")
    return int(value)


def number(name: str, value: object, least: float = -np.inf) -> float:
    if not isinstance(value, Real):
        raise InputTypeError(f"{name} must be a number, not {value!r}")
    if not float(value) >= least:
        raise InputError(f"{name} must be a number from {least} up, not {value}")
    return float(value)


def choice(name: str, value: Any, choices: Sequence[object]) -> None:
    if not np.isscalar(value) or value not in choices:
        raise InputError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")


def is_missing(item: Any) -> bool:
    # NaN differs from itself, and pandas' NA answers any comparison with NA.
    same = item == item
    return item is None or not (same is True or same is np.True_ or type(same) is np.ndarray)


def numbers(name: str, values: Any) -> Numbers:
    """An array of real numbers, NaN standing for None, pandas' NA and masked values."""
    if isinstance(values, np.ma.MaskedArray):
        values = np.where(np.ma.getmaskarray(values), np.nan, values.data)
    elif isinstance(values, list | tuple) and not _MASKED.isdisjoint(map(type, values)):
        values = [numbers(name, row) for row in values]
    try:
        array = np.asarray(values)
        if array.dtype == object:
            gaps = np.vectorize(is_missing, [bool])(array)
            array = np.where(gaps, np.nan, array).astype(np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{name} must be a regular array of numbers: {error}") from None
    if array.dtype.kind not in "biuf":
        raise InputTypeError(f"{name} must hold real numbers, not {array.dtype.name} values")
    return array


def floats(name: str, values: Any) -> Floats:
    return np.asarray(numbers(name, values), np.float64, order="C")


def features(name: str, values: Any) -> Numbers:
    """A row of numbers for each step. One dimension means one feature."""
    array = numbers(name, values)
    if array.ndim == 1:
        array = array[:, None]
    if array.ndim != 2 or not array.shape[1]:
        raise InputError(
            f"{name} must have shape (n_samples, n_features), not {array.shape}; "
            "concatenate several sequences and pass their `lengths`"
        )
    return array


def column(name: str, array: Numbers) -> Numbers:
    """One value for each step."""
    if array.ndim == 1:
        return array
    if array.shape[1:] != (1,):
        raise InputError(
            f"{name} must have shape (n_samples,) or (n_samples, 1), not {array.shape}"
        )
    return array[:, 0]


def codes(name: str, values: Numbers, least: int, limit: int) -> Integers:
    """Whole numbers from `least` to below `limit`, NaN becoming -1."""
    if values.dtype.kind == "i" and values.size and least <= values.min() <= values.max() < limit:
        return values.astype(np.int64, copy=False)
    gaps = np.isnan(values)
    sound = (values >= least) & (values < limit) & (values == np.floor(values))
    require(sound | gaps, name, values, f"it must be a whole number from {least} to {limit - 1}")
    return np.where(gaps, np.int64(-1), values).astype(np.int64)


def same_length(name: str, values: Numbers, n_steps: int) -> None:
    if len(values) != n_steps:
        raise InputError(f"{name} has {len(values)} entries for {n_steps} steps")


def finite(name: str, values: Floats, shape: Shape) -> Floats:
    fits = len(shape) == values.ndim and all(
        size > 0 if isinstance(wanted, str) else size == wanted
        for size, wanted in zip(values.shape, shape, strict=True)
    )
    if not fits:
        wanted = str(shape).replace("'", "")
        raise InputError(f"{name} must have shape {wanted}, not {values.shape}")
    require(np.isfinite(values), name, values, "it must be finite")
    return values


def non_negative(name: str, values: Floats, shape: Shape) -> Floats:
    require(finite(name, values, shape) >= 0, name, values, "it must not be negative")
    return values


def probabilities(name: str, values: Floats, shape: Shape) -> Floats:
    sums = non_negative(name, values, shape).sum(axis=-1)
    require(abs(sums - 1) <= _SUM_TOLERANCE, f"the sum of {name}", sums, "it must be 1")
    return values


def prior(name: str, value: object, shape: tuple[int, ...], signed: bool = False) -> Floats:
    """A prior for each entry: by broadcasting or, where that fails, along the earlier axes."""
    values = floats(name, value)
    (finite if signed else non_negative)(name, values, values.shape)
    for n_added in range(len(shape) + 1):
        with suppress(ValueError):
            return np.broadcast_to(values.reshape(values.shape + (1,) * n_added), shape)
    raise InputError(f"{name} has shape {values.shape}, which does not broadcast to {shape}")


def generator(random_state: object) -> np.random.Generator:
    """None draws its seed from NumPy's global state, so that `np.random.seed` governs it."""
    if isinstance(random_state, np.random.Generator):
        return random_state
    if isinstance(random_state, np.random.RandomState):
        return np.random.default_rng(list(random_state.bytes(16)))
    if random_state is None:
        return np.random.default_rng(list(np.random.bytes(16)))
    return np.random.default_rng(integer("random_state", random_state, 0))
