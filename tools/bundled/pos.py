"""Trains the part-of-speech tagger, on the treebank's own words and on ours."""

from collections.abc import Iterator
from random import Random
from unicodedata import category

from hmmc import Tagger, WeightedCorpus
from tools.bundled.materials import Materials, entries_of
from tools.bundled.sources import Sentence, Tagged

_MAX_BYTES = 1_700_000
_MIN_COUNT, _MIN_TRADITIONAL_COUNT = 40, 100  # of the listed words that the model holds
_SYMBOLS = [*range(0x2600, 0x27C0), *range(0x1F300, 0x1F700), *range(0x1F900, 0x1FA00)]
_EMOJI = [chr(code) for code in _SYMBOLS if category(chr(code)) == "So"]
_EMOJI_COUNT = 1000


def train(materials: Materials) -> Tagger:
    weights = [(materials.treebank, 1), (materials.recut, 1), (materials.written, 3)]
    parts = [(materials.tagged_in_both_scripts(map(pos_of, part)), w) for part, w in weights]
    common = {word: entry for word, entry in materials.lexicon.items() if entry[0] >= _MIN_COUNT}
    lexicon = materials.with_traditional(common, _MIN_TRADITIONAL_COUNT)
    lexicon |= dict.fromkeys(_EMOJI, (_EMOJI_COUNT, "emoji"))
    parts.append((materials.tagged_in_both_scripts(_chatty(materials)), 2))
    tagger = Tagger.train(WeightedCorpus(parts), "crf", lexicon=entries_of(lexicon))
    return tagger.compress(_MAX_BYTES)


def pos_of(sentence: Sentence) -> Tagged:
    return [(word.text, word.pos) for word in sentence]


def _chatty(materials: Materials) -> Iterator[Tagged]:
    """The written sentences with interjections, final particles and emoji, which GSD lacks."""
    random = Random(0)
    openers, closers = (
        [word for word, (count, tag) in materials.lexicon.items() if tag == kind and count > 99]
        for kind in "ey"
    )
    for sentence in materials.written:
        *words, stop = pos_of(sentence)
        emoji = [(symbol, "SYM") for symbol in random.choices(_EMOJI, k=random.randint(1, 3))]
        opener, closer = (random.choice(openers), "INTJ"), (random.choice(closers), "PART")
        yield [opener, *random.choice([[], [("，", "PUNCT")], emoji]), *words[:4]]
        yield [*words[-3:], *[closer] * (words[-1][1] != "PART"), *random.choice([[stop], emoji])]
