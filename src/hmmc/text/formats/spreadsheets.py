"""Word lists that a spreadsheet or a data frame has saved as CSV."""

import csv
from collections.abc import Sequence

from hmmc.text.upos import JIEBA_TO_UPOS

_SAMPLE_WIDTH = 1000


def delimiter_of(lines: Sequence[str]) -> str | None:
    """What parts the cells, or None if these lines need no reading as CSV."""
    for delimiter in ",;":
        if 2 * sum(_is_row(line[:_SAMPLE_WIDTH], delimiter) for line in lines) >= len(lines):
            return delimiter
    if all(line.startswith('"') for line in lines):
        return "\t" if "\t" in lines[0] else " "
    return None


def cells(line: str, delimiter: str) -> list[str]:
    try:
        return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter))]
    except csv.Error as error:
        raise ValueError(error) from None


def _is_row(line: str, delimiter: str) -> bool:
    """As `云计算,5` is, and `1,000` and `Hello, world` are not."""
    word, *rest = cells(line, delimiter)
    counts = (cell.replace(",", "").removesuffix(".0") for cell in rest)
    is_described = any(map(str.isdecimal, counts)) or any(c.lower() in JIEBA_TO_UPOS for c in rest)
    return is_described and not word.isdecimal() and "\t" not in line
