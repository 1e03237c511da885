"""Sentences of `word/tag`, with the line ids and `[a/n b/n]nt` compounds of People's Daily."""

import re
from collections.abc import Iterable, Iterator

from hmmc.text.files import Block, error_at, numbered_lines, option_hint

_LINE_ID = re.compile(r"\n[ \t]*\d{8}-\d\d-\d{3}-\d{3}(?:/m)?(?!\S)")
# A bracket that a slash follows is a word, as in `[/w`, unless it closes `[a/n b/n]/nt`.
# The bound on such words in one compound keeps the time linear.
COMPOUND = re.compile(
    r"\[(?<![^\s\[]\[)(?!/\w+\s)"
    r"((?:[^\[\]\n]++|(?<=\s)[\[\]](?=/)){1,40}+)(?<=[A-Za-z])\]/?([A-Za-z]+)(?![^\s\]])"
)


def pairs(blocks: Iterable[Block], name: str) -> Iterator[list[tuple[str, str]]]:
    return (list(zip(*sentence, strict=True)) for sentence in _words_and_tags(blocks, name))


def words(blocks: Iterable[Block], name: str) -> Iterator[list[str]]:
    return (words for words, _ in _words_and_tags(blocks, name))


def without_line_ids(text: str) -> str:
    # The search is many times faster for a line end than for `^`.
    return _LINE_ID.sub("\n", "\n" + text)[1:]


def is_compound(match: re.Match[str]) -> bool:
    """False for a word in brackets, such as `[sic]/FW`."""
    items = match[1].split()
    return "/" in items[-1] and (len(items) > 1 or "]/" not in match[0])


def without_compounds(text: str) -> str:
    # Twice, as a compound may hold compounds.
    for _ in range(2):
        if "]" in text:
            text = COMPOUND.sub(lambda match: match[1] if is_compound(match) else match[0], text)
    return text


def _words_and_tags(blocks: Iterable[Block], name: str) -> Iterator[tuple[list[str], list[str]]]:
    for first, text in blocks:
        for number, line in numbered_lines((first, without_compounds(without_line_ids(text)))):
            # Most lines have one slash in each item, and are split without a loop over them.
            spaced = line.replace("/", " / ")
            parts, n_slashes = spaced.split(), (len(spaced) - len(line)) // 2
            if len(parts) != 3 * n_slashes or parts[1::3].count("/") != n_slashes:
                parts = _split_each_item(line, name, number)
            if parts:
                yield parts[::3], parts[2::3]


def _split_each_item(line: str, name: str, number: int) -> list[str]:
    parts: list[str] = []
    for item in line.split():
        word, slash, tag = item.rpartition("/")
        if not word or not tag:
            remedy = f"mend it or, for text without tags, use {option_hint('format', 'words')}"
            raise error_at(name, number, f"{item[:40]!r} is not word/tag; {remedy}")
        parts += word, slash, tag
    return parts
