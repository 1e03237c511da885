"""Corpora that count for more or less than others."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

from hmmc.errors import InputError, InputTypeError
from hmmc.text.options import check_magnitude, check_positive

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class WeightedCorpus:
    """Several corpora as one: `WeightedCorpus([(news, 1), (own, 5)])`."""

    def __init__(self, parts: Iterable[tuple[Iterable[Any], float]]) -> None:
        self.parts: list[tuple[Iterable[Any], float]] = []
        for part in parts:
            if not isinstance(part, tuple | list) or len(part) != 2:
                raise InputTypeError("WeightedCorpus takes a list of (corpus, weight) pairs")
            corpus, weight = part
            check_positive("a corpus's weight", weight)
            self.parts += [(inner, float(weight) * share) for inner, share in parts_of(corpus)]
        for _, weight in self.parts:
            check_magnitude("a corpus's weight", weight)

    def __iter__(self) -> Iterator[Any]:
        for corpus, _ in self.parts:
            yield from corpus


class PartitionedCorpus:
    """Corpora that lie on other machines. `map(function)` gives the function's result for each."""

    def __init__(self, map: Callable[[Callable[[Any], Any]], Iterator[Any]]) -> None:
        self.map = map

    def __iter__(self) -> Iterator[Any]:
        raise InputError(
            "a corpus on a cluster can only be counted: it can train or update a textbook or hmm "
            "model, without resampling"
        )


def parts_of(corpus: Iterable[Any]) -> list[tuple[Iterable[Any], float]]:
    """The (corpus, weight) pairs of any corpus."""
    if isinstance(corpus, WeightedCorpus):
        return corpus.parts
    if isinstance(corpus, str | bytes) or not isinstance(corpus, Iterable):
        raise InputTypeError(
            f"a corpus is an iterable of sentences, not a {type(corpus).__name__}; "
            "hmmc.read_corpus(path) reads one from a file"
        )
    return [(corpus, 1.0)]
