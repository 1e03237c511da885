"""hmmkay, which has categorical models only. Its rows of equal length are its fastest input."""

from collections.abc import Callable
from typing import Any

from hmmkay import HMM

from bench.models import MEAN_LENGTH, Problem


def decoder(problem: Problem) -> Callable[[], Any]:
    model = HMM(*problem.parameters.values())
    sequences = problem.observations.reshape(-1, MEAN_LENGTH if problem.short else problem.n_steps)
    return lambda: model.decode(sequences)
