"""A model as its two parts, and those parts compiled with one set of parameters."""

from collections.abc import Set
from dataclasses import dataclass
from typing import Any

from hmmc import engine
from hmmc.engine.arrays import Integers, Numbers
from hmmc.errors import InputError
from hmmc.hmm import checks
from hmmc.hmm.chains import MarkovChain
from hmmc.hmm.names import Names, encode
from hmmc.hmm.parts import Batch, EmissionPart, Parameters, Totals
from hmmc.hmm.starting import Guess


@dataclass(frozen=True)
class Composition:
    """Everything about a model but its parameters. It pickles, so it can travel to a worker."""

    chain: MarkovChain
    emissions: EmissionPart
    state_names: Names | None
    n_threads: int | None

    @property
    def letters(self) -> dict[str, str]:
        return {**self.chain.letters, **self.emissions.letters}

    def named_by(self, setting: str, letters: object) -> set[str]:
        """The parameters that the letters of `params` or `init_params` stand for."""
        valid = "".join(dict.fromkeys(self.letters.values()))
        letters = valid if letters is None else letters
        if not isinstance(letters, str | list | tuple | set) or not all(
            letter in list(valid) for letter in letters
        ):
            raise InputError(f"{setting} must be made of the letters {valid!r}, not {letters!r}")
        return {name for name, letter in self.letters.items() if letter in letters}

    def read(self, X: Any, lengths: Any = None, states: Any = None, inputs: Any = None) -> Batch:
        X, inputs = self.emissions.read(X), self.chain.read(inputs)
        if inputs is not None:
            checks.same_length("inputs", inputs, len(X))
        if states is not None:
            states = encode("states", states, self.state_names, self.chain.n_states, unknown=True)
            checks.same_length("states", states, len(X))
        return Batch(X, lengths, states, inputs)

    def read_tuple(self, arguments: tuple[Any, ...]) -> Batch:
        return self.read(*arguments)

    def name(self, states: Integers) -> Numbers:
        return states if self.state_names is None else self.state_names.decode(states)

    def check(self, parameters: Parameters) -> Parameters:
        return {**self.chain.check(parameters), **self.emissions.check(parameters)}

    def initial(self, guess: Guess) -> Parameters:
        parameters = dict(guess.given)
        for part in (self.emissions, self.chain):
            if part.letters.keys() - parameters.keys():
                parameters = {**part.initial(guess), **parameters}
        return parameters

    def m_step(self, parameters: Parameters, totals: Totals, free: Set[str]) -> Parameters:
        better = {
            **self.chain.m_step(parameters, totals, free),
            **self.emissions.m_step(parameters, totals, free),
        }
        return {name: better[name] if name in free else old for name, old in parameters.items()}


class Compiled:
    """A composition with checked parameters, ready for the engine. It never changes."""

    def __init__(self, parts: Composition, parameters: Parameters) -> None:
        self.parts = parts
        self.parameters = parameters
        self.bind_chain = parts.chain.compile(parameters)
        self._bind_scorer = parts.emissions.compile(parameters)

    def __reduce__(self) -> tuple[Any, ...]:
        return Compiled, (self.parts, self.parameters)

    def trellis(self, batch: Batch) -> engine.Trellis:
        chain, moves = self.bind_chain(batch.inputs)
        scorer, X = self._bind_scorer(batch.X, batch.inputs)
        n_threads = self.parts.n_threads
        return engine.Trellis(chain, scorer, X, batch.lengths, batch.states, moves, n_threads)

    def e_step(self, batch: Batch) -> Totals:
        counts = self.trellis(batch).expected_counts(posteriors=not self.parts.emissions.additive)
        posteriors = counts.posteriors
        steps = (
            (None, None) if posteriors is None else (batch, self.parts.chain.marginal(posteriors))
        )
        log_likelihood = float(counts.log_likelihood.sum())
        return Totals(log_likelihood, counts.start, counts.transitions, counts.emissions, *steps)
