from collections.abc import Container
from typing import Any

def with_inner_words(
    words: list[str],
    known: Container[str],
    forced: dict[str, Any],
    evidence: dict[str, Any],
    removed: dict[str, Any],
) -> list[tuple[str, int, int]]: ...
