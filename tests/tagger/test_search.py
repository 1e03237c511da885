"""Every answer against enumerating all paths."""

import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from tagger_samples import KINDS, all_paths, named, parts_of_speech, untagged

from hmmc import InputError, InputTypeError, Tagger
from hmmc.text.schemes import Scheme

CASES = {
    "words": (
        parts_of_speech(),
        [["light"], ["can", "light", "walk", "can"], ["zorbed", "the", "Qx"]],
    ),
    "spans": (named(Scheme("BIO")), [["York"], ["New", "York", "Lee"], ["Xy", "in", "Jo"]]),
}


@pytest.fixture(scope="module", params=[(*kind, case) for kind in KINDS for case in CASES], ids=str)
def solved(request):
    method, order, case = request.param
    corpus, sentences = CASES[case]
    tagger = Tagger.train(corpus, method, order)
    return tagger, [(tokens, all_paths(tagger, tokens)) for tokens in sentences]


def log_total(paths):
    return np.logaddexp.reduce([score for score, _ in paths])


def test_tag_is_the_best_path(solved):
    tagger, sentences = solved
    for tokens, paths in sentences:
        assert tagger.tag(tokens, exact=True) == tagger.tag(tokens) == paths[0][1]


def test_fixed_tags_give_the_best_path_that_has_them(solved):
    tagger, sentences = solved
    for tokens, paths in sentences:
        for tag in tagger.tags:
            if fitting := [tags for _, tags in paths if tags[-1] == tag]:
                assert tagger.tag(tokens, {-1: tag}, exact=True) == fitting[0]
                assert tagger.tag(tokens, [None] * (len(tokens) - 1) + [tag])[-1] == tag
            else:
                with pytest.raises(InputError, match="no legal sequence"):
                    tagger.tag(tokens, {-1: tag})


def test_probabilities_are_sums_over_paths(solved):
    tagger, sentences = solved
    for tokens, paths in sentences:
        total = log_total(paths)
        for position, probs in enumerate(tagger.probabilities(tokens)):
            expected = dict.fromkeys(tagger.tags, 0.0)
            for score, tags in paths:
                expected[tags[position]] += np.exp(score - total)
            assert probs == pytest.approx(expected, abs=1e-6)
            assert list(probs.values()) == sorted(probs.values(), reverse=True)


def test_nbest_lists_every_path_in_order(solved):
    tagger, sentences = solved
    for tokens, paths in sentences:
        total = log_total(paths)
        expected = {tuple(tags): score - total for score, tags in paths}
        found = tagger.nbest(tokens, 10_000)
        assert {tuple(tags): score for tags, score in found} == pytest.approx(expected, abs=1e-5)
        assert [score for _, score in found] == pytest.approx(list(expected.values()), abs=1e-5)


def test_contributions_add_up_to_the_score(solved):
    tagger, sentences = solved
    for tokens, paths in sentences:
        decisions, score = explanation = tagger.explain(tokens)
        assert [decision.tag for decision in decisions] == paths[0][1]
        parts = [part.score for decision in decisions for part in decision.contributions]
        assert sum(parts) == pytest.approx(score, abs=1e-6)
        assert score == pytest.approx(paths[0][0], abs=1e-6)
        for position, decision in enumerate(decisions):
            rival = next(score for score, tags in paths if tags[position] == decision.runner_up)
            assert sum(part.score for part in decision.reasons) == pytest.approx(
                score - rival, abs=1e-5
            )
        assert f"[0]={tokens[-1]}" in str(explanation) or not tagger.knows(tokens[-1])


def test_an_empty_sentence_gets_empty_answers(solved):
    tagger, _ = solved
    assert tagger.tag([]) == tagger.probabilities([]) == tagger.explain([]).decisions == []
    assert tagger.tag_batch([]) == []
    assert tagger.tag_batch([[]]) == [[]]
    assert tagger.nbest([], 2) == [([], 0.0)]


def test_batches_and_threads_agree_with_single_calls(solved):
    tagger, _ = solved
    sentences = untagged(parts_of_speech(1500, 1) + named(Scheme("BIO"), 1500, 1))
    sentences.append([token for tokens in sentences for token in tokens])
    expected = [tagger.tag(tokens) for tokens in sentences]
    assert tagger.tag_batch(iter(sentences), n_threads=1) == expected
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(tagger.tag_batch, [sentences] * 3, [2, 3, None])) == [expected] * 3


@pytest.mark.parametrize("method", ["hmm", "crf"])
def test_more_distinct_tokens_than_are_remembered(method):
    tagger = Tagger.train(parts_of_speech(), method)
    tokens = [token for n in range(140_000) for token in ("the", f"x{n}ation", "barked")]
    tags = tagger.tag(tokens)
    assert tags[6:-6] == Tagger(tagger._file).tag(tokens[-15:])[6:9] * (140_000 - 4)


@pytest.mark.parametrize("method", ["hmm", "crf"])
def test_a_sentence_too_long_to_keep_whole_is_tagged_like_its_parts(method):
    tagger = Tagger.train(named(Scheme("BIO")), method)
    part = [word for tokens in untagged(named(Scheme("BIO"), 4, 1)) for word in tokens]
    middle = tagger.tag(part * 3)[len(part) : -len(part)]
    assert tagger.tag(part * 10_000)[len(part) : -len(part)] == middle * 9998


@pytest.mark.parametrize(("method", "order"), KINDS)
def test_long_runs_are_found_though_each_token_says_little(method, order):
    draw = random.Random(0)
    odds = {"rich": [3, 3, 2, 2], "poor": [2, 2, 3, 3]}
    genomes = [
        [(base, tag) for tag in [*odds] * 2 for base in draw.choices("GCAT", odds[tag], k=3000)]
        for _ in range(4)
    ]
    tagger, tokens = Tagger.train(genomes[1:], method, order), untagged(genomes)[0]
    assert tagger.tag(tokens) == tagger.tag(tokens, exact=True)
    assert tagger.evaluate(genomes[:1]).accuracy > (0.75 if method == "crf" else 0.9)


def test_a_wide_lattice_is_pruned_without_a_visible_loss():
    draw = random.Random(0)
    corpus = [[(word, tag + draw.choice("0123")) for word, tag in s] for s in parts_of_speech()]
    tagger, tokens = Tagger.train(corpus), ["the", "light", "can"]
    paths = all_paths(tagger, tokens)
    expected = [score - log_total(paths) for score, _ in paths]
    for k in (3, 500):
        assert [score for _, score in tagger.nbest(tokens, k)] == pytest.approx(
            expected[:k], abs=1e-3
        )


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda t: t.tag("the dog"), InputTypeError, "list of tokens, not a str"),
        (lambda t: t.tag(["the", 3]), InputTypeError, "token 2: each token must be a str"),
        (lambda t: t.tag_batch([["a"], [None]]), InputTypeError, "sentence 2, token 1"),
        (lambda t: t.tag_batch([["a"]] * 50_000 + [[3]], 2), InputTypeError, "sentence 50001,"),
        (lambda t: t.tag_batch(["the", "dog"]), InputTypeError, "sentence 1 must be a list"),
        (lambda t: t.tag_batch([["a"]], n_threads=0), InputError, "n_threads"),
        (lambda t: t.tag(["a"], {1: "DET"}), InputError, "index 1"),
        (lambda t: t.tag(["a"], ["det"]), InputError, "cannot fix the tag 'det'"),
        (lambda t: t.tag(["a"], [None, None]), InputError, "2 items for 1 tokens"),
        (lambda t: t.tag(["a"], {0: "DET", -1: "ADJ"}), InputError, "two tags"),
        (lambda t: t.tag(["a"], "DET"), InputTypeError, "fixed is a dict"),
        (lambda t: t.nbest(["a"], 0), InputError, "k must be"),
        (lambda t: t.entities(["a"]), InputError, "finds no entities"),
    ],
)
def test_bad_calls(call, error, message):
    with pytest.raises(error, match=message):
        call(Tagger.train(parts_of_speech(10)))
