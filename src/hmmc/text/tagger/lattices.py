"""Answers that weigh many taggings: the search's lattice, handed to `hmmc.lattice`."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from math import isqrt
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hmmc import lattice
from hmmc._native.tagging.search import Workspace
from hmmc._native.tagging.tables import Tables
from hmmc._native.tagging.views import lattice_of, scores_of
from hmmc.storage import ModelFile
from hmmc.text.counts import Floats
from hmmc.text.nbest import best_paths
from hmmc.text.tagger.opening import EXACT, Pruning

_LEAST_NODES, _FEW_NODES, _MOST_NODES = 64, 128, 512
_USUAL_MOVES = 1 << 22
_WIDER = 7.0  # nats


class Lattice(NamedTuple):
    """A step for each token, and one more for the end."""

    states: NDArray[np.int32]  # (n_steps, n_nodes)
    scores: tuple[Floats, Floats, Floats]  # as `hmmc.lattice` takes them

    def log_total(self) -> float:
        return float(lattice.log_likelihood(*self.scores, n_threads=1)[0])

    def best_path(self) -> tuple[float, NDArray[np.int32]]:
        scores, nodes = lattice.viterbi(*self.scores, n_threads=1)
        return float(scores[0]), self.states[np.arange(len(nodes)), nodes][:-1]

    def best_paths(self) -> Iterator[tuple[float, NDArray[np.int32]]]:
        """Scores, and the state of each token."""
        for score, nodes in best_paths(*self.scores):
            yield score, self.states[np.arange(len(nodes)), nodes][:-1]


class Lattices:
    """Keeps every state, unless cells make that dear. Then it searches more widely than `tag`."""

    def __init__(self, tables: Tables, file: ModelFile) -> None:
        self._tables, settings = tables, file.settings
        self.tags, self._tag_numbers = np.unique(
            np.array([state[1:] for state in settings["states"]], object), return_inverse=True
        )
        n_states = len(self._tag_numbers)
        self._transitions = np.reshape(file.array("transitions"), (n_states, -1)).astype(np.float64)
        slack, beam, _ = settings["pruning"]
        self._pruning = Pruning(slack + 2 * _WIDER, beam + _WIDER, _MOST_NODES)
        if not tables.has_cells or (n_states - 1) ** settings["training"]["order"] <= _FEW_NODES:
            self._pruning = EXACT
        self._idle: list[Workspace] = []

    @contextmanager
    def workspace(self) -> Iterator[Workspace]:
        try:
            workspace = self._idle.pop()
        except IndexError:
            workspace = Workspace(self._tables, *self._pruning)
        yield workspace
        self._idle.append(workspace)

    def lattice(self, tokens: Sequence[Any], allowed: bytes | None = None) -> Lattice:
        with self.workspace() as workspace:
            if self._tables.has_cells:
                return _searched(workspace, tokens, allowed, self._pruning.max_nodes)
            rows = scores_of(workspace, tokens)
        emissions = np.full((len(rows) + 1, rows.shape[1]), -np.inf)
        emissions[:-1], emissions[-1, 0] = rows, 0
        if allowed is not None:
            emissions[:-1][np.frombuffer(allowed, np.uint8).reshape(rows.shape) == 0] = -np.inf
        states = np.broadcast_to(np.arange(rows.shape[1], dtype=np.int32), emissions.shape)
        return Lattice(states, (self._transitions[0], self._transitions, emissions))

    def log_total(self, tokens: Sequence[Any]) -> float:
        return self.lattice(tokens).log_total()

    def posteriors(self, found: Lattice) -> Floats:
        """(n_tokens, n_tags), where tag 0 is the boundary's."""
        of_nodes = lattice.posteriors(*found.scores, n_threads=1)
        n_steps, n_tags = len(of_nodes), len(self.tags)
        places = np.arange(n_steps)[:, None] * n_tags + self._tag_numbers[found.states]
        of_tags = np.bincount(places.ravel(), of_nodes.ravel(), n_steps * n_tags)
        return np.minimum(of_tags.reshape(n_steps, n_tags)[:-1], 1.0)

    def probabilities(self, tokens: Sequence[Any], allowed: bytes | None) -> list[dict[str, float]]:
        posteriors = self.posteriors(self.lattice(tokens, allowed))[:, 1:]
        ranks = np.argsort(-posteriors, axis=1, kind="stable")
        tags, probs = self.tags[ranks + 1], np.take_along_axis(posteriors, ranks, axis=1)
        return list(map(dict, map(zip, tags.tolist(), probs.tolist())))

    def nbest(
        self, tokens: Sequence[Any], allowed: bytes | None, k: int
    ) -> list[tuple[list[str], float]]:
        found = self.lattice(tokens, allowed)
        paths = list(islice(found.best_paths(), k))
        log_total = found.log_total()
        gap = paths[0][0] - paths[-1][0] if len(paths) == k else np.inf
        if self._pruning != EXACT and gap > _WIDER:
            # Paths this unlikely may have rivals outside the beam.
            slack, beam, _ = self._pruning
            most_nodes = min(max(2 * k, _FEW_NODES), 2 * _MOST_NODES)
            wider = slack + 2 * (gap - _WIDER), beam + gap - _WIDER, most_nodes
            found = _searched(Workspace(self._tables, *wider), tokens, allowed, most_nodes)
            paths = list(islice(found.best_paths(), k))
            log_total = max(log_total, found.log_total())
        return [(self.names(states), min(0.0, score - log_total)) for score, states in paths]

    def names(self, states: NDArray[Any]) -> list[str]:
        return list(self.tags[self._tag_numbers[states]])


def _searched(
    workspace: Workspace, tokens: Sequence[Any], allowed: bytes | None, max_nodes: int
) -> Lattice:
    if max_nodes != EXACT.max_nodes:
        # Every step is padded to the widest, so a long sentence must make do with fewer nodes.
        max_nodes = min(max_nodes, max(_LEAST_NODES, isqrt(_USUAL_MOVES // (len(tokens) + 1))))
    states, moves = lattice_of(workspace, tokens, allowed, max_nodes)
    return Lattice(states, (moves[0, 0], moves, np.zeros(states.shape)))
