"""Answers that weigh many taggings: the search's lattice, handed to `hmmc.lattice`."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hmmc import lattice
from hmmc._native.tagging.search import Workspace
from hmmc._native.tagging.tables import Tables
from hmmc._native.tagging.views import lattice_of
from hmmc.text.counts import Floats
from hmmc.text.nbest import best_paths
from hmmc.text.tagger.opening import EXACT, Pruning

_FEW_NODES, _MOST_NODES = 128, 512


class Lattice(NamedTuple):
    """A step for each token, and one more for the end."""

    states: NDArray[np.int32]  # (n_steps, n_nodes)
    moves: Floats  # (n_steps, n_nodes, n_nodes)

    @property
    def scores(self) -> tuple[Floats, Floats, Floats]:
        return self.moves[0, 0], self.moves, np.zeros(self.states.shape)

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
    """Keeps every state if they are few, and otherwise searches twice as widely as `tag`."""

    def __init__(self, tables: Tables, settings: Mapping[str, Any]) -> None:
        self._tables = tables
        self.tags, self._tag_numbers = np.unique(
            np.array([state[1:] for state in settings["states"]], object), return_inverse=True
        )
        slack, beam, _ = settings["pruning"]
        n_nodes = (len(self._tag_numbers) - 1) ** settings["training"]["order"]
        self._pruning = EXACT if n_nodes <= _FEW_NODES else (4 * slack, 2 * beam, _MOST_NODES)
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
            return Lattice(*lattice_of(workspace, tokens, allowed))

    def log_total(self, tokens: Sequence[Any]) -> float:
        return self.lattice(tokens).log_total()

    def posteriors(self, found: Lattice) -> Floats:
        """(n_tokens, n_tags), where tag 0 is the boundary's."""
        of_nodes = lattice.posteriors(*found.scores, n_threads=1)
        of_tags = np.zeros((len(of_nodes), len(self.tags)))
        steps = np.arange(len(of_nodes))[:, None]
        np.add.at(of_tags, (steps, self._tag_numbers[found.states]), of_nodes)
        return of_tags[:-1].clip(0, 1)

    def probabilities(self, tokens: Sequence[Any], allowed: bytes | None) -> list[dict[str, float]]:
        posteriors = self.posteriors(self.lattice(tokens, allowed))[:, 1:]
        ranks = np.argsort(-posteriors, axis=1, kind="stable")
        return [
            dict(zip(self.tags[1:][rank], row[rank].tolist(), strict=True))
            for row, rank in zip(posteriors, ranks, strict=True)
        ]

    def nbest(
        self, tokens: Sequence[Any], allowed: bytes | None, k: int
    ) -> list[tuple[list[str], float]]:
        found = self.lattice(tokens, allowed)
        paths = list(islice(found.best_paths(), k))
        if self._pruning != EXACT and (
            len(paths) < k or paths[0][0] - paths[-1][0] > self._pruning[1] / 2
        ):
            # Paths this unlikely may have rivals outside the beam.
            widest: Pruning = (np.inf, np.inf, min(max(k, _MOST_NODES), 2 * _MOST_NODES))
            found = Lattice(*lattice_of(Workspace(self._tables, *widest), tokens, allowed))
            paths = list(islice(found.best_paths(), k))
        log_total = found.log_total()
        return [(self.names(states), min(0.0, score - log_total)) for score, states in paths]

    def names(self, states: NDArray[Any]) -> list[str]:
        return list(self.tags[self._tag_numbers[states]])
