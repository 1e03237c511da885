import random
from itertools import pairwise

import pytest
from tagger_samples import named, untagged

from hmmc import InputError, Segmenter, Tagger
from hmmc.text.schemes import Scheme
from hmmc.text.tagger.raw_text import word_lines

SCHEMES = [*map(Scheme, ["BIO", "IOB1", "BIOES", "BMES", "BILOU"]), Scheme("BIO", "_", True)]
CHINESE = [[("张三", "B-PER"), ("去", "O"), ("北京", "B-LOC"), ("大学", "I-LOC"), ("了", "O")]] * 9
BY_CHARACTER = [
    list(zip("张三去北京了", Scheme("BIO").tags([("PER", 0, 2), ("LOC", 3, 5)], 6), strict=True))
] * 9


@pytest.mark.parametrize("scheme", SCHEMES, ids=str)
@pytest.mark.parametrize("method", ["textbook", "hmm", "crf"])
def test_a_scheme_is_answered_in_kind_and_never_broken(scheme, method):
    tagger = Tagger.train(named(scheme), method)
    assert tagger.scheme == scheme
    assert tagger.evaluate(named(scheme, 50, 1)).f1 > (0.8 if method == "textbook" else 0.9)
    words = [word for sentence in untagged(named(scheme, 30)) for word in sentence] + ["Zed", "?"]
    draw = random.Random(0)
    for _ in range(200):
        tokens = draw.choices(words, k=draw.randint(3, 7))
        fixed = {1: draw.choice(tagger.tags)} if draw.random() < 0.5 else {}
        tags = tagger.tag(tokens, fixed)
        assert all(scheme.allows(*move) for move in pairwise([None, *tags, None]))
        assert all(tags[index] == tag for index, tag in fixed.items())


@pytest.mark.parametrize("method", ["textbook", "hmm", "crf"])
def test_a_length_that_training_never_had_gets_a_legal_answer(method):
    tagger = Tagger.train([[("New", "B-LOC"), ("York", "E-LOC")]], method)
    assert tagger.tag(["New"]) in (["O"], ["S-LOC"])


def test_fixed_tags_that_contradict_the_scheme_are_refused():
    with pytest.raises(InputError, match="'O' at index 0"):
        Tagger.train(named(Scheme("BIO"))).tag(["in", "York"], ["O", "I-LOC"])


def test_offsets_count_tokens_in_a_list_and_characters_in_a_str():
    tagger = Tagger.train([*named(Scheme("BIO")), [("today", "O"), (".", "O")]])
    found = tagger.entities(["Bob", "Lee", "lives", "in", "New", "York"])
    assert found == [("Bob Lee", "PER", 0, 2), ("New York", "LOC", 4, 6)]
    found = tagger.entities(" Bob  Lee lives in Paris\r\nwe met Ann today.")
    assert found == [("Bob  Lee", "PER", 1, 9), ("Paris", "LOC", 19, 24), ("Ann", "PER", 33, 36)]
    assert tagger.entities("") == tagger.entities([]) == []


def test_a_tagger_of_characters_takes_a_str():
    tagger = Tagger.train(BY_CHARACTER)
    assert tagger.is_character_level
    assert tagger.tag("张三去北京了") == [tag for _, tag in BY_CHARACTER[0]]
    assert tagger.entities("\n 张三去北京了") == [("张三", "PER", 2, 4), ("北京", "LOC", 5, 7)]


def test_a_tagger_of_chinese_words_needs_a_segmenter_for_a_str():
    tagger, text = Tagger.train(CHINESE), "张三去北京大学了"
    found = tagger.entities(text, Segmenter.train(CHINESE))
    assert found == [("张三", "PER", 0, 2), ("北京大学", "LOC", 3, 7)]
    assert tagger.entities(untagged(CHINESE)[0])[1] == ("北京大学", "LOC", 2, 4)
    with pytest.raises(InputError, match="segmenter="):
        tagger.entities(text)


def test_tag_text_keeps_whitespace_and_the_tags_of_user_words():
    corpus = [[("张三", "PROPN"), ("喜欢", "VERB"), ("音乐", "NOUN")]] * 9
    tagger, segmenter = Tagger.train(corpus), Segmenter.train(corpus)
    assert tagger.tag_text("张三 喜欢音乐", segmenter) == [
        corpus[0][0],
        (" ", "SPACE"),
        *corpus[0][1:],
    ]
    for given, reported in ("nr", "PROPN"), ("verb", "VERB"), ("art", "art"):
        segmenter.add_word("音乐", tag=given)
        assert tagger.tag_text("张三喜欢音乐", segmenter)[2] == ("音乐", reported)


@pytest.mark.parametrize("method", ["textbook", "hmm", "crf"])
def test_one_stray_tag_does_not_change_the_scheme(method):
    tagger = Tagger.train([*named(Scheme("BIO")), [("Rome", "E-LOC")]], method)
    assert tagger.tags == ("B-LOC", "B-PER", "I-LOC", "I-PER", "O")
    assert tagger.tag(["in", "New", "York"]) == ["O", "B-LOC", "I-LOC"]


@pytest.mark.parametrize(
    ("corpus", "message"),
    [
        ([*named(Scheme("BIO")), [("x", "0")]], "but '0' does not"),
        ([[("John", "I-PER"), ("Smith", "E-PER"), ("left", "O")]], "IOE"),
    ],
    ids=["odd tag", "IOE"],
)
def test_tags_that_cannot_be_answered_in_kind_are_refused(corpus, message):
    with pytest.raises(InputError, match=message):
        Tagger.train(corpus)


@pytest.mark.parametrize("method", ["textbook", "hmm", "crf"])
def test_the_outside_tag_is_the_corpus_s_own(method):
    assert "O" not in Tagger.train([list(zip("北京的天安门", "BESBME", strict=True))], method).tags
    corpus = [[("Ann", "B-PER"), ("left", "o")]] * 3
    assert Tagger.train(corpus, method).evaluate(corpus).accuracy == 1


def test_a_str_is_split_at_slashes_dashes_and_symbols():
    text = "a/b c—<Paris> e-mail--Ann's U.S."
    (bounds,) = word_lines(text, {"a/b", "U.S."}.__contains__, None)
    assert " ".join(text[start:end] for start, end in bounds) == (
        "a/b c — < Paris > e-mail - - Ann 's U.S."
    )


@pytest.mark.parametrize("given", ["LOC", "I-LOC", "ns"])
def test_a_user_word_with_a_label_is_an_entity(given):
    tagger, segmenter = Tagger.train(CHINESE), Segmenter.train(CHINESE)
    segmenter.add_word("张三", tag=given)
    assert tagger.entities("张三去北京大学了", segmenter)[0] == ("张三", "LOC", 0, 2)
    assert tagger.tag_text("张三去北京大学了", segmenter)[0] == ("张三", "B-LOC")
    with pytest.raises(InputError, match="tags characters"):
        Tagger.train(BY_CHARACTER).tag_text("张三去北京了", segmenter)
