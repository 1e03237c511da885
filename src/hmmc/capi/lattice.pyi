from numpy.typing import ArrayLike

class Viterbi:
    n_states: int
    def __init__(
        self, log_start: ArrayLike, log_trans: ArrayLike, log_end: ArrayLike | None = None
    ) -> None: ...
