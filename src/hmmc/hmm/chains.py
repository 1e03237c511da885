"""How states follow one another: chains of order 1 and 2."""

from bisect import bisect_right
from collections.abc import Mapping, Set
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from hmmc import engine
from hmmc.engine.arrays import Floats, Integers, log
from hmmc.errors import InputError
from hmmc.hmm import checks
from hmmc.hmm.arrays import dirichlet_mode, normalise, thresholds
from hmmc.hmm.parts import ChainBinder, Parameters, Part, Totals
from hmmc.hmm.starting import Guess

MAX_SECOND_ORDER_STATES = 64
# Enough for a transition as small as the least double to take effect.
_MAX_SQUARINGS = 1100


@dataclass(frozen=True)
class MarkovChain(Part):
    """The next state depends on the present one.

    The engine sees *lattice states*. Here they are the states; a subclass may expand them.
    """

    n_states: int
    startprob_prior: Any
    transmat_prior: Any

    @property
    def letters(self) -> Mapping[str, str]:
        return {"startprob_": "s", "transmat_": "t"}

    def check(self, parameters: Parameters) -> Parameters:
        return {
            name: checks.probabilities(name, parameters[name], shape)
            for name, shape in self._shapes().items()
        }

    def _shapes(self) -> dict[str, checks.Shape]:
        return {"startprob_": (self.n_states,), "transmat_": (self.n_states, self.n_states)}

    def initial(self, guess: Guess) -> Parameters:
        uniform = np.full(self.n_states, 1 / self.n_states)
        if guess.first:
            transmat = (uniform + np.eye(self.n_states)) / 2
        else:
            staying = guess.rng.random()
            moves = guess.rng.dirichlet(np.ones(self.n_states), self.n_states)
            transmat = staying * np.eye(self.n_states) + (1 - staying) * moves
        return {"startprob_": uniform, "transmat_": transmat}

    def m_step(self, parameters: Parameters, totals: Totals, free: Set[str]) -> Parameters:
        return {
            "startprob_": self._new_start(parameters, totals.start),
            "transmat_": self._new_transmat(parameters, totals.transitions),
        }

    def _new_start(self, parameters: Parameters, counts: Floats) -> Floats:
        prior = checks.prior("startprob_prior", self.startprob_prior, counts.shape)
        return _keeping_zeros(counts, prior, parameters["startprob_"])

    def _new_transmat(self, parameters: Parameters, counts: Floats) -> Floats:
        prior = checks.prior("transmat_prior", self.transmat_prior, counts.shape)
        return _keeping_zeros(counts, prior, parameters["transmat_"])

    def n_free(self, parameters: Parameters) -> int:
        n_rows = sum(parameters[name].size // self.n_states for name in self.letters)
        return n_rows * (self.n_states - 1)

    def read(self, inputs: Any) -> Any:
        """The inputs that steer the chain, as an array."""
        if inputs is not None:
            raise InputError("only InputOutputHMM takes `inputs`")

    def width(self, inputs: Any) -> int:
        """How many categories or features these inputs call for."""
        return 0

    def tables(self, parameters: Parameters) -> tuple[Floats, Floats]:
        """Start and transition probabilities of the lattice states."""
        return parameters["startprob_"], parameters["transmat_"]

    def compile(self, parameters: Parameters) -> ChainBinder:
        start, transitions = self.tables(parameters)
        columns = self.states_of(np.arange(len(start)))
        bound = engine.Chain(log(start), log(transitions), columns=columns), None
        return lambda inputs: bound

    def states_of(self, path: Integers) -> Integers:
        """The state that each lattice state stands for."""
        return path

    def marginal(self, probabilities: Floats) -> Floats:
        """Probabilities of states from those of lattice states."""
        return probabilities

    def sample(self, parameters: Parameters, draws: Floats, inputs: Any) -> Integers:
        """A path, one step for each uniform draw."""
        start, transitions = self.tables(parameters)
        return self.states_of(walk(start, transitions[None], np.zeros(len(draws), np.int64), draws))

    def stationary(self, parameters: Parameters) -> Floats:
        """The long-run share of time in each state, which is defined for any chain."""
        start, transitions = self.tables(parameters)
        # Pausing half of the time breaks cycles and changes no share. Squaring never subtracts,
        # so it stays accurate where an eigenvector would be lost in rounding.
        power = (transitions + np.eye(len(start))) / 2
        for _ in range(_MAX_SQUARINGS):
            before, power = power, normalise(power @ power)
            if np.allclose(power, before, rtol=1e-12, atol=0):
                break
        return self.marginal(normalise(start @ power))


class SecondOrderChain(MarkovChain):
    """The next state depends on the last two, and the second state on the first.

    Lattice state `history * n_states + state` has history 0 at the first step, and otherwise
    1 + the state before.
    """

    @property
    def letters(self) -> Mapping[str, str]:
        return {**super().letters, "first_transmat_": "t"}

    def _shapes(self) -> dict[str, checks.Shape]:
        square = (self.n_states, self.n_states)
        cube = (self.n_states, *square)
        return {**super()._shapes(), "transmat_": cube, "first_transmat_": square}

    def initial(self, guess: Guess) -> Parameters:
        parameters = super().initial(guess)
        transmat = guess.given.get("transmat_", np.stack([parameters["transmat_"]] * self.n_states))
        checks.probabilities("transmat_", transmat, self._shapes()["transmat_"])
        return {**parameters, "transmat_": transmat, "first_transmat_": transmat.mean(axis=0)}

    def m_step(self, parameters: Parameters, totals: Totals, free: Set[str]) -> Parameters:
        counts = totals.transitions[self._moves()]
        prior = checks.prior("transmat_prior", self.transmat_prior, counts[1:].shape).mean(axis=0)
        return {
            "startprob_": self._new_start(parameters, totals.start[: self.n_states]),
            "transmat_": self._new_transmat(parameters, counts[1:]),
            "first_transmat_": _keeping_zeros(counts[0], prior, parameters["first_transmat_"]),
        }

    def tables(self, parameters: Parameters) -> tuple[Floats, Floats]:
        start = np.pad(parameters["startprob_"], (0, self.n_states**2))
        transitions = np.zeros((len(start), len(start)))
        transitions[self._moves()] = [parameters["first_transmat_"], *parameters["transmat_"]]
        return start, transitions

    def _moves(self) -> tuple[Integers, Integers]:
        """The lattice states that each (history, state, next state) leaves and enters."""
        history, state, following = np.indices((self.n_states + 1, self.n_states, self.n_states))
        return history * self.n_states + state, (state + 1) * self.n_states + following

    def states_of(self, path: Integers) -> Integers:
        return path % self.n_states

    def marginal(self, probabilities: Floats) -> Floats:
        # A sum along so short an axis would take longer than the inference did.
        return probabilities @ np.tile(np.eye(self.n_states), (self.n_states + 1, 1))


def chain_of_order(order: Any, n_states: int, *priors: Any) -> MarkovChain:
    checks.choice("order", order, (1, 2))
    if order == 2 and n_states > MAX_SECOND_ORDER_STATES:
        raise InputError(f"order=2 takes up to {MAX_SECOND_ORDER_STATES} states, not {n_states}")
    return (MarkovChain if order == 1 else SecondOrderChain)(n_states, *priors)


def walk(start: Floats, matrices: Floats, moves: Integers, draws: Floats) -> Integers:
    """A random path, on which `matrices[moves[step]]` leads into each step after the first."""
    limits = cache(lambda move, state: thresholds(matrices[move, state]).tolist())
    path = thresholds(start).searchsorted(draws[:1], "right").tolist()
    for move, draw in zip(moves[1:].tolist(), draws[1:].tolist(), strict=True):
        path.append(bisect_right(limits(move, path[-1]), draw))
    return np.array(path, np.int64)


def _keeping_zeros(counts: Floats, prior: Floats, old: Floats) -> Floats:
    """A zero is structure, such as a band, and no prior fills it in."""
    return dirichlet_mode(counts, np.where(old > 0, prior, 1), old)
