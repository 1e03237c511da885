"""A tagger's side of the drift check. Its symbols are tokens."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from hmmc.text.counts import Counts, unpack
from hmmc.text.drift import Gauge, Profile, summarise
from hmmc.text.tagger.counting import counted_tokens
from hmmc.text.tagger.tokens import listed

if TYPE_CHECKING:
    from hmmc.text.tagger import Tagger


def profile_of(tokens: Sequence[Any], counts: ArrayLike) -> Profile:
    return {"tokens": summarise(tokens, np.asarray(counts, np.float64))}


class TaggerGauge(Gauge):
    def __init__(self, tagger: Tagger) -> None:
        self._tagger = tagger

    def sentences(self, unlabelled: Iterable[Any]) -> list[Any]:
        sentences = listed(unlabelled, "sentences", subject="the text")
        checked = [self._tagger._checked(tokens, number) for number, tokens in enumerate(sentences)]
        return checked if self._tagger.n_fields else sentences

    def symbols(self, sentences: list[Any]) -> dict[str, list[Any]]:
        return {"tokens": list(chain.from_iterable(sentences))} if self._tagger.n_fields else {}

    def lacks(self, kind: str, symbols: Any) -> list[bool]:
        return [not self._tagger.knows(token) for token in symbols]

    def confidences(self, sentence: Any) -> list[float]:
        pairs = zip(self._tagger.probabilities(sentence), self._tagger.tag(sentence), strict=True)
        return [probabilities[tag] for probabilities, tag in pairs]

    def perplexity(self, sentences: list[Any]) -> float:
        return self._tagger.perplexity(sentences)

    def profile(self, counts: Counts) -> Profile:
        keys, pair_counts = counts.tables["pairs"]
        _, _, state, token = unpack(keys, counts.layouts["pairs"])
        totals = np.bincount(token[state != 0], pair_counts[state != 0])
        tokens, present = counted_tokens(counts)[0], np.flatnonzero(totals)
        return profile_of([tokens[number] for number in present.tolist()], totals[present])
