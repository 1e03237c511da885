"""Sentences of `word/tag`, with the line ids and `[a/n b/n]nt` compounds of People's Daily."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from hmmc.text.files import Block, error_at, numbered_lines, option_hint

# The second branch takes an item that lacks a word or a tag, and leaves the groups empty.
_PAIR = re.compile(r"(\S+)/([^\s/]++)(?!\S)\s*|\S+")
_WORD = re.compile(r"(\S+)/[^\s/]++(?!\S)\s*|\S+")
_LINE_ID = re.compile(r"\n[ \t]*\d{8}-\d\d-\d{3}-\d{3}(?:/m)?(?!\S)")
# A bracket that a slash follows is a word, as in `[/w`, unless it closes `[a/n b/n]/nt`.
COMPOUND = re.compile(
    r"\[(?<![^\s\[]\[)(?!/\w+\s)"
    r"((?:[^\[\]\n]++|(?<=\s)[\[\]](?=/))++)(?<=[A-Za-z])\]/?([A-Za-z]+)(?![^\s\]])"
)


def pairs(blocks: Iterable[Block], name: str) -> Iterator[list[tuple[str, str]]]:
    return _parse(blocks, name, _PAIR, ("", ""))


def words(blocks: Iterable[Block], name: str) -> Iterator[list[str]]:
    return _parse(blocks, name, _WORD, "")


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


def _parse(
    blocks: Iterable[Block], name: str, item: re.Pattern[str], malformed: object
) -> Iterator[list[Any]]:
    for first, text in blocks:
        for number, line in numbered_lines((first, without_compounds(without_line_ids(text)))):
            sentence = item.findall(line)
            if malformed in sentence:
                culprit = line.split()[sentence.index(malformed)][:40]
                remedy = f"mend it or, for text without tags, use {option_hint('format', 'words')}"
                raise error_at(name, number, f"{culprit!r} is not word/tag; {remedy}")
            if sentence:
                yield sentence
