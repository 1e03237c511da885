"""The public class."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, partial
from math import exp
from typing import TYPE_CHECKING, Any, Self

from hmmc._native.tagging.decoder import Decoder, characters_of
from hmmc.bundled import bundled_file
from hmmc.errors import InputError, InputTypeError
from hmmc.storage import ModelFile
from hmmc.text.model import Settings, TextModel, batches
from hmmc.text.options import check_choice, check_positive, training_settings
from hmmc.text.schemes import Entity, Scheme
from hmmc.text.tagger.entities import EntityFinder
from hmmc.text.tagger.fixing import Fixed, Fixer
from hmmc.text.tagger.opening import EXACT, Pruning, open_tables, unknown_token
from hmmc.text.tagger.tokens import (
    Sentence,
    Token,
    checked_tokens,
    describe_form,
    listed,
    split_pairs,
    tagged_sentences,
)
from hmmc.text.tagger.user_tags import tags_by_user_name

if TYPE_CHECKING:
    from hmmc.text.compression import Shrinker
    from hmmc.text.counts import Counts
    from hmmc.text.dictionary import WordList
    from hmmc.text.drift import Gauge
    from hmmc.text.explanations import Explanation, StrongEntry
    from hmmc.text.reports import TaggingReport
    from hmmc.text.segmenter import Segmenter
    from hmmc.text.tagger.lattices import Lattices
    from hmmc.text.weighting import WeightedCorpus

SPACE_TAG = "SPACE"
_BATCH_TOKENS = 100_000


class Tagger(TextModel):
    """Gives each token of a sentence a tag. Threads may share one.

    A token is a str, a tuple of them such as (word, part of speech) or, for a CRF, a dict of
    features. A tagger that was trained on single characters also takes a str as a sentence.

    Attributes:
        tags: every tag that it can give.
        scheme: how the tags mark spans, or None.
        n_fields: 1 for tokens that are a str, the length of a tuple, or 0 for dicts.
        is_character_level: whether it was trained on single characters.
    """

    _kind = "tagger"

    def __init__(self, file: ModelFile) -> None:
        super().__init__(file)
        with file.checking():
            settings = file.settings
            self._tables = open_tables(file)
            self._state_tags = [state[1:] for state in settings["states"]]
            self.tags = tuple(sorted(set(self._state_tags[1:])))
            self.scheme = Scheme(*settings["scheme"]) if settings["scheme"] else None
            if self.scheme:
                self.scheme.recode(self.tags)  # fails on a scheme or a tag that does not exist
            self.n_fields = int(settings["n_fields"])
            self.is_character_level = bool(settings["is_character_level"])
            self._checked = partial(_as_tokens, self.n_fields, self.is_character_level)
            self._decoder = self._open_decoder(settings["pruning"])

    @classmethod
    def bundled(cls, name: str) -> Self:
        """A Chinese tagger that comes with hmmc: "pos" tags words, and "entities" characters."""
        check_choice("the bundled tagger", name, ("pos", "entities"))
        return cls(bundled_file(name))

    @classmethod
    def train(
        cls,
        sentences: Iterable[Any],
        method: str = "hmm",
        order: int | None = None,
        smoothing: str | None = None,
        lexicon: WordList | None = None,
        *,
        resample: bool = False,
        held_out: Iterable[Any] | None = None,
        epochs: int | None = None,
        seed: int | None = None,
    ) -> Self:
        """Learn from a corpus, or from any iterable of lists of (token, tag).

        `resample` gives more weight to sentences with rare tags. A CRF can also draw on a
        `lexicon`, and stop at its best epoch on `held_out` sentences.
        """
        training = training_settings(
            method, order, smoothing, lexicon=lexicon, held_out=held_out, epochs=epochs, seed=seed
        )
        if method == "crf" and training["order"] != 1:
            raise InputError("a CRF tagger has order 1, as its features see two tokens each way")
        check_choice("resample", resample, (False, True))
        if resample:
            from hmmc.text.tagger.resampling import resampled

            training["resample"] = True
            sentences = resampled(cls._weighted_sentences(sentences))
        if method != "crf":
            return cls(cls._compile(cls._count_corpus(sentences, training), training))
        from hmmc.text.tagger.discriminative import train

        unseen = None if held_out is None else cls._all_sentences(held_out)
        return cls(train(cls._weighted_sentences(sentences), training, lexicon, unseen))

    def tag(
        self, tokens: Sequence[Token], fixed: Fixed | None = None, *, exact: bool = False
    ) -> list[str]:
        """The best tag for each token.

        `fixed` gives some tokens' tags, by index or as a list with None for the others.
        `exact` tries every tag at every token, which is slow and seldom changes the answer.
        """
        decoder = self._exact_decoder if exact else self._decoder
        if fixed is None:
            return decoder.tag(tokens)
        tokens = listed(tokens, "tokens", splits_text=self.is_character_level)
        return decoder.tag(tokens, self._fixer.allowed(fixed, len(tokens)))

    def tag_batch(
        self, sentences: Iterable[Sequence[Token]], n_threads: int | None = None
    ) -> list[list[str]]:
        """`tag` for each sentence, in parallel."""
        return self._decoder.tag_batch(listed(sentences, "sentences", subject="a batch"), n_threads)

    def tag_text(self, text: str, segmenter: Segmenter) -> list[tuple[str, str]]:
        """Cut a text and tag its words. User words keep their tags, and whitespace gets SPACE."""
        if self.n_fields != 1:
            raise InputError(f"cannot tag text: each token must be {describe_form(self.n_fields)}")
        if self.is_character_level and self.scheme:
            raise InputError("cannot tag a segmenter's words: this tagger tags characters")
        pieces = _checked_segmenter(segmenter).cut(text)
        user_tags = segmenter.word_tags(pieces)
        if not user_tags or not any(user_tags):
            return self._decoder.pairs(pieces, SPACE_TAG)
        words = [piece for piece in pieces if not piece.isspace()]
        tags = iter(self._decoder.tag(words, self._allowed_by(segmenter, words)))
        pairs = []
        for piece, given in zip(pieces, user_tags, strict=True):
            tag = SPACE_TAG if piece.isspace() else next(tags)
            if given and not self.scheme and not self._own_tag(given):
                tag = given
            pairs.append((piece, tag))
        return pairs

    def entities(
        self, tokens: str | Sequence[Token], segmenter: Segmenter | None = None
    ) -> list[Entity]:
        """The spans that the tags mark. Offsets count characters in a str, and otherwise tokens.

        A tagger of words splits a str at spaces and punctuation, or else with `segmenter`.
        """
        finder = self._entity_finder
        if segmenter is not None and (self.is_character_level or not isinstance(tokens, str)):
            raise InputError("segmenter is only of use to a tagger of words that is given a str")
        if not isinstance(tokens, str) or self.n_fields != 1:
            return finder.in_tokens(listed(tokens, "tokens"), self.is_character_level)
        if self.is_character_level:
            return finder.in_characters(tokens)
        if segmenter is not None:
            _checked_segmenter(segmenter)
        return finder.in_words(tokens, segmenter, partial(self._allowed_by, segmenter))

    def probabilities(
        self, tokens: Sequence[Token], fixed: Fixed | None = None
    ) -> list[dict[str, float]]:
        """For each token, the probability of each tag, highest first."""
        return self._lattices.probabilities(*self._prepared(tokens, fixed))

    def nbest(
        self, tokens: Sequence[Token], k: int, fixed: Fixed | None = None
    ) -> list[tuple[list[str], float]]:
        """The k best taggings, each with the logarithm of its probability given the tokens."""
        check_positive("k", k, whole=True)
        return self._lattices.nbest(*self._prepared(tokens, fixed), min(k, sys.maxsize))

    def explain(self, tokens: Sequence[Token], fixed: Fixed | None = None) -> Explanation:
        """For each token: its tag, the runner-up, and the scores behind them."""
        from hmmc.text.tagger.explaining import Explainer

        tokens = listed(tokens, "tokens", splits_text=self.is_character_level)
        explainer = Explainer(self._file, self._tables, self._lattices, self._checked(tokens))
        return explainer.explain(self.tag(tokens, fixed), self._fixer, fixed)

    def perplexity(self, sentences: Iterable[Sequence[Token]]) -> float:
        """Per token, over all taggings. A sentence's end counts as one more token, and all that
        training did not see count as one and the same.
        """
        self._require_probabilities()
        unknown, log_prob, n_steps = unknown_token(self.n_fields), 0.0, 0
        for number, sentence in enumerate(listed(sentences, "sentences", subject="a batch")):
            tokens = [
                t if self._tables.knows(t) else unknown for t in self._checked(sentence, number)
            ]
            if tokens:
                log_prob += self._lattices.log_total(tokens)
                n_steps += len(tokens) + 1
        if not n_steps:
            raise InputError("there are no tokens to measure perplexity on")
        return exp(-log_prob / n_steps)

    def evaluate(self, gold: Iterable[Any]) -> TaggingReport:
        """Accuracy, scores by tag and by kind of entity, and the commonest confusions."""
        from hmmc.text.metrics import score_tags

        sentences = listed(gold, "sentences", subject="the gold data")
        split = [split_pairs(pairs, number) for number, pairs in enumerate(sentences)]
        predicted = self.tag_batch([tokens for tokens, _ in split])
        pairs = [list(zip(tokens, tags, strict=True)) for tokens, tags in split]
        has_vocabulary = self.n_fields and "pruned" not in self._file.settings
        return score_tags(pairs, predicted, self.knows if has_vocabulary else None, self.scheme)

    def knows(self, token: Token) -> bool:
        """Whether the token was in the training data."""
        return self._tables.knows(token) or self._tables.knows(self._checked([token])[0])

    def _allowed_by(self, segmenter: Segmenter | None, words: list[str]) -> bytes | None:
        """The states that the tags of the segmenter's user words leave open."""
        user_tags = segmenter and segmenter.word_tags(words)
        fixed = [tag and self._own_tag(tag) for tag in user_tags or ()]
        return self._fixer.allowed(fixed or None, len(words))

    def _own_tag(self, user_tag: str) -> str | None:
        names = self._tags_by_user_name
        return names.get(user_tag) or names.get(user_tag.lower())

    def _prepared(self, tokens: Any, fixed: Fixed | None) -> tuple[tuple[Any, ...], bytes | None]:
        checked = self._checked(tokens)
        return checked, self._fixer.allowed(fixed, len(checked))

    def _open_decoder(self, pruning: Pruning) -> Decoder:
        return Decoder(self._tables, self._state_tags, pruning, self._checked)

    @cached_property
    def _exact_decoder(self) -> Decoder:
        return self._open_decoder(EXACT)

    @cached_property
    def _entity_finder(self) -> EntityFinder:
        if self.scheme is None:
            raise InputError("this tagger finds no entities: its tags are not like B-PER and I-PER")
        return EntityFinder(self._decoder, self._state_tags, self._tables.knows)

    @cached_property
    def _fixer(self) -> Fixer:
        return Fixer(self._state_tags, self._file.array("transitions"))

    @cached_property
    def _lattices(self) -> Lattices:
        from hmmc.text.tagger.lattices import Lattices

        return Lattices(self._tables, self._file)

    @cached_property
    def _tags_by_user_name(self) -> dict[str, str]:
        return tags_by_user_name(self.tags, self.scheme)

    @classmethod
    def _sentences(cls, corpus: Iterable[Any]) -> Iterator[Sentence]:
        return tagged_sentences(corpus)

    @classmethod
    def _count(cls, sentences: list[Sentence], training: Settings) -> Counts:
        from hmmc.text.tagger.counting import count

        return count(sentences, training)

    @classmethod
    def _estimate(cls, counts: Counts, training: Settings) -> tuple[Settings, dict[str, Any]]:
        from hmmc.text.tagger.estimation import estimate

        return estimate(counts, training)

    def _gauge(self) -> Gauge:
        from hmmc.text.tagger.gauge import TaggerGauge

        return TaggerGauge(self)

    def _read_counts(self) -> Counts:
        from hmmc.text.counts import Counts
        from hmmc.text.tagger.counting import layouts

        return Counts.read(self._file, layouts(self._training))

    def _continue_training(self, more: WeightedCorpus) -> ModelFile:
        from hmmc.text.tagger.discriminative import continue_training

        return continue_training(self._file, self._weighted_sentences(more))

    def _label(self, unlabelled: Iterable[Any]) -> Iterator[Sentence]:
        checked = (self._checked(tokens, number) for number, tokens in enumerate(unlabelled))
        for batch in batches(filter(None, checked), _BATCH_TOKENS):
            for tokens, tags in zip(batch, self.tag_batch(batch), strict=True):
                yield Sentence(tokens, tags, self.n_fields)

    def _as_guessed(self, counts: Counts) -> Counts:
        from hmmc.text.tagger.counting import of_known_tokens

        # The textbook model stops reading a token's spelling once it has any count for it.
        is_textbook = self._training["method"] == "textbook"
        return of_known_tokens(counts, self._tables.knows) if is_textbook else counts

    def _strongest(self, n_entries: int) -> list[StrongEntry]:
        from hmmc.text.tagger.explaining import strongest_entries

        return strongest_entries(self._file, self._lattices, n_entries)

    def _shrinker(self, max_bytes: int) -> Shrinker:
        from hmmc.text.tagger.shrinking import crf_shrinker, hmm_shrinker

        if self._training["method"] == "crf":
            return crf_shrinker(self._file)
        return hmm_shrinker(self._counts("compress"), self._training)


def _checked_segmenter(segmenter: Segmenter) -> Segmenter:
    if not hasattr(segmenter, "word_tags"):
        raise InputTypeError(f"segmenter must be a Segmenter, not a {type(segmenter).__name__}")
    return segmenter


def _as_tokens(
    n_fields: int, is_character_level: bool, tokens: Any, number: int | None = None
) -> tuple[Any, ...]:
    if isinstance(tokens, str) and is_character_level and n_fields == 1:
        return characters_of(tokens)
    return checked_tokens(n_fields, tokens, number)
