"""What all three models are made from."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain
from pathlib import Path

from tools.bundled import sources
from tools.bundled.convention import Convention
from tools.bundled.scripts import Scripts
from tools.bundled.sources import Lexicon, Sentence, Tagged
from tools.bundled.vocabulary import vocabulary


class Materials:
    """Everything is held in simplified characters, and `both_scripts` adds the traditional.

    Attributes:
        treebank: GSDSimp's training sentences, as they were annotated.
        recut: the same in our word convention.
        written: sentences of the genres that the treebank lacks.
        raw: unlabelled sentences.
    """

    def __init__(self, data: Path) -> None:
        self.data = data
        self.lexicon = vocabulary(data)
        treebank, traditional = sources.treebank(data, "train")
        pairs = list(zip(map(text_of, treebank), traditional, strict=True))
        raw = sources.sentences_of(chain(sources.encyclopaedia(data), sources.conversation(data)))
        self.scripts = Scripts(pairs, traditional + raw)
        self.held_out = sources.HeldOut(data, self.scripts.simplified)
        # Text that was written in traditional characters beats any conversion.
        self._originals = dict(pairs)
        self._originals |= {
            self.scripts.simplified(text): text for text in raw if self.scripts.is_traditional(text)
        }
        simplified = dict.fromkeys(map(self.scripts.simplified, raw))
        self.raw = [text for text in simplified if text not in self.held_out]
        self.treebank = [words for words in treebank if text_of(words) not in self.held_out]
        self.recut = list(map(Convention(self.lexicon).recut, self.treebank))
        self.written = [s for s in sources.written_sentences() if text_of(s) not in self.held_out]

    def traditional(self, words: Sequence[str]) -> list[str]:
        text = "".join(words)
        text = self._originals.get(text) or self.scripts.traditional(text)
        ends = accumulate(map(len, words))
        return [text[end - len(word) : end] for word, end in zip(words, ends, strict=True)]

    def both_scripts(self, sentences: Iterable[list[str]]) -> Iterator[list[str]]:
        """Each sentence beside its twin, so that no fold of the corpus parts them."""
        for words in sentences:
            yield words
            yield self.traditional(words)

    def tagged_in_both_scripts(self, sentences: Iterable[Tagged]) -> list[Tagged]:
        both = []
        for sentence in sentences:
            tokens, tags = zip(*sentence, strict=True)
            twin = list(zip(self.traditional(tokens), tags, strict=True))
            both += [sentence] if twin == sentence else [sentence, twin]
        return both

    def with_traditional(self, lexicon: Lexicon, min_count: int) -> Lexicon:
        """The words, and the traditional forms of those that are at least so common."""
        both = dict(lexicon)
        for word, entry in lexicon.items():
            if entry[0] >= min_count:
                twin = self.scripts.traditional(word)
                both[twin] = max(both.get(twin, entry), entry)
        return both


def entries_of(lexicon: Lexicon) -> list[tuple[str, int, str]]:
    return [(word, count, tag) for word, (count, tag) in lexicon.items()]


def words_of(sentence: Sentence) -> list[str]:
    return [word.text for word in sentence]


def text_of(sentence: Sentence) -> str:
    return "".join(words_of(sentence))
