"""rustling's DAG + HMM segmenter."""

from collections.abc import Iterable
from pathlib import Path

from rustling.wordseg import DAGHMMSegmenter


def train(sentences: Iterable[list[str]], path: Path) -> DAGHMMSegmenter:
    segmenter = DAGHMMSegmenter()
    segmenter.fit_segmented(list(map(tuple, sentences)))
    segmenter.save(str(path), {})
    return segmenter
