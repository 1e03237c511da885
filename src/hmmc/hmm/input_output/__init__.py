"""A model whose transitions and emissions depend on an input at each step."""

from hmmc.hmm.input_output.model import InputOutputHMM

__all__ = ["InputOutputHMM"]
