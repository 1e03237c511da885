"""The Chinese models that come with hmmc."""

import zlib
from pathlib import Path

import pytest

import hmmc
from hmmc import Segmenter, Tagger

# Chat, fiction and technical text, in both scripts. None of it is in the training text.
CUTS = [
    "我们 在 北京",
    "南京市 长江 大桥",
    "结婚 的 和 尚未 结婚 的",
    "研究 生命 的 起源",
    "科学家 发现 了 新 的 行星",
    "你 说 的 那个 事儿 我 明天 再 问问 老板",
    "萧炎 缓缓 睁开 双眼 ， 嘴角 泛起 一 抹 苦笑",
    "需要 为 每个 容器 配置 资源 限额",
    "發現 裡面 已經 擠滿 了 準備 返鄉 過年 的 旅客",
    "軟體 與 網路 業者 需求 強勁",
]
TEXTS = [cut.replace(" ", "") for cut in CUTS]
AWKWARD = ["", " ", "a\tb\r\n中 文", "\0\ud800𠀀", "👍🏽好", "iPhone15涨了3.14%"]


@pytest.mark.parametrize("words", CUTS)
def test_cuts(words):
    assert hmmc.cut(words.replace(" ", "")) == words.split()


@pytest.mark.parametrize(
    "tagged",
    [
        "我/PRON 爱/VERB 北京/PROPN 天安门/PROPN",
        "科学家/NOUN 成为/VERB 了/PART 消费者/NOUN 。/PUNCT",
        "這/DET 家/NOUN 餐廳/NOUN 很/ADV 好/ADJ 😂/SYM",
    ],
)
def test_parts_of_speech(tagged):
    pairs = [tuple(item.split("/")) for item in tagged.split()]
    assert hmmc.pos("".join(word for word, _ in pairs)) == pairs


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("王建国毕业于复旦大学，现在住在深圳。", ["王建国", "复旦大学", "深圳"]),
        ("陳美玲畢業於國立臺灣大學，現在住在台北。", ["陳美玲", "國立臺灣大學", "台北"]),
    ],
)
def test_entities(text, names):
    found = hmmc.entities(text)
    assert [(name.text, name.label) for name in found] == list(
        zip(names, ["PER", "ORG", "LOC"], strict=True)
    )
    assert [text[name.start : name.end] for name in found] == names


def test_entities_in_news():
    found = hmmc.entities("中美两国的企业家明天飞往高雄，随后参观华为")
    assert [name[:2] for name in found] == [
        ("中", "LOC"),
        ("美", "LOC"),
        ("高雄", "LOC"),
        ("华为", "ORG"),
    ]


@pytest.mark.parametrize("text", TEXTS + AWKWARD, ids=ascii)
def test_the_calls_agree_and_keep_the_text(text):
    words = hmmc.cut(text)
    assert "".join(words) == text
    assert words == Segmenter.bundled().cut(text) == [word for word, _ in hmmc.pos(text)]
    assert all((tag == "SPACE") == word.isspace() for word, tag in hmmc.pos(text))
    assert all(text[name.start : name.end] == name.text for name in hmmc.entities(text))


@pytest.mark.parametrize("call", [hmmc.cut, hmmc.pos, hmmc.entities])
@pytest.mark.parametrize("text", [None, "中文".encode(), ["中", "文"]])
def test_only_text_is_taken(call, text):
    with pytest.raises(hmmc.Error, match="str"):
        call(text)


def test_user_words_stay_in_their_segmenter():
    segmenter = Segmenter.bundled()
    segmenter.add_word("在北京", tag="d")
    assert hmmc.pos("我们在北京", segmenter)[-1] == ("在北京", "ADV")
    assert hmmc.cut("我们在北京") == Segmenter.bundled().cut("我们在北京") == CUTS[0].split()


def test_search_finds_the_words_inside():
    assert ("科学", 0, 2) in Segmenter.bundled().cut_for_search("科学家")


def test_an_updated_segmenter_keeps_the_rest():
    lessons = [["打开", "云原生", "网关"], ["他", "在", "杭研大厦", "上班"]]
    segmenter = Segmenter.bundled().update(lessons)
    assert segmenter.cut_batch(map("".join, lessons)) == lessons
    assert segmenter.cut_batch(TEXTS) == [cut.split() for cut in CUTS]


@pytest.mark.parametrize(
    ("name", "tokens", "tags", "split"),
    [
        ("pos", ["请", "艾特", "我"], ["VERB", "VERB", "PRON"], hmmc.cut),
        ("entities", "服用布洛芬", ["O", "O", "B-DRUG", "I-DRUG", "I-DRUG"], list),
    ],
)
def test_an_updated_tagger_keeps_the_rest(name, tokens, tags, split):
    old = Tagger.bundled(name)
    new = old.update([list(zip(tokens, tags, strict=True))])
    assert new.tag(tokens) == tags
    assert new.tag_batch(map(split, TEXTS)) == old.tag_batch(map(split, TEXTS))


def test_the_models_leave_room_in_a_wheel_of_10_mb():
    paths = list((Path(hmmc.__file__).parent / "bundled").glob("*.hmmc"))
    assert len(paths) == 3
    assert sum(len(zlib.compress(path.read_bytes())) for path in paths) < 8_500_000


@pytest.mark.parametrize(
    ("path", "jieba_f1"),
    [
        ("sighan2005/pku_test_gold.utf8", 81.8),
        ("sighan2005/msr_test_gold.utf8", 81.3),
        ("weibo-treebank/test.conll", 81.1),
        ("ud-chinese/zh_gsdsimp-ud-test.conllu", 79.5),
        ("ud-chinese/zh_gsd-ud-test.conllu", 74.0),
    ],
)
def test_words_beat_jieba(data, path, jieba_f1):
    assert 100 * Segmenter.bundled().evaluate(hmmc.read_corpus(data / path)).f1 > jieba_f1 + 3


def test_tags_of_the_treebank(data):
    gold = hmmc.read_corpus(data / "ud-chinese/dev-zh.tsv")
    assert Tagger.bundled("pos").evaluate(gold).accuracy > 0.9
