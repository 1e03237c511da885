from typing import Any

import numpy as np
from numpy.typing import NDArray

_Floats = NDArray[np.float64]
_Integers = NDArray[np.int64]

class BadInput(Exception): ...
class ImpossibleSequence(Exception): ...

def log_softmax(table: object, rows: _Floats) -> None: ...

class Chain:
    valid: bool
    lanes: int
    def __init__(
        self,
        table: object,
        log_start: _Floats,
        log_trans: _Floats,
        usage: str,
        log_end: _Floats,
        columns: _Integers | None,
    ) -> None: ...

class Scorer:
    def __init__(self, family: str, n_columns: int, n_features: int) -> None: ...
    def set_table(self, logs: _Floats) -> None: ...
    def set_components(
        self,
        log_weights: _Floats,
        constants: _Floats,
        means: _Floats,
        factors: _Floats,
        covars: _Floats,
    ) -> None: ...

class Batch:
    def __init__(
        self,
        chain: Chain | None,
        scorer: Scorer,
        observations: NDArray[Any],
        lengths: _Integers | None = None,
        known: _Integers | None = None,
        moves: _Integers | None = None,
        n_threads: int | None = None,
    ) -> None: ...
    def log_likelihood(self) -> _Floats: ...
    def viterbi(self) -> tuple[_Floats, _Integers]: ...
    def maxima(self) -> _Floats: ...
    def forward(self) -> _Floats: ...
    def backward(self) -> _Floats: ...
    def filter(self) -> tuple[_Floats, _Floats]: ...
    def advance(
        self, previous: _Floats | None, filtered: bool
    ) -> tuple[float, _Floats, _Floats | None]: ...
    def posteriors(self) -> tuple[_Floats, _Floats]: ...
    def expected_counts(
        self, posteriors: bool
    ) -> tuple[_Floats, _Floats, _Floats, _Floats, _Floats | None, _Floats]: ...
    def log_scores(self, table: object) -> _Floats: ...
    def viterbi_work(self, max_steps: int) -> object: ...
