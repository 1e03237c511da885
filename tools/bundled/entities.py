"""Trains the entity tagger, on labelled sentences and on raw text that a teacher labels."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from random import Random
from unittest.mock import patch
from zlib import crc32

import numpy as np

from hmmc import Tagger, WeightedCorpus
from hmmc.text.schemes import Scheme
from hmmc.text.tagger import blank
from tools.bundled import sources
from tools.bundled.grammar import made_up_sentences, well_known_names
from tools.bundled.materials import Materials, entries_of
from tools.bundled.name_teacher import NameTeacher
from tools.bundled.sources import Lexicon, Sentence, Tagged

_BIO = Scheme("BIO")
_MAX_BYTES = 4_900_000
_OUTSIDE_BONUS = 0.3  # in nats
_N_SWAPS = 2  # copies of each labelled sentence, with other names
_N_ADDRESSES = 6000
_N_MADE_UP = 28_000
_WELL_KNOWN_COUNT = 1000


def label(materials: Materials) -> tuple[list[Tagged], list[Tagged], list[Tagged]]:
    """The treebank, the raw sentences whose names are given, and the rest with the teacher's."""
    given = sources.written_names()
    names = {text: given.get(crc32(text.encode())) for text in materials.raw}
    treebank = list(map(_characters, materials.treebank))
    marked = [_marked(text, labels) for text, labels in names.items() if labels is not None]
    teacher = NameTeacher(materials, treebank + marked + _made_up(materials, _N_MADE_UP // 7))
    return treebank, marked, [teacher.label(text) for text in names if names[text] is None]


def train(
    materials: Materials, treebank: list[Tagged], marked: list[Tagged], taught: list[Tagged]
) -> Tagger:
    swapped = _swapped(materials, treebank + marked)
    made_up = _made_up(materials, _N_MADE_UP)
    weights = [(treebank, 2), (marked, 2), (swapped, 0.5), (taught, 0.5), (made_up, 0.5)]
    corpus = WeightedCorpus([(materials.tagged_in_both_scripts(part), w) for part, w in weights])
    lexicon = entries_of(materials.with_traditional(_lexicon(materials), min_count=30))
    # The trainer would list every name of the corpus, and the teacher's would fill the file.
    with patch.object(blank, "_name_entries", return_value=[]):
        tagger = Tagger.train(corpus, "crf", lexicon=lexicon, epochs=4)
    return _warier(tagger.compress(_MAX_BYTES))


def _made_up(materials: Materials, n_sentences: int) -> list[Tagged]:
    sentences = made_up_sentences(materials.data, n_sentences)
    return [sentence for sentence in sentences if _text(sentence) not in materials.held_out]


def _warier(tagger: Tagger) -> Tagger:
    """Pruning costs precision, which a small bonus for staying outside a name wins back."""
    file = tagger._file
    states = file.settings["states"]
    transitions = np.array(file.array("transitions")).reshape(len(states), -1)
    transitions[:, states.index("SO")] += _OUTSIDE_BONUS
    return Tagger(file.replace({}, {"transitions": transitions}))


def _characters(sentence: Sentence) -> Tagged:
    return [
        (character, word.entity.replace("B-", "I-") if place else word.entity)
        for word in sentence
        for place, character in enumerate(word.text)
    ]


def _marked(text: str, labels: dict[str, str]) -> Tagged:
    """Every occurrence of the names, where the longer of two wins."""
    pattern = "|".join(map(re.escape, sorted(labels, key=len, reverse=True)))
    spans = [(labels[name[0]], *name.span()) for name in re.finditer(pattern, text) if name[0]]
    return list(zip(text, _BIO.tags(spans, len(text)), strict=True))


def _names(sentence: Tagged) -> list[tuple[str, int, int]]:
    return list(_BIO.spans([tag for _, tag in sentence]))


def _swapped(materials: Materials, sentences: list[Tagged]) -> Iterator[Tagged]:
    """The sentences with their names swapped for listed ones."""
    random, listed = Random(0), _listed_names(materials)
    for sentence in sentences * _N_SWAPS:
        swapped = list(sentence)
        for kind, start, end in reversed(_names(sentence)):
            if end - start > 1:
                name = random.choice(listed[kind])
                swapped[start:end] = _marked(name, {name: kind})
        if swapped != sentence and _text(swapped) not in materials.held_out:
            yield swapped


def _text(characters: Iterable[tuple[str, str]]) -> str:
    return "".join(character for character, _ in characters)


def _listed_names(materials: Materials) -> dict[str, list[str]]:
    """The parts of the lists that are mostly right about what a name is."""
    tags = {word: tag for word, (_, tag) in sources.jieba_words(materials.data).items()}
    people = sources.domain_words(materials.data, "lishimingren")
    places = sources.domain_words(materials.data, "diming")
    addresses = [word for word in places if word[-1] in "省市县区镇乡村路街站"][:_N_ADDRESSES]
    return {
        "PER": [word for word in people if 1 < len(word) < 9],
        "LOC": [word for word in places if tags.get(word) == "ns" and len(word) > 2] + addresses,
        "ORG": [word for word, tag in tags.items() if tag == "nt" and len(word) > 4],
    }


def _lexicon(materials: Materials) -> Lexicon:
    """The common words and the less common names, as many as the model has room for."""
    lexicon = {
        word: (count, tag)
        for word, (count, tag) in chain(
            sources.jieba_words(materials.data).items(), sources.written_words().items()
        )
        if len(word) < 5 and count >= (5 if tag in ("ns", "nrt", "nt") else 20)
    }
    for domain, min_count, longest in ("lishimingren", 30, 4), ("diming", 200, 3):
        for word, count in sources.domain_words(materials.data, domain).items():
            if count > min_count and len(word) <= longest:
                count, tag = lexicon.get(word, (1, ""))
                lexicon[word] = count, tag + domain
    lexicon |= {name: (_WELL_KNOWN_COUNT, label) for name, label in well_known_names().items()}
    return {word: entry for word, entry in lexicon.items() if word not in materials.held_out}
