"""NLTK's TnT, a second-order HMM with a suffix model."""

from nltk.tag.tnt import TnT


class Tagger:
    def __init__(self, sentences: list[list]) -> None:
        self.model = TnT()
        self.model.train(sentences)

    def tag(self, tokens: list[str]) -> list[str]:
        return [tag for _, tag in self.model.tag(tokens)]
