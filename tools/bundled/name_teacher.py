"""Finds the names in raw text. It is too slow to ship, but sees words and parts of speech."""

from collections import Counter, defaultdict
from unittest.mock import patch

from hmmc import Tagger
from hmmc.text.tagger import discriminative
from tools.bundled import sources
from tools.bundled.grammar import well_known_names
from tools.bundled.materials import Materials, entries_of, text_of
from tools.bundled.pos import pos_of
from tools.bundled.segmenter import first_segmenter
from tools.bundled.sources import Lexicon, Sentence, Tagged

_N_FOLDS = 4
# The usual recipe leans towards finding names, and the student would then lean twice as far.
_RECIPE = discriminative._RECIPE._replace(epochs=10, rate=0.25, l1=0.02, dropout=0.45)


class NameTeacher:
    """A CRF over characters, each with fields that describe its word."""

    def __init__(self, materials: Materials, gold: list[Tagged]) -> None:
        self._materials = materials
        self._listed = sources.jieba_words(materials.data)
        self._leanings = _leanings(self._listed)
        entries = entries_of(self._listed)
        self._lists = {}
        for domain in "diming", "lishimingren":
            self._lists[domain] = sources.domain_words(materials.data, domain)
            entries += [(word, 1, domain) for word in self._lists[domain]]
        self._well_known = well_known_names()
        entries += [(name, 1, label) for name, label in self._well_known.items()]

        texts = ["".join(character for character, _ in sentence) for sentence in gold]
        self._words = self._analysed([*materials.raw, *texts], materials.recut)
        # The teacher must learn how far to trust words and tags that a model gives to new text.
        for fold in range(_N_FOLDS):
            start, end = (len(materials.recut) * n // _N_FOLDS for n in (fold, fold + 1))
            others = materials.recut[:start] + materials.recut[end:]
            self._words |= self._analysed([*map(text_of, materials.recut[start:end])], others)
        described = [
            [(token, tag) for token, (_, tag) in zip(self._tokens(text), sentence, strict=True)]
            for text, sentence in zip(texts, gold, strict=True)
        ]
        with patch.object(discriminative, "_recipe_for", return_value=_RECIPE):
            self._tagger = Tagger.train(described, "crf", lexicon=entries)

    def label(self, text: str) -> Tagged:
        """The characters of one of the raw sentences, with their tags."""
        tags, end = self._tagger.tag(self._tokens(text)), 0
        # The treebank leaves many well-known names unmarked, and the tagger learns to as well.
        for word, _ in self._words[text]:
            start, end = end, end + len(word)
            if (label := self._well_known.get(word)) and set(tags[start:end]) == {"O"}:
                tags[start:end] = [f"B-{label}"] + [f"I-{label}"] * (len(word) - 1)
        return list(zip(text, tags, strict=True))

    def _analysed(self, texts: list[str], training: list[Sentence]) -> dict[str, Tagged]:
        segmenter = first_segmenter(self._materials, training)
        lexicon = entries_of(self._materials.lexicon)
        tagger = Tagger.train(map(pos_of, training), "crf", lexicon=lexicon)
        return {text: tagger.tag_text(text, segmenter) for text in texts}

    def _tokens(self, text: str) -> list[tuple[str, ...]]:
        tokens = []
        for word, pos in self._words[text]:
            lists = "".join(name for name, words in self._lists.items() if word in words)
            listed = self._listed.get(word, (0, ""))[1] + lists + pos
            fields = pos, word, listed, word[-1] + "name" * (pos == "PROPN")
            places = "S" if len(word) == 1 else "B" + "M" * (len(word) - 2) + "E"
            tokens += [
                (character, *(place + field for field in fields), self._leanings[character])
                for character, place in zip(word, places, strict=True)
            ]
        return tokens


def _leanings(lexicon: Lexicon) -> dict[str, str]:
    """For each character, how many quarters of its uses are in each kind of name."""
    uses = defaultdict(Counter)
    for word, (_, tag) in lexicon.items():
        for place, character in enumerate(word):
            uses[character]["surname" if (tag, place) == ("nr", 0) else tag] += len(word) > 1
    leanings = defaultdict(str)
    for character, tags in uses.items():
        shares = (tags[kind] / (tags.total() + 3) for kind in ("nrt", "surname", "nr", "ns"))
        leanings[character] = "".join(str(int(4 * share + 0.6)) for share in shares)
    return leanings
