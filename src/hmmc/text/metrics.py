"""Scores a segmentation or a tagging against gold data."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate, pairwise
from typing import Any

from hmmc.errors import InputError
from hmmc.text.reports import Score, SegmentationReport, Share, TaggingReport
from hmmc.text.schemes import Scheme, recognise


def score_words(
    gold: Iterable[Sequence[str]],
    predicted: Iterable[Sequence[str]],
    is_known: Callable[[str], bool] | None = None,
) -> SegmentationReport:
    """A word is right if both of its ends are. Whitespace is ignored.

    `is_known` tells whether a word was in the training data.
    """
    n_right = n_predicted = 0
    found: Counter[tuple[str, bool]] = Counter()
    for number, (expected, answer) in enumerate(_paired(gold, predicted), 1):
        expected, answer = _without_whitespace(expected), _without_whitespace(answer)
        if "".join(expected) != "".join(answer):
            raise InputError(
                f"sentence {number}: the gold and predicted words spell different text"
            )
        answer_spans = set(_word_spans(answer))
        hits = [span in answer_spans for span in _word_spans(expected)]
        found.update(zip(expected, hits, strict=True))
        n_right += sum(hits)
        n_predicted += len(answer)
    _require_gold(found)
    _, unseen = _split_by_familiarity(found, is_known)
    return SegmentationReport(Score(n_right, n_predicted, found.total()), unseen)


def score_tags(
    gold: Iterable[Sequence[tuple[Any, str]]],
    predicted: Iterable[Sequence[str]],
    is_known: Callable[[Any], bool] | None = None,
    scheme: Scheme | None = None,
) -> TaggingReport:
    """Compare sentences of (token, tag) with predicted tags.

    `is_known` tells whether a token was in the training data. `scheme` is that of the predicted
    tags, by default that of the gold tags. Gold tags in another scheme are recoded to it.
    """
    pairs = _paired(gold, predicted)
    for number, (sentence, answer) in enumerate(pairs, 1):
        if len(sentence) != len(answer):
            raise InputError(f"sentence {number} has {len(sentence)} tokens but {len(answer)} tags")
    answers = [answer for _, answer in pairs]
    expected = [[tag for _, tag in sentence] for sentence, _ in pairs]
    gold_scheme = recognise(expected)
    scheme = scheme or gold_scheme
    if scheme and gold_scheme and scheme != gold_scheme:
        expected = [scheme.tags(gold_scheme.spans(tags, True), len(tags)) for tags in expected]

    outcomes: Counter[tuple[str, str]] = Counter()
    by_familiarity: Counter[tuple[bool, bool]] = Counter()
    for (sentence, answer), tags in zip(pairs, expected, strict=True):
        outcomes.update(zip(tags, answer, strict=True))
        if is_known:
            known_tokens = (bool(is_known(token)) for token, _ in sentence)
            by_familiarity.update(zip(known_tokens, map(str.__eq__, tags, answer), strict=True))
    _require_gold(outcomes)
    known, unknown = _split_by_familiarity(by_familiarity, bool if is_known else None)
    by_entity = _score_entities(expected, answers, scheme) if scheme else None
    mistakes = [(*tags, count) for tags, count in outcomes.most_common() if tags[0] != tags[1]]
    return TaggingReport(_score_labels(outcomes), known, unknown, by_entity, mistakes)


def _score_entities(
    expected: Sequence[Sequence[str]], answers: Sequence[Sequence[str]], scheme: Scheme
) -> dict[str, Score]:
    outcomes: Counter[tuple[str | None, str | None]] = Counter()
    for number, (tags, answer) in enumerate(zip(expected, answers, strict=True), 1):
        try:
            gold, predicted = set(scheme.spans(tags, True)), set(scheme.spans(answer, True))
        except InputError as error:
            raise InputError(f"sentence {number}: {error}") from None
        outcomes.update(
            (span[0] if span in gold else None, span[0] if span in predicted else None)
            for span in gold | predicted
        )
    return _score_labels(outcomes)


def _score_labels(outcomes: Counter[tuple[Any, Any]]) -> dict[str, Score]:
    """A score for each label, from counts of (gold, predicted). None is no label."""
    n_gold: Counter[str] = Counter()
    n_predicted: Counter[str] = Counter()
    for (gold, predicted), count in outcomes.items():
        n_gold[gold] += count
        n_predicted[predicted] += count
    labels = sorted(label for label in n_gold | n_predicted if label is not None)
    return {
        label: Score(outcomes[label, label], n_predicted[label], n_gold[label]) for label in labels
    }


def _split_by_familiarity(
    outcomes: Counter[tuple[Any, bool]], is_known: Callable[[Any], bool] | None
) -> tuple[Share, Share] | tuple[None, None]:
    """How many known and how many unknown items are right, from counts of (item, is right)."""
    if is_known is None:
        return None, None
    counts: Counter[tuple[bool, bool]] = Counter()
    for (item, is_right), count in outcomes.items():
        counts[bool(is_known(item)), is_right] += count
    known, unknown = (
        Share(counts[familiar, True], counts[familiar, True] + counts[familiar, False])
        for familiar in (True, False)
    )
    return known, unknown


def _paired(gold: Iterable[Any], predicted: Iterable[Any]) -> list[tuple[Any, Any]]:
    gold, predicted = list(gold), list(predicted)
    if len(gold) != len(predicted):
        raise InputError(f"there are {len(gold)} gold sentences but {len(predicted)} predicted")
    return list(zip(gold, predicted, strict=True))


def _require_gold(outcomes: Counter[Any]) -> None:
    if not outcomes:
        raise InputError("the gold data is empty, so there is nothing to score")


def _without_whitespace(words: Sequence[str]) -> list[str]:
    return " ".join(words).split()


def _word_spans(words: Sequence[str]) -> Iterable[tuple[int, int]]:
    return pairwise(accumulate(map(len, words), initial=0))
