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
_find_parts = re.compile("[/|–—…]|--+|(?:[^/|–—…-]|-(?!-))+").finditer


def word_lines(text: str, knows: Callable[[str], bool], segmenter: Any) -> Iterator[Bounds]:
    """The bounds of the words of each line."""
    for line in re.finditer(LINE, text):
        own, offset = line[0], line.start()
        spans = segmenter.spans(own) if segmenter else _spaced_words(own, knows)
        yield [(offset + start, offset + end) for start, end in spans if own[start:end].strip()]


def join_words(words: Iterable[str]) -> str:
    """With a space between two words, unless either is in a script that has none."""
    pieces = []
    for before, word in pairwise(["", *words]):
        is_spaced = before and word and not re.search(_UNSPACED, before[-1] + word[0])
        pieces.append(" " + word if is_spaced else word)
    return "".join(pieces)


def _spaced_words(line: str, knows: Callable[[str], bool]) -> Iterator[tuple[int, int]]:
    """Split at whitespace, and take punctuation and `'s` off a word unless training kept them."""
    for start, end in _chunks(line, knows):
        chunk = line[start:end]
        if re.search(_UNSPACED + "{5}", chunk) and not knows(chunk):
            raise InputError(
                f"this tagger was trained on words, and {chunk[:20]!r} has no spaces between "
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


def _chunks(line: str, knows: Callable[[str], bool]) -> Iterator[tuple[int, int]]:
    """Runs without whitespace. An unknown one is also split at slashes and long dashes."""
    for run in re.finditer(r"\S+", line):
        parts = [run] if knows(run[0]) else _find_parts(line, *run.span())
        yield from (part.span() for part in parts)


def _is_kept(line: str, start: int, end: int, knows: Callable[[str], bool]) -> bool:
    # The bound keeps the time linear on a long run of punctuation.
    return end - start < 50 and knows(line[start:end])


def _is_punctuation(character: str) -> bool:
    return category(character)[0] in "PS"
