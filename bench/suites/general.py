"""`hmmc.hmm` through its public methods, on one core in float64, beside the general HMM libraries.

"short" is many sequences of mean length 25, and "long" is one. hmmc and hmmlearn get ragged
lengths. dynamax and hmmkay get equal ones, which are faster for them.
"""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from bench.harness import Case
from bench.models import MEAN_LENGTH, OPERATIONS, Problem, job, one_core, same_answer
from bench.peers import dynamax_hmm, hmmkay_hmm, hmmlearn_hmm, pylibhmm_hmm
from hmmc import hmm

# Family, states and steps.
MODELS = [
    ("categorical", 4, 500_000),
    ("categorical", 16, 200_000),
    ("categorical", 64, 50_000),
    ("categorical", 256, 5_000),
    ("diag", 8, 100_000),
    ("full", 8, 50_000),
    ("mixture", 5, 50_000),
]


class OnEqualLengths(NamedTuple):
    answer: Any


class InFloat32(NamedTuple):
    """A path from sums that lose their digits along a long sequence."""

    answer: Any


def cases(data: Path) -> Iterator[Case]:
    with one_core():
        yield case("20 symbols, decode", Problem("categorical", 4, 20, short=False), "decode")
        for family, n_states, n_steps in MODELS:
            for layout in ["short", "long"]:
                problem = Problem(family, n_states, n_steps, short=layout == "short")
                for operation in OPERATIONS:
                    yield case(f"{family} N={n_states} {layout}, {operation}", problem, operation)


def case(name: str, problem: Problem, operation: str) -> Case:
    entrants = {"hmmc": job(hmm, problem, operation, problem.lengths)}
    for mode in hmmlearn_modes(problem, operation):
        entrants[f"hmmlearn, {mode}"] = hmmlearn_hmm.job(problem, operation, mode)
    on_equal_lengths = {"dynamax": dynamax_hmm.job(problem, operation)}
    if operation == "decode" and problem.family == "categorical":
        decode = hmmkay_hmm.decoder(problem)
        if problem.short or problem.n_steps <= MEAN_LENGTH:
            on_equal_lengths["hmmkay"] = decode
        else:
            entrants["hmmkay, in float32"] = lambda: InFloat32(decode())
        if not problem.short:
            entrants["pylibhmm"] = pylibhmm_hmm.decoder(problem)
    for peer, call in on_equal_lengths.items():
        entrants[peer] = (lambda call=call: OnEqualLengths(call())) if problem.short else call
    return Case(name, entrants, problem.n_steps, "steps", partial(agree, problem, operation))


def hmmlearn_modes(problem: Problem, operation: str) -> list[str]:
    if operation == "filter":
        return []
    # The mode makes no difference to Viterbi. Logs fall behind with more states or sequences.
    logs_may_win = operation != "decode" and problem.n_states <= 4 and not problem.short
    return ["scaling", "log"] if logs_may_win else ["scaling"]


def agree(problem: Problem, operation: str, ours: Any, theirs: Any) -> bool | None:
    if isinstance(theirs, InFloat32):
        return None
    if isinstance(theirs, OnEqualLengths):
        lengths = np.full(problem.n_steps // MEAN_LENGTH, MEAN_LENGTH)
        ours, theirs = job(hmm, problem, operation, lengths)(), theirs.answer
    return same_answer(ours, theirs)
