"""What the segmenter and the tagger share: a file, and training as counting, then estimating."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from functools import partial

from hmmc.errors import Error, InputError, InputTypeError
from hmmc.progress import progress_bar
from hmmc.storage import ModelFile, StrPath
from hmmc.text.options import check_positive, training_settings
from hmmc.text.weighting import PartitionedCorpus, WeightedCorpus, parts_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, ClassVar, Self

    from hmmc.text.compression import Shrinker
    from hmmc.text.counts import Counts
    from hmmc.text.drift import DriftReport, Gauge, Profile
    from hmmc.text.explanations import Inspection, StrongEntry

Settings = Mapping[str, "Any"]

# Counting in batches of this many tokens keeps memory independent of the corpus's length.
_BATCH_TOKENS = 400_000


class TextModel(ABC):
    """Wraps an immutable file, whose settings["training"] holds the options it was trained with."""

    _kind: ClassVar[str]
    tags: Sequence[str]

    def __init__(self, file: ModelFile) -> None:
        if not isinstance(file, ModelFile):
            name = type(self).__name__
            raise InputTypeError(f"a {name} comes from {name}.train, {name}.bundled or hmmc.load")
        self._file = file
        with file.checking():
            saved = file.settings["training"]
            checked = training_settings(saved["method"], saved["order"], saved.get("smoothing"))
            self._training: Settings = saved | checked

    def __repr__(self) -> str:
        options = ", ".join(f"{name}={value!r}" for name, value in self._training.items())
        return f"<{type(self).__name__} {options}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._snapshot(),)

    def save(self, path: StrPath) -> None:
        """Write the model to one file, which `hmmc.load` opens."""
        self._snapshot().save(path)

    def update(self, more: Iterable[Any], weight: float = 1.0) -> Self:
        """A new model that has also learnt from `more`. The old corpus is not needed."""
        more = WeightedCorpus([(more, weight)])
        if self._training["method"] == "crf":
            return self._succeed(self._continue_training(more))
        return self._with_counts(self._counts("update"), self._count_corpus(more, self._training))

    def merge(self, other: Self) -> Self:
        """The model that training on both models' corpora would give."""
        if type(other) is not type(self):
            raise InputTypeError(f"cannot merge a {self._kind} with a {type(other).__name__}")
        counts = self._counts("merge"), other._counts("merge")
        if other._training != self._training:
            raise InputError(f"cannot merge {self!r} with {other!r}: their options differ")
        return self._with_counts(*counts)

    def adapt(self, unlabelled: Iterable[Any], weight: float = 0.1) -> Self:
        """A new model that has also learnt from its own answers, each worth `weight` of a label."""
        counts = self._counts("adapt")
        guesses = [(self._label(part), share) for part, share in parts_of(unlabelled)]
        more = WeightedCorpus([(WeightedCorpus(guesses), weight)])
        guessed = self._count_corpus(more, self._training)
        return self._with_counts(counts, guessed and self._as_guessed(guessed))

    def compress(self, max_bytes: int) -> Self:
        """A new model, pruned and quantised until its file fits. It keeps no counts."""
        from hmmc.text.compression import largest_within

        check_positive("max_bytes", max_bytes, whole=True)
        whole, kept = self._snapshot(), {"profile": self._profile()}
        lossless = whole.replace(kept, {}, drop=[key for key in whole if key.startswith("counts.")])
        if lossless.n_bytes <= max_bytes:
            return type(self)(lossless)
        with self._file.checking(passing=Error):
            shrink, settings = self._shrinker(max_bytes), {**kept, "pruned": True}
            file = largest_within(lambda share: shrink(share).replace(settings, {}), max_bytes)
        return type(self)(file)

    def drift(
        self,
        unlabelled: Iterable[Any],
        reference: Iterable[Any] | None = None,
        *,
        threshold: float = 0.15,
        n_uncertain: int = 10,
    ) -> DriftReport:
        """How far new text is from the training text, and its least certain sentences.

        With a `reference`, which is usual text that training did not see, confidence and
        perplexity are compared as well as unseen symbols.
        """
        from hmmc.text.drift import Survey, expected_figures

        check_positive("threshold", threshold)
        check_positive("n_uncertain", n_uncertain, whole=True)
        gauge, is_pruned = self._gauge(), "pruned" in self._file.settings
        has_perplexity = not is_pruned and self._training["method"] != "crf"
        with self._file.checking():
            yardstick = expected_figures(gauge, self._profile(), is_pruned)
        if reference is not None:
            yardstick = Survey(gauge, reference, has_perplexity, "reference").yardstick(yardstick)
        return Survey(gauge, unlabelled, has_perplexity, "text").report(
            yardstick, threshold, n_uncertain
        )

    def inspect(self, n_entries: int = 20) -> Inspection:
        """How the model was trained, its tags, its size and its strongest entries."""
        from hmmc.text.explanations import Inspection

        check_positive("n_entries", n_entries, whole=True)
        file = self._snapshot()
        sizes = {key: file.array(key).nbytes for key in sorted(file)}
        training = {**self._training, **({"pruned": True} if "pruned" in file.settings else {})}
        with file.checking():
            strongest = self._strongest(n_entries)
        return Inspection(self._kind, training, list(self.tags), file.n_bytes, sizes, strongest)

    def _require_probabilities(self) -> None:
        if self._training["method"] == "crf":
            raise InputError("a CRF has no perplexity: it gives no probability to the text itself")
        if "pruned" in self._file.settings:
            raise InputError("a pruned model has no perplexity: its scores no longer sum to 1")

    def _profile(self) -> Profile:
        """What the drift check needs of the counts. A model without them has it in its settings."""
        with self._file.checking():
            if self._has_counts:
                return self._gauge().profile(self._read_counts())
            return dict(self._file.settings.get("profile", {}))

    @property
    def _has_counts(self) -> bool:
        return any(key.startswith("counts.") for key in self._file)

    def _with_counts(self, counts: Counts, more: Counts | None) -> Self:
        with self._file.checking(passing=Error):
            return self._succeed(self._compile(counts + more if more else counts, self._training))

    def _counts(self, action: str) -> Counts:
        if self._training["method"] == "crf":
            raise InputError(f"cannot {action} a CRF: it holds weights, and only counts add up")
        if not self._has_counts:
            raise InputError(f"cannot {action} a compressed model: compress drops its counts")
        with self._file.checking():
            return self._read_counts()

    @classmethod
    def _weighted_sentences(cls, corpus: Iterable[Any]) -> list[tuple[list[Any], float]]:
        """The sentences of each part of a corpus that has any, with the part's weight."""
        parts = [(list(cls._sentences(part)), weight) for part, weight in parts_of(corpus)]
        return [(sentences, weight) for sentences, weight in parts if sentences]

    @classmethod
    def _all_sentences(cls, corpus: Iterable[Any]) -> list[Any]:
        return [sentence for part, _ in parts_of(corpus) for sentence in cls._sentences(part)]

    @classmethod
    def _count_corpus(cls, corpus: Iterable[Any], training: Settings) -> Counts | None:
        """The counts of a corpus, or None if it has no tokens."""
        total = None
        for part, weight in parts_of(corpus):
            for counts in filter(None, cls._count_pieces(part, training)):
                total = total + counts * weight if total else counts * weight
        return total

    @classmethod
    def _count_pieces(cls, part: Iterable[Any], training: Settings) -> Iterator[Counts | None]:
        if isinstance(part, PartitionedCorpus):
            return part.map(partial(cls._count_corpus, training=training))
        sentences = progress_bar(cls._sentences(part), "counting", unit=" sentences")
        return (cls._count(batch, training) for batch in batches(sentences, _BATCH_TOKENS))

    @classmethod
    def _compile(cls, counts: Counts | None, training: Settings) -> ModelFile:
        if counts is None:
            raise InputError(f"cannot train a {cls._kind} on an empty corpus")
        derived, arrays = cls._estimate(counts.whole(), training)
        return ModelFile.pack(
            cls._kind, {"training": training, **derived}, arrays | counts.arrays()
        )

    def _as_guessed(self, counts: Counts) -> Counts:
        """Counts of the model's own answers, less whatever only labels can vouch for."""
        return counts

    def _snapshot(self) -> ModelFile:
        """The file to save, with whatever the user has changed since it was opened."""
        return self._file

    def _succeed(self, file: ModelFile) -> Self:
        """A model over new tables that keeps the user's changes to this one."""
        return type(self)(file)

    @classmethod
    @abstractmethod
    def _sentences(cls, corpus: Iterable[Any]) -> Iterator[Any]:
        """The sentences of one corpus, checked, and without the empty ones."""

    @classmethod
    @abstractmethod
    def _count(cls, sentences: list[Any], training: Settings) -> Counts:
        """The counts of one batch."""

    @classmethod
    @abstractmethod
    def _estimate(cls, counts: Counts, training: Settings) -> tuple[Settings, dict[str, Any]]:
        """The further settings and the arrays that decoding needs."""

    @abstractmethod
    def _label(self, unlabelled: Iterable[Any]) -> Iterator[Any]:
        """Training sentences made of the model's own answers."""

    @abstractmethod
    def _strongest(self, n_entries: int) -> list[StrongEntry]:
        """The entries that most prefer one choice to the next."""

    @abstractmethod
    def _shrinker(self, max_bytes: int) -> Shrinker:
        """Makes files, without counts, that keep a given share of the entries."""

    @abstractmethod
    def _gauge(self) -> Gauge:
        """This model's side of the drift check."""

    @abstractmethod
    def _read_counts(self) -> Counts:
        """The counts in the file."""

    @abstractmethod
    def _continue_training(self, more: WeightedCorpus) -> ModelFile:
        """This CRF, trained further."""


def batches(items: Iterable[Sized], batch_size: int) -> Iterator[list[Any]]:
    """Lists of items whose lengths add up to about `batch_size`."""
    batch, size = [], 0
    for item in items:
        batch.append(item)
        size += len(item)
        if size >= batch_size:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
