from typing import Any

LAYOUT: dict[str, int]

class Scorer:
    def __init__(
        self,
        alphabet: Any,
        symbols: Any,
        unigrams: Any,
        tables: list[tuple[Any, Any]],
        rows: Any,
        n_edges: int,
        wide: bool,
    ) -> None: ...
