"""Turns segmented sentences into arrays, a step for each character and one for each end."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hmmc._native.segmenting.characters import fold

EDGE = ord(" ")
# Enough edges between sentences that no step sees the characters or boundaries of another.
_PADDING = " " * 4


class Steps(NamedTuple):
    """Characters are positions in `alphabet`, which holds folded code points, ascending."""

    text: str  # the sentences, unsegmented, with spaces between
    alphabet: NDArray[np.uint32]
    windows: list[NDArray[np.uint32]]  # each step's character, the one before, the one before that
    edges: NDArray[np.uint8]  # its last six boundaries

    @property
    def lengths(self) -> NDArray[np.intp]:
        ends = np.flatnonzero(self.alphabet[self.windows[0]] == EDGE)
        return np.diff(ends, prepend=-1)


def encode(sentences: Iterable[list[str]]) -> Steps:
    """Whitespace ends a sentence, as it does when cutting."""
    text = re.sub(r"[^\S\t]+", _PADDING, " ".join(["", *map("\t".join, sentences), "\t"]))
    codes = code_points(text)
    is_tab = codes == ord("\t")
    starts_word = np.append(True, is_tab[:-1])[~is_tab]
    alphabet, symbols = folded_symbols(codes[~is_tab])
    is_edge = symbols == np.searchsorted(alphabet, EDGE)
    boundaries = (starts_word | is_edge | np.roll(is_edge, 1)).view(np.uint8)
    steps = np.flatnonzero(~(is_edge & np.roll(is_edge, 1)))
    edges = np.zeros_like(boundaries)
    for back in range(6):
        edges |= np.roll(boundaries, back - 1) << back
    windows = [symbols[steps - back] for back in range(3)]
    return Steps(text.replace("\t", ""), alphabet, windows, edges[steps])


def code_points(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def folded_symbols(codes: NDArray[np.uint32]) -> tuple[NDArray[np.uint32], NDArray[np.uint32]]:
    """The distinct folded characters, and the position of each of `codes` among them."""
    numbers = np.zeros(int(codes.max(initial=0)) + 1, np.uint32)
    numbers[codes] = 1
    present = np.flatnonzero(numbers)
    folded = np.array([fold(code) for code in present.tolist()], np.uint32)
    alphabet, numbers[present] = np.unique(folded, return_inverse=True)
    return alphabet, numbers[codes]
