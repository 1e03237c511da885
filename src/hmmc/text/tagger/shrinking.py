"""Smaller versions of a tagger, for `compress` to choose among."""

from collections.abc import Mapping
from math import inf
from typing import Any

import numpy as np

from hmmc.storage import ModelFile
from hmmc.text.compression import Shrinker
from hmmc.text.counts import Counts
from hmmc.text.tables import build_table, table_entries
from hmmc.text.tagger.estimation import estimate
from hmmc.text.tagger.lexicon import TAG_SHIFT
from hmmc.text.tagger.packing import ROW_BITS, pack_known, pack_rows, unpack_rows, unpack_samples

_STEPS_PER_NAT = 16  # coarse scores make many short rows equal, and those are stored once


def hmm_shrinker(counts: Counts, training: Mapping[str, Any]) -> Shrinker:
    """Estimates again from ever fewer counts, so that the back-off weights suit what is left."""

    def shrink(share: float) -> ModelFile:
        settings, arrays = estimate(counts, training, cutoff=share**-2 if share else inf)
        return ModelFile.pack("tagger", {"training": training, **settings}, arrays)

    return shrink


def crf_shrinker(file: ModelFile) -> Shrinker:
    """Keeps the rows that weigh most and the commonest words of the lexicon."""
    rows = unpack_rows(file)
    rows = rows._replace(scores=np.rint(rows.scores * _STEPS_PER_NAT) / _STEPS_PER_NAT)
    # Rare features have large scores, but common ones decide more tokens.
    worth = np.abs(rows.scores) * np.sqrt(rows.counts)
    best_rows = np.argsort(-worth, kind="stable")
    keys, values = table_entries(file.array("lexicon.slots"), ROW_BITS)
    best_words = np.argsort(-(values % (1 << TAG_SHIFT)), kind="stable")  # by count class
    commonest = pack_known(unpack_samples(file), file.settings["n_fields"])  # for the drift check
    # The rows take a word's absence from the lexicon as evidence, so a small one is pruned later.
    n_words = len(best_words) * (2 if 2 * len(best_words) < len(best_rows) else 1)

    def shrink(share: float) -> ModelFile:
        kept = best_words[: round(share * n_words)]
        arrays = pack_rows(rows.where(best_rows[: round(share * len(best_rows))]))
        arrays |= build_table("lexicon", keys[kept], values[kept], ROW_BITS)
        return file.replace({}, arrays | commonest)

    return shrink
