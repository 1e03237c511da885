"""Follows the log-likelihood through EM and says when to stop."""

from collections import deque


class ConvergenceMonitor:
    """The log-likelihood at the start of each EM iteration, in `history`.

    To stop by another rule, override `converged` and set the model's `monitor_` before `fit`.
    """

    def __init__(self, tol: float, n_iter: int, verbose: bool) -> None:
        self.tol = tol
        self.n_iter = n_iter
        self.verbose = verbose
        self.history: deque[float] = deque()

    @property
    def iter(self) -> int:
        """How many iterations ran."""
        return len(self.history)

    @property
    def converged(self) -> bool:
        """Whether the last iteration gained less than `tol`. Using up `n_iter` does not count."""
        return len(self.history) > 1 and self.history[-1] - self.history[-2] < self.tol

    def report(self, log_prob: float) -> None:
        """Record one iteration."""
        self.history.append(log_prob)

    def __repr__(self) -> str:
        return (
            f"{type(self).__name__}(tol={self.tol}, n_iter={self.n_iter}, "
            f"verbose={self.verbose}, history={list(self.history)})"
        )
