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
    def pairs(self, pieces: list[str], space_tag: str) -> list[tuple[str, str]]: ...
    def spans(
        self,
        tokens: Any,
        marks: tuple[tuple[str | None, bool, bool], ...],
        allowed: bytes | None = None,
    ) -> list[tuple[str, int, int]]: ...
    def tag_batch(self, sentences: Iterable[Any], n_threads: int | None) -> list[list[str]]: ...

def characters_of(text: str) -> tuple[str, ...]: ...
