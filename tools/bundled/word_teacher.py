"""Labels raw text with words. It is too slow to ship, but sees whole words and their counts."""

from math import inf, log

import numpy as np

from hmmc import Segmenter
from hmmc.text.segmenter.edges import CUT, analyse
from hmmc.text.segmenter.inference import edge_posteriors
from hmmc.text.segmenter.packing import read_rows
from tools.bundled.sources import Lexicon

# In nats: a bonus for each word, and the cost of each character of an unlisted one.
_BONUS, _CHARACTER_COST = 3.0, 2.0
_BATCH_SENTENCES = 2000


class WordTeacher:
    """Finds the words that best satisfy both a segmenter and a word list's unigram model."""

    def __init__(self, segmenter: Segmenter, lexicon: Lexicon) -> None:
        self._segmenter = segmenter
        total = sum(count for count, _ in lexicon.values())
        self._scores = {word: log(count / total) + _BONUS for word, (count, _) in lexicon.items()}
        self._unlisted = log(1 / total) + _BONUS
        self._beginnings = {word[:n] for word in lexicon for n in range(1, len(word) + 1)}

    def cut_batch(self, texts: list[str]) -> list[list[str]]:
        return [
            self._cut(text, odds, dict(self._segmenter.spans(text)))
            for start in range(0, len(texts), _BATCH_SENTENCES)
            for text, odds in self._cut_odds(texts[start : start + _BATCH_SENTENCES])
        ]

    def _cut_odds(self, texts: list[str]) -> list[tuple[str, list[float]]]:
        """Each text, with the segmenter's log odds of a cut at each of its offsets."""
        analysis = analyse(self._segmenter._decoder, " ".join(texts))
        posteriors = edge_posteriors(analysis, read_rows(self._segmenter._file))
        chances = (analysis.marks & CUT).astype(float)
        chances[analysis.ends] = posteriors[:, 1::2].sum(axis=1)
        chances = chances.clip(1e-9, 1 - 1e-9)
        odds = np.log(chances / (1 - chances))
        parts = np.split(odds, np.cumsum([len(text) + 1 for text in texts[:-1]]))
        return [(text, part.tolist()) for text, part in zip(texts, parts, strict=True)]

    def _cut(self, text: str, odds: list[float], own_ends: dict[int, int]) -> list[str]:
        """The candidates are the listed words, single characters and the segmenter's own words."""
        best = [(0.0, 0)] + [(-inf, 0)] * len(text)
        for start in range(len(text)):
            ends = [start + 1, own_ends.get(start, start + 1)]
            end = start + 2
            while end <= len(text) and text[start:end] in self._beginnings:
                if text[start:end] in self._scores:
                    ends.append(end)
                end += 1
            for end in ends:
                unlisted = self._unlisted - _CHARACTER_COST * (min(end - start, 4) - 2)
                score = self._scores.get(text[start:end], unlisted)
                best[end] = max(best[end], (best[start][0] + score + odds[end], start))
        words, end = [], len(text)
        while end:
            start = best[end][1]
            words.append(text[start:end])
            end = start
        return words[::-1]
