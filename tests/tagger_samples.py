"""Small seeded corpora, and the score of a path worked out without the search."""

import random
from itertools import product

import numpy as np

from hmmc.text.tagger.explaining import Explainer

WORDS = {
    "DET": ["the", "a", "this"],
    "ADJ": ["red", "famous", "curious", "light", "nervous"],
    "NOUN": ["dog", "can", "light", "station", "nation", "walk", "motion"],
    "VERB": ["can", "walk", "barked", "jumped", "light", "opened", "called"],
}
NAMES = {"PER": ["Ann", "Bob Lee", "Mary Jo Smith", "York"], "LOC": ["Paris", "New York", "York"]}
KINDS = [("textbook", 1), ("textbook", 2), ("hmm", 1), ("hmm", 2), ("crf", 1)]


def parts_of_speech(n_sentences=200, seed=0):
    choose = random.Random(seed).choice
    patterns = ["DET NOUN VERB", "DET ADJ NOUN VERB", "DET NOUN VERB DET ADJ NOUN", "NOUN VERB"]
    return [
        [(choose(WORDS[tag]), tag) for tag in choose(patterns).split()] for _ in range(n_sentences)
    ]


def named(scheme, n_sentences=200, seed=0):
    choose = random.Random(seed).choice
    patterns = ["PER lives in LOC", "we met PER today", "in LOC", "give PER PER now", "PER"]
    sentences = []
    for _ in range(n_sentences):
        words, spans = [], []
        for item in choose(patterns).split():
            start = len(words)
            words += choose(NAMES.get(item, [item])).split()
            spans += [(item, start, len(words))] * (item in NAMES)
        sentences.append(list(zip(words, scheme.tags(spans, len(words)), strict=True)))
    return sentences


def untagged(sentences):
    return [[token for token, _ in sentence] for sentence in sentences]


def all_paths(tagger, tokens):
    """(score, tags) of every legal path, best first, from the tables alone."""
    explainer = Explainer(tagger._file, tagger._tables, tagger._lattices, tagger._checked(tokens))
    state_tags = tagger._state_tags
    paths = [
        (
            sum(explainer.terms(list(states), range(len(tokens) + 1)).values()),
            [state_tags[state] for state in states],
        )
        for states in product(range(1, len(state_tags)), repeat=len(tokens))
    ]
    return sorted((path for path in paths if path[0] > -np.inf), key=lambda path: -path[0])
