"""How common each n-gram is, which tells `compress` what to keep.

A count-based model has its counts. Any other keeps a byte for each n-gram of its tables.
"""

from collections.abc import Sequence

import numpy as np

from hmmc.storage import ModelFile
from hmmc.text.counts import Counts, Events, tally
from hmmc.text.segmenter.generative import LAYOUTS, ngram_counts
from hmmc.text.segmenter.packing import stored_ngrams
from hmmc.text.smoothing import look_up

Frequencies = list[Events]  # of unigrams, bigrams and trigrams

_STEPS_PER_OCTAVE, _LOWEST_OCTAVE = 4, -12


def counted_frequencies(counts: Counts) -> Frequencies:
    return [ngram_counts(counts, n) for n in (1, 2, 3)]


def add_frequencies(parts: Sequence[Frequencies]) -> Frequencies:
    return [
        tally(np.concatenate([keys for keys, _ in each]), np.concatenate([n for _, n in each]))
        for each in zip(*parts, strict=False)
    ]


def read_frequencies(file: ModelFile) -> Frequencies | None:
    if "counts.steps.keys" in file:
        return counted_frequencies(Counts.read(file, LAYOUTS))
    if "frequencies" not in file:
        return None
    tables = [keys for keys, _ in stored_ngrams(file)]
    values = 2 ** (np.asarray(file.array("frequencies")) / _STEPS_PER_OCTAVE + _LOWEST_OCTAVE)
    with file.checking():
        if len(values) != sum(map(len, tables)):
            raise ValueError("its frequencies do not match its tables")
    ends = np.cumsum([len(keys) for keys in tables])
    return list(map(tally, tables, np.split(values, ends[:-1])))


def with_frequencies(file: ModelFile, frequencies: Frequencies) -> ModelFile:
    tables = zip(stored_ngrams(file), frequencies, strict=False)
    values = np.concatenate([look_up(*known, keys, 0.0) for (keys, _), known in tables])
    octaves = np.log2(np.maximum(values, 2.0**_LOWEST_OCTAVE)) - _LOWEST_OCTAVE
    steps = np.rint(octaves * _STEPS_PER_OCTAVE).clip(max=255).astype(np.uint8)
    return file.replace({}, {"frequencies": steps})
