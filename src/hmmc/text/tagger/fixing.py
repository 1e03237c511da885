"""Turns the tags that a caller fixes into the states that each token may take."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from math import inf
from typing import Any

from hmmc.errors import InputError, InputTypeError

Fixed = Mapping[int, str | None] | Sequence[str | None]


class Fixer:
    """A set of states is an integer with a byte for each, which is how the search reads it."""

    def __init__(self, state_tags: Sequence[str], transitions: Sequence[float]) -> None:
        self._n_states = len(state_tags)
        self._transitions = transitions
        self._any_state = _as_set(map(bool, state_tags))
        self._states_of = dict.fromkeys(state_tags[1:], 0)
        for state, tag in enumerate(state_tags[1:], 1):
            self._states_of[tag] |= 1 << 8 * state

    def allowed(self, fixed: Fixed | None, n_tokens: int) -> bytes | None:
        """For each token, the states from which the fixed tags after it can all be reached."""
        tags = self.by_position(fixed, n_tokens)
        if not tags:
            return None
        rows, following = [], 1  # the boundary
        leading_to: dict[int, int] = {}
        for position in reversed(range(n_tokens)):
            if following not in leading_to:
                leading_to[following] = self._leading_to(following)
            wanted = self._states_of[tags[position]] if position in tags else self._any_state
            following = leading_to[following] & wanted
            if not following or (position == 0 and not following & self._successors[0]):
                blamed = min((place for place in tags if place >= position), default=max(tags))
                raise InputError(
                    f"no legal sequence of tags has the fixed tags: {tags[blamed]!r} at index "
                    f"{blamed} does not fit with the others or with the ends of the sentence"
                )
            rows.append(following.to_bytes(self._n_states, "little"))
        return b"".join(reversed(rows))

    @cached_property
    def _successors(self) -> list[int]:
        starts = range(0, len(self._transitions), self._n_states)
        rows = (self._transitions[start : start + self._n_states] for start in starts)
        return [_as_set(score > -inf for score in row) for row in rows]

    def _leading_to(self, states: int) -> int:
        return _as_set(bool(successors & states) for successors in self._successors)

    def by_position(self, fixed: Any, n_tokens: int) -> dict[int, str]:
        if fixed is None:
            return {}
        if not isinstance(fixed, Mapping | list | tuple):
            raise InputTypeError(
                "fixed is a dict from index to tag, or a list with a tag or None for each token, "
                f"not a {type(fixed).__name__}"
            )
        if not isinstance(fixed, Mapping):
            if len(fixed) != n_tokens:
                raise InputError(f"fixed has {len(fixed)} items for {n_tokens} tokens")
            fixed = dict(enumerate(fixed))
        tags: dict[int, str] = {}
        for index, tag in fixed.items():
            if not hasattr(index, "__index__") or not -n_tokens <= index < n_tokens:
                raise InputError(f"fixed has the index {index!r}, and there are {n_tokens} tokens")
            if tag is None:
                continue
            if not isinstance(tag, str) or tag not in self._states_of:
                raise InputError(
                    f"cannot fix the tag {tag!r} at index {index}: it is not in `tags`"
                )
            if tags.setdefault(int(index) % n_tokens, tag) != tag:
                raise InputError(f"fixed gives the token at index {index} two tags")
        return tags


def _as_set(is_member: Iterable[bool]) -> int:
    return int.from_bytes(bytes(is_member), "little")
