"""Checks tokens and tagged sentences, and brings them into the forms that compiled code reads.

A token is a str, a tuple of them, or a dict of features, which becomes a tuple of (name, value).
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from typing import Any

from hmmc._native.tagging.dicts import features_of
from hmmc.errors import InputError, InputTypeError

Token = str | Sequence[str] | Mapping[str, Any]

MAX_FIELDS = 16


class Sentence:
    """Checked tokens, and a tag for each."""

    __slots__ = ("n_fields", "tags", "tokens")

    def __init__(self, tokens: Sequence[Any], tags: Sequence[str], n_fields: int) -> None:
        self.tokens, self.tags, self.n_fields = tokens, tags, n_fields

    def __len__(self) -> int:
        return len(self.tags)


def tagged_sentences(corpus: Iterable[Any]) -> Iterator[Sentence]:
    """The sentences that are not empty. The first token sets the form of all."""
    n_fields = None
    for number, pairs in enumerate(corpus):
        if isinstance(pairs, Sentence):
            yield pairs
            continue
        tokens, tags = split_pairs(pairs, number)
        if tokens:
            n_fields = _count_fields(tokens[0]) if n_fields is None else n_fields
            if n_fields != 1 or set(map(type, tokens)) != {str}:
                tokens = checked_tokens(n_fields, tokens, number)
            yield Sentence(tokens, tags, n_fields)


def split_pairs(pairs: Any, number: int) -> tuple[tuple[Any, ...], tuple[str, ...]]:
    pairs = listed(pairs, "(token, tag) pairs", _name(number))
    if not pairs:
        return (), ()
    if set(map(type, pairs)) <= {tuple, list} and set(map(len, pairs)) == {2}:
        tokens, tags = zip(*pairs, strict=True)
        if set(map(type, tags)) == {str} and all(tags):
            return tokens, tags
    for position, pair in enumerate(pairs):
        if not isinstance(pair, tuple | list) or len(pair) != 2:
            raise InputTypeError(
                f"{_place(number, position)}: expected a (token, tag) pair, not {pair!r:.60}"
            )
        if not isinstance(pair[1], str) or not pair[1]:
            raise InputTypeError(
                f"{_place(number, position)}: a tag is a str that is not empty, not {pair[1]!r:.60}"
            )
    return tuple(token for token, _ in pairs), tuple(str(tag) for _, tag in pairs)


def checked_tokens(n_fields: int, tokens: Any, number: int | None = None) -> tuple[Any, ...]:
    """`n_fields` is 1 for words, and 0 for dicts. `number` counts sentences from 0."""
    checked = []
    for position, token in enumerate(listed(tokens, "tokens", _name(number))):
        try:
            checked.append(_checked_token(token, n_fields))
        except (InputError, InputTypeError) as error:
            raise type(error)(f"{_place(number, position)}: {error}") from None
    return tuple(checked)


def listed(
    items: Any, what: str, subject: str = "a sentence", splits_text: bool = False
) -> list[Any]:
    """A copy of any iterable that has an order, and is not text by mistake."""
    if type(items) is list or (splits_text and isinstance(items, str)):
        return list(items)
    if isinstance(items, str | bytes | Mapping | Set) or not isinstance(items, Iterable):
        raise InputTypeError(f"{subject} must be a list of {what}, not a {type(items).__name__}")
    return list(items)


def word_of(token: Any) -> str:
    """The text of a token. A dict has none."""
    return token if isinstance(token, str) else "" if isinstance(token, Mapping) else token[0]


def are_characters(tokens: Sequence[Any], counts: Sequence[float]) -> bool:
    """Whether text with these counts of tokens was split into single characters."""
    pairs = zip(tokens, counts, strict=True)
    return sum(count for token, count in pairs if len(word_of(token)) == 1) > 0.95 * sum(counts)


def check_one_form(field_counts: Iterable[int]) -> None:
    forms = [describe_form(n_fields) for n_fields in dict.fromkeys(field_counts)]
    if len(forms) > 1:
        raise InputError(f"all tokens must have one form, but here are {forms[0]} and {forms[1]}")


def describe_form(n_fields: int) -> str:
    return {0: "a dict of features", 1: "a str"}.get(n_fields, f"a tuple of {n_fields} str")


def _checked_token(token: Any, n_fields: int) -> Any:
    if n_fields == 0 and isinstance(token, (dict, Mapping)):  # a dict is far quicker to spot
        return features_of(token)
    fields = (token,) if isinstance(token, str) else token
    if n_fields and isinstance(fields, tuple | list) and len(fields) == n_fields:  # noqa: SIM102
        if all(isinstance(field, str) for field in fields):
            return tuple(fields) if n_fields > 1 else str(fields[0])
    is_features = n_fields > 1 and isinstance(token, list)
    advice = "; for a list of feature names, pass dict.fromkeys(names, 1)" if is_features else ""
    raise InputTypeError(f"each token must be {describe_form(n_fields)}, not {token!r:.60}{advice}")


def _count_fields(token: Any) -> int:
    if isinstance(token, Mapping):
        return 0
    n_fields = len(token) if isinstance(token, tuple | list) else 1
    if n_fields > MAX_FIELDS:
        raise InputError(f"a token has {n_fields} fields, and the limit is {MAX_FIELDS}; use dicts")
    return max(n_fields, 1)


def _name(number: int | None) -> str:
    return "a sentence" if number is None else f"sentence {number + 1}"


def _place(number: int | None, position: int) -> str:
    return ("" if number is None else f"sentence {number + 1}, ") + f"token {position + 1}"
