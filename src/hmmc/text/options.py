"""Checks the training options that the segmenter and the tagger share."""

from __future__ import annotations

from collections.abc import Collection

from hmmc.errors import InputError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

METHODS = ("textbook", "hmm", "crf")
DEFAULT_ADDED_COUNT = 0.01


def training_settings(
    method: str, order: int | None, smoothing: str | None, **crf_only: object
) -> dict[str, Any]:
    """The options with their defaults filled in. One that the method would ignore is an error."""
    check_choice("method", method, METHODS)
    if order is None:
        order = 2 if method == "hmm" else 1
    check_choice("order", order, (1, 2))
    if method == "crf":
        refuse_options(method, smoothing=smoothing)
        return {"method": method, "order": int(order), **_crf_settings(**crf_only)}
    refuse_options(method, **crf_only)
    if smoothing is None:
        smoothing = "kneser-ney"
    added_count(smoothing)
    return {"method": method, "order": int(order), "smoothing": smoothing}


def _crf_settings(epochs: Any = None, seed: Any = None, **_: object) -> dict[str, int]:
    if seed is not None and (not hasattr(seed, "__index__") or seed < 0):
        raise InputError(f"seed must be a whole number from 0, not {seed!r}")
    if epochs is not None:
        check_positive("epochs", epochs, whole=True)
    given = {"epochs": epochs, "seed": seed}
    return {name: int(value) for name, value in given.items() if value is not None}


def added_count(smoothing: str) -> float | None:
    """The k of "add-k", "add-1" or "add-0.5", and None for the methods that discount."""
    if smoothing in ("kneser-ney", "good-turing"):
        return None
    if smoothing == "add-k":
        return DEFAULT_ADDED_COUNT
    if isinstance(smoothing, str) and smoothing.startswith("add-"):
        number = smoothing.removeprefix("add-")
        if number.replace(".", "", 1).isdecimal() and float(number):
            check_magnitude("the k of add-k", float(number))
            return float(number)
    raise InputError(
        "smoothing must be 'kneser-ney', 'good-turing', 'add-k', or a positive k as in 'add-1', "
        f"not {smoothing!r}"
    )


def check_choice(name: str, value: object, choices: Collection[object]) -> None:
    if value not in tuple(choices):
        raise InputError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")


def check_positive(name: str, value: Any, whole: bool = False) -> None:
    if not hasattr(value, "__index__" if whole else "__float__") or not 0 < value < float("inf"):
        kind = "integer" if whole else "number"
        raise InputError(f"{name} must be a positive {kind}, not {value!r}")


def check_magnitude(name: str, count: float) -> None:
    """Further from 1, a count would drown the others in rounding."""
    if not 1e-6 <= count <= 1e6:
        raise InputError(f"{name} must lie between 1e-6 and 1e6, not {count:g}")


def refuse_options(method: str, **options: object) -> None:
    for name, value in options.items():
        if value is not None:
            raise InputError(f"method={method!r} has no use for {name}; leave it out")
