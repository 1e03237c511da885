"""Filtering observations as they come, in constant memory."""

from typing import Any

import numpy as np

from hmmc import engine
from hmmc.engine.arrays import Floats
from hmmc.errors import InputError
from hmmc.hmm.arrays import softmax
from hmmc.hmm.composition import Compiled


class Stream:
    """One sequence so far. A refused observation leaves the stream as it was."""

    def __init__(self, model: Compiled) -> None:
        self._model = model
        # In logs, as a state too unlikely for a double may yet be proved right.
        self._log_filtered: Floats | None = None
        self.log_likelihood = 0.0
        self.n_steps = 0

    def update(self, observation: Any, *, input: Any = None) -> Floats:
        """Take one observation, and return each state's probability at that step."""
        return self.extend([observation], inputs=None if input is None else [input])[0]

    def extend(self, X: Any, *, inputs: Any = None) -> Floats:
        """Take several observations, and return a row of probabilities for each."""
        model = self._model
        batch = model.parts.read(X, inputs=inputs)
        if not len(batch.X):
            return np.empty((0, model.parts.chain.n_states))
        log_alpha = model.trellis(batch).forward(self._log_filtered)
        gain = np.logaddexp.reduce(log_alpha[-1])
        if gain == -np.inf:
            step = self.n_steps + np.isneginf(log_alpha).all(axis=1).argmax()
            raise InputError(f"the sequence has probability zero from step {step} on")
        self._log_filtered = log_alpha[-1] - gain
        self.log_likelihood += float(gain)
        self.n_steps += len(log_alpha)
        return model.parts.chain.marginal(softmax(log_alpha))

    def predict_state(self, *, input: Any = None) -> Floats:
        """Each state's probability at the next step."""
        chain = self._model.parts.chain
        engine_chain, moves = self._model.bind_chain(self._read(input))
        unobserved = engine.GivenScores(chain.n_states), np.zeros((1, chain.n_states))
        trellis = engine.Trellis(engine_chain, *unobserved, moves=moves)
        return chain.marginal(softmax(trellis.forward(self._log_filtered)[0]))

    def predict_next(self, *, input: Any = None) -> Floats:
        """Each symbol's probability at the next step, or else the mean observation."""
        model, states = self._model, self.predict_state(input=input)
        return states @ model.parts.emissions.expected(model.parameters, self._read(input))

    def _read(self, input: Any) -> Any:
        return self._model.parts.chain.read(None if input is None else [input])
