"""A tagger on python-crfsuite, with the usual window, affix and shape features."""

import re
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

import pycrfsuite


@lru_cache(100_000)
def spelling(word: str) -> list[str]:
    shape = re.sub("[A-Z]+", "X", re.sub("[a-z]+", "x", re.sub(r"\d+", "0", word)))
    features = ["bias", f"w={word}", f"shape={re.sub('[一-鿿]+', 'h', shape)}"]
    for n in range(1, min(len(word), 5)):
        features += f"p={word[:n].lower()}", f"s={word[-n:].lower()}"
    return features


def features(tokens: list[str]) -> list[list[str]]:
    padded = ["^", "^", *map(str.lower, tokens), "$", "$"]
    return [
        spelling(token)
        + [f"u{k}={padded[i + k]}" for k in range(5)]
        + [f"b{k}={padded[i + k]}|{padded[i + k + 1]}" for k in (1, 2)]
        for i, token in enumerate(tokens)
    ]


class Tagger:
    def __init__(self, sentences: Iterable[list], path: Path, n_iterations: int) -> None:
        trainer = pycrfsuite.Trainer(verbose=False)
        for sentence in sentences:
            tokens, tags = zip(*sentence, strict=True)
            trainer.append(features(list(tokens)), tags)
        trainer.set_params({"c1": 0.1, "c2": 0.01, "max_iterations": n_iterations})
        trainer.train(str(path))
        self.tagger = pycrfsuite.Tagger()
        self.tagger.open(str(path))

    def tag(self, tokens: list[str]) -> list[str]:
        return self.tagger.tag(features(tokens))
