"""Checks the decoder and the probabilities against every segmentation, listed."""

from collections import Counter
from itertools import pairwise, product
from math import exp, log

import numpy as np
import pytest
from segmenter_sample import SENTENCES

from hmmc import Segmenter
from hmmc.text.segmenter.edges import analyse
from hmmc.text.segmenter.packing import read_rows

TEXTS = ["好", "研究生命的起源", "中华人民共和国的人", "大学生活龘很赞"]


def all_readings(segmenter, text):
    """{words: probability}, and the best path's score."""
    scores = analyse(segmenter._decoder, text).scores(read_rows(segmenter._file))
    totals = {}
    for inner in product([0, 1], repeat=len(text) - 1):
        edge, total = scores.shape[1] - 1, 0.0
        for step, bit in enumerate([*inner, 1, 1]):
            edge = (edge << 1 | bit) % scores.shape[1]
            total += float(scores[step, edge])
        cuts = np.flatnonzero([1, *inner, 1])
        totals[tuple(text[start:end] for start, end in pairwise(cuts))] = total
    log_sum = np.logaddexp.reduce(list(totals.values()))
    return {words: exp(total - log_sum) for words, total in totals.items()}, max(totals.values())


@pytest.mark.parametrize("text", TEXTS)
def test_nbest_lists_every_reading_in_order(any_segmenter, text):
    expected, _ = all_readings(any_segmenter, text)
    found = any_segmenter.nbest(text, 1000)
    assert found[0][0] == any_segmenter.cut(text)
    assert {tuple(words): exp(score) for words, score in found} == pytest.approx(expected, rel=1e-9)
    assert [exp(score) for _, score in found] == pytest.approx(sorted(expected.values())[::-1])


def test_nbest_spans_whitespace_and_obeys_rules(any_segmenter):
    found = any_segmenter.nbest("北京 AB人  大学", 100)
    assert len(found) == 8
    assert sum(exp(score) for _, score in found) == pytest.approx(1, rel=1e-9)
    assert any_segmenter.nbest("", 2) == [([], 0.0)]


@pytest.mark.parametrize("text", TEXTS)
def test_confidence_is_the_mass_of_readings_with_the_word(any_segmenter, text):
    mass = Counter()
    for words, prob in all_readings(any_segmenter, text)[0].items():
        mass.update(dict.fromkeys(pairwise(np.cumsum([0, *map(len, words)]).tolist()), prob))
    expected = [mass[span] for span in any_segmenter.spans(text)]
    words, probs = zip(*any_segmenter.confidences(f"{text} {text}"), strict=True)
    assert list(words) == any_segmenter.cut(f"{text} {text}")
    assert probs == pytest.approx([*expected, 1, *expected], rel=1e-9)


@pytest.mark.parametrize("text", TEXTS)
def test_contributions_add_up_to_the_best_score(any_segmenter, text):
    explanation = any_segmenter.explain(text)
    assert explanation.score == all_readings(any_segmenter, text)[1]
    parts = [part.score for each in explanation.decisions for part in each.contributions]
    assert sum(parts) == explanation.score
    for decision in explanation.decisions:
        assert sum(decision.probabilities.values()) == pytest.approx(1, rel=1e-9)
        assert sum(reason.score for reason in decision.reasons) >= 0


def test_explain_names_tags_and_rules(segmenter):
    segmenter.add_word("大学生")
    decisions = segmenter.explain("大学生用AB").decisions
    assert [each.tag for each in decisions] == list("BMESBE")
    assert [each.rule for each in decisions] == [
        *["user word or pattern"] * 3,
        *[None, "built-in rule", None],
    ]


def test_textbook_perplexity_equals_the_sum_on_paper():
    # 甲乙 丙 with add-1: the steps are B 甲, E 乙, S 丙, and S for the end. Five outcomes.
    segmenter = Segmenter.train([["甲乙", "丙"]], "textbook", smoothing="add-1")
    as_one_word = (2 / 4 * 2 / 6) * (2 / 3 * 2 / 6) * (2 / 3 * 2 / 7)
    as_two_words = (2 / 4 * 1 / 7) * (2 / 4 * 1 / 7) * (2 / 4 * 2 / 7)
    expected = exp(-log(as_one_word + as_two_words) / 3)
    assert segmenter.perplexity(["甲乙"]) == pytest.approx(expected, rel=0.01)


@pytest.mark.parametrize("order", [1, 2])
def test_hmm_perplexity_equals_the_sum_on_paper(order):
    # Each context has been seen twice with one outcome, so add-1 over 6 outcomes gives
    # (2 + 6 * lower) / 8. The shortest context has seen two outcomes twice: (2 + 1) / (4 + 6).
    segmenter = Segmenter.train([["甲"]] * 2, order=order, smoothing="add-1")
    prob = 3 / 10
    for _ in range(order):
        prob = (2 + 6 * prob) / 8
    assert segmenter.perplexity(["甲"]) == pytest.approx(1 / prob, rel=0.02)


def test_longer_contexts_lower_perplexity():
    options = {"method": "textbook"}, {"order": 1}, {"order": 2}
    textbook, first, second = (
        Segmenter.train(SENTENCES, **each).perplexity(SENTENCES) for each in options
    )
    assert textbook > first > second
