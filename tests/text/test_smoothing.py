import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hmmc.text.counts import Counts, Field, pack, tally, unpack
from hmmc.text.smoothing import n_copies, probability, smooth

METHODS = ["kneser-ney", "good-turing", "add-k", "add-1"]
LAYOUT = [Field(2), Field(2), Field(3)]
trigrams = st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3), st.integers(0, 6)), min_size=1)


def events_of(rows, weight=1.0):
    return tally(pack(list(zip(*rows, strict=True)), LAYOUT), np.full(len(rows), weight))


def all_probs(events, method, **options):
    levels = smooth(events, 3, [0, 2, 4], 8, method, **options)
    return probability(levels, np.arange(128, dtype=np.uint64), 1 / 8).reshape(16, 8)


@pytest.mark.parametrize("method", METHODS)
@given(rows=trigrams, weight=st.sampled_from([0.01, 0.7, 1, 2.5, 10]), drop=st.booleans())
def test_every_distribution_is_positive_and_sums_to_one(method, rows, weight, drop):
    probs = all_probs(events_of(rows, weight), method, drop_singletons=drop)
    assert probs.min() > 0
    np.testing.assert_allclose(probs.sum(axis=1), 1, rtol=1e-12)


def test_add_one_is_laplaces_rule():
    (level,) = smooth(tally(np.array([0, 0, 0, 1], np.uint64)), 2, [0], 3, "add-1")
    probs = probability([level], np.arange(3, dtype=np.uint64), 1 / 3)
    np.testing.assert_allclose(probs, [4 / 7, 2 / 7, 1 / 7], rtol=1e-12)


def test_good_turing_keeps_the_adjusted_count():
    keys = np.array([*range(10), *[10, 11, 12] * 2, *[13] * 3], np.uint64)
    (level,) = smooth(tally(keys), 4, [0], 16, "good-turing")
    np.testing.assert_allclose(level.share[[0, 10]] * 19, [2 * 3 / 10, 3 * 1 / 3], rtol=1e-12)


def test_kneser_ney_prefers_an_outcome_seen_in_many_contexts():
    rows = [(0, 0, 1)] * 20 + [(0, context, 2) for context in range(3)]
    unseen_context = 3
    kneser_ney = all_probs(events_of(rows), "kneser-ney")[unseen_context]
    good_turing = all_probs(events_of(rows), "good-turing")[unseen_context]
    assert kneser_ney[2] > kneser_ney[1]
    assert good_turing[2] < good_turing[1]


@given(rows=trigrams)
def test_repeating_a_corpus_changes_nothing(rows):
    once, tenfold = (all_probs(events_of(rows, weight), "kneser-ney") for weight in (1, 10))
    np.testing.assert_allclose(tenfold, once, rtol=1e-12)


@pytest.mark.parametrize("method", METHODS)
def test_large_counts_of_a_few_outcomes_are_hardly_smoothed(method):
    counts = np.array([10_001.0, 20_003, 30_007, 39_989])
    levels = smooth(tally(np.arange(4, dtype=np.uint64), counts), 2, [0], 4, method)
    np.testing.assert_allclose(levels[0].probs, counts / 100_000, rtol=1e-3)


def test_a_little_other_text_does_not_hide_the_copies():
    assert n_copies(np.array([10.0] * 30 + [20, 50, 11, 1])) == 10


def test_counts_add_across_vocabularies():
    layouts = {"pairs": [Field(8, "words"), Field(1)]}

    def count(words, numbers, flags):
        keys = {"pairs": pack([numbers, flags], layouts["pairs"])}
        return Counts.collect({"words": words}, layouts, keys)

    total = count(["c", "a"], [0, 0, 1], [1, 1, 0]) + count(["b", "c"], [0, 1], [0, 1]) * 0.5
    words, flags = unpack(total.tables["pairs"].keys, layouts["pairs"])
    assert [total.vocabularies["words"][word] for word in words] == ["a", "b", "c"]
    assert flags.tolist() == [0, 0, 1]
    assert total.tables["pairs"].counts.tolist() == [1, 0.5, 2.5]
