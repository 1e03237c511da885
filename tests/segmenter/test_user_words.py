import copy
import math
import pickle
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st
from segmenter_sample import SENTENCES, TEXTS

import hmmc
from hmmc.text.dictionary import read_entries

AWKWARD = ["Edu Trust认证", "*ST舜船", "冯·诺伊曼", "C++", "哔哩哔哩", "们今", "好😀", "命"]


@pytest.mark.parametrize("word", AWKWARD)
def test_a_user_word_is_whole_wherever_it_occurs(any_segmenter, word):
    segmenter = copy.copy(any_segmenter)
    segmenter.add_word(word)
    assert segmenter.cut(f"{word}我{word}天生{word}").count(word) == 3


@pytest.mark.parametrize(
    ("word", "text"),
    [
        ("Phone", "iPhone15"),
        ("14", "3.14"),
        ("com", "www.example.com"),
        ("👩", "👨‍👩‍👧"),
        ("e", "e\u0301"),
    ],
)
def test_a_user_word_does_not_match_inside_a_longer_token(segmenter, word, text):
    segmenter.add_word(word)
    assert segmenter.cut(text) == [text]


@pytest.mark.parametrize("words", [["研究生", "生命"], ["生命", "研究生"]])
def test_the_model_picks_among_overlapping_words(segmenter, words):
    segmenter.load_dictionary(words)
    assert segmenter.cut("研究生命的起源") == ["研究", "生命", "的", "起源"]
    assert segmenter.cut("研究生们") == ["研究生", "们"]


def test_counts_weigh_in_an_overlap(segmenter):
    segmenter.load_dictionary([("甲乙", 10**6), ("乙丙", 1), ("丁戊", 1), ("戊己", 10**6)])
    assert segmenter.cut("甲乙丙，丁戊己") == ["甲乙", "丙", "，", "丁", "戊己"]


def test_a_word_inside_another_yields(segmenter):
    segmenter.load_dictionary(["北京", "大学", "北京大学"])
    assert segmenter.cut("北京大学的大学") == ["北京大学", "的", "大学"]


@given(words=st.sets(st.text("甲乙", min_size=1, max_size=4)), text=st.text("甲乙丙", max_size=200))
def test_a_word_is_cut_only_where_it_overlaps_a_kept_one(trained, words, text):
    segmenter = copy.copy(trained)
    segmenter.load_dictionary(words)
    kept = {i for s, e in segmenter.spans(text) if text[s:e] in words for i in range(s, e)}
    for word in words:
        for match in re.finditer(f"(?={word})", text):
            assert kept.intersection(range(match.start(), match.start() + len(word)))


def test_removing_a_word_changes_one_segmenter(segmenter, trained):
    segmenter.remove_word("很赞")
    assert segmenter.cut("方法很赞") == ["方法", "很", "赞"]
    assert all("很赞" not in words for words, _ in segmenter.nbest("方法很赞", 8))
    assert segmenter.nbest("方法很赞", 1)[0][0] == ["方法", "很", "赞"]
    assert trained.cut("方法很赞") == ["方法", "很赞"]
    segmenter.add_word("很赞")
    assert segmenter.cut("方法很赞") == ["方法", "很赞"]


@pytest.mark.parametrize("word", ["北京", "图书馆", "研究", "我们"])
def test_probabilities_hold_around_a_removed_word(any_segmenter, word):
    segmenter, text = copy.copy(any_segmenter), "我们研究北京图书馆"
    segmenter.remove_word(word)
    readings = segmenter.nbest(text, sys.maxsize)
    scores = [score for _, score in readings]
    assert all(word not in words for words, _ in readings)
    assert scores == pytest.approx(sorted(scores, reverse=True))
    assert sum(map(math.exp, scores)) < 1 + 1e-6
    assert min(p for _, p in segmenter.confidences(text)) > math.exp(scores[0]) - 1e-6


def test_removing_every_word_leaves_characters(segmenter):
    text = "".join(TEXTS[:3])
    for start, end in combinations(range(len(text) + 1), 2):
        segmenter.remove_word(text[start:end])
    assert segmenter.cut(text) == list(text)


def test_merging_keeps_both_sets_of_user_words(trained):
    first, second = copy.copy(trained), copy.copy(trained)
    first.add_word("京的")
    second.remove_word("京的")
    second.add_word("气很")
    assert first.merge(second).cut("北京的天气很好") == ["北", "京的", "天", "气很", "好"]


def test_a_pattern_with_spaces_at_its_ends_is_not_lost(segmenter):
    segmenter.add_pattern(r"\s\d+\s")
    assert segmenter.cut_joined("价格 123 元", "/") == "价格/ 123 /元"


def test_search_finds_words_that_are_only_evidence(segmenter):
    segmenter.add_word("云原生平台")
    segmenter.load_dictionary(["云原生"], force=False)
    assert ("云原生", 0, 3) in segmenter.cut_for_search("云原生平台")


def test_evidence_tips_a_doubt_but_not_a_certainty(segmenter):
    words = ["甲乙", "丙丁戊", "己庚辛壬癸"]
    assert segmenter.cut("".join(words)) != words
    segmenter.load_dictionary([*words, "们今"], force=False)
    assert segmenter.cut("".join(words)) == words
    assert segmenter.cut(TEXTS[0]) == SENTENCES[0]


def test_patterns_prevail_over_words_but_not_over_clusters(segmenter):
    segmenter.add_word("去北")
    segmenter.add_pattern("北京大|v\\d|x?")
    segmenter.add_pattern("大学")
    assert segmenter.cut("去北京大学")[:2] == ["去", "北京大"]
    assert segmenter.cut_batch(["av1b", "v1\u0301好"]) == [["a", "v1", "b"], ["v1\u0301", "好"]]


def test_changes_are_saved_pickled_and_inherited(segmenter, tmp_path):
    segmenter.add_word("今天去", 3, "NZ")
    segmenter.remove_word("北京")
    segmenter.load_dictionary(["甲乙"], force=False)
    segmenter.add_pattern(re.compile("馆q", re.IGNORECASE))
    segmenter.save(tmp_path / "model")
    text = "今天去北京的甲乙丙丁戊图书馆Q"
    copies = [hmmc.load(tmp_path / "model"), pickle.loads(pickle.dumps(segmenter))]
    for each in *copies, segmenter.update(SENTENCES[:1]), segmenter.compress(100_000):
        assert each.cut(text) == segmenter.cut(text)
        assert each.word_tags(["今天去", "北京"]) == ["nz", None]


def test_words_can_be_added_while_other_threads_cut(segmenter):
    with ThreadPoolExecutor(2) as pool:
        cutting = [pool.submit(segmenter.cut_batch, TEXTS * 100) for _ in range(20)]
        for number in range(3000):
            segmenter.add_word(f"龘{number}")
    assert all(future.result() == SENTENCES * 100 for future in cutting)
    assert segmenter.cut("龘2999龘0") == ["龘2999", "龘0"]


@pytest.mark.parametrize(
    "content",
    [
        "云计算 5 n\nEdu Trust认证 20\n台中 ns\nC++ nz\nNew York\n",
        "\ufeff云计算\t5\tN\r\rEdu Trust认证\t20\r 台中\tNS \rC++ NZ\rNew York",
        "云计算  n  5\r\nEdu Trust认证 \t 20?\r\n台中\u3000ns\r\nC++\t\tnz\r\nNew York\t\r\n",
        "word,count,tag\n云计算,5.0,n\nEdu Trust认证,20.0,\n台中,,ns\nC++,,nz\nNew York,,\n",
        "# terms\n云计算; 5; n\nEdu Trust认证; 20\n台中; ns\nC++; nz\nNew York\n",
        '"云计算"\t5\t"n"\n"Edu Trust认证"\t20\n"台中"\t\t"ns"\n"C++"\t\t"nz"\n"New York"\n',
    ],
)
def test_dictionaries_as_people_save_them(tmp_path, content):
    (tmp_path / "words").write_bytes(content.encode())
    assert list(read_entries(tmp_path / "words")) == [
        ("云计算", 5, "n"),
        ("Edu Trust认证", 20, None),
        ("台中", None, "ns"),
        ("C++", None, "nz"),
        ("New York", None, None),
    ]


@pytest.mark.parametrize(
    ("line", "entry"),
    [
        ("云计算 5\tn", ("云计算", 5, "n")),
        ("云计算 5 userDefined", ("云计算", 5, "userDefined")),
        ("云计算\t5\t术语", ("云计算", 5, "术语")),
        ("Windows 11\t30", ("Windows 11", 30, None)),
        ("华为 P40", ("华为 P40", None, None)),
        ("iPhone 15 Pro", ("iPhone 15 Pro", None, None)),
    ],
)
def test_what_is_part_of_a_word(tmp_path, line, entry):
    (tmp_path / "words").write_text(line, "utf-8")
    assert list(read_entries(tmp_path / "words")) == [entry]


def test_an_ambiguous_line_is_refused(tmp_path):
    (tmp_path / "words").write_text("第 5 大道", "utf-8")
    with pytest.raises(hmmc.InputError, match="line 1: 大道 may be a tag"):
        list(read_entries(tmp_path / "words"))


def test_a_mapping_gives_counts():
    assert list(read_entries({"云计算": 5})) == [("云计算", 5, None)]


def test_a_word_may_hold_a_comma_or_be_a_hash(tmp_path):
    (tmp_path / "words").write_text("1,000\nHello, world\n# 3\n云\t2,000\n", encoding="utf-8")
    counts = [entry[:2] for entry in read_entries(tmp_path / "words")]
    assert counts == [("1,000", None), ("Hello, world", None), ("#", 3), ("云", 2000)]


def test_a_bad_dictionary_adds_nothing(segmenter, tmp_path):
    (tmp_path / "words").write_text("们今\nPython 3.11\n", encoding="utf-8")
    with pytest.raises(hmmc.InputError, match=r"words, line 2: the count 3\.11"):
        segmenter.load_dictionary(tmp_path / "words")
    assert segmenter.cut(TEXTS[0]) == SENTENCES[0]


@pytest.mark.parametrize("entry", [("",), (" 好",), (3,), ("好", -1), ("好", 1, 2), ("长" * 256,)])
def test_bad_words_are_refused(segmenter, entry):
    with pytest.raises(hmmc.Error):
        segmenter.add_word(*entry)


def test_every_public_word_list_loads(segmenter, data):
    for path in data.glob("word-lists/thuocl/THUOCL_*.txt"):
        segmenter.load_dictionary(path)
    assert segmenter.cut("叉斑水尺蛾和柴塔村") == ["叉斑水尺蛾", "和", "柴塔村"]
    assert sum(1 for _ in read_entries(data / "word-lists/jieba/dict.txt")) == 349_046
