import json

import pytest
from tiny_models import NAMES, TAGGED, TOKENS

import hmmc


@pytest.fixture
def new(tmp_path):
    return tmp_path / "new.hmmc"


@pytest.fixture(scope="module")
def news(folder):
    return list(hmmc.read_corpus(folder / "news.txt"))


@pytest.fixture(scope="module")
def tagger(folder):
    tagger = hmmc.Tagger.train(TAGGED)
    tagger.save(folder / "english.hmmc")
    hmmc.Tagger.train(NAMES).save(folder / "names.hmmc")
    return tagger


@pytest.mark.parametrize(
    "command",
    [
        "update words.hmmc news.txt --weights 2",
        "merge words.hmmc words.hmmc words.hmmc",
        "train segmenter news.txt news.txt --weights 0.5,2.5",
    ],
)
def test_counts_add_up(output_of, command, new, news, content_of):
    output_of(f"{command} -o", new)
    assert new.read_bytes() == content_of(hmmc.Segmenter.train(3 * news))


def test_a_model_can_be_updated_in_place(output_of, new, news, content_of):
    hmmc.Tagger.train(news).save(new)
    output_of("update", new, "news.txt", "-o", new)
    assert new.read_bytes() == content_of(hmmc.Tagger.train(2 * news))


def test_training_options_reach_the_trainer(output_of, new, news, content_of):
    options = "--method crf --resample --epochs 2 --seed 7 --held-out news.txt"
    output_of(f"train tagger news.txt {options} -o", new)
    expected = hmmc.Tagger.train(news, "crf", resample=True, epochs=2, seed=7, held_out=news)
    assert new.read_bytes() == content_of(expected)


def test_adapt_reads_text_or_tokens(output_of, new, folder, tagger, content_of):
    output_of("adapt words.hmmc --weight 0.5 -o", new, input="他研究北京\r\n\r\n我爱历史")
    expected = hmmc.load(folder / "words.hmmc").adapt(["他研究北京", "我爱历史"], 0.5)
    assert new.read_bytes() == content_of(expected)
    output_of("adapt english.hmmc -o", new, input=" ".join(TOKENS))
    assert new.read_bytes() == content_of(tagger.adapt([TOKENS]))


@pytest.mark.parametrize(("size", "n_bytes"), [("90", "90"), ("0.5kB", "500"), ("1KiB", "1,024")])
def test_sizes_take_units(error_of, size, n_bytes, new):
    assert error_of(f"compress words.hmmc --max-bytes {size} -o", new).endswith(f"not {n_bytes}\n")


def test_compress_and_inspect(output_of, new, folder):
    output_of("compress words.hmmc --max-bytes 1MB -o", new)
    found = json.loads(output_of("inspect --json --top 2", new))
    assert found["n_bytes"] == new.stat().st_size < (folder / "words.hmmc").stat().st_size
    assert len(found["strongest"]) == 2
    assert output_of("inspect", new).startswith("segmenter: method=hmm")


def test_explain_takes_arguments_or_lines(output_of, folder, tagger):
    segmenter = hmmc.load(folder / "words.hmmc")
    assert output_of("explain words.hmmc 我爱北京") == f"{segmenter.explain('我爱北京')}\n"
    lines = output_of("explain english.hmmc --json", input="the dog\nAnna walks .\n").splitlines()
    tags = [[decision["tag"] for decision in json.loads(line)["decisions"]] for line in lines]
    assert tags == [["DET", "NOUN"], ["PROPN", "VERB", "PUNCT"]]


def test_drift_has_its_own_exit_status(finish, tagger):
    status, output, _ = finish("drift english.hmmc", input="the dog sleeps .\n" * 20)
    assert (status, output.split(" in ")[0]) == (0, "no drift")
    foreign = "the dog sleeps .\n\n" + "le chien dort ici\n" * 20
    status, output, _ = finish("drift english.hmmc --json --top 1", input=foreign)
    assert status == 3
    assert [each["position"] for each in json.loads(output)["least_certain"]] == [2]
    assert finish("drift english.hmmc --threshold 4", input=foreign)[0] == 0


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("update words.hmmc news.txt --weights 1,2 -o x", "a number for each corpus"),
        ("update words.hmmc news.txt --weights nan -o x", "positive number"),
        ("update words.hmmc news.txt -o news.txt", "also an input"),
        ("update english.hmmc chunks.txt -o x", "unlike this tagger's training data"),
        ("merge words.hmmc english.hmmc -o x", "english.hmmc holds a Tagger"),
        ("compress words.hmmc --max-bytes 1MB -o words.hmmc", "also an input"),
        ("compress words.hmmc --max-bytes small -o x", "such as 250000"),
        ("train tagger news.txt chunks.txt -o x", "if they belong to one task"),
        ("eval names.hmmc chunks.txt", "unlike this tagger's training data"),
        ("train segmenter news.txt --epochs 2 -o x", "no use for epochs"),
        ("explain words.hmmc 我 --input-format raw", "no use for a segmenter"),
        ("inspect news.txt", "not an hmmc model"),
        ("drift words.hmmc", "text is empty"),
    ],
)
def test_mistakes(error_of, tagger, command, cause):
    assert cause in error_of(command)
