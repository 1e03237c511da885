"""Gives more weight to sentences with rare tags."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from hmmc.text.tagger.tokens import Sentence
from hmmc.text.weighting import WeightedCorpus

_COMMON_SHARE = 0.2  # of the sentences
_MOST_REPEATS = 4


def resampled(parts: Sequence[tuple[list[Sentence], float]]) -> WeightedCorpus:
    """A sentence whose rarest tag is in a share s of all sentences counts 0.2 / s times.

    The rarest keep their weight and the others lose some. Raising counts instead would make rare
    tokens look frequent, and leave their tags less probability for new ones.
    """
    n_sentences = sum(len(sentences) for sentences, _ in parts)
    n_with = Counter(tag for part, _ in parts for sentence in part for tag in set(sentence.tags))
    by_weight = defaultdict(list)
    for sentences, weight in parts:
        for sentence in sentences:
            share = min(n_with[tag] for tag in sentence.tags) / n_sentences
            repeats = min(max(1, round(_COMMON_SHARE / share)), _MOST_REPEATS)
            by_weight[weight * repeats / _MOST_REPEATS].append(sentence)
    return WeightedCorpus((sentences, weight) for weight, sentences in by_weight.items())
