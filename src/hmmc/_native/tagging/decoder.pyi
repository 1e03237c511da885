from collections.abc import Callable, Iterable
from typing import Any

from hmmc._native.tagging.tables import Tables

class Decoder:
    def __init__(
        self,
        tables: Tables,
        tags: Iterable[str],
        pruning: tuple[float, float, int],
        mend: Callable[[Any, int | None], tuple[Any, ...]],
    ) -> None: ...
    def tag(self, tokens: Any, allowed: bytes | None = None) -> list[str]: ...
    def tag_batch(self, sentences: Iterable[Any], n_threads: int | None) -> list[list[str]]: ...
