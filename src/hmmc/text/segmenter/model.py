"""The segmenter's public face. Whatever needs NumPy is imported when it is first called."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from hmmc._native.segmenting.decoder import Decoder
from hmmc._native.segmenting.scorer import Scorer
from hmmc.errors import InputError, InputTypeError
from hmmc.storage import ModelFile, pack_strings
from hmmc.text.model import Settings, TextModel
from hmmc.text.options import check_choice, training_settings
from hmmc.text.segmenter.tagsets import TAG_SETS
from hmmc.text.segmenter.userwords import UserWords
from hmmc.text.weighting import WeightedCorpus

if TYPE_CHECKING:
    from hmmc._native.segmenting.batch import Batch
    from hmmc.text.counts import Counts
    from hmmc.text.dictionary import WordList
    from hmmc.text.reports import SegmentationReport


class Spans(NamedTuple):
    """The words of text i are those from offsets[i] up to offsets[i + 1]."""

    offsets: memoryview
    starts: memoryview
    ends: memoryview


class Segmenter(UserWords, TextModel):
    """Cuts text into words. One may be shared by threads."""

    _kind = "segmenter"

    def __init__(self, file: ModelFile) -> None:
        TextModel.__init__(self, file)
        with file.checking():
            UserWords.__init__(self, Decoder(open_scorer(file)), file)

    @classmethod
    def train(
        cls,
        corpus: Iterable[Any],
        method: str = "hmm",
        order: int | None = None,
        smoothing: str | None = None,
        lexicon: WordList | None = None,
        *,
        tag_set: str | None = None,
    ) -> Self:
        """Learn from sentences, each a list of words or of (word, tag) pairs."""
        training = training_settings(method, order, smoothing, lexicon=lexicon)
        training["tag_set"] = "bmes" if tag_set is None else tag_set
        check_choice("tag_set", training["tag_set"], TAG_SETS)
        return cls(cls._compile(cls._count_corpus(corpus, training), training))

    def cut(self, text: str) -> list[str]:
        """The words, which rejoin to the text. A run of whitespace is one of them."""
        return self._decoder.cut(text)

    def spans(self, text: str) -> list[tuple[int, int]]:
        """The start and end of each word, in code points."""
        return self._decoder.spans(text)

    def cut_batch(self, texts: Iterable[str], n_threads: int | None = None) -> list[list[str]]:
        return self._batch(texts, n_threads).words()

    def spans_batch(self, texts: Iterable[str], n_threads: int | None = None) -> Spans:
        """The spans of many texts as flat int64 arrays, with no object made for any word."""
        return Spans(*(memoryview(part).cast("q") for part in self._batch(texts, n_threads).spans()))

    def cut_joined(self, text: str, separator: str = " ", n_threads: int | None = None) -> str:
        """Each line of the text as its words with `separator` between, in place of whitespace."""
        if not isinstance(text, str) or not isinstance(separator, str):
            raise InputTypeError("the text and the separator must each be a str")
        return self._batch(text.split("\n"), n_threads).joined(separator)

    def evaluate(self, gold: Iterable[Any]) -> SegmentationReport:
        """Word precision, recall and F1 on segmented sentences."""
        from hmmc.text.metrics import score_words

        sentences = list(self._sentences(WeightedCorpus([(gold, 1)])))
        predicted = self.cut_batch(map("".join, sentences))
        known = self._known_words
        return score_words(sentences, predicted, None if known is None else known.__contains__)

    def _batch(self, texts: Iterable[str], n_threads: int | None) -> Batch:
        # This loads OpenMP, which a process that cuts one text at a time can do without.
        from hmmc._native.segmenting.batch import Batch

        return Batch(self._decoder, texts, n_threads)

    @cached_property
    def _known_words(self) -> frozenset[str] | None:
        return frozenset(self._file.strings("words")) if "words" in self._file else None

    def _snapshot(self) -> ModelFile:
        return self._file.replace({}, self._user_arrays())

    def _succeed(self, file: ModelFile) -> Self:
        return type(self)(file.replace({}, self._user_arrays()))

    @classmethod
    def _sentences(cls, corpus: Iterable[Any]) -> Iterator[list[str]]:
        if isinstance(corpus, WeightedCorpus):
            for part, _ in corpus.parts:
                yield from cls._sentences(part)
        elif hasattr(corpus, "words") and hasattr(corpus, "is_tagged"):
            yield from corpus.words()
        else:
            for number, sentence in enumerate(corpus):
                if "".join(words := _words_of(sentence, number)).strip():
                    yield words

    @classmethod
    def _count(cls, sentences: list[list[str]], training: Settings) -> Counts:
        from hmmc.text.segmenter.generative import count

        return count(sentences, training)

    @classmethod
    def _estimate(cls, counts: Counts, training: Settings) -> tuple[Settings, dict[str, Any]]:
        from hmmc.text.segmenter.generative import estimate

        settings, arrays = estimate(counts, training).compile()
        return settings, {**arrays, "words": pack_strings(counts.vocabularies["words"])}

    def _read_counts(self) -> Counts:
        from hmmc.text.counts import Counts
        from hmmc.text.segmenter.generative import LAYOUTS

        return Counts.read(self._file, LAYOUTS)

    def _continue_training(self, more: WeightedCorpus) -> ModelFile:
        raise InputError("todo")


def open_scorer(file: ModelFile) -> Scorer:
    tables = [
        (file.array(f"{n}grams.pilots"), file.array(f"{n}grams.slots"))
        for n in range(2, file.settings["n_tables"] + 2)
    ]
    alphabet, symbols, unigrams, rows = map(file.array, ["alphabet", "symbols", "unigrams", "rows"])
    _, n_edges = file.shape("rows")
    return Scorer(alphabet, symbols, unigrams, tables, rows, n_edges, file.settings["wide"])


def _words_of(sentence: Any, number: int) -> list[str]:
    if isinstance(sentence, str | bytes) or not isinstance(sentence, Iterable):
        raise InputTypeError(
            f"sentence {number} is a {type(sentence).__name__}, and must be a list of words"
        )
    words = [item[0] if isinstance(item, tuple | list) and item else item for item in sentence]
    for word in words:
        if not isinstance(word, str):
            raise InputTypeError(f"sentence {number} holds {word!r}, and a word must be a str")
    return words
