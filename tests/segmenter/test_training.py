import pickle

import pytest
from segmenter_sample import SENTENCES, TEXTS

import hmmc
from hmmc import Segmenter
from hmmc.text.folds import split_folds


def test_each_kind_learns_its_corpus(any_segmenter):
    assert any_segmenter.evaluate(SENTENCES).f1 > (
        0.8 if "textbook" in repr(any_segmenter) else 0.95
    )


def test_tags_whitespace_and_empty_sentences_change_nothing(trained):
    tagged = ([(word, "x") for word in [" ", *words, "\n"]] for words in [[], *SENTENCES])
    assert Segmenter.train(tagged).nbest(TEXTS[3], 5) == trained.nbest(TEXTS[3], 5)


@pytest.mark.parametrize("method", ["textbook", "hmm", "crf"])
def test_one_word_is_a_corpus(method):
    assert Segmenter.train([["你好"]], method).cut("你好") == ["你好"]


@pytest.mark.parametrize("method", ["hmm", "crf"])
def test_more_characters_than_a_key_can_number(method):
    rare = [[chr(code)] for code in range(0x20000, 0x24100)]
    segmenter = Segmenter.train(rare + SENTENCES * 3, method)
    assert segmenter.cut_batch(TEXTS) == SENTENCES


def test_a_crf_is_repeatable_and_follows_its_seed():
    first, again, other = (
        Segmenter.train(SENTENCES, "crf", seed=seed, epochs=3, held_out=SENTENCES[:2])
        for seed in (1, 1, 2)
    )
    assert pickle.dumps(first) == pickle.dumps(again)
    assert first.nbest("大学生活", 4) != other.nbest("大学生活", 4)


@pytest.mark.parametrize("method", ["hmm", "crf"])
def test_only_the_ratios_of_light_weights_matter(method):
    def train(scale):
        parts = [(SENTENCES[:12], scale), (SENTENCES[12:], scale / 2)]
        return Segmenter.train(hmmc.WeightedCorpus(parts), method)

    assert train(0.25).nbest(TEXTS[3], 5) == train(1).nbest(TEXTS[3], 5)


def test_copies_of_a_sentence_share_a_fold():
    folds = split_folds([(SENTENCES * 2, 1.0), (SENTENCES[::-1], 2.0)], "".join)
    assert len(folds) == 4
    for number, fold in enumerate(folds):
        own = SENTENCES[5 * number : 5 * number + 5]
        assert fold == [(own * 2, 1.0), (own[::-1], 2.0)]


def test_adapting_does_not_make_guessed_words_known(trained):
    gold = [["鑫", "是", "老师"]]
    assert trained.adapt(["鑫是老师"]).evaluate(gold).unseen_recall == 1


def test_a_lexicon_teaches_words_that_training_lacks():
    words = {word for words in SENTENCES for word in words}
    lexicon = [*words, "甲乙丙", "丁戊", "己庚", "辛壬癸"]
    segmenter = Segmenter.train(SENTENCES, "crf", lexicon=lexicon)
    assert segmenter.cut("甲乙丙丁戊己庚辛壬癸") == lexicon[-4:]


def test_a_crf_learns_a_new_sentence_and_keeps_the_rest():
    before = Segmenter.train(SENTENCES, "crf")
    sentence = ["我们", "喜欢", "生命科学", "和", "鑫", "磊"]
    after = before.update([sentence])
    assert before.cut("".join(sentence)) != sentence
    assert after.cut("".join(sentence)) == sentence
    assert after.cut_batch(TEXTS[:15]) == before.cut_batch(TEXTS[:15])


@pytest.mark.parametrize(
    ("corpus", "options", "message"),
    [
        ([], {}, "empty corpus"),
        ([[" "]], {"method": "crf"}, "empty corpus"),
        ("corpus.txt", {}, "read_corpus"),
        (TEXTS, {}, "sentence 0 is a str"),
        ([["好"], ["好", 3]], {}, "sentence 1 holds 3"),
        (SENTENCES, {"method": "maxent"}, "method must be one of"),
        (SENTENCES, {"order": 3}, "order must be one of"),
        (SENTENCES, {"tag_set": "bio"}, "tag_set must be one of"),
        (SENTENCES, {"smoothing": "add-0"}, "smoothing must be"),
        (SENTENCES, {"lexicon": ["好"]}, "no use for lexicon"),
        (SENTENCES, {"method": "crf", "smoothing": "add-1"}, "no use for smoothing"),
        (SENTENCES, {"method": "crf", "lexicon": []}, "lexicon is empty"),
    ],
)
def test_bad_training_input_is_named(corpus, options, message):
    with pytest.raises(hmmc.Error, match=message):
        Segmenter.train(corpus, **options)


def test_accuracy_on_the_pku_test(data):
    corpus = hmmc.read_corpus(data / "peoples-daily/199801.txt", encoding="gb18030")
    gold = hmmc.read_corpus(data / "sighan2005/pku_test_gold.utf8")
    segmenter = Segmenter.train(corpus)
    assert segmenter.evaluate(gold).f1 >= 0.95
    assert segmenter.compress(256_000).evaluate(gold).f1 >= 0.91


def test_a_crf_with_a_large_lexicon_survives_compression(data):
    corpus, gold = (
        hmmc.read_corpus(data / f"ud-chinese/zh_gsdsimp-ud-{part}.conllu")
        for part in ("dev", "test")
    )
    segmenter = Segmenter.train(corpus, "crf", lexicon=data / "word-lists/jieba/dict.txt")
    twice_compressed = segmenter.compress(2_000_000).compress(500_000)
    assert twice_compressed.evaluate(gold).f1 > segmenter.evaluate(gold).f1 - 0.02
