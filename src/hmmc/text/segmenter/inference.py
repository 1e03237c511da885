"""What a segmenter can say beyond its best answer: probabilities, rivals and reasons."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hmmc import lattice
from hmmc._native.segmenting.analysis import word_probabilities
from hmmc._native.segmenting.decoder import Decoder
from hmmc.errors import InputError
from hmmc.storage import ModelFile
from hmmc.text.model import batches
from hmmc.text.nbest import best_paths
from hmmc.text.segmenter.edges import CUT, Analysis, analyse, edge_chain
from hmmc.text.segmenter.packing import read_rows

_BATCH_CHARS = 100_000


def perplexity(file: ModelFile, decoder: Decoder, texts: Iterable[str]) -> float:
    """Per character and sentence end, summed over all segmentations."""
    rows = read_rows(file)
    _, unknown, unknown_punctuation = file.array("unigrams")[:3]
    total, n_steps = 0.0, 0
    for batch in batches(texts, _BATCH_CHARS):
        analysis = analyse(decoder, " ".join(batch))
        # The penalty on gluing unknown punctuation is a rule, not a probability.
        analysis.terms[analysis.terms[:, 0] == unknown_punctuation, 0] = unknown
        if len(analysis.ends):
            total += _run(lattice.log_likelihood, analysis, analysis.scores(rows)).sum()
            n_steps += len(analysis.ends)
    if not n_steps:
        raise InputError("perplexity needs some text")
    return float(np.exp(-total / n_steps))


def word_confidences(file: ModelFile, decoder: Decoder, text: str) -> list[tuple[str, float]]:
    analysis = analyse(decoder, text)
    posteriors = edge_posteriors(analysis, read_rows(file))
    probabilities = word_probabilities(analysis.marks, analysis.ends, analysis.edges, posteriors)
    return list(zip(_words(text, analysis.marks & CUT), probabilities, strict=True))


def readings(file: ModelFile, decoder: Decoder, text: str) -> Iterator[tuple[list[str], float]]:
    """Every segmentation that the rules allow with its log probability, best first."""
    analysis = analyse(decoder, text)
    is_cut = analysis.marks & CUT
    best = _words(text, is_cut)
    if not len(analysis.ends):
        yield best, 0.0
        return
    scores = analysis.constrained_scores(read_rows(file))
    log_total = float(_run(lattice.log_likelihood, analysis, scores).sum())
    yield best, analysis.score - log_total

    # Steps that only cut, and score nothing, make one sequence of the sentences.
    n_edges = scores.shape[1]
    n_resets = n_edges.bit_length() - 1
    places = np.repeat(np.cumsum(analysis.lengths), n_resets)
    scores = np.insert(scores, places, np.tile([-np.inf, 0], n_edges // 2), axis=0)
    ends = np.insert(np.where(np.roll(analysis.ends, -1), analysis.ends, 0), places, 0)
    chain = edge_chain(n_edges)
    for score, path in best_paths(chain.start, chain.transitions, scores):
        is_cut[ends[ends > 0]] = path[ends > 0] & 1
        if (words := _words(text, is_cut)) != best:
            yield words, score - log_total


def edge_posteriors(analysis: Analysis, rows: NDArray[np.int16]) -> NDArray[np.float64]:
    return np.asarray(_run(lattice.posteriors, analysis, analysis.constrained_scores(rows)))


def _run(function: Any, analysis: Analysis, scores: NDArray[np.float32]) -> Any:
    chain = edge_chain(scores.shape[1])
    return function(chain.start, chain.transitions, scores, analysis.lengths, log_end=chain.end)


def _words(text: str, is_cut: NDArray[Any]) -> list[str]:
    return [text[start:end] for start, end in pairwise(np.flatnonzero(is_cut).tolist())]
