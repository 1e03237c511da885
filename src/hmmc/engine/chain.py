"""The hidden part of a model."""

import numpy as np
from numpy.typing import ArrayLike

from hmmc._native.kernels import cpu, driver
from hmmc.engine.arrays import as_floats, as_integers, check_scores, require, require_shape
from hmmc.errors import InputError


class Chain:
    """Start, transition and end scores, compiled. Sparse transitions are noticed from their -inf.

    `log_trans` is one (n_states, n_states) matrix, or a stack of them: one for each step, which is
    not copied, or with `picked` a few that a trellis's `moves` pick from.
    `columns` gives each state's emission column, where several states share one.
    """

    def __init__(
        self,
        log_start: ArrayLike,
        log_trans: ArrayLike,
        log_end: ArrayLike | None = None,
        columns: ArrayLike | None = None,
        picked: bool = False,
    ) -> None:
        start, trans = as_floats("log_start", log_start), as_floats("log_trans", log_trans)
        if start.ndim != 1 or start.size == 0:
            raise InputError(f"log_start must have one score a state, but has shape {start.shape}")
        n_states = len(start)
        end = np.zeros(n_states) if log_end is None else as_floats("log_end", log_end)
        require_shape("log_end", end, (n_states,))
        stacked = picked or trans.ndim == 3
        square = (n_states, n_states)
        require_shape("log_trans", trans, trans.shape[:1] + square if stacked else square)

        self.n_states = self.n_columns = n_states
        self.stack_size = len(trans) if stacked else None
        self.picked = picked
        if columns is not None:
            columns = as_integers("columns", columns, n_states)
            require(columns >= 0, "columns", columns, "a column cannot be negative")
            self.n_columns = int(columns.max()) + 1
            if (columns == np.arange(n_states)).all():
                columns = None
        stack = trans if stacked else trans[np.newaxis]
        usage = "picked" if picked else "by step" if stacked else "one"
        self.compiled = driver.Chain(cpu.table, start, stack, usage, end, columns)
        if not self.compiled.valid:
            for name, scores in [("log_start", start), ("log_trans", trans), ("log_end", end)]:
                check_scores(name, scores)
            raise InputError("the scores changed while they were being read")
