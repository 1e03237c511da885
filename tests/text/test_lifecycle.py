"""What both text models can do after training."""

import json
import random
from typing import NamedTuple

import numpy as np
import pytest
from tiny_models import RECIPES, TAGGED, TEXT, TOKENS, WORDS, answer, as_dicts, pruned

import hmmc

COUNTED = [{"method": "textbook"}, {"method": "hmm", "order": 1}, {"method": "hmm"}]
METHODS = ["textbook", "hmm", "crf"]


class Kind(NamedTuple):
    train: object
    corpus: list
    sentence: object

    def unlabelled(self, corpus):
        if self.train == hmmc.Segmenter.train:
            return ["".join(words) for words in corpus]
        return [[token for token, _ in sentence] for sentence in corpus]

    def language(self, seed, n_sentences, first_character=0x4E00):
        """Sentences of made-up words, drawn by Zipf's law. A word's length is its tag."""
        spelling = random.Random(0)
        characters = [chr(first_character + number) for number in range(400)]
        words = ["".join(spelling.choices(characters, k=1 + rank % 3)) for rank in range(3000)]
        drawn = random.Random(seed).choices(words, 1 / np.arange(1, 3001), k=10 * n_sentences)
        if self.train != hmmc.Segmenter.train:
            drawn = [(word, f"T{len(word)}") for word in drawn]
        return [drawn[start : start + 10] for start in range(0, len(drawn), 10)]


@pytest.fixture(params=["segmenter", "tagger"])
def kind(request):
    if request.param == "segmenter":
        return Kind(hmmc.Segmenter.train, WORDS, TEXT)
    return Kind(hmmc.Tagger.train, TAGGED, TOKENS)


@pytest.mark.parametrize("options", COUNTED, ids=str)
def test_updating_and_merging_give_the_file_of_training_on_both(kind, options, content_of):
    first, second = kind.corpus[:5], kind.corpus[5:]
    both = content_of(kind.train(first + second, **options))
    one, other = kind.train(first, **options), kind.train(second, **options)
    before = content_of(one)
    assert content_of(one.update(second)) == both
    assert content_of(one.merge(other)) == both
    assert content_of(other.merge(one)) == both
    assert content_of(one) == before != both


def test_a_weight_is_a_number_of_copies(kind, content_of):
    first, second = kind.corpus[:5], kind.corpus[5:]
    expected = content_of(kind.train(first + 3 * second))
    assert content_of(kind.train(hmmc.WeightedCorpus([(first, 1), (second, 3)]))) == expected
    assert content_of(kind.train(first).update(second, weight=3)) == expected


@pytest.mark.parametrize("method", METHODS)
def test_updating_with_nothing_changes_nothing(kind, method):
    model = kind.train(kind.corpus, method)
    assert answer(model.update([])) == answer(model)


def test_a_crf_learns_a_new_sentence_and_keeps_the_rest(kind):
    if kind.train == hmmc.Segmenter.train:
        new = [["他", "喜欢", "上海", "天气很", "好"]]
    else:
        new = [[("Anna", "PROPN"), ("sleeps", "VERB"), ("soundly", "ADV"), (".", "PUNCT")]]

    def score(model, gold):
        report = model.evaluate(gold)
        return getattr(report, "accuracy", report.f1)

    old = kind.train(kind.corpus[3:], "crf")
    tuned = old.update(new)
    assert score(old, new) < score(tuned, new) == 1
    assert score(tuned, kind.corpus[3:]) > score(old, kind.corpus[3:]) - 0.05


def test_adapting_adds_the_counts_of_the_models_own_answers(kind, content_of):
    model, texts = kind.train(kind.corpus[:6]), kind.unlabelled(kind.corpus[6:])
    if isinstance(model, hmmc.Segmenter):
        answers = [model.cut(text) for text in texts]
    else:
        answers = [list(zip(tokens, model.tag(tokens), strict=True)) for tokens in texts]
    adapted = model.adapt(texts, weight=0.25)
    assert adapted.perplexity(texts) == model.update(answers, weight=0.25).perplexity(texts)
    assert content_of(adapted) != content_of(model)


@pytest.mark.parametrize("method", METHODS)
def test_a_compressed_file_fits_and_answers_much_as_before(kind, method, content_of):
    model, gold = kind.train(kind.language(0, 300), method), kind.language(1, 50)
    lossless = model.compress(10**9)
    assert answer(lossless) == answer(model)
    budget = int(0.8 * len(content_of(lossless)))
    small = model.compress(budget)
    assert len(content_of(small)) <= budget
    before, after = (each.evaluate(gold) for each in (model, small))
    assert getattr(after, "accuracy", after.f1) > getattr(before, "accuracy", before.f1) - 0.1
    if isinstance(model, hmmc.Tagger) and method != "crf":
        with pytest.raises(hmmc.InputError, match="cannot compress a compressed model"):
            lossless.compress(budget)
    else:
        assert len(content_of(lossless.compress(budget))) <= budget
    with pytest.raises(hmmc.InputError, match=r"needs at least [\d,]+ bytes"):
        model.compress(100)


def test_what_a_model_cannot_do_gets_a_reason(kind):
    counted, crf = kind.train(kind.corpus), kind.train(kind.corpus, "crf")
    small, texts = pruned(counted), kind.unlabelled(kind.corpus)
    for action, reason in [
        (lambda: crf.merge(crf), "cannot merge a CRF"),
        (lambda: counted.merge(crf), "cannot merge a CRF"),
        (lambda: crf.adapt(texts), "cannot adapt a CRF"),
        (lambda: crf.perplexity(texts), "CRF has no perplexity"),
        (lambda: small.update(kind.corpus), "cannot update a compressed model"),
        (lambda: small.merge(counted), "cannot merge a compressed model"),
        (lambda: small.adapt(texts), "cannot adapt a compressed model"),
        (lambda: small.perplexity(texts), "pruned model has no perplexity"),
        (lambda: counted.merge(kind.train(kind.corpus, order=1)), "options differ"),
        (lambda: counted.merge("model.hmmc"), "with a str"),
        (lambda: counted.update(kind.corpus, weight=0), "positive"),
    ]:
        with pytest.raises(hmmc.Error, match=reason):
            action()


@pytest.mark.parametrize("method", METHODS)
def test_inspection_tells_of_the_file(kind, method, content_of):
    model = kind.train(kind.corpus, method)
    found = model.inspect(3)
    assert found.training["method"] == method
    assert found.tags == list(model.tags)
    assert sum(found.arrays.values()) < found.n_bytes == len(content_of(model))
    scores = [entry.score for entry in found.strongest]
    assert len(scores) == 3
    assert scores == sorted(scores, reverse=True)
    assert json.loads(json.dumps(found.as_dict()))["n_bytes"] == found.n_bytes


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("change", [lambda model: model, pruned], ids=["whole", "pruned"])
def test_contributions_add_up_to_the_decoders_score(kind, method, change):
    explanation = change(kind.train(kind.corpus, method)).explain(kind.sentence)
    parts = [part.score for decision in explanation.decisions for part in decision.contributions]
    assert sum(parts) == pytest.approx(explanation.score, abs=1e-3)
    for decision in explanation.decisions:
        assert sum(decision.probabilities.values()) == pytest.approx(1)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("change", [lambda model: model, pruned], ids=["whole", "pruned"])
def test_drift_passes_more_of_the_same_and_flags_another_language(kind, method, change):
    model = change(kind.train(kind.language(0, 300), method))
    same = kind.unlabelled(kind.language(1, 100))
    other = same[:50] + kind.unlabelled(kind.language(2, 50, first_character=0x6000))
    for reference in None, kind.unlabelled(kind.language(3, 100)):
        assert not model.drift(same, reference).has_drifted
        assert not model.drift(same[:1], reference).has_drifted
        assert model.drift(other, reference).has_drifted
        assert not model.drift(other, reference, threshold=5).has_drifted


@pytest.mark.parametrize("copies", [1, 3])
def test_the_expected_share_of_unseen_symbols_is_that_of_held_out_text(kind, copies):
    model = kind.train(kind.language(0, 500) * copies)
    measures = model.drift(kind.unlabelled(kind.language(1, 500))).measures
    unseen = [measure for measure in measures if measure.name.startswith("unseen")]
    assert unseen[-1].value > 0.1
    for measure in unseen:
        assert measure.value == pytest.approx(measure.expected, abs=0.02)


def test_drift_compares_all_measures_with_a_reference(kind):
    training = kind.language(0, 300)
    model = kind.train(training)
    texts, reference = (kind.unlabelled(kind.language(seed, 30)) for seed in (1, 2))
    *_, confidence, perplexity = model.drift(texts, reference).measures
    assert perplexity[:3] == ("perplexity", model.perplexity(texts), model.perplexity(reference))
    assert confidence.expected == model.drift(reference).measures[-2].value
    with pytest.raises(hmmc.InputError, match="must be training text"):
        model.drift(texts, kind.unlabelled(training))
    with pytest.raises(hmmc.InputError, match="text is empty"):
        model.drift([texts[0][:0]])


def test_a_tagger_of_dicts_needs_a_reference():
    tagger, texts = RECIPES["tagger-dicts"](), [as_dicts(TOKENS)]
    assert not tagger.drift(texts, reference=texts).has_drifted
    with pytest.raises(hmmc.InputError, match="give held-out text as a reference"):
        tagger.drift(texts)


def test_drift_lists_each_uncertain_sentence_once(kind):
    known = kind.unlabelled(kind.corpus)
    texts = [known[0], known[0][:0], kind.sentence, known[1], kind.sentence]
    report = kind.train(kind.corpus).drift(texts, n_uncertain=9)
    assert report.n_sentences == 4
    assert report.least_certain[0].position == 2
    assert sorted(each.position for each in report.least_certain) == [0, 2, 3]


def test_drift_passes_held_out_news_and_flags_microblogs(kind, data):
    news = list(hmmc.read_corpus(data / "peoples-daily/199801.txt", encoding="gb18030"))
    blogs = list(hmmc.read_corpus(data / "weibo-treebank/train.conll"))
    model, n_held = kind.train(news[: len(news) * 9 // 10]), len(news) // 10
    for corpus, has_drifted in (news[-n_held::10], False), (blogs, True):
        sentences = [[word for word, _ in sentence] for sentence in corpus]
        assert model.drift(sentences).has_drifted == has_drifted
