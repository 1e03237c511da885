"""pylibhmm on one categorical sequence."""

from collections.abc import Callable
from typing import Any

import pylibhmm

from bench.models import N_SYMBOLS, Problem


def decoder(problem: Problem) -> Callable[[], Any]:
    model = pylibhmm.Hmm(problem.n_states)
    model.set_pi(problem.parameters["startprob_"])
    model.set_trans(problem.parameters["transmat_"])
    for state, probabilities in enumerate(problem.parameters["emissionprob_"]):
        distribution = pylibhmm.Discrete(N_SYMBOLS)
        for symbol, probability in enumerate(probabilities):
            distribution.set_probability(symbol, probability)
        model.set_distribution(state, distribution)
    symbols = problem.observations.ravel().astype(float)
    # Making a calculator decodes.
    return lambda: pylibhmm.ViterbiCalculator(model, symbols).get_state_sequence()
