import pickle
from itertools import accumulate, pairwise

import pytest
import regex
from hypothesis import given, settings
from hypothesis import strategies as st
from segmenter_sample import SENTENCES, TEXTS

import hmmc

PIECES = [
    *"我们研究生命的起源。，a1é１Ａ.,%-:/@_' \t\r\n\0\u3000\ud800",
    *"𠀀😀👩🏽🇨🇳\u0301\u200d\ufe0f\u0600",
    *"\u0915\u094d\u0937\u1100\u1161\u11a8각\u0e01\u0e33\u1000\u1039",
    *["http://", "www.", "2017-09-01", "a@b.c", "北京大学", ",000"],
]
texts = st.lists(st.sampled_from(PIECES) | st.characters(), max_size=30).map("".join)


@settings(max_examples=60)
@given(texts=st.lists(texts, max_size=4))
def test_every_interface_gives_the_same_words(any_segmenter, texts):
    words = [any_segmenter.cut(text) for text in texts]
    assert ["".join(each) for each in words] == texts
    assert any_segmenter.cut_batch(texts) == words
    offsets, starts, ends = any_segmenter.spans_batch(texts)
    for text, each, (first, last) in zip(texts, words, pairwise(offsets), strict=True):
        spans = list(pairwise(accumulate(map(len, each), initial=0)))
        assert any_segmenter.spans(text) == spans
        assert list(zip(starts[first:last], ends[first:last], strict=True)) == spans


@settings(max_examples=1500)
@given(text=texts)
def test_no_grapheme_cluster_is_split(trained, text):
    cluster_ends = {match.end() for match in regex.finditer(r"\X", text)}
    assert {end for _, end in trained.spans(text)} <= cluster_ends


@pytest.mark.parametrize(
    "token",
    [
        *[
            "3.14%",
            "23,876",
            "1,234.5",
            "２０２４",
            "１，２３４",
            "2017-09-01",
            "2017/9/1",
            "12:30",
        ],
        *["café", "cafe\u0301s", "iPhone15", "don't", "snake_case", "Привет"],
    ],
)
def test_numbers_and_latin_words_stay_whole(any_segmenter, token):
    assert any(token in word for word in any_segmenter.cut(f"我们说{token}很好"))


@pytest.mark.parametrize("after", ["很好", "。", "，好", ").", ",我", "）", "!", ""])
@pytest.mark.parametrize(
    "token",
    [
        *["https://a.example.com/x?y=1", "HTTP://example.com/a_(b)", "www.example.com"],
        *["li.si@example.com", "a+b@mail-1.example.org", "ｗｗｗ．ｅｘａｍｐｌｅ．ｃｏｍ"],
        *["👨‍👩‍👧", "🇨🇳", "👍🏽", "❤️"],
    ],
)
def test_addresses_and_emoji_are_tokens(trained, token, after):
    assert token in trained.cut(f"请访问{token}{after}")


def test_a_comma_parts_two_addresses(trained):
    assert trained.cut("http://a.cn,http://b.cn") == ["http://a.cn", ",", "http://b.cn"]


def test_flags_pair_up_and_a_full_width_comma_parts_numbers(trained):
    assert trained.cut("🇨🇳🇫🇷") == ["🇨🇳", "🇫🇷"]
    assert trained.cut("100，200") == ["100", "，", "200"]


def test_whitespace_is_one_token_and_ends_a_sentence(any_segmenter):
    first, second = (any_segmenter.cut(text) for text in TEXTS[:2])
    for gap in " ", " \t\u3000\r\n":
        assert any_segmenter.cut(gap.join(TEXTS[:2])) == [*first, gap, *second]


def test_unknown_punctuation_stands_alone(any_segmenter):
    assert {"【", "】"} <= set(any_segmenter.cut("龘【龘】龘"))


def test_widths_score_alike(any_segmenter):
    narrow = "他在2025年用Java买了4台计算机,价格上涨了7.5%!"
    wide = narrow.translate({code: code + 0xFEE0 for code in range(0x21, 0x7F)})
    assert any_segmenter.spans(wide) == any_segmenter.spans(narrow)
    assert any_segmenter.explain(wide).score == any_segmenter.explain(narrow).score


def test_a_long_line_is_cut_like_its_sentences(trained):
    assert trained.cut("".join(TEXTS) * 300) == [w for words in SENTENCES for w in words] * 300


def test_threads_change_nothing(trained):
    assert trained.cut_batch(TEXTS * 200, n_threads=3) == SENTENCES * 200
    assert trained.spans_batch(TEXTS * 200, n_threads=3) == trained.spans_batch(TEXTS * 200, 1)


def test_cut_joined_keeps_lines(trained):
    text = f"{TEXTS[0]}\n\n  北京 \t天气 \n"
    assert trained.cut_joined(text, " / ") == " / ".join(SENTENCES[0]) + "\n\n北京 / 天气\n"


def test_cut_for_search_adds_inner_words(segmenter):
    segmenter.add_word("北京大学图书馆")
    assert segmenter.cut_for_search("去北京大学图书馆") == [
        ("去", 0, 1),
        ("北京", 1, 3),
        ("大学", 3, 5),
        ("图书馆", 5, 8),
        ("北京大学图书馆", 1, 8),
    ]


def test_saved_and_pickled_models_answer_as_before(any_segmenter, tmp_path):
    any_segmenter.save(tmp_path / "model")
    text = "研究生在上海学习生命科学"
    for copy in hmmc.load(tmp_path / "model"), pickle.loads(pickle.dumps(any_segmenter)):
        assert copy.nbest(text, 3) == any_segmenter.nbest(text, 3)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda s: s.cut(b"bytes"), "text must be a str, not bytes"),
        (lambda s: s.cut_batch("a str"), "list of str"),
        (lambda s: s.spans_batch(["好", None]), r"texts\[1\] must be a str"),
        (lambda s: s.cut_batch(["好"], n_threads=0), "n_threads"),
        (lambda s: s.nbest("好", 0), "k must be"),
        (lambda s: s.perplexity("a str"), "iterable of sentences"),
        (lambda s: s.perplexity([" "]), "needs some text"),
    ],
)
def test_bad_arguments_are_named(trained, call, message):
    with pytest.raises(hmmc.Error, match=message):
        call(trained)
