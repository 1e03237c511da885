"""Turns arguments into the arrays that the kernels read, and finds the value that they refused."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hmmc._native.kernels import cpu, driver
from hmmc.errors import InputError, InputTypeError

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Numbers = NDArray[Any]

FLOAT64, FLOAT32, INT64, INT32 = map(np.dtype, ["float64", "float32", "int64", "int32"])
SCORE_LIMIT = 1e200


def log(probabilities: ArrayLike) -> Floats:
    """The logarithm, with no warning for zeros."""
    with np.errstate(divide="ignore"):
        logs: Floats = np.log(np.asarray(probabilities, FLOAT64))
    return logs


def log_softmax(log_weights: Floats) -> Floats:
    """Log probabilities along the last axis. A float64 C array is overwritten with them."""
    logs = np.require(log_weights, FLOAT64, ["C", "ALIGNED", "WRITEABLE"])
    driver.log_softmax(cpu.table, logs.reshape(-1, logs.shape[-1]))
    return logs


def as_numbers(name: str, values: ArrayLike, types: tuple[np.dtype[Any], ...]) -> Numbers:
    """An aligned C array of one of `types`, or else of float64. Only if need be is it a copy."""
    if type(values) is np.ndarray and values.dtype in types and values.flags.carray:
        return values
    if isinstance(values, np.ma.MaskedArray) and np.ma.getmaskarray(values).any():
        raise InputTypeError(f"{name} has masked values: fill them in, with NaN where missing")
    try:
        array = np.asarray(values)
        if array.dtype.kind not in "biufO":
            raise TypeError(f"it has dtype {array.dtype}")
        dtype = array.dtype if array.dtype in types else FLOAT64
        return np.require(array, dtype, ["C", "ALIGNED"])
    except (TypeError, ValueError, OverflowError) as error:
        raise InputTypeError(f"{name} must be an array of real numbers: {error}") from None


def as_floats(name: str, values: ArrayLike) -> Floats:
    return as_numbers(name, values, (FLOAT64,))


def as_integers(name: str, values: ArrayLike, size: int | None = None) -> Integers:
    """A flat array of whole numbers."""
    array = as_numbers(name, values, (INT64, INT32))
    if array.ndim != 1 or size not in (None, len(array)):
        expected = "be a flat sequence" if size is None else f"have shape ({size},)"
        raise InputError(f"{name} must {expected}, but has shape {array.shape}")
    if array.dtype == FLOAT64:
        whole = (np.floor(array) == array) & (np.abs(array) < 2.0**63)
        require(whole, name, array, "it must be a whole number")
    return array.astype(INT64, copy=False)


def require(valid: NDArray[np.bool_], name: str, array: Numbers, rule: str) -> None:
    """Name the first value that is not valid, if any."""
    if not valid.all():
        place = np.unravel_index(np.argmin(valid), valid.shape)
        index = f"[{', '.join(map(str, place))}]" if place else ""
        raise InputError(f"{name}{index} is {array[place]}, but {rule}")


def require_shape(name: str, array: Numbers, shape: tuple[int, ...]) -> None:
    if array.shape != shape:
        raise InputError(f"{name} must have shape {shape}, not {array.shape}")


def check_scores(name: str, scores: Numbers) -> None:
    valid = scores < np.float64(SCORE_LIMIT)
    require(valid, name, scores, f"a log score must be -inf or a number under {SCORE_LIMIT}")


def offsets(lengths: ArrayLike | None, n_steps: int) -> Integers:
    """The first step of each sequence, then the number of steps. No `lengths` means one."""
    array = as_integers("lengths", [n_steps] if lengths is None else lengths)
    require(array >= 0, "lengths", array, "a length cannot be negative")
    if array.max(initial=0) > n_steps or array.sum() != n_steps:
        raise InputError(f"lengths sum to {sum(array.tolist())}, but there are {n_steps} steps")
    return np.concatenate([[0], array.cumsum()])
