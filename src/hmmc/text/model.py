"""What the segmenter and the tagger share: a file, and training as counting, then estimating."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sized
from typing import TYPE_CHECKING, Any, ClassVar, Self

from hmmc.errors import InputError, InputTypeError
from hmmc.progress import progress_bar
from hmmc.storage import ModelFile, StrPath
from hmmc.text.weighting import WeightedCorpus, parts_of

if TYPE_CHECKING:
    from hmmc.text.counts import Counts

Settings = Mapping[str, Any]

# Counting in batches of this many tokens keeps memory independent of the corpus's length.
_BATCH_TOKENS = 400_000


class TextModel(ABC):
    """Wraps an immutable file, whose settings["training"] holds the options it was trained with."""

    _kind: ClassVar[str]

    def __init__(self, file: ModelFile) -> None:
        if not isinstance(file, ModelFile):
            name = type(self).__name__
            raise InputTypeError(f"a {name} comes from {name}.train, {name}.bundled or hmmc.load")
        self._file = file
        self._training: Settings = dict(file.settings["training"])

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

    def _with_counts(self, counts: Counts, more: Counts | None) -> Self:
        return self._succeed(self._compile(counts + more if more else counts, self._training))

    def _counts(self, action: str) -> Counts:
        if self._training["method"] == "crf":
            raise InputError(f"cannot {action} a CRF: it holds weights, and only counts add up")
        if not any(key.startswith("counts.") for key in self._file):
            raise InputError(f"cannot {action} a compressed model: compress drops its counts")
        return self._read_counts()

    @classmethod
    def _count_corpus(cls, corpus: Iterable[Any], training: Settings) -> Counts | None:
        """The counts of a corpus, or None if it has no tokens."""
        total = None
        for part, weight in parts_of(corpus):
            sentences = progress_bar(cls._sentences(part), "counting", unit=" sentences")
            for batch in batches(sentences, _BATCH_TOKENS):
                counts = cls._count(batch, training) * weight
                total = total + counts if total else counts
        return total

    @classmethod
    def _compile(cls, counts: Counts | None, training: Settings) -> ModelFile:
        if counts is None:
            raise InputError(f"cannot train a {cls._kind} on an empty corpus")
        derived, arrays = cls._estimate(counts, training)
        return ModelFile.pack(
            cls._kind, {"training": training, **derived}, arrays | counts.arrays()
        )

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
