"""Flattens a dict of features, as in sklearn-crfsuite."""

from collections.abc import Mapping, Set

from hmmc.errors import InputError, InputTypeError

cdef double LARGEST_VALUE = 1e9


def features_of(features):
    """(name, value) pairs. Text names a feature, a number weighs one, and dicts nest."""
    cdef list pairs = []
    for key, value in features.items():
        name = f"{key}"
        if isinstance(value, str):
            pairs.append((f"{name}:{value}", 1.0))
        elif isinstance(value, (int, float)):
            add_number(pairs, name, value)
        elif isinstance(value, Mapping):
            pairs += [(f"{name}:{inner}", weight) for inner, weight in features_of(value)]
        elif isinstance(value, (list, tuple, Set)) and all([isinstance(v, str) for v in value]):
            pairs += [(f"{name}:{item}", 1.0) for item in sorted(value)]
        elif hasattr(value, "__float__") and not getattr(value, "shape", None):
            add_number(pairs, name, value)
        else:
            raise InputTypeError(
                f"the feature {name!r} must be a str, a number, a dict or a list of str, "
                f"not {value!r:.60}"
            )
    return tuple(pairs)


cdef int add_number(list pairs, name, value) except -1:
    if not abs(value) <= LARGEST_VALUE:
        raise InputError(f"the feature {name!r} must lie within ±1e9, not {value!r}")
    if value:
        pairs.append((name, float(value)))
    return 0
