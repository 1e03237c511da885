"""Finds the tokens of a `str`, and puts tokens back together."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise
from typing import Any
from unicodedata import category

from hmmc.errors import InputError

Bounds = list[tuple[int, int]]

# Scripts that put no spaces between words: Thai and Lao, then Chinese and Japanese.
_UNSPACED = "[\u0e00-\u0eff\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff]"
LINE = r"[^\n\r\u2028\u2029]+"


def word_lines(text: str, knows: Callable[[str], bool], segmenter: Any) -> Iterator[Bounds]:
    """The bounds of the words of each line."""
    for line in re.finditer(LINE, text):
        spans = segmenter.spans(line[0]) if segmenter else _spaced_words(line[0], knows)
        offset = line.start()
        yield [(offset + start, offset + end) for start, end in spans if line[0][start:end].strip()]


def join_words(words: Iterable[str]) -> str:
    """With a space between two words, unless either is in a script that has none."""
    pieces = []
    for before, word in pairwise(["", *words]):
        is_spaced = before and word and not re.search(_UNSPACED, before[-1] + word[0])
        pieces.append(" " + word if is_spaced else word)
    return "".join(pieces)


def _spaced_words(line: str, knows: Callable[[str], bool]) -> Iterator[tuple[int, int]]:
    """Split at whitespace, and take punctuation and `'s` off a word unless training kept them."""
    for chunk in re.finditer(r"\S+", line):
        start, end = chunk.span()
        if re.search(_UNSPACED + "{5}", chunk[0]) and not knows(chunk[0]):
            raise InputError(
                f"this tagger was trained on words, and {chunk[0][:20]!r} has no spaces between "
                "them; pass a list of words, or segmenter="
            )
        while (
            end - start > 1
            and _is_punctuation(line[start])
            and not _is_kept(line, start, end, knows)
        ):
            yield start, start + 1
            start += 1
        cuts = [end]
        while end - start > 1 and not _is_kept(line, start, end, knows):
            if _is_punctuation(line[end - 1]):
                end -= 1
            elif end - start > 2 and line[end - 2 : end] in ("'s", "’s"):
                end -= 2
            else:
                break
            cuts.append(end)
        yield from pairwise([start, *reversed(cuts)])


def _is_kept(line: str, start: int, end: int, knows: Callable[[str], bool]) -> bool:
    # The bound keeps the time linear on a long run of punctuation.
    return end - start < 50 and knows(line[start:end])


def _is_punctuation(character: str) -> bool:
    return category(character)[0] == "P"
