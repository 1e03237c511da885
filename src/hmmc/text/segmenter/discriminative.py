"""Trains the CRF segmenter."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from hmmc.errors import InputError
from hmmc.storage import ModelFile, pack_strings
from hmmc.text.crf import Examples, Recipe, train_crf
from hmmc.text.dictionary import WordList, read_entries
from hmmc.text.model import Settings
from hmmc.text.segmenter import generative
from hmmc.text.segmenter.edges import analyse, edge_chain
from hmmc.text.segmenter.encoding import Steps, encode
from hmmc.text.segmenter.features import N_ZERO_ROWS, Features
from hmmc.text.segmenter.lexicon import classify
from hmmc.text.segmenter.ngrams import NgramScores, Rows, read_rows
from hmmc.text.segmenter.opening import open_decoder
from hmmc.text.segmenter.tagsets import TAG_SETS

Sentences = list[list[str]]
Parts = Sequence[tuple[Sentences, float]]


def coupling(tag_set_name: str, pairs: float, triples: float) -> Rows:
    tag_set = TAG_SETS[tag_set_name]
    tags = np.array([[tag_set.tag(e >> back) for e in range(tag_set.n_edges)] for back in range(3)])
    same = tags[:, :, None] == tags[:, None, :]
    total = same.sum(0) + pairs * (same[1:] & same[:-1]).sum(0) + triples * same.all(0)
    return (total / total[0, 0]).astype(np.float32)
