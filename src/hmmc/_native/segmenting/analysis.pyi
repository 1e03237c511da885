from typing import Any

import numpy as np
from numpy.typing import NDArray

from hmmc._native.segmenting.decoder import Decoder

def list_steps(decoder: Decoder, text: str) -> tuple[Any, ...]: ...
def word_probabilities(
    marks: NDArray[np.uint8],
    ends: NDArray[np.int64],
    edges: NDArray[np.uint8],
    posteriors: NDArray[np.float64],
) -> list[float]: ...
