"""Splits a corpus, so that what is learnt from the rest meets each part as it will new text."""

from collections.abc import Callable, Hashable, Sequence
from itertools import compress
from typing import TypeVar

Sentence = TypeVar("Sentence")
Parts = Sequence[tuple[list[Sentence], float]]  # sentences, and their weight

_N_FOLDS = 4


def split_folds(
    parts: Parts[Sentence], text_of: Callable[[Sentence], Hashable]
) -> list[Parts[Sentence]]:
    """A stretch of each part, as neighbouring sentences share names that new text will not.

    Every copy of a sentence goes with the first, or the other folds would know its answer.
    """
    folds: list[list[tuple[list[Sentence], float]]] = [[] for _ in range(_N_FOLDS)]
    fold_of: dict[Hashable, int] = {}
    for sentences, weight in parts:
        texts = list(map(text_of, sentences))
        new = [text for text in dict.fromkeys(texts) if text not in fold_of]
        fold_of |= {text: place * _N_FOLDS // len(new) for place, text in enumerate(new)}
        for number, fold in enumerate(folds):
            if own := list(compress(sentences, (fold_of[text] == number for text in texts))):
                fold.append((own, weight))
    return [fold for fold in folds if fold]
