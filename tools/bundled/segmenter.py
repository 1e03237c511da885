"""Trains the segmenter on the treebank, and on raw text that a first model helps to label."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate
from random import Random

from hmmc import Segmenter, WeightedCorpus
from hmmc.storage import pack_strings
from tools.bundled.materials import Materials, entries_of, words_of
from tools.bundled.sources import Sentence
from tools.bundled.word_teacher import WordTeacher

Sentences = list[list[str]]

_MAX_BYTES = 5_200_000
_SWAPPED_TAGS = ("n", "v", "vn", "a", "d", "i", "l", "z", "nr", "nrt", "ns", "nz")
_SWAPPED_SHARE = 0.5
_COMMON_COUNT, _N_OVERLAPS = 300, 3
_SEARCH_COUNT = 20  # rarer words are left out of the list that cut_for_search looks in


def first_segmenter(materials: Materials, sentences: list[Sentence]) -> Segmenter:
    """A model of labelled sentences alone, for simplified text."""
    return Segmenter.train(map(words_of, sentences), "crf", lexicon=entries_of(materials.lexicon))


def label(materials: Materials) -> Sentences:
    """The words of the raw text."""
    first = first_segmenter(materials, materials.recut + materials.written)
    return WordTeacher(first, materials.lexicon).cut_batch(materials.raw)


def train(materials: Materials, labelled: Sentences) -> Segmenter:
    gold = map(words_of, materials.recut + materials.written)
    parts = [(gold, 2), (labelled, 1), (_swapped(materials, labelled[::2]), 0.5)]
    parts.append((_overlapping(materials, labelled), 0.5))
    corpus = WeightedCorpus([(list(materials.both_scripts(part)), w) for part, w in parts])
    lexicon = materials.with_traditional(materials.lexicon, min_count=4)
    file = Segmenter.train(corpus, "crf", lexicon=entries_of(lexicon))._file
    words = sorted(word for word, (count, _) in lexicon.items() if count > _SEARCH_COUNT)
    return Segmenter(file.replace({}, {"words": pack_strings(words)})).compress(_MAX_BYTES)


def _swapped(materials: Materials, sentences: Sentences) -> Iterator[list[str]]:
    """The sentences with some words swapped for listed ones, which so meet new neighbours."""
    random = Random(0)
    by_tag = defaultdict(list)
    for word, (count, tag) in materials.lexicon.items():
        if tag in _SWAPPED_TAGS and len(word) > 1 and count > 3:
            by_tag[tag].append(word)
    weights = {
        tag: list(accumulate(materials.lexicon[word][0] ** 0.7 for word in words))
        for tag, words in by_tag.items()
    }

    def swap(word: str) -> str:
        _, tag = materials.lexicon.get(word, (0, ""))
        if len(word) > 1 and tag in by_tag and random.random() < _SWAPPED_SHARE:
            return random.choices(by_tag[tag], cum_weights=weights[tag])[0]
        return word

    for sentence in sentences:
        words = list(map(swap, sentence))
        if "".join(words) not in materials.held_out:
            yield words


def _overlapping(materials: Materials, sentences: Sentences) -> Iterator[list[str]]:
    """Two common words that a listed one runs across, as in 大学/生活, and the listed one."""
    random, counts = Random(0), {word: count for word, (count, _) in materials.lexicon.items()}
    starting = defaultdict(list)
    for word, count in counts.items():
        if len(word) == 2 and count >= _COMMON_COUNT:
            starting[word[0]].append(word)
    frames = [sentence for sentence in sentences if len(sentence) > 4]
    for word, count in counts.items():
        first, seconds = word[:2], starting[word[-1]]
        if len(word) == 3 and count >= _COMMON_COUNT / 3 and first in starting[word[0]] and seconds:
            for second in random.choices(seconds, [counts[w] for w in seconds], k=_N_OVERLAPS):
                is_likelier = counts[first] * counts[second] > count * counts.get(second[1], 0)
                frame = random.choice(frames)
                if is_likelier and first + second not in counts:
                    pair = [[*frame[:2], *own, *frame[3:5]] for own in ([first, second], [word])]
                    yield from (each for each in pair if "".join(each) not in materials.held_out)
