"""Reads word lists in jieba's format: `word [count] [tag]`, one a line."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from hmmc.errors import InputError, InputTypeError
from hmmc.storage import StrPath
from hmmc.text.files import error_at, read_lines
from hmmc.text.upos import JIEBA_TO_UPOS

Entry = tuple[str, int | None, str | None]
WordList = StrPath | Iterable[Any]

_NUMBER = r"[-+]?\d[\d.,]*"


def read_entries(source: WordList, encoding: str = "utf-8-sig") -> Iterator[Entry]:
    """(word, count, tag) from a file, words, (word, count[, tag]) tuples or {word: count}.

    Tags come in lower case.
    """
    if isinstance(source, str | os.PathLike):
        for number, line in read_lines(source, encoding):
            try:
                if entry := _parse(line):
                    yield entry
            except InputError as error:
                raise error_at(source, number, str(error)) from None
    elif isinstance(source, Iterable):
        for item in source.items() if isinstance(source, Mapping) else source:
            yield (
                checked_entry(*item[:3]) if isinstance(item, tuple | list) else checked_entry(item)
            )
    else:
        raise InputTypeError(f"a word list is a path or an iterable of words, not {source!r}")


def checked_entry(word: Any = None, count: Any = None, tag: Any = None) -> Entry:
    if not isinstance(word, str) or not isinstance(tag, str | None):
        raise InputTypeError(f"a word and its tag are strings, not {word!r} and {tag!r}")
    if not word or word != word.strip():
        raise InputError(f"a word cannot be empty, or start or end with whitespace: {word!r}")
    if count is not None and (not hasattr(count, "__index__") or count < 0):
        raise InputError(f"the count of {word!r} must be a whole number from 0, not {count!r}")
    return word, count if count is None else int(count), tag.lower() if tag else None


def _parse(line: str) -> Entry | None:
    fields = line.split()
    # The forms of nearly every line come first, as lists are long.
    if len(fields) == 2 and fields[1].isdecimal():
        return fields[0], int(fields[1]), None
    if len(fields) < 2:
        return (fields[0], None, None) if fields else None
    if "\t" in line.strip():
        word, rest = line.strip().split("\t", 1)
        # In `云计算 5<tab>n` the count comes before the tab.
        if (counted := re.fullmatch(r"(.*\S)\s+(\d+)\s*", word)) and not re.search(r"\d", rest):
            word, rest = counted[1], f"{counted[2]} {rest}"
        return _entry(word.rstrip(), rest.split())
    n_extra = _count_trailing(fields)
    return _entry(line.strip().rsplit(None, n_extra)[0], fields[len(fields) - n_extra :])


def _count_trailing(fields: list[str]) -> int:
    """How many of the last fields are a count or a tag, as the word itself may hold spaces."""
    is_count = [bool(re.fullmatch(_NUMBER, field)) for field in fields[-2:]]
    if is_count[1]:
        return 2 if len(fields) > 2 and _is_tag(fields[-2], fields[-3]) else 1
    if len(fields) > 2 and is_count[0]:
        if not fields[-1].isascii():
            raise InputError(
                f"{fields[-1]} may be a tag or part of the word; "
                "follow the word with a tab and a count"
            )
        # In `iPhone 15 Pro` all three fields are the word.
        return 0 if fields[-1].istitle() and fields[-1].lower() not in JIEBA_TO_UPOS else 2
    return int(_is_tag(fields[-1], fields[-2]))


def _is_tag(field: str, before: str) -> bool:
    if field.lower() in JIEBA_TO_UPOS:
        return True
    # In `machine learning`, `华为 Mate` and `华为 P40` the last field belongs to the word.
    is_plain = re.fullmatch("[a-z][a-z_]*|[A-Z][A-Z_]*", field) is not None
    return is_plain and before[-1] >= "\u2e80"


def _entry(word: str, fields: list[str]) -> Entry:
    counts = [match for field in fields if (match := re.match(_NUMBER, field))]
    tags = [field for field in fields if not re.match(_NUMBER, field)]
    if len(counts) > 1 or len(tags) > 1:
        raise InputError("expected a word, then at most one count and one tag")
    # Published lists have stray marks after some counts, as in `3?`.
    if counts and not counts[0][0].isdecimal():
        raise InputError(
            f"the count {counts[0][0]} is not a whole number; if it is part of the word, "
            "follow the word with a tab and a count"
        )
    return word, int(counts[0][0]) if counts else None, tags[0].lower() if tags else None
