"""The states of a model, and which may follow which.

A state is a role and a tag in one string, such as `SB-PER`. The role is the token's place in its
span: Begin, Inside, End or Single. It lets a model tell the last word of a name from the others
in any scheme, and each state still stands for one tag of the user's.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hmmc.errors import InputError
from hmmc.text.schemes import Scheme, recognise_moves, split_tag
from hmmc.text.tagger.opening import Pruning
from hmmc.text.tagger.tokens import Sentence

Numbers = NDArray[np.intp]

BOUNDARY = ""
STATE_BITS = 11
_ROLES = "SBEI"  # by 2 * (continues the previous token) + (is continued by the next)
_EXAMPLE_OF_ROLE = {"S": (1, 0), "B": (3, 0), "I": (3, 1), "E": (3, 2)}  # span length, place
_OUTSIDE = frozenset({"SO", "So"})
_BIO = Scheme("BIO")
_LITTLE_SURPRISE = 1.2  # nats a move; parts of speech have about 2


class States(NamedTuple):
    names: list[str]  # the boundary comes first
    scheme: Scheme | None
    has_roles: bool
    is_predictable: bool = False  # a state says much about the next, as in long runs of one tag

    @classmethod
    def fitting(cls, observed: Sequence[str], moves: NDArray[Any], has_roles: bool) -> "States":
        """The states for a corpus, given how often each observed state follows each other."""
        tags = [name[1:] or None for name in observed]
        scheme = None
        if _mark_spans(filter(None, tags)):
            counts: Counter[Any] = Counter()
            for before, after in zip(*np.nonzero(moves), strict=True):
                counts[tags[before], tags[after]] += moves[before, after]
            scheme = recognise_moves(counts)
        _check_tags(tags, moves.sum(axis=0))
        seen = np.nonzero(moves)
        surprises = np.log(moves.sum(axis=1)[seen[0]] / moves[seen])
        is_predictable = bool(np.average(surprises, weights=moves[seen]) < _LITTLE_SURPRISE)
        empty = cls([BOUNDARY], scheme, has_roles and scheme is not None, is_predictable)
        return empty.including(observed)

    def including(self, observed: Sequence[str]) -> "States":
        """These states, and after them those of any new tags."""
        tags = {name[1:] for name in observed if name}
        if self.scheme is None:
            needed = {"S" + tag for tag in tags}
        else:
            # All roles of each label, even unseen, so that a legal answer always exists.
            labels = {label for prefix, label in map(split_tag, tags) if prefix != "O"}
            needed = {state for label in labels for state in self._states_of_label(label)}
            if _OUTSIDE.isdisjoint(self.names):
                needed.update(sorted(_OUTSIDE.intersection(observed))[:1])
        names = self.names + sorted(needed.difference(self.names))
        if len(names) > 1 << STATE_BITS:
            raise InputError(
                f"the tags need {len(names) - 1:,} states, and the limit is "
                f"{(1 << STATE_BITS) - 1:,}; each kind of span takes four"
            )
        return self._replace(names=names)

    def numbers(self, observed: Iterable[str]) -> Numbers:
        """The number of each state. An ill-formed tag counts as what its role calls for."""
        number = {name: i for i, name in enumerate(self.names)}
        return np.array([number[self._mended(name, number)] for name in observed], np.intp)

    def legal_moves(self) -> NDArray[np.bool_]:
        if self.scheme is None:
            return np.ones((len(self.names), len(self.names)), bool)
        tags = [name[1:] or None for name in self.names]
        allows = self.scheme.allows
        legal = np.array([[allows(before, after) for after in tags] for before in tags])
        if self.has_roles:
            joined = np.array([[_continues(before, after) for after in tags] for before in tags])
            roles = np.array([name[:1] for name in self.names])
            legal &= joined == np.isin(roles, ["B", "I"])[:, None]
            legal &= joined == np.isin(roles, ["I", "E"])
        return legal

    def settings(self) -> dict[str, Any]:
        return {"states": self.names, "scheme": self.scheme}

    def pruning(self, is_crf: bool) -> Pruning:
        """Where moves outweigh tokens, a path that has just paid for a rare one must be kept."""
        if self.scheme:
            return Pruning(12, 18, max_nodes=64) if is_crf else Pruning(8, 16, max_nodes=16)
        if self.is_predictable:
            return Pruning(24, 24, max_nodes=64)
        return Pruning(4, 4, max_nodes=64) if is_crf else Pruning(5, 6.5, max_nodes=64)

    def _in_role(self, role: str, tag: str) -> str:
        return (role if self.has_roles else "S") + tag

    def _states_of_label(self, label: str) -> set[str]:
        assert self.scheme
        states = set()
        for role, (length, place) in _EXAMPLE_OF_ROLE.items():
            # Two spans, as IOB1 marks one differently straight after another.
            tags = self.scheme.tags([(label, 0, length), (label, length, 2 * length)], 2 * length)
            states |= {self._in_role(role, tag) for tag in tags[place::length]}
        return states

    def _mended(self, name: str, known: dict[str, int]) -> str:
        if name == BOUNDARY:
            return name
        role, tag = name[0], name[1:]
        if self.scheme is None or self._in_role(role, tag) in known:
            return self._in_role(role, tag)
        prefix, label = split_tag(tag)
        if prefix == "O":
            return min(_OUTSIDE.intersection(known))
        length, place = _EXAMPLE_OF_ROLE[role]
        return self._in_role(role, self.scheme.tags([(label, 0, length)], length)[place])


def observed_states(sentences: Sequence[Sentence]) -> tuple[list[str], Numbers]:
    """Distinct states, and the state at each place of the text, as `number_items` lays it out."""
    tags, numbers = number_items([sentence.tags for sentence in sentences], BOUNDARY)
    joined = np.zeros(len(numbers) + 1, np.intp)
    if _mark_spans(tags[1:]):
        moves, move_numbers = np.unique(numbers[:-1] * len(tags) + numbers[1:], return_inverse=True)
        pairs = (divmod(move, len(tags)) for move in moves.tolist())
        joined[1:-1] = np.array([_continues(tags[i], tags[j]) for i, j in pairs])[move_numbers]
    codes = 4 * numbers + 2 * joined[:-1] + joined[1:]
    is_used = np.bincount(codes) > 0
    names = [_ROLES[code % 4] + tags[code // 4] for code in np.flatnonzero(is_used)[1:]]
    return [BOUNDARY, *names], (np.cumsum(is_used) - 1)[codes]


def number_items(rows: Sequence[Sequence[Any]], gap: Any) -> tuple[list[Any], Numbers]:
    """Distinct items, `gap` first, and each item's number, with a gap before and after each row."""
    numbers = _Numbering({gap: 0})
    lengths = np.fromiter(map(len, rows), np.intp, len(rows))
    flat = np.fromiter(map(numbers.__getitem__, chain.from_iterable(rows)), np.intp, lengths.sum())
    return list(numbers), np.insert(flat, np.append(0, np.cumsum(lengths)), 0)


class _Numbering(dict[Any, int]):
    def __missing__(self, item: Any) -> int:
        number = self[item] = len(self)
        return number


def _check_tags(tags: Sequence[str | None], counts: NDArray[Any]) -> None:
    """Refuse tags that are meant to mark spans, and could not be answered in kind."""
    labelled = {tag[0].upper() for tag in tags if tag and len(tag) > 1 and _mark_spans([tag])}
    if labelled == {"I", "E"}:
        raise InputError("the tags are in the scheme IOE; recode them as BIO or BIOES")
    is_odd = np.array([bool(tag and not _mark_spans([tag])) for tag in tags])
    if labelled & {"B", "I"} and is_odd.any() and 2 * counts[is_odd].sum() < counts[1:].sum():
        odd = tags[int(is_odd.argmax())]
        raise InputError(f"most tags mark spans, as O, B-PER and I-PER do, but {odd!r} does not")


def _mark_spans(tags: Iterable[str]) -> bool:
    with suppress(InputError):
        return all(map(split_tag, tags))
    return False


def _continues(before: str | None, after: str | None) -> bool:
    return _BIO.allows(before, after) and not _BIO.allows(None, after)
