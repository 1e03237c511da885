"""Trains the CRF segmenter, as a correction to the order-2 HMM.

The HMM is the stronger on known words and the CRF on new ones. An HMM is far too sure of its own
training text, and so is the list of that text's words. Each sentence therefore gets the HMM and
the list of the other folds.
"""

from collections import Counter
from collections.abc import Sequence
from functools import reduce
from itertools import chain
from math import ceil
from operator import add
from typing import NamedTuple

import numpy as np

from hmmc.errors import InputError
from hmmc.storage import ModelFile, pack_strings
from hmmc.text.counts import Counts
from hmmc.text.crf import Examples, Recipe, train_crf
from hmmc.text.dictionary import WordList, read_entries
from hmmc.text.folds import split_folds
from hmmc.text.model import Settings
from hmmc.text.segmenter import generative
from hmmc.text.segmenter.edges import analyse, edge_chain
from hmmc.text.segmenter.encoding import Steps, encode
from hmmc.text.segmenter.features import N_SHARED_ROWS, N_ZERO_ROWS, Features, ListFeatures
from hmmc.text.segmenter.frequencies import (
    add_frequencies,
    counted_frequencies,
    read_frequencies,
    with_frequencies,
)
from hmmc.text.segmenter.gauge import profile_of
from hmmc.text.segmenter.lexicon import Lexicon
from hmmc.text.segmenter.ngrams import NgramScores, Rows
from hmmc.text.segmenter.opening import open_decoder
from hmmc.text.segmenter.packing import pack_scores, read_rows, read_scores
from hmmc.text.segmenter.tagsets import TAG_SETS

Sentences = list[list[str]]
Parts = Sequence[tuple[Sentences, float]]

_HMM_OPTIONS = {"method": "hmm", "order": 2, "smoothing": "kneser-ney"}
# Chosen on a tenth of People's Daily and of MSRA's training text.
_HMM_SHARE = 0.4
_FINAL_HMM_SHARE = 0.5  # the HMM of all the folds deserves more trust
_MIN_COUNTS = (1, 2, 2)  # of a unigram, a bigram and a trigram
_LEAST_SCORE = 0.15  # in nats; n-grams that never matter more only slow the decoder
_RECIPE = Recipe(epochs=0, rate=0.4, margin=0.4, n_frozen=N_ZERO_ROWS)
_STEPS_TO_SEE, _MIN_EPOCHS, _MAX_EPOCHS = 8_000_000, 4, 15
# A few sentences should move their own n-grams, and not the rows that every text shares.
_FURTHER_RECIPE = _RECIPE._replace(rate=1.0, l2=0.05, n_frozen=N_SHARED_ROWS)
_FURTHER_FREQUENCY = 100  # so that compress keeps what those sentences taught


class Lesson(NamedTuple):
    """What a fold teaches the others."""

    counts: Counts
    words: Counter[str]


class Piece(NamedTuple):
    steps: Steps
    weight: float
    offsets: Rows
    lists: Sequence[ListFeatures]


def train(
    parts: Parts, training: Settings, lexicon: WordList | None, held_out: Sentences | None
) -> ModelFile:
    if not parts:
        raise InputError("cannot train a segmenter on an empty corpus")
    entries = [] if lexicon is None else list(read_entries(lexicon))
    if held_out == [] or (lexicon is not None and not entries):
        raise InputError(f"{'held_out' if held_out == [] else 'the lexicon'} is empty")
    hmm_training = {**training, **_HMM_OPTIONS}
    # Smoothing and the list of words take a weight of 1 for a single sighting.
    scale = 1 / min(1.0, max(weight for _, weight in parts))
    parts = [(sentences, weight * scale) for sentences, weight in parts]
    folds = split_folds(parts, "".join)
    lessons = [_lesson(fold, hmm_training) for fold in folds]
    lexicons = [Lexicon(entries)] if entries else []
    listed = list(map(ListFeatures, lexicons))

    def taught(lesson: Lesson, share: float) -> tuple[NgramScores, list[ListFeatures]]:
        counts, words = lesson
        known = ListFeatures(Lexicon([(word, ceil(n), None) for word, n in words.items()]))
        return generative.estimate(counts, hmm_training).scaled(share), [known, *listed]

    pieces = []
    for number, fold in enumerate(folds):
        others = _together(lessons[:number] + lessons[number + 1 :] or lessons)
        hmm, lists = taught(others, _HMM_SHARE)
        pieces += _scored(fold, _pack(hmm), lists)
    whole = _together(lessons)
    hmm, lists = taught(whole, _FINAL_HMM_SHARE)
    unseen = _scored([(held_out, 1.0)], _pack(hmm), lists) if held_out else None
    features = Features([piece.steps for piece in pieces], _MIN_COUNTS, lists)
    correction = _correction(features, pieces, unseen, training, _RECIPE)

    total, n_words = whole.counts, whole.words.total()
    words = {*total.vocabularies["words"], *(word for word, _, _ in entries)}
    settings = {
        "training": {**training, "lexicon": len(entries)} if entries else training,
        "profile": profile_of(total, listed=listed[0].index.keys if listed else []),
    }
    file = _pack(hmm.plus(correction.stronger_than(_LEAST_SCORE)))
    frequencies = [counted_frequencies(total), *(each.frequencies(n_words) for each in lexicons)]
    file = with_frequencies(file, add_frequencies(frequencies))
    return file.replace(settings, {"words": pack_strings(sorted(words))})


def train_further(file: ModelFile, parts: Parts) -> ModelFile:
    """Add a correction for more sentences to a model's rows."""
    if not parts:
        return file
    pieces = _scored(parts, file, [])
    features = Features([piece.steps for piece in pieces], (1, 1, 1), [])
    correction = _correction(features, pieces, None, file.settings["training"], _FURTHER_RECIPE)
    settings, arrays = pack_scores(read_scores(file).plus(correction))
    if "words" in file:
        words = set(file.strings("words")).union(*(s for sentences, _ in parts for s in sentences))
        arrays["words"] = pack_strings(sorted(words))
    updated = file.replace(settings, arrays)
    if frequencies := read_frequencies(file):
        counts = _lesson(parts, {**file.settings["training"], **_HMM_OPTIONS}).counts
        new = counted_frequencies(counts * _FURTHER_FREQUENCY)
        return with_frequencies(updated, add_frequencies([frequencies, new]))
    return updated


def _lesson(fold: Parts, hmm_training: Settings) -> Lesson:
    counts = (generative.count(sentences, hmm_training) * weight for sentences, weight in fold)
    words: Counter[str] = Counter()
    for sentences, weight in fold:
        for word, count in Counter(chain.from_iterable(sentences)).items():
            if word.strip():
                words[word] += count * weight  # type: ignore[assignment]
    return Lesson(reduce(add, counts), words)


def _together(lessons: list[Lesson]) -> Lesson:
    return Lesson(*(reduce(add, column) for column in zip(*lessons, strict=True)))


def _pack(scores: NgramScores) -> ModelFile:
    return ModelFile.pack("segmenter", *pack_scores(scores))


def _scored(parts: Parts, file: ModelFile, lists: Sequence[ListFeatures]) -> list[Piece]:
    decoder, rows = open_decoder(file), read_rows(file)
    encoded = [(encode(sentences), weight) for sentences, weight in parts]
    return [
        Piece(steps, weight, analyse(decoder, steps.text).scores(rows), lists)
        for steps, weight in encoded
    ]


def _correction(
    features: Features,
    pieces: list[Piece],
    held_out: list[Piece] | None,
    training: Settings,
    recipe: Recipe,
) -> NgramScores:
    examples = _examples(features, pieces)
    epochs = min(max(_STEPS_TO_SEE // len(examples.gold), _MIN_EPOCHS), _MAX_EPOCHS)
    recipe = recipe._replace(
        epochs=training.get("epochs", epochs),
        seed=training.get("seed", 0),
        coupling=_coupling(training),
    )
    edges = edge_chain(TAG_SETS[training["tag_set"]].n_edges)
    unseen = _examples(features, held_out) if held_out else None
    rows, _ = train_crf(examples, features.count, edges, recipe, unseen)
    return features.fold(rows)


def _examples(features: Features, pieces: list[Piece]) -> Examples:
    lengths = [piece.steps.lengths for piece in pieces]
    offsets = np.concatenate([piece.offsets for piece in pieces])
    sizes, ids = zip(*(features.of(piece.steps.text, piece.lists) for piece in pieces), strict=True)
    return Examples(
        starts=np.concatenate([[0], *sizes]).cumsum(),
        ids=np.concatenate(ids),
        gold=np.concatenate([piece.steps.edges for piece in pieces]) % offsets.shape[1],
        lengths=np.concatenate(lengths),
        weights=np.repeat([piece.weight for piece in pieces], list(map(len, lengths))),
        offsets=offsets,
    )


def _coupling(training: Settings) -> Rows:
    """A feature weighs each of an edge's three tags and, more warily, each run up to the order."""
    tag_set = TAG_SETS[training["tag_set"]]
    tags = np.array(tag_set.recent_tags())
    same = tags[:, :, None] == tags[:, None, :]
    runs = (same[1:] & same[:-1]).sum(axis=0) + (training["order"] == 2) * same.all(axis=0)
    shared = same.sum(axis=0) + 0.2 * runs
    return np.asarray(shared / shared[0, 0], np.float32)
