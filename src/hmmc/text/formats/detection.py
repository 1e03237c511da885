"""Tells a corpus's format from its first lines.

Each test allows a few odd lines, so that the parser gets to name them in an error.
"""

import re
from collections.abc import Sequence
from itertools import pairwise

from hmmc.errors import InputError
from hmmc.text.files import option_hint
from hmmc.text.formats import columns

# Not a fraction, a date or a URL.
_TAGGED = re.compile(r"(?!\w+://[^/]*$).+/(?!\d+$)[^/]{1,24}")
_NUMBERED = re.compile(r".*[^\d/]/\d{1,3}")
_UNDERSCORED = re.compile(r".+_[^\W\d_]{1,8}")
_MAX_MEAN_WORD_LENGTH = 15


def detect_format(lines: Sequence[str], name: str) -> str:
    layout = columns.Layout.of(lines)
    if layout.is_numbered:
        return "conllu" if layout.width == len(columns.CONLLU_COLUMNS) else "columns"

    items = " ".join(lines).split()[:2000]
    tagged_share = _share(_TAGGED, items)
    if tagged_share > 0.6:
        return "word/tag"

    rows = columns.sample_rows(lines)
    full_rows = [row for row in rows if len(row) == layout.width]
    if layout.width > 1 and len(full_rows) > 0.6 * len(rows):
        if columns.has_tags(full_rows):
            return "columns"
        if len(full_rows) > 1 and _may_be_columns(lines, rows, layout):
            raise _ambiguous(name, f"its lines have {layout.width} items each", "columns")
    if tagged_share > 0.25:
        raise _ambiguous(name, "only some of its words look like word/tag", "word/tag")
    if _share(_NUMBERED, items) > 0.6:
        raise _ambiguous(name, "the numbers after its slashes may be tags", "word/tag")
    if _share(_UNDERSCORED, items) > 0.6:
        raise InputError(
            f"{name} looks like word_tag; write word/tag or, if it has no tags, "
            f"use {option_hint('format', 'words')}"
        )
    has_lone_items = sum(len(row) == 1 for row in rows) > 0.8 * len(rows)
    if has_lone_items or sum(map(len, items)) > _MAX_MEAN_WORD_LENGTH * len(items):
        raise InputError(
            f"{name} looks like unsegmented text or a word list, not words with spaces between; "
            f"to read it as a corpus all the same, use {option_hint('format', 'words')}"
        )
    return "words"


def _share(pattern: re.Pattern[str], items: Sequence[str]) -> float:
    return sum(bool(pattern.fullmatch(item)) for item in items) / len(items)


def _may_be_columns(
    lines: Sequence[str], rows: Sequence[Sequence[str]], layout: columns.Layout
) -> bool:
    filled = [bool(line.strip()) for line in lines]
    steps = list(pairwise(filled))
    has_sentence_breaks = (True, True) in steps and (False, True) in steps[filled.index(True) :]
    is_even_ascii = all(len(row) == layout.width and row[-1].isascii() for row in rows)
    return has_sentence_breaks or is_even_ascii or layout.is_tabbed


def _ambiguous(name: str, reason: str, other_format: str) -> InputError:
    return InputError(
        f"cannot tell the format of {name}, as {reason}; "
        f"use {option_hint('format', other_format)} or --format words"
    )
