"""The segmenter's public face. Whatever needs NumPy is imported when it is first called."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice

from hmmc._native.segmenting.decoder import Decoder
from hmmc._native.segmenting.search import with_inner_words
from hmmc.bundled import bundled_file
from hmmc.errors import InputError, InputTypeError
from hmmc.storage import ModelFile, pack_strings
from hmmc.text.model import Settings, TextModel, batches
from hmmc.text.options import check_choice, check_positive, training_settings
from hmmc.text.segmenter.opening import open_decoder
from hmmc.text.segmenter.tagsets import TAG_SETS
from hmmc.text.segmenter.userwords import UserWords
from hmmc.text.weighting import WeightedCorpus, parts_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Self

    from hmmc._native.segmenting.batch import Batch
    from hmmc.text.compression import Shrinker
    from hmmc.text.counts import Counts
    from hmmc.text.dictionary import WordList
    from hmmc.text.drift import Gauge
    from hmmc.text.explanations import Explanation, StrongEntry
    from hmmc.text.reports import SegmentationReport
    from hmmc.text.segmenter.spans import Spans

_BATCH_CHARS = 200_000
_TRIES_PER_READING = 100  # for nbest to find one with no removed word


class Segmenter(UserWords, TextModel):
    """Cuts text into words. One may be shared by threads."""

    _kind = "segmenter"

    def __init__(self, file: ModelFile) -> None:
        TextModel.__init__(self, file)
        with file.checking():
            UserWords.__init__(self, open_decoder(file), file)
            self._tag_set = TAG_SETS[self._training["tag_set"]]
        self.tags = self._tag_set.names

    @classmethod
    def bundled(cls) -> Self:
        """The Chinese segmenter that comes with hmmc: a new object, with no user words."""
        return cls(bundled_file("segmenter"))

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
        held_out: Iterable[Any] | None = None,
        epochs: int | None = None,
        seed: int | None = None,
    ) -> Self:
        """Learn from sentences, each a list of words or of (word, tag) pairs.

        A CRF can also draw on a `lexicon`, and stop at its best epoch on `held_out` sentences.
        """
        training = training_settings(
            method, order, smoothing, lexicon=lexicon, held_out=held_out, epochs=epochs, seed=seed
        )
        training["tag_set"] = "bmes" if tag_set is None else tag_set
        check_choice("tag_set", training["tag_set"], TAG_SETS)
        if method != "crf":
            return cls(cls._compile(cls._count_corpus(corpus, training), training))
        from hmmc.text.segmenter.discriminative import train

        unseen = None if held_out is None else cls._all_sentences(held_out)
        return cls(train(cls._weighted_sentences(corpus), training, lexicon, unseen))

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
        from hmmc.text.segmenter.spans import Spans

        return Spans(
            *(memoryview(part).cast("q") for part in self._batch(texts, n_threads).spans())
        )

    def cut_joined(self, text: str, separator: str = " ", n_threads: int | None = None) -> str:
        """Each line of the text as its words with `separator` between, in place of whitespace."""
        if not isinstance(text, str) or not isinstance(separator, str):
            raise InputTypeError("the text and the separator must each be a str")
        return self._batch(text.split("\n"), n_threads).joined(str(separator))

    def cut_for_search(self, text: str) -> list[tuple[str, int, int]]:
        """Each word with its start and end, after the shorter known words that lie inside it."""
        known, own = self._known_words, self._entries
        if known is None:
            raise InputError("cut_for_search needs the word list, which compress dropped to fit")
        return with_inner_words(self.cut(text), known, **own)

    def confidences(self, text: str) -> list[tuple[str, float]]:
        """Each word of `cut`, with the probability that both its ends, and no cut between, hold."""
        from hmmc.text.segmenter.inference import word_confidences

        return word_confidences(self._file, self._decoder, text)

    def nbest(self, text: str, k: int) -> list[tuple[list[str], float]]:
        """Up to k segmentations, best first, each with its log probability given the text."""
        from hmmc.text.segmenter.inference import readings

        check_positive("k", k, whole=True)
        removed = self._entries["removed"].keys() - set(self.cut(text))
        k = min(k, sys.maxsize // _TRIES_PER_READING)
        rivals = islice(readings(self._file, self._decoder, text), k * _TRIES_PER_READING)
        return list(islice((each for each in rivals if removed.isdisjoint(each[0])), k))

    def explain(self, text: str) -> Explanation:
        """For each character: its tag, the runner-up, and the n-grams or rules behind them."""
        from hmmc.text.segmenter.explaining import explain

        return explain(self._file, self._decoder, self._tag_set, text)

    def perplexity(self, texts: Iterable[Any]) -> float:
        """Per character, of strings or of sentences of words. User words play no part."""
        from hmmc.text.segmenter.inference import perplexity

        self._require_probabilities()
        return perplexity(self._file, Decoder(self._decoder.scorer), self._texts(texts))

    def evaluate(self, gold: Iterable[Any]) -> SegmentationReport:
        """Word precision, recall and F1 on segmented sentences."""
        from hmmc.text.metrics import score_words

        sentences = self._all_sentences(gold)
        predicted = self.cut_batch(map("".join, sentences))
        known = self._known_words
        return score_words(sentences, predicted, None if known is None else known.__contains__)

    def merge(self, other: Self) -> Self:
        """The model of both corpora. It has the user words of both, and this one's prevail."""
        merged = super().merge(other)
        merged._adopt(other._user_state())
        return merged

    def _batch(self, texts: Iterable[str], n_threads: int | None) -> Batch:
        # This loads OpenMP, which a process that cuts one text at a time can do without.
        from hmmc._native.segmenting.batch import Batch

        return Batch(self._decoder, texts, n_threads)

    @cached_property
    def _known_words(self) -> frozenset[str] | None:
        return frozenset(self._file.strings("words")) if "words" in self._file else None

    def _label(self, unlabelled: Iterable[Any]) -> Iterator[list[str]]:
        for texts in batches(self._texts(unlabelled), _BATCH_CHARS):
            yield from self.cut_batch(texts)

    def _as_guessed(self, counts: Counts) -> Counts:
        counts.vocabularies = {**counts.vocabularies, "words": []}
        return counts

    def _strongest(self, n_entries: int) -> list[StrongEntry]:
        from hmmc.text.segmenter.explaining import strongest_entries

        return strongest_entries(self._file, n_entries)

    def _shrinker(self, max_bytes: int) -> Shrinker:
        from hmmc.text.segmenter.shrinking import shrinker

        return shrinker(self._snapshot(), max_bytes)

    def _snapshot(self) -> ModelFile:
        return self._file.replace({}, self._user_arrays())

    def _succeed(self, file: ModelFile) -> Self:
        return type(self)(file.replace({}, self._user_arrays()))

    @classmethod
    def _sentences(cls, corpus: Iterable[Any]) -> Iterator[list[str]]:
        if hasattr(corpus, "words") and hasattr(corpus, "is_tagged"):
            yield from corpus.words()
        else:
            for number, sentence in enumerate(corpus):
                if "".join(words := _words_of(sentence, number)).strip():
                    yield words

    @classmethod
    def _texts(cls, corpus: Iterable[Any]) -> Iterator[str]:
        for part, _ in parts_of(corpus):
            for number, item in enumerate(part):
                yield item if isinstance(item, str) else "".join(_words_of(item, number))

    @classmethod
    def _count(cls, sentences: list[list[str]], training: Settings) -> Counts:
        from hmmc.text.segmenter.generative import count

        return count(sentences, training)

    @classmethod
    def _estimate(cls, counts: Counts, training: Settings) -> tuple[Settings, dict[str, Any]]:
        from hmmc.text.segmenter.generative import estimate
        from hmmc.text.segmenter.packing import pack_scores

        settings, arrays = pack_scores(estimate(counts, training))
        return settings, {**arrays, "words": pack_strings(counts.vocabularies["words"])}

    def _gauge(self) -> Gauge:
        from hmmc.text.segmenter.gauge import SegmenterGauge

        return SegmenterGauge(self)

    def _read_counts(self) -> Counts:
        from hmmc.text.counts import Counts
        from hmmc.text.segmenter.generative import LAYOUTS

        return Counts.read(self._file, LAYOUTS)

    def _continue_training(self, more: WeightedCorpus) -> ModelFile:
        from hmmc.text.segmenter.discriminative import train_further

        return train_further(self._file, self._weighted_sentences(more))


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
