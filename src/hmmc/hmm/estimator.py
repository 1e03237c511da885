"""Settings in scikit-learn's manner, and compiling again whenever anything has changed."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from copy import copy
from functools import cache
from typing import Any, NamedTuple, Self

import numpy as np

from hmmc.errors import InputError
from hmmc.hmm import checks
from hmmc.hmm.composition import Compiled, Composition
from hmmc.hmm.monitor import ConvergenceMonitor
from hmmc.hmm.parts import Parameters

NAME_SETTINGS = ("state_names", "symbols", "input_names")


class _Cache(NamedTuple):
    compiled: Compiled
    live: list[Any]  # What a user can change in place.
    snapshots: list[Any]


class _Copy:
    """A snapshot of an array whose memory cannot be compared as it lies."""

    def __init__(self, array: Any) -> None:
        self._array = array.copy()

    def __eq__(self, other: Any) -> bool:
        return np.array_equal(self._array, other)


class Estimator(ABC):
    """Each constructor argument is an attribute, checked at first use; parameters end in `_`."""

    _cache: _Cache | None = None
    monitor_: ConvergenceMonitor

    def _store(self, arguments: Mapping[str, Any]) -> None:
        """Keep the constructor's arguments, given its `locals()`."""
        settings = {name: arguments[name] for name in arguments.keys() - {"self", "__class__"}}
        vars(self).update(settings)
        self.monitor_ = ConvergenceMonitor(settings["tol"], settings["n_iter"], settings["verbose"])

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The constructor's arguments."""
        return {name: vars(self).get(name) for name in _defaults(type(self))}

    def set_params(self, **settings: Any) -> Self:
        """Change some of the constructor's arguments."""
        for name in settings.keys() - _defaults(type(self)).keys():
            raise InputError(f"{type(self).__name__} has no setting {name!r}")
        for name, value in settings.items():
            setattr(self, name, value)
        return self

    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(name, value)
        vars(self).pop("_cache", None)
        if name in ("tol", "n_iter", "verbose") and "monitor_" in vars(self):
            setattr(self.monitor_, name, value)

    def __delattr__(self, name: str) -> None:
        super().__delattr__(name)
        vars(self).pop("_cache", None)

    def __getstate__(self) -> dict[str, Any]:
        state = {name: value for name, value in vars(self).copy().items() if name != "_cache"}
        # A shallow copy must not share the stopping rule or the history.
        monitor = state["monitor_"] = copy(self.monitor_)
        monitor.history = copy(monitor.history)
        return state

    def __repr__(self) -> str:
        defaults = _defaults(type(self))
        changed = [
            f"{name}={value!r}"
            for name, value in self.get_params().items()
            if repr(value) != repr(defaults[name])
        ]
        return f"{type(self).__name__}({', '.join(changed)})"

    def __sklearn_is_fitted__(self) -> bool:
        return self._compose().letters.keys() <= vars(self).keys()

    def __sklearn_tags__(self) -> Any:
        # Only scikit-learn calls this, so it is installed.
        from sklearn.utils import InputTags, Tags, TargetTags

        return Tags(None, TargetTags(required=False), input_tags=InputTags(allow_nan=True))

    @abstractmethod
    def _compose(self) -> Composition:
        """The parts that the settings describe."""

    def _parameters(self, names: Any) -> Parameters:
        """Those of the named parameters that are set, as float arrays. A list becomes one."""
        stored = vars(self)
        arrays = {name: checks.floats(name, stored[name]) for name in names if name in stored}
        stored.update(
            {name: arrays[name] for name in arrays if type(stored[name]) is not np.ndarray}
        )
        return arrays

    def _compiled(self) -> Compiled:
        cached = self._cache
        # A bytearray compares with an array's memory as it lies: no copy, and one call for all.
        if cached is None or cached.snapshots != cached.live:
            cached = vars(self)["_cache"] = self._compile()
        return cached.compiled

    def _compile(self) -> _Cache:
        parts = self._compose()
        arrays = self._parameters(parts.letters)
        require_parameters(parts.letters, arrays)
        stored = vars(self)
        names = [name for name in NAME_SETTINGS if isinstance(stored.get(name), list | np.ndarray)]
        live = [stored[name] for name in [*arrays, *names]]
        snapshots = list(map(_snapshot, live))
        copies = {name: array.copy() for name, array in arrays.items()}
        return _Cache(Compiled(parts, parts.check(copies)), live, snapshots)


def require_parameters(names: Iterable[str], parameters: Parameters) -> None:
    if absent := [name for name in names if name not in parameters]:
        raise InputError(f"the model lacks {', '.join(absent)}; set them, or call fit")


def _snapshot(values: Any) -> Any:
    """Something that equals `values` until they are changed in place."""
    if isinstance(values, list):
        return list(values)
    is_plain = values.dtype == np.float64 and values.flags.c_contiguous
    return bytearray(values.data) if is_plain else _Copy(values)


@cache
def _defaults(kind: type) -> dict[str, Any]:
    arguments = inspect.signature(kind).parameters.values()
    return {
        argument.name: argument.default
        for argument in arguments
        if argument.kind not in (argument.VAR_POSITIONAL, argument.VAR_KEYWORD)
    }
