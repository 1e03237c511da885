"""Symbols whose probabilities depend on the state and on the step's input."""

from collections.abc import Mapping, Set
from dataclasses import dataclass
from typing import Any

import numpy as np

from hmmc import engine
from hmmc.engine.arrays import Floats, Integers, Numbers, log, log_softmax
from hmmc.hmm import checks
from hmmc.hmm.arrays import dirichlet_mode, draw, one_hot
from hmmc.hmm.emissions.categorical import Categorical
from hmmc.hmm.input_output.inputs import Categories, Features
from hmmc.hmm.input_output.regression import softmax_step
from hmmc.hmm.parts import Parameters, ScorerBinder, Totals
from hmmc.hmm.starting import Guess


@dataclass(frozen=True)
class CategorySymbols(Categorical):
    """A table of emission probabilities for each category."""

    inputs: Categories

    def check(self, parameters: Parameters) -> Parameters:
        shape = (len(parameters["transmat_"]), self.n_states, self.n_symbols or "n_features")
        tables = checks.probabilities("emissionprob_", parameters["emissionprob_"], shape)
        return {"emissionprob_": tables}

    def initial(self, guess: Guess) -> Parameters:
        table = super().initial(guess)["emissionprob_"]
        return {"emissionprob_": self.inputs.constant(table, guess.n_inputs)}

    def compile(self, parameters: Parameters) -> ScorerBinder:
        # To the engine, each pair of category and symbol is a symbol.
        tables = parameters["emissionprob_"]
        scorer, n_symbols = engine.Categorical(np.hstack(list(tables))), tables.shape[-1]

        def bind(X: Numbers, inputs: Integers) -> tuple[engine.Categorical, Numbers]:
            symbols = checks.codes("X", X, 0, n_symbols)
            pairs = inputs * n_symbols + symbols
            return scorer, np.where(symbols < 0, np.nan, pairs) if symbols.min(initial=0) else pairs

        return bind

    def m_step(self, parameters: Parameters, totals: Totals, free: Set[str]) -> Parameters:
        old = parameters["emissionprob_"]
        counts = np.stack(np.hsplit(totals.emissions, len(old)))
        prior = checks.prior("emissionprob_prior", self.prior, old.shape)
        return {"emissionprob_": dirichlet_mode(counts, prior, old)}

    def expected(self, parameters: Parameters, inputs: Any) -> Floats:
        return self.inputs.apply(parameters["emissionprob_"], inputs)[0]

    def sample(
        self, parameters: Parameters, states: Integers, inputs: Any, rng: np.random.Generator
    ) -> Numbers:
        rows = np.concatenate(parameters["emissionprob_"])
        return self.write(draw(rows, inputs * self.n_states + states, rng))


@dataclass(frozen=True)
class RegressionSymbols(Categorical):
    """In each state, a softmax regression of the symbol on the input."""

    inputs: Features
    additive = False

    @property
    def letters(self) -> Mapping[str, str]:
        return {"emission_coef_": "e"}

    def check(self, parameters: Parameters) -> Parameters:
        shape = (len(parameters["transition_coef_"]), self.n_states, self.n_symbols or "n_features")
        coef = checks.finite("emission_coef_", parameters["emission_coef_"], shape)
        return {"emission_coef_": coef}

    def initial(self, guess: Guess) -> Parameters:
        table = super().initial(guess)["emissionprob_"]
        return {"emission_coef_": self.inputs.constant(log(table), guess.n_inputs)}

    def compile(self, parameters: Parameters) -> ScorerBinder:
        scorer, coef = engine.GivenScores(self.n_states), parameters["emission_coef_"]

        def bind(X: Numbers, inputs: Floats) -> tuple[engine.GivenScores, Floats]:
            symbols = checks.codes("X", X, 0, coef.shape[-1])
            scores = log_softmax(self.inputs.apply(coef, inputs))[np.arange(len(X)), :, symbols]
            return scorer, np.where(symbols[:, None] >= 0, scores, 0)

        return bind

    def m_step(self, parameters: Parameters, totals: Totals, free: Set[str]) -> Parameters:
        coef, inputs = parameters["emission_coef_"], totals.batch.inputs
        design, to_coef = self.inputs.basis(inputs, len(coef))
        outcomes = one_hot(totals.batch.X, coef.shape[-1])
        better = coef.copy()
        for state, weights in enumerate(totals.posteriors.T):
            logits = self.inputs.apply(coef[:, state], inputs)
            better[:, state] += to_coef @ softmax_step(design, logits, outcomes * weights[:, None])
        return {"emission_coef_": better}

    def expected(self, parameters: Parameters, inputs: Any) -> Floats:
        return np.exp(log_softmax(self.inputs.apply(parameters["emission_coef_"], inputs)[0]))

    def sample(
        self, parameters: Parameters, states: Integers, inputs: Any, rng: np.random.Generator
    ) -> Numbers:
        logits = self.inputs.apply(parameters["emission_coef_"], inputs)
        logits = logits[np.arange(len(states)), states]
        # The largest of logits plus Gumbel noise is a draw from their softmax.
        return self.write((logits + rng.gumbel(size=logits.shape)).argmax(axis=1))
