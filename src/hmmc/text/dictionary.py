"""Reads word lists in jieba's format: `word [count] [tag]`, one a line."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from typing import Any

from hmmc.errors import InputError, InputTypeError
from hmmc.storage import StrPath
from hmmc.text.files import NUL_ADVICE, error_at, read_lines
from hmmc.text.formats import spreadsheets
from hmmc.text.upos import JIEBA_TO_UPOS

Entry = tuple[str, int | None, str | None]
WordList = StrPath | Iterable[Any]

_NUMBER = r"[-+]?\d[\d.,]*"
_COMMENT_OR_HEADER = (
    r'(?i)# (?!\d+\s*[a-z]*$)|"?(word|term|词语?)["\s,;]+(count|freq|frequency|tag|pos|词频|词性)\b'
)
_SAMPLE_LINES = 20


def read_entries(source: WordList, encoding: str = "utf-8-sig") -> Iterator[Entry]:
    """(word, count, tag) from a file, words, (word, count[, tag]) tuples or {word: count}."""
    if isinstance(source, str | os.PathLike):
        yield from _read_file(source, encoding)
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
    return str(word), count if count is None else int(count), _tag(tag) if tag else None


def _read_file(path: StrPath, encoding: str) -> Iterator[Entry]:
    lines = (pair for pair in read_lines(path, encoding) if pair[1].strip())
    sample = list(islice(lines, _SAMPLE_LINES))
    delimiter = spreadsheets.delimiter_of([line for _, line in sample])
    for number, line in chain(sample, lines):
        try:
            if "\0" in line:
                raise InputError(NUL_ADVICE)
            if (line[0] == "#" or number <= _SAMPLE_LINES) and re.match(_COMMENT_OR_HEADER, line):
                continue
            entry = _row(*spreadsheets.cells(line, delimiter)) if delimiter else _parse(line)
            if entry[0]:
                yield entry
        except ValueError as error:
            raise error_at(path, number, str(error)) from None


def _parse(line: str) -> Entry:
    fields = line.split()
    # The forms of nearly every line come first, as lists are long.
    if len(fields) == 2 and fields[1].isdecimal():
        return fields[0], int(fields[1]), None
    if len(fields) < 2:
        return fields[0], None, None
    if "\t" in line.strip():
        word, rest = line.strip().split("\t", 1)
        # In `云计算 5<tab>n` the count comes before the tab.
        if (counted := re.fullmatch(r"(.*\S)\s+(\d+)\s*", word)) and not re.search(r"\d", rest):
            word, rest = counted[1], f"{counted[2]} {rest}"
        return _row(word.rstrip(), rest)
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


def _row(word: str, *cells: str) -> Entry:
    # Spreadsheets write counts as 2,000 or 5.0.
    return _entry(word, re.sub(r"(?<=\d)(,(?=\d{3}\b)|\.0\b)", "", " ".join(cells)).split())


def _entry(word: str, fields: list[str]) -> Entry:
    counts = [match for field in fields if (match := re.match(_NUMBER, field))]
    tags = [field for field in fields if not re.match(_NUMBER, field)]
    if len(counts) > 1 or len(tags) > 1:
        raise InputError(f"a word takes one count and one tag, not {' '.join(fields)!r:.60}")
    # Published lists have stray marks after some counts, as in `3?`.
    if counts and not counts[0][0].isdecimal():
        raise InputError(
            f"the count {counts[0][0]} is not a whole number; if it is part of the word, "
            "follow the word with a tab and a count"
        )
    return word, int(counts[0][0]) if counts else None, _tag(tags[0]) if tags else None


def _tag(given: str) -> str:
    """jieba's tags in lower case, and a user's own as they are."""
    return given.lower() if given.lower() in JIEBA_TO_UPOS else given
