from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hmmc._native.tagging.search import Workspace

def lattice_of(
    workspace: Workspace, tokens: Sequence[Any], allowed: bytes | None, max_nodes: int
) -> tuple[NDArray[np.int32], NDArray[np.float64]]: ...
def scores_of(workspace: Workspace, tokens: Sequence[Any]) -> NDArray[np.float32]: ...
def keys_of(
    workspace: Workspace, sentences: list[Any], with_end: bool = False
) -> NDArray[np.uint64]: ...
def look_up_all(pilots: Any, slots: Any, keys: Any) -> NDArray[np.int32]: ...
