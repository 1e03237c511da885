"""rustling's supervised HMM, with less smoothing than its default, which is more accurate."""

from rustling.hmm import HiddenMarkovModel


class Tagger:
    def __init__(self, sentences: list[list]) -> None:
        labels = [[tag for _, tag in sentence] for sentence in sentences]
        self.tags = sorted({tag for tags in labels for tag in tags})  # as it numbers its states
        self.model = HiddenMarkovModel(n_states=len(self.tags), gamma=0.01)
        self.model.fit([[token for token, _ in sentence] for sentence in sentences], labels)

    def tag(self, tokens: list[str]) -> list[str]:
        return [self.tags[state] for state in self.model.predict([tokens])[0]]
