"""`hmmc.lattice` beside hmmlearn's compiled log-space routines, on one thread."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from bench.harness import Case
from bench.models import Problem, same_answer
from bench.peers import hmmlearn_hmm
from hmmc import lattice

STEPS = {4: 200_000, 16: 30_000, 64: 3_000}


def best_scores(*problem: Any, n_threads: int) -> Any:
    return lattice.viterbi(*problem, n_threads=n_threads)[0]


FUNCTIONS = {
    "log_likelihood": (lattice.log_likelihood, hmmlearn_hmm.log_likelihood),
    "viterbi": (best_scores, hmmlearn_hmm.viterbi),
    "posteriors": (lattice.posteriors, hmmlearn_hmm.posteriors),
}


def cases(data: Path) -> Iterator[Case]:
    for n_states, n_steps in STEPS.items():
        log_emit = np.random.default_rng(0).normal(-1, 2, size=(n_steps, n_states))
        for layout in ["short", "long"]:
            problem = Problem("categorical", n_states, n_steps, short=layout == "short")
            start, trans = problem.parameters["startprob_"], problem.parameters["transmat_"]
            scores = np.log(start), np.log(trans), log_emit, problem.lengths
            sequences = np.split(log_emit, problem.lengths.cumsum()[:-1] if problem.short else [])
            for name, (ours, theirs) in FUNCTIONS.items():
                entrants = {
                    "hmmc": partial(ours, *scores, n_threads=1),
                    "hmmlearn": partial(theirs, start, trans, sequences),
                }
                yield Case(
                    f"N={n_states} {layout}, {name}", entrants, n_steps, "steps", same_answer
                )
