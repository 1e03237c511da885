"""rustling's DAG + HMM segmenter."""

from collections.abc import Iterable

from rustling.wordseg import DAGHMMSegmenter


def train(sentences: Iterable[list[str]]) -> DAGHMMSegmenter:
    segmenter = DAGHMMSegmenter()
    segmenter.fit_segmented(list(map(tuple, sentences)))
    return segmenter
