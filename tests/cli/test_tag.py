import json

import pytest

TAGGED = "他/r 爱/v 北京/ns 。/w\n"


@pytest.fixture(scope="module", autouse=True)
def taggers(output_of):
    output_of("train tagger news.txt -o pos.hmmc")
    output_of("train tagger news.txt --format entities -o names.hmmc")
    output_of("train tagger chunks.txt --columns 0,1 -o english.hmmc")
    output_of("train tagger chunks.txt --columns 0,1,2 -o chunks.hmmc")


def test_each_output_format_answers_every_line(output_of):
    def tag(output_format):
        return output_of(f"tag -m pos.hmmc --output-format {output_format}", input="\n他 爱\n")

    assert tag("word/tag") == "\n他/r 爱/v\n"
    assert tag("columns") == "\n他\tr\n爱\tv\n\n"
    assert list(map(json.loads, tag("jsonl").splitlines())) == [
        {"tokens": [], "tags": []},
        {"tokens": ["他", "爱"], "tags": ["r", "v"]},
    ]


def test_raw_text_goes_through_a_segmenter(output_of):
    assert output_of("tag -m pos.hmmc --segmenter words.hmmc", input="他爱 北京。") == TAGGED


def test_dictionary_words_keep_their_tags(output_of, tmp_path):
    (tmp_path / "user.txt").write_text("北京天安门 n\n", encoding="utf-8")
    line = "tag -m pos.hmmc --segmenter words.hmmc --dictionary"
    output = output_of(line, tmp_path / "user.txt", input="他爱北京天安门。")
    assert output == "他/r 爱/v 北京天安门/n 。/w\n"


def test_a_tagger_of_characters_gets_characters(output_of):
    assert output_of("tag -m names.hmmc", input="他爱 上海") == "他/O 爱/O 上/B-LOC 海/I-LOC\n"


def test_one_taggers_output_is_a_chunkers_input(output_of):
    tagged = output_of("tag -m english.hmmc", input="The dog runs .")
    chunked = output_of("tag -m chunks.hmmc", input=tagged)
    assert chunked == "The/DT/B-NP dog/NN/I-NP runs/VBZ/B-VP ././O\n"


def test_eval_scores_tags_and_entities(output_of):
    report = json.loads(output_of("eval names.hmmc news.txt --format entities --json"))
    assert report["accuracy"] == report["f1"] == 1
    assert report["by_entity"]["LOC"]["n_gold"] == 20
    assert "100.00" in output_of("eval english.hmmc chunks.txt --columns 0,1")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("tag -m pos.hmmc", "--segmenter"),
        ("tag -m words.hmmc", "holds a Segmenter"),
        ("segment -m pos.hmmc", "holds a Tagger"),
        ("tag -m pos.hmmc --input-format tokens --segmenter words.hmmc", "no use"),
        ("tag -m names.hmmc --segmenter words.hmmc", "no use"),
        ("tag -m chunks.hmmc --segmenter words.hmmc", "fields"),
        ("tag -m chunks.hmmc --input-format tokens", "standard input, line 1"),
        ("eval english.hmmc chunks.txt", "--columns"),
        ("eval chunks.hmmc chunks.txt", "--columns"),
        ("eval names.hmmc news.txt", "--format entities"),
        ("eval pos.hmmc news.txt --dictionary news.txt", "no use"),
    ],
)
def test_a_mistake_gets_one_line(error_of, line, message):
    assert message in error_of(line, input="他爱北京天安门。\n")
