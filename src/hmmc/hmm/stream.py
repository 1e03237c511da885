"""Filtering observations as they come, in constant memory."""

from math import inf
from typing import Any

import numpy as np

from hmmc import engine
from hmmc.engine.arrays import Floats
from hmmc.errors import InputError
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
        """Take one observation, or None, and return each state's probability at that step."""
        if observation is None:
            filtered = self._advance(self._unobserved(input), filtered=True)
        else:
            trellis = self._trellis([observation], None if input is None else [input])
            filtered = self._advance(trellis, filtered=True)
        return self._model.parts.chain.marginal(filtered[0])

    def extend(self, X: Any, *, inputs: Any = None) -> Floats:
        """Take several observations, and return a row of probabilities for each."""
        chain = self._model.parts.chain
        filtered = self._advance(self._trellis(X, inputs), filtered=True)
        return np.empty((0, chain.n_states)) if filtered is None else chain.marginal(filtered)

    def absorb(self, X: Any, *, inputs: Any = None) -> None:
        """Take several observations, without the time and memory that their probabilities need."""
        self._advance(self._trellis(X, inputs), filtered=False)

    def predict_state(self, *, input: Any = None) -> Floats:
        """Each state's probability at the next step."""
        _, _, filtered = self._unobserved(input).advance(self._log_filtered, filtered=True)
        return self._model.parts.chain.marginal(filtered[0])

    def predict_next(self, *, input: Any = None) -> Floats:
        """Each symbol's probability at the next step, or else the mean observation."""
        model, states = self._model, self.predict_state(input=input)
        return states @ model.parts.emissions.expected(model.parameters, self._read(input))

    def _read(self, input: Any) -> Any:
        return self._model.parts.chain.read(None if input is None else [input])

    def _trellis(self, X: Any, inputs: Any) -> engine.Trellis | None:
        batch = self._model.parts.read(X, None, None, inputs)
        return self._model.trellis(batch) if len(batch.X) else None

    def _unobserved(self, input: Any) -> engine.Trellis:
        chain, moves = self._model.bind_chain(self._read(input))
        scorer = engine.GivenScores(chain.n_columns)
        return engine.Trellis(chain, scorer, np.zeros((1, chain.n_columns)), moves=moves)

    def _advance(self, trellis: engine.Trellis | None, filtered: bool) -> Any:
        if trellis is None:
            return None
        gain, last, probabilities = trellis.advance(self._log_filtered, filtered)
        if gain == -inf:
            probabilities = trellis.advance(self._log_filtered, filtered=True)[2]
            step = self.n_steps + np.isnan(probabilities[:, 0]).argmax()
            raise InputError(f"the sequence has probability zero from step {step} on")
        self._log_filtered = last
        self.log_likelihood += gain
        self.n_steps += len(trellis.observations)
        return probabilities
