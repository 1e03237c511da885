import json

import pytest

import hmmc


def test_training_equals_the_python_call(output_of, folder, tmp_path):
    line = "train segmenter news.txt news.txt --order 1 --smoothing add-1 --tag-set bi -o"
    assert output_of(line, tmp_path / "command.hmmc") == ""
    sentences = list(hmmc.read_corpus(folder / "news.txt").words()) * 2
    model = hmmc.Segmenter.train(sentences, order=1, smoothing="add-1", tag_set="bi")
    model.save(tmp_path / "python.hmmc")
    assert (tmp_path / "command.hmmc").read_bytes() == (tmp_path / "python.hmmc").read_bytes()


def test_a_corpus_may_come_from_a_pipe_in_any_encoding(output_of, tmp_path):
    content = "我 爱 北京\n北京 很 大\n".encode("gbk") * 5
    output_of("train segmenter - --encoding gbk -o", tmp_path / "m.hmmc", input=content)
    assert hmmc.load(tmp_path / "m.hmmc").cut("我爱北京") == ["我", "爱", "北京"]


def test_eval_prints_text_or_json(output_of, tmp_path):
    gold = tmp_path / "gold.txt"
    gold.write_text("我 爱 北京天安门 。\n", encoding="utf-8")
    report = json.loads(output_of("eval --json words.hmmc", gold))
    assert (report["precision"], report["recall"], report["unseen_recall"]) == (3 / 5, 3 / 4, 0)
    assert "66.67" in output_of("eval words.hmmc", gold)


def test_an_input_is_never_overwritten(error_of, tmp_path):
    corpus, link = tmp_path / "corpus.txt", tmp_path / "link.txt"
    corpus.write_text("a b c\nd e\n")
    link.hardlink_to(corpus)
    assert "also an input" in error_of("train segmenter", corpus, "-o", link)
    assert "also an input" in error_of("train segmenter news.txt --lexicon", corpus, "-o", corpus)
    with corpus.open("rb") as stream:
        assert "also an input" in error_of("train segmenter - -o", corpus, stdin=stream, input=None)
    assert corpus.read_text() == "a b c\nd e\n"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "COMMAND"),
        ("train segmenter news.txt", "--output"),
        ("train segmenter absent.txt -o m", "absent.txt: No such file"),
        ("train segmenter news.txt -o absent/m", "does not exist"),
        ("train segmenter news.txt -o .", "not a folder"),
        ("train segmenter news.txt -o m --order 3", "--order"),
        ("train segmenter news.txt -o m --format csv", "word/tag"),
        ("train segmenter news.txt -o m --encoding ascii", "news.txt, line 1"),
        ("train segmenter news.txt -o m --lexicon news.txt", "lexicon"),
        ("train segmenter news.txt -o m --lexicon-encoding gbk", "without --lexicon"),
        ("train tagger news.txt -o m --format words", "needs tags"),
        ("train tagger chunks.txt -o m --columns 0,x", "no column 'x'"),
        ("eval news.txt words.hmmc", "news.txt"),
        ("eval words.hmmc words.hmmc", "words.hmmc, line"),
    ],
)
def test_a_mistake_gets_one_line(error_of, folder, line, message):
    assert message in error_of(line)
    assert not (folder / "m").exists()
