"""General hidden Markov models, with hmmlearn's interface."""

from hmmc.hmm.base import BaseHMM
from hmmc.hmm.emissions.custom import Emissions
from hmmc.hmm.input_output import InputOutputHMM
from hmmc.hmm.models import (
    GMMHMM,
    CategoricalHMM,
    CustomHMM,
    GaussianHMM,
    MultinomialHMM,
    PoissonHMM,
)
from hmmc.hmm.monitor import ConvergenceMonitor
from hmmc.hmm.stream import Stream

__all__ = [
    "GMMHMM",
    "BaseHMM",
    "CategoricalHMM",
    "ConvergenceMonitor",
    "CustomHMM",
    "Emissions",
    "GaussianHMM",
    "InputOutputHMM",
    "MultinomialHMM",
    "PoissonHMM",
    "Stream",
]
