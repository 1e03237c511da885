"""A segmenter's side of the drift check. Its symbols are the keys of characters and their pairs."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from hmmc.text.counts import Counts, Keys, pack
from hmmc.text.drift import Gauge, Profile, summarise
from hmmc.text.segmenter.encoding import encode
from hmmc.text.segmenter.generative import ngram_counts
from hmmc.text.segmenter.ngrams import CODE
from hmmc.text.segmenter.packing import stored_ngrams

if TYPE_CHECKING:
    from hmmc.text.segmenter import Segmenter

_KINDS = ("characters", "character pairs")


def profile_of(counts: Counts, has_pairs: bool = True, listed: Sequence[Keys] = ()) -> Profile:
    """`listed` holds the characters and the pairs that a lexicon brings."""
    profile = {}
    for n, kind in enumerate(_KINDS[: 1 + has_pairs], 1):
        keys, totals = ngram_counts(counts, n)
        profile[kind] = summarise(
            keys.tolist(), totals, np.isin(keys, listed[n - 1] if listed else [])
        )
    return profile


class SegmenterGauge(Gauge):
    def __init__(self, segmenter: Segmenter) -> None:
        self._segmenter = segmenter
        self._has_pairs = segmenter._training["method"] != "textbook"

    def sentences(self, unlabelled: Iterable[Any]) -> list[str]:
        return list(self._segmenter._texts(unlabelled))

    def symbols(self, sentences: list[str]) -> dict[str, Keys]:
        steps = encode([run] for sentence in sentences for run in sentence.split())
        this, last = (steps.alphabet[window] for window in steps.windows[:2])
        keys = [this.astype(np.uint64), pack([last, this], [CODE] * 2)]
        return dict(zip(_KINDS, keys[: 1 + self._has_pairs], strict=False))

    def lacks(self, kind: str, symbols: Any) -> NDArray[np.bool_]:
        return ~np.isin(np.asarray(symbols, np.uint64), self._known[kind])

    def confidences(self, sentence: str) -> list[float]:
        return [prob for word, prob in self._segmenter.confidences(sentence) if not word.isspace()]

    def perplexity(self, sentences: list[str]) -> float:
        return self._segmenter.perplexity(sentences)

    def profile(self, counts: Counts) -> Profile:
        return profile_of(counts, self._has_pairs)

    @cached_property
    def _known(self) -> dict[str, Keys]:
        tables = stored_ngrams(self._segmenter._file)
        return {kind: keys for kind, (keys, _) in zip(_KINDS, tables, strict=False)}
