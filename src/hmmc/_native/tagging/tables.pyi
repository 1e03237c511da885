from collections.abc import Callable, Iterable
from typing import Any

class Tables:
    n_templates: int
    has_cells: bool
    def __init__(
        self,
        array: Callable[[str], Any],
        templates: Iterable[Any],
        n_states: int,
        order: int,
        n_fields: int,
        longest_phrase: int,
    ) -> None: ...
    def knows(self, token: Any) -> bool: ...
    def row_score(self, key: int, state: int) -> float: ...
    def cell_score(self, key: int, states: Iterable[int]) -> float: ...
