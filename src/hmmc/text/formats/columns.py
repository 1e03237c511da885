"""A token a line and a blank line after each sentence: CoNLL columns and CoNLL-U."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from operator import itemgetter
from typing import Any, NamedTuple

from hmmc.errors import InputError, InputTypeError
from hmmc.text.files import Block, error_at, numbered_lines, option_hint
from hmmc.text.schemes import recognise

CONLLU_COLUMNS = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
DOCUMENT_START = "-DOCSTART-"
_TOKEN_HEADINGS = frozenset({"char", "character", "form", "text", "token", "tokens", "word"})
_TAG_HEADINGS = frozenset({"chunk", "label", "labels", "ner", "pos", "tag", "tags", "upos"})
_LAST_HEADER_LINE = 10
_ROW_ID = re.compile(r"\d+(?:[-.]\d+)?")


class Layout(NamedTuple):
    """What the first rows of a file show about the rest."""

    width: int
    is_tabbed: bool
    is_numbered: bool
    last_fields: frozenset[str]

    @classmethod
    def of(cls, lines: Sequence[str]) -> "Layout":
        rows = sample_rows(lines) or [line.split() for line in lines if line.strip()]
        width = Counter(map(len, rows)).most_common(1)[0][0]
        n_tabbed = sum("\t" in line.strip() for line in lines)
        last_fields = frozenset(row[-1] for row in rows)
        return cls(width, 2 * n_tabbed > len(rows), width > 2 and _count_up(rows), last_fields)

    def is_comment(self, line: str, fields: list[str], starts_sentence: bool) -> bool:
        """For a line that starts with `#`, which is also a token and the start of hashtags."""
        if self.is_numbered:
            return True
        if self.is_tabbed:
            is_row = len(fields) == self.width and fields[-1] in self.last_fields
            return not is_row and "\t" not in line.strip()
        if len(fields) != self.width or fields[2:3] == ["="]:
            return True
        return starts_sentence and not self._may_be_tag(fields[-1], is_hashtag=fields[0] != "#")

    def _may_be_tag(self, field: str, is_hashtag: bool) -> bool:
        if field in self.last_fields or (_is_tag_like(field) and not field[0].isdigit()):
            return True
        return is_hashtag and field.islower() and any(map(str.islower, self.last_fields))


def sample_rows(lines: Iterable[str]) -> list[list[str]]:
    """The fields of the lines that are certainly no comments."""
    rows = (_split_at_tabs(line) if "\t" in line.strip() else line.split() for line in lines)
    kept = (row for row in rows if row and not row[0].startswith(("#", DOCUMENT_START)))
    return [row for row in kept if not _is_header(row)]


def has_tags(rows: Sequence[Sequence[str]]) -> bool:
    """Whether the last fields look like tags, rather than like words."""
    is_foreign = 2 * sum(not row[0].isascii() for row in rows) > len(rows)
    n_tags = sum(_is_tag_like(row[-1]) or (is_foreign and row[-1].isascii()) for row in rows)
    return n_tags > 0.7 * len(rows) and any(row[-1][:1].isalpha() for row in rows)


def default_columns(
    lines: Sequence[str], layout: Layout, is_conllu: bool, name: str
) -> tuple[int, ...]:
    rows = [row for row in sample_rows(lines) if len(row) == layout.width]
    if is_conllu:
        return (1, 4) if all(row[3] == "_" for row in rows) else (1, 3)
    token = int(layout.is_numbered)
    if layout.width == token + 2:
        return token, token + 1
    if layout.is_numbered and recognise([["B-X", *(row[2] for row in rows)]]):
        return 1, 2  # Entity tags, then remarks, as in Universal NER.
    if not layout.is_numbered and (len(layout.last_fields) > 1 or "O" in layout.last_fields):
        return 0, layout.width - 1
    raise InputError(
        f"{name} has {layout.width} columns, and it is unclear which holds the tags; name the "
        f"token's and the tag's, from 0, as in {option_hint('columns', f'{token},{token + 1}')}"
    )


def chosen_columns(columns: object, layout: Layout, is_conllu: bool, name: str) -> tuple[int, ...]:
    if isinstance(columns, str):
        columns = [column.strip().lower() for column in columns.split(",")]
    if not isinstance(columns, Sequence):
        raise InputTypeError(f"columns must be a sequence such as (0, 1), not {columns!r}")
    indices: dict[Any, int] = {}
    for index in range(layout.width):
        keys = [index, str(index), index - layout.width, str(index - layout.width)]
        indices |= dict.fromkeys([*keys, CONLLU_COLUMNS[index]] if is_conllu else keys, index)
    for column in columns:
        if not isinstance(column, int | str) or column not in indices:
            choices = ", ".join(CONLLU_COLUMNS) if is_conllu else f"0 to {layout.width - 1}"
            raise InputError(f"{name} has no column {column!r}; its columns are {choices}")
    chosen = tuple(indices[column] for column in columns)
    if len(chosen) < 2 or len(set(chosen)) < len(chosen):
        example = option_hint("columns", "form,xpos" if is_conllu else "0,1")
        raise InputError(f"name the token's columns and then the tag's, once each, as in {example}")
    return chosen


def is_unfilled(lines: Sequence[str], layout: Layout, column: int) -> bool:
    """Whether the column holds only CoNLL's mark for no value."""
    return {row[column] for row in sample_rows(lines) if len(row) == layout.width} == {"_"}


def pairs(
    blocks: Iterable[Block], name: str, layout: Layout, columns: Sequence[int]
) -> Iterator[list[tuple[Any, str]]]:
    token, tag = itemgetter(*columns[:-1]), itemgetter(columns[-1])
    for rows in _sentences(blocks, name, layout):
        yield list(zip(map(token, rows), map(tag, rows), strict=True))


def _sentences(blocks: Iterable[Block], name: str, layout: Layout) -> Iterator[list[list[str]]]:
    width, is_tabbed, is_numbered, _ = layout
    rows: list[list[str]] = []
    has_begun = False
    for block in blocks:
        for number, line in numbered_lines(block):
            fields = line.split()
            if not fields or fields[0] == DOCUMENT_START:
                if rows:
                    yield rows
                    rows = []
                continue
            if fields[0][0] == "#" and layout.is_comment(line, fields, not rows):
                continue
            if number <= _LAST_HEADER_LINE and _is_header(fields):
                if has_begun:
                    raise error_at(name, number, "a header must come first; remove the lines above")
                continue
            has_begun = True
            if len(fields) != width or (is_tabbed and " " in line and "\t" in line):
                fields = _split_with_care(line, width, name, number)
            if is_numbered:
                if not fields[0].isdigit():
                    if not _ROW_ID.fullmatch(fields[0]):
                        raise error_at(name, number, f"{fields[0][:40]!r} is no token's number")
                    continue  # A multiword range or an empty node.
                if fields[0] == "1" and rows and rows[-1][0] != "0":
                    yield rows  # The blank line is missing.
                    rows = []
            rows.append(fields)
    if rows:
        yield rows


def _split_with_care(line: str, width: int, name: str, number: int) -> list[str]:
    """The fields of a row whose token is, or holds, whitespace."""
    fields = _split_at_tabs(line) if "\t" in line else re.findall(r"^ (?= )|[^ ]+", line)
    if len(fields) != width or not all(fields):
        problem = f"expected {width} columns, as in the other rows, in {line[:60]!r}"
        raise error_at(name, number, f"{problem}; mend the line, or make it a comment with #")
    return fields


def _split_at_tabs(line: str) -> list[str]:
    return [field.strip(" ") or field for field in line.rstrip(" \t").split("\t") if field]


def _is_header(fields: Sequence[str]) -> bool:
    names = {field.lower() for field in fields}
    return bool(names & _TOKEN_HEADINGS and names & _TAG_HEADINGS)


def _is_tag_like(field: str) -> bool:
    return field.isascii() and (field == field.upper() or field[1:2] in ("-", "_"))


def _count_up(rows: Sequence[Sequence[str]]) -> bool:
    """Whether the first fields number the tokens of each sentence."""
    numbers = [int(row[0]) for row in rows if row[0].isdecimal() and len(row[0]) < 10]
    n_ids = sum(bool(_ROW_ID.fullmatch(row[0])) for row in rows)
    n_in_order = sum(after in (0, 1, before + 1) for before, after in pairwise([0, *numbers]))
    return n_ids >= 0.7 * len(rows) and n_in_order >= 0.7 * len(numbers) > 0
