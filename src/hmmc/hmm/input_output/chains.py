"""Chains in which each step's input chooses the transitions that lead into that step."""

from collections.abc import Mapping, Set
from dataclasses import dataclass
from typing import Any

import numpy as np

from hmmc import engine
from hmmc.engine.arrays import Floats, Integers, log, log_softmax
from hmmc.errors import InputError
from hmmc.hmm import checks
from hmmc.hmm.chains import MarkovChain, walk
from hmmc.hmm.input_output.inputs import Categories, Features
from hmmc.hmm.input_output.regression import softmax_step
from hmmc.hmm.parts import ChainBinder, Parameters, Totals
from hmmc.hmm.starting import Guess


@dataclass(frozen=True)
class _SteeredChain(MarkovChain):
    inputs: Any

    def read(self, inputs: Any) -> Any:
        return self.inputs.read(inputs)

    def width(self, inputs: Any) -> int:
        return int(self.inputs.width(inputs))

    def stationary(self, parameters: Parameters) -> Floats:
        raise InputError("an InputOutputHMM's long run depends on its inputs")


class CategoryChain(_SteeredChain):
    """A transition matrix for each category."""

    inputs: Categories

    def _shapes(self) -> dict[str, checks.Shape]:
        return {**super()._shapes(), "transmat_": (self.inputs.axis, self.n_states, self.n_states)}

    def initial(self, guess: Guess) -> Parameters:
        parameters = super().initial(guess)
        transmat = self.inputs.constant(parameters["transmat_"], guess.n_inputs)
        return {**parameters, "transmat_": transmat}

    def compile(self, parameters: Parameters) -> ChainBinder:
        start, matrices = self.tables(parameters)
        chain = engine.Chain(log(start), log(matrices), picked=True)
        return lambda inputs: (chain, self.inputs.within(matrices, inputs))

    def sample(self, parameters: Parameters, draws: Floats, inputs: Any) -> Integers:
        start, matrices = self.tables(parameters)
        return walk(start, matrices, self.inputs.within(matrices, inputs), draws)


class RegressionChain(_SteeredChain):
    """From each state, a softmax regression of the next state on the input."""

    inputs: Features

    @property
    def letters(self) -> Mapping[str, str]:
        return {"startprob_": "s", "transition_coef_": "t"}

    def check(self, parameters: Parameters) -> Parameters:
        start, coef = parameters["startprob_"], parameters["transition_coef_"]
        shape = (self.inputs.axis, self.n_states, self.n_states)
        return {
            "startprob_": checks.probabilities("startprob_", start, (self.n_states,)),
            "transition_coef_": checks.finite("transition_coef_", coef, shape),
        }

    def initial(self, guess: Guess) -> Parameters:
        parameters = super().initial(guess)
        coef = self.inputs.constant(log(parameters.pop("transmat_")), guess.n_inputs)
        return {**parameters, "transition_coef_": coef}

    def m_step(self, parameters: Parameters, totals: Totals, free: Set[str]) -> Parameters:
        coef, inputs = parameters["transition_coef_"], totals.batch.inputs
        if "transition_coef_" in free:
            design, to_coef = self.inputs.basis(inputs, len(coef))
            logits = self.inputs.apply(coef, inputs)
            steps = [
                to_coef @ softmax_step(design, logits[:, state], totals.transitions[:, state])
                for state in range(self.n_states)
            ]
            coef = coef + np.stack(steps, axis=1)
        return {"startprob_": self._new_start(parameters, totals.start), "transition_coef_": coef}

    def compile(self, parameters: Parameters) -> ChainBinder:
        def bind(inputs: Floats) -> tuple[engine.Chain, None]:
            logits = self.inputs.apply(parameters["transition_coef_"], inputs)
            return engine.Chain(log(parameters["startprob_"]), log_softmax(logits)), None

        return bind

    def sample(self, parameters: Parameters, draws: Floats, inputs: Any) -> Integers:
        matrices = np.exp(log_softmax(self.inputs.apply(parameters["transition_coef_"], inputs)))
        return walk(parameters["startprob_"], matrices, np.arange(len(draws)), draws)
