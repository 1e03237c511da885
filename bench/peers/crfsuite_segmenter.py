"""A B/M/E/S segmenter on python-crfsuite, with the usual window and character-type features."""

import unicodedata
from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path

import pycrfsuite


def features(text: str) -> list[list[str]]:
    padded = ["^", "^", *(unicodedata.normalize("NFKC", char) for char in text), "$", "$"]
    padded = ["0" if char.isdecimal() else char for char in padded]
    types = ["N" if char.isnumeric() else unicodedata.category(char[0]) for char in padded]
    return [
        [f"u{k}={padded[i + k]}" for k in range(5)]
        + [f"b{k}={padded[i + k]}{padded[i + k + 1]}" for k in range(4)]
        + [f"s={padded[i + 1]}{padded[i + 3]}", f"t={''.join(types[i + 1 : i + 4])}"]
        for i in range(len(text))
    ]


class Segmenter:
    def __init__(self, sentences: Iterable[list[str]], path: Path) -> None:
        trainer = pycrfsuite.Trainer(verbose=False)
        for words in sentences:
            tags = ("S" if len(word) == 1 else f"B{'M' * (len(word) - 2)}E" for word in words)
            trainer.append(features("".join(words)), list("".join(tags)))
        trainer.set_params({"c1": 0.1, "c2": 0.01, "max_iterations": 100})
        trainer.train(str(path))
        self.tagger = pycrfsuite.Tagger()
        self.tagger.open(str(path))

    def cut(self, text: str) -> list[str]:
        tags = self.tagger.tag(features(text))
        cuts = [0, *(i for i, tag in enumerate(tags) if i and tag in "BS"), len(text)]
        return [text[start:end] for start, end in pairwise(cuts)]
