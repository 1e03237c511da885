"""The decoder's view of a text as arrays for `hmmc.lattice`, whose states are the edges."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hmmc._native.segmenting.analysis import list_steps
from hmmc._native.segmenting.decoder import Decoder
from hmmc.text.crf import Chain
from hmmc.text.segmenter.packing import UNITS_PER_NAT

# The terms of scorer.pxd that are n-grams: (term, n, how many steps ago the n-gram ended).
NGRAM_TERMS = [(0, 1, 0), (1, 2, 0), (2, 3, 0), (4, 1, 1), (5, 1, 2), (6, 2, 1)]
HINT_TERM, SHAPE_TERM = 3, 7
CUT, FIXED, CLAIMED = 1, 2, 4  # as in work.pxd


class Analysis(NamedTuple):
    """A sentence is a stretch between whitespace, with a step for each character and its end."""

    marks: NDArray[np.uint8]  # of each boundary
    total: float  # the best path's score, in the rows' units
    lengths: NDArray[np.int64]  # of each sentence, in steps
    ends: NDArray[np.int64]  # the boundary that each step decides, or 0 for a sentence's last step
    terms: NDArray[np.int32]  # (n_steps, n_terms) row numbers
    step_marks: NDArray[np.uint8]  # FIXED and CUT; a sentence's last two steps have both
    edges: NDArray[np.uint8]  # the best path

    @property
    def score(self) -> float:
        """Of the best path, in nats."""
        return self.total / UNITS_PER_NAT

    def scores(self, rows: NDArray[np.int16]) -> NDArray[np.float32]:
        total = np.zeros((len(self.terms), rows.shape[1]), np.int16)
        for column in self.terms.T:
            total += rows.take(column, axis=0)
        return np.asarray(total / np.float32(UNITS_PER_NAT))

    def constrained_scores(self, rows: NDArray[np.int16]) -> NDArray[np.float32]:
        return self.scores(rows) + _constraints(rows.shape[1]).take(self.step_marks, axis=0)


def analyse(decoder: Decoder, text: str) -> Analysis:
    return Analysis(*list_steps(decoder, text))


@cache
def _constraints(n_edges: int) -> NDArray[np.float32]:
    """What each value of a step's mark adds to each edge."""
    constraints = np.zeros((FIXED + CUT + 1, n_edges), np.float32)
    constraints[FIXED, 1::2] = constraints[FIXED | CUT, ::2] = -np.inf
    return constraints


@cache
def edge_chain(n_edges: int) -> Chain:
    """Each edge follows those that it overlaps, and a sentence has only cuts around it."""
    edges, history = np.arange(n_edges), n_edges // 2 - 1
    allowed = edges >> 1 == history, edges[:, None] & history == edges >> 1, edges & 3 == 3
    return Chain(*(np.where(part, 0, -np.inf) for part in allowed))
