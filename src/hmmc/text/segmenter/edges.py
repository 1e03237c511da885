"""The decoder's view of a text as arrays for `hmmc.lattice`, whose states are the edges."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hmmc._native.segmenting.decoder import Decoder
from hmmc.text.crf import Chain
from hmmc.text.segmenter.ngrams import UNITS_PER_NAT

# The terms of scorer.pxd that are n-grams: (term, n, how many steps ago the n-gram ended).
NGRAM_TERMS = [(0, 1, 0), (1, 2, 0), (2, 3, 0), (4, 1, 1), (5, 1, 2), (6, 2, 1)]
HINT_TERM, SHAPE_TERM, N_TERMS = 3, 7, 8
CUT, FIXED, CLAIMED = 1, 2, 4  # as in work.pxd


class Analysis(NamedTuple):
    marks: NDArray[np.uint8]  # of each boundary
    score: float  # of the best path, in nats
    ends: NDArray[np.intp]  # the boundary that each step decides, or 0 for a sentence's last step
    terms: NDArray[np.int32]  # (n_steps, N_TERMS) row numbers

    @property
    def lengths(self) -> NDArray[np.int64]:
        return np.diff(np.flatnonzero(self.ends == 0), prepend=-1)

    def scores(self, rows: NDArray[np.int16]) -> NDArray[np.float32]:
        total = np.zeros((len(self.terms), rows.shape[1]), np.int16)
        for column in self.terms.T:
            total += rows.take(column, axis=0)
        return np.divide(total, UNITS_PER_NAT, dtype=np.float32)  # type: ignore[no-any-return]

    def step_marks(self) -> NDArray[Any]:
        """The mark that each step decides. A sentence's last two boundaries are always cuts."""
        is_last = self.ends == 0
        return np.where(is_last | np.roll(is_last, -1), FIXED | CUT, self.marks[self.ends])

    def constrained_scores(self, rows: NDArray[np.int16]) -> NDArray[np.float32]:
        scores, marks = self.scores(rows), self.step_marks() & (FIXED | CUT)
        scores[marks == FIXED, 1::2] = -np.inf
        scores[marks == FIXED | CUT, ::2] = -np.inf
        return scores


def analyse(decoder: Decoder, text: str) -> Analysis:
    marks, score, ends, terms = decoder.analyse(text)
    return Analysis(
        np.frombuffer(marks, np.uint8),
        score / UNITS_PER_NAT,
        np.frombuffer(ends, np.uint32).astype(np.intp),
        np.frombuffer(terms, np.int32).reshape(-1, N_TERMS),
    )


@cache
def edge_chain(n_edges: int) -> Chain:
    """Each edge follows those that it overlaps, and a sentence has only cuts around it."""
    edges, history = np.arange(n_edges), n_edges // 2 - 1
    allowed = edges >> 1 == history, edges[:, None] & history == edges >> 1, edges & 3 == 3
    return Chain(*(np.where(part, 0, -np.inf) for part in allowed))
