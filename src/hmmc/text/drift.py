"""Tells whether new text differs from what a model was trained on.

A model's figures on its own training text are far too good to compare with. So the yardstick is
what training expects of more text like its own: by Good and Turing, unseen symbols will make up
the share that symbols seen once did. Held-out text can serve instead, and gives more measures.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from heapq import nsmallest
from math import asin, log, sqrt
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hmmc.errors import InputError
from hmmc.progress import progress_bar
from hmmc.text.model import batches

# For each kind of symbol: "once", a share, and "sample", symbols drawn by their counts.
Profile = Mapping[str, Mapping[str, Any]]

_SAMPLE_SIZE = 64
_BATCH_SYMBOLS = 100_000
_STANDARD_ERRORS = 2  # allowed for chance, so that a few sentences raise no false alarm
_TOO_GOOD = 50  # held-out text never has so many times fewer unseen symbols than expected


class Measure(NamedTuple):
    name: str
    value: float
    expected: float | None
    shift: float | None  # how much worse than expected, beyond chance; 0.2 is small, 0.8 large


class Uncertain(NamedTuple):
    position: int  # among the sentences given, from 0
    sentence: Any
    confidence: float


class DriftReport(NamedTuple):
    n_sentences: int
    measures: list[Measure]
    threshold: float
    least_certain: list[Uncertain]

    @property
    def has_drifted(self) -> bool:
        return any((measure.shift or 0) > self.threshold for measure in self.measures)

    def __str__(self) -> str:
        verdict = "drift" if self.has_drifted else "no drift"
        lines = [
            f"{verdict} in {self.n_sentences:,} sentences, at a threshold of {self.threshold:g}",
            f"{'':24}{'found':>10}{'expected':>10}{'shift':>8}",
        ]
        for name, value, expected, shift in self.measures:
            style = "10.1f" if name == "perplexity" else "10.2%"
            compared = "" if shift is None else f"{expected:{style}}{shift:8.2f}"
            lines.append(f"{name:24}{value:{style}}{compared}")
        if self.least_certain:
            lines.append("least certain sentences, to label next:")
        for position, sentence, confidence in self.least_certain:
            text = sentence if isinstance(sentence, str) else " ".join(map(str, sentence))
            lines.append(f"{position + 1:>8} {confidence:7.1%}  {text}")
        return "\n".join(lines)

    def as_dict(self) -> dict[str, Any]:
        return {
            "has_drifted": self.has_drifted,
            **self._asdict(),
            "measures": [measure._asdict() for measure in self.measures],
            "least_certain": [each._asdict() for each in self.least_certain],
        }


class Gauge(ABC):
    """What a kind of model must supply."""

    @abstractmethod
    def sentences(self, unlabelled: Iterable[Any]) -> list[Any]:
        """All that were given, checked."""

    @abstractmethod
    def symbols(self, sentences: list[Any]) -> Mapping[str, Any]:
        """The symbols in them, for each kind of which the model knows some."""

    @abstractmethod
    def lacks(self, kind: str, symbols: Any) -> ArrayLike:
        """Whether each symbol is missing from the model's tables."""

    @abstractmethod
    def confidences(self, sentence: Any) -> Sequence[float]:
        """The probability of each word or tag in the model's answer."""

    @abstractmethod
    def perplexity(self, sentences: list[Any]) -> float:
        """Only asked of a model that has one."""

    @abstractmethod
    def profile(self, counts: Any) -> Profile:
        """`summarise` for each kind of symbol."""


def summarise(
    symbols: Sequence[Any], counts: NDArray[np.float64], is_listed: ArrayLike = False
) -> dict[str, Any]:
    """What is kept of training's symbols. Listed ones are known whether training has them or not.

    The sample lets a pruned model work out how much of such text it has forgotten.
    """
    is_single = (counts <= _count_of_once(counts)) & np.logical_not(is_listed)
    rest = np.flatnonzero(~is_single)
    rest = rest[np.argsort(counts[rest], kind="stable")]
    running = np.cumsum(counts[rest])
    places = np.outer(running[-1:], (np.arange(_SAMPLE_SIZE) + 0.5) / _SAMPLE_SIZE).ravel()
    return {
        "once": float(counts[is_single].sum() / counts.sum()),
        "sample": [symbols[place] for place in rest[np.searchsorted(running, places)].tolist()],
    }


def _count_of_once(counts: NDArray[np.float64]) -> float:
    """In a corpus that is repeated or weighted, it is the count that far more symbols have."""
    values, frequencies = np.unique(counts, return_counts=True)
    stands_out = frequencies.max() >= 1.5 * np.sort(frequencies)[:-1].max(initial=3)
    return max(1.0, float(values[frequencies.argmax()])) if stands_out else 1.0


class Figure(NamedTuple):
    value: float
    n_observed: float


def expected_figures(gauge: Gauge, profile: Profile, is_pruned: bool) -> dict[str, Figure]:
    figures = {}
    for kind, summary in profile.items():
        once, sample = float(summary["once"]), summary["sample"]
        if not 0 <= once <= 1:
            raise ValueError("its profile is impossible")
        forgotten = 0.0
        if is_pruned and sample:
            # One more, as a sample so small can miss the rarest symbols altogether.
            forgotten = (int(np.sum(gauge.lacks(kind, sample))) + 1) / (len(sample) + 1)
        figures[f"unseen {kind}"] = Figure(once + (1 - once) * forgotten, np.inf)
    return figures


class Survey:
    """A model's figures on some text."""

    def __init__(self, gauge: Gauge, text: Iterable[Any], has_perplexity: bool, name: str) -> None:
        sentences = gauge.sentences(text)
        self.doubts: list[Uncertain] = []
        total, n_answers = 0.0, 0
        for position, sentence in enumerate(progress_bar(sentences, name, unit=" sentences")):
            if confidences := gauge.confidences(sentence):
                total, n_answers = total + sum(confidences), n_answers + len(confidences)
                self.doubts.append(
                    Uncertain(position, sentence, sum(confidences) / len(confidences))
                )
        if not n_answers:
            raise InputError(f"cannot measure drift: the {name} is empty")
        self.figures = _unseen_shares(gauge, sentences)
        self.figures["confidence"] = Figure(min(1.0, total / n_answers), n_answers)
        if has_perplexity:
            self.figures["perplexity"] = Figure(gauge.perplexity(sentences), n_answers)

    def yardstick(self, expected: Mapping[str, Figure]) -> dict[str, Figure]:
        """The figures, unless they are too good to be of held-out text."""
        for name, (share, n_observed) in self.figures.items():
            due = expected[name].value * n_observed if name in expected else 0
            if due > _TOO_GOOD * max(1, share * n_observed):
                raise InputError(
                    f"the reference has hardly any {name}, so it must be training text, on which "
                    "a model is misleadingly good; use text that was held out"
                )
        return self.figures

    def report(self, yardstick: Mapping[str, Figure], threshold: float, k: int) -> DriftReport:
        measures = [
            _compare(name, figure, yardstick.get(name)) for name, figure in self.figures.items()
        ]
        if all(measure.shift is None for measure in measures):
            raise InputError(
                "this model keeps no vocabulary to compare with; give held-out text as a reference"
            )
        distinct = {str(each.sentence): each for each in reversed(self.doubts)}.values()
        least_certain = nsmallest(k, distinct, key=lambda each: (each.confidence, each.position))
        return DriftReport(len(self.doubts), measures, threshold, least_certain)


def _unseen_shares(gauge: Gauge, sentences: list[Any]) -> dict[str, Figure]:
    totals: dict[str, NDArray[np.int64]] = {}
    for batch in batches(sentences, _BATCH_SYMBOLS):
        for kind, symbols in gauge.symbols(batch).items():
            more = np.array([np.sum(gauge.lacks(kind, symbols)), len(symbols)], np.int64)
            totals[kind] = totals.get(kind, 0) + more
    return {
        f"unseen {kind}": Figure(float(n_unseen / n), int(n))
        for kind, (n_unseen, n) in totals.items()
        if n
    }


def _compare(name: str, found: Figure, expected: Figure | None) -> Measure:
    if expected is None:
        return Measure(name, found.value, None, None)
    if name == "perplexity":
        # The growth in the cost of a symbol, which is taken to be at least a nat.
        effect = log(found.value / expected.value) / max(1, log(expected.value))
    else:
        # Cohen's h, whose standard error is the same for every share.
        effect = 2 * (asin(sqrt(found.value)) - asin(sqrt(expected.value)))
        effect *= -1 if name == "confidence" else 1
    chance = _STANDARD_ERRORS * sqrt(1 / found.n_observed + 1 / expected.n_observed)
    return Measure(name, found.value, expected.value, max(0.0, effect - chance))
