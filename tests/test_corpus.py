import gzip
import os
import pickle
import subprocess
import sys
from contextlib import suppress
from itertools import chain

import pytest
from hypothesis import given
from hypothesis import strategies as st

import hmmc
from hmmc.text.corpus import FORMATS

TAGGED = [[("我", "r"), ("爱", "v"), ("北京", "ns")], [("好", "a"), ("。", "w")]]
WORDS = [["我", "爱", "北京"], ["好", "。"]]
CONLLU = (
    "# text = I don't\n"
    "1\tI\tI\tPRON\tPRP\t_\t2\tnsubj\t_\t_\n"
    "2-3\tdon't\t_\t_\t_\t_\t_\t_\t_\t_\n"
    "2\tdo\tdo\tAUX\tVBP\t_\t0\troot\t_\t_\n"
    "3\tn't\tnot\tPART\tRB\t_\t2\tadvmod\t_\t_\n"
    "3.1\tgo\tgo\tVERB\tVB\t_\t_\t_\t2:xcomp\t_\n"
    "\n"
    "1\t10 000\t10 000\tNUM\tCD\t_\t0\troot\t_\t_\n"
)
CHUNKS = "-DOCSTART- -X- O\n\n# a long remark\nHe PRP B-NP\npaid VBD B-VP\n\n# # B-NP\n5 CD I-NP\n"
SAMPLES = {
    "words": ("我 爱 北京\n好 。\n", WORDS),
    "word/tag": ("我/r 爱/v 北京/ns\n好/a 。/w\n", TAGGED),
    "columns": ("我 r\n爱 v\n北京 ns\n\n好 a\n。 w\n", TAGGED),
}
SAVED_AS = {
    "clean": str.encode,
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "tabs": lambda text: text.replace(" ", "\t").encode(),
    "wide spaces": lambda text: text.replace(" ", "\u3000").encode(),
    "padded": lambda text: text.replace(" ", "   ").replace("\n", " \t\n ").encode(),
    "blank lines": lambda text: f"\n\n{text}\n\n".encode(),
    "no last line end": lambda text: text.rstrip().encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
}


@pytest.fixture
def read(tmp_path):
    def read(content, *arguments, **options):
        path = tmp_path / "corpus.txt"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return hmmc.read_corpus(path, *arguments, **options)

    return read


def pairs(text):
    return [tuple(item.rsplit("/", 1)) for item in text.split()]


@pytest.mark.parametrize("saved_as", SAVED_AS)
@pytest.mark.parametrize("format", SAMPLES)
def test_each_format_is_told_and_read_however_it_was_saved(read, format, saved_as):
    text, expected = SAMPLES[format]
    corpus = read(SAVED_AS[saved_as](text))
    assert corpus.format == format
    assert list(corpus) == list(corpus) == list(pickle.loads(pickle.dumps(corpus))) == expected
    assert list(corpus.words()) == WORDS


@pytest.mark.parametrize("format", SAMPLES)
def test_sentences_survive_the_edges_of_blocks(read, format):
    text, expected = SAMPLES[format]
    corpus = read((text + "\n") * 10_000)
    assert list(corpus) == expected * 10_000
    assert list(corpus.words()) == WORDS * 10_000


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("19980101-01-001-001/m  [中央/n  电台/n]nt  好/a", "中央/n 电台/n 好/a"),
        ("[中央/n 电台/n]/nt [[北京/ns 市/n]ns 政府/n]nt", "中央/n 电台/n 北京/ns 市/n 政府/n"),
        ("[甲/n [/w 乙/n ]/w 丙/n]nt", "甲/n [/w 乙/n ]/w 丙/n"),
        ("1/2/m //w km/h/q http://a.example/x/nx", None),
        ("[/w 注/n ]/w [sic]/FW [and/or]/CC a[1]/NN ,/, ``/``", None),
    ],
)
def test_line_ids_compounds_slashes_and_brackets(read, line, expected):
    corpus = read(line)
    assert list(corpus) == [pairs(expected or line)]
    assert list(corpus.words()) == [[word for word, _ in pairs(expected or line)]]


@pytest.mark.parametrize(
    "text",
    [
        "加 1/2 杯 水\n时速 60 km/h",
        "我 爱 北京",
        "我 爱 北京\n他 爱 上海\n" * 30,
        "the dog barks\nit runs",
        "1 号 线\n2 号 线 到 了\n好 的",
    ],
)
def test_plain_words_are_not_mistaken_for_tags(read, text):
    assert list(read(text)) == [line.split() for line in text.splitlines()]


def test_columns_can_be_chosen(read):
    assert list(read(CHUNKS)) == [pairs("He/B-NP paid/B-VP"), pairs("#/B-NP 5/I-NP")]
    assert list(read(CHUNKS, columns=(0, 1))) == [pairs("He/PRP paid/VBD"), pairs("#/# 5/CD")]
    with_tuples = read(CHUNKS, columns=(0, 1, -1))
    assert next(iter(with_tuples)) == [(("He", "PRP"), "B-NP"), (("paid", "VBD"), "B-VP")]
    assert list(with_tuples.words()) == [["He", "paid"], ["#", "5"]]


@pytest.mark.parametrize("separator", [" ", "\t"])
def test_a_hash_is_a_comment_or_a_token(read, separator):
    rows = "#|SYM\n#tag|X\nok|INTJ\n#|SYM\n".replace("|", separator)
    assert list(read(f"# newdoc\n# id = 1\n{rows}")) == [pairs("#/SYM #tag/X ok/INTJ #/SYM")]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("# Exported\nok\tINTJ\ngo\tVERB\n", "ok/INTJ go/VERB"),
        ("# 2021-04-09\nok INTJ\ngo VERB\n", "ok/INTJ go/VERB"),
        ("#fun hashtag\nok intj\ngo verb\n", "#fun/hashtag ok/intj go/verb"),
    ],
)
def test_a_first_line_with_a_hash_may_have_as_many_fields_as_a_row(read, content, expected):
    assert list(read(content, format="columns")) == [pairs(expected)]


@pytest.mark.parametrize("row", ["\u3000 O", "\u3000\tO", " \tO", "  O"])
def test_a_token_may_be_whitespace(read, row):
    assert next(iter(read(f"甲 B-X\n{row}\n乙 O\n丙 O\n")))[1] == (row[0], "O")


def test_a_header_is_skipped(read):
    assert list(read("Word\tPOS\n" + SAMPLES["columns"][0].replace(" ", "\t"))) == TAGGED


def test_conllu_skips_ranges_and_empty_nodes(read):
    assert list(read(CONLLU)) == [pairs("I/PRON do/AUX n't/PART"), [("10 000", "NUM")]]
    assert next(iter(read(CONLLU, columns=("form", "xpos")))) == pairs("I/PRP do/VBP n't/RB")
    assert list(read(CONLLU.replace("\n\n", "\n"))) == list(read(CONLLU))


def test_numbered_columns_skip_the_number(read):
    corpus = read("# text = 在北京\n1\t在\tO\t-\t-\n2\t北京\tB-LOC\t-\t-\n")
    assert list(corpus) == [pairs("在/O 北京/B-LOC")]


@pytest.mark.parametrize("tags", ["S B M E", "s b m e", "B B I I", "S B B2 E", "S-p B-n M-n E-n"])
@pytest.mark.parametrize("row", ["{} {}\n", "{}/{} "])
def test_position_tags_spell_words(read, tags, row):
    corpus = read("".join(map(row.format, "在天安门", tags.split())))
    assert list(corpus.words()) == [["在", "天安门"]]


def test_entities_of_characters_have_no_words(read):
    with pytest.raises(hmmc.InputError, match="no words"):
        read("在 O\n北 B-LOC\n京 I-LOC\n").words()


@pytest.mark.parametrize(
    ("text", "tags"),
    [
        ("马/nr 列/nr 在/o 北京/ns 今天/TIME", "B-PER B-PER O B-LOC I-LOC B-TIME I-TIME"),
        ("张/nr 三/nr 李/nr 四/nr 说/v", "B-PER I-PER B-PER I-PER O"),
        ("[京/ns 台/n]nt [京/ns 剧/n]nz", "B-ORG I-ORG B-LOC O"),
    ],
)
def test_entities_come_from_word_tags(read, text, tags):
    corpus = read(text, "entities")
    (sentence,), (words,) = corpus, corpus.words()
    assert sentence == list(zip("".join(words), tags.split(), strict=True))


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (" \n\n", {}, "is empty"),
        ("the dog\na cat\n", {}, "--format columns"),
        ("我 代词\n爱 动词\n\n你 代词\n", {}, "--format columns"),
        ("PRON\t我\nVERB\t爱\n", {}, "--format columns"),
        ("My corpus\nword tag\na DT\nb NN\nc NN\n", {}, "line 2: a header must come first"),
        ("a DT OK\nb NN OK\n", {}, "--columns 0,1"),
        ("and/or 甲 乙/n 丙 丁", {}, "--format word/tag"),
        ("今天天气很好。\n我们去公园。\n", {}, "unsegmented"),
        ("a/n b/n\nc/n d/n\ne/n f g/n\n", {}, "line 3: 'f' is not word/tag"),
        ("a/n b/n c/ d/n", {}, "line 1: 'c/'"),
        ("a/n b/n /n d/n", {}, "line 1: '/n'"),
        ("a/n b/n c d/n/x", {}, "line 1: 'c'"),
        ("a N\nb V\n\nc\nd N\n", {}, "line 4: expected 2 columns"),
        ("1\ta\ta\tN\n2\tb\tb\tV\n", {}, "--columns"),
        (CHUNKS, {"columns": (0, 3)}, "no column 3; its columns are 0 to 2"),
        (CHUNKS, {"columns": (1,)}, "token's columns and then the tag's"),
        (CHUNKS, {"format": "conllu"}, "not CoNLL-U"),
        (CONLLU, {"columns": ("form", "pos")}, "no column 'pos'.* upos"),
        ("a/n b/v", {"columns": (0, 1)}, "has no columns"),
        ("a/DT b/NN", {"format": "entities"}, "marks names neither"),
        ("a/O b/B-X", {"format": "entities"}, "--format word/tag"),
        ("New York\tB-LOC\nis\tO\n\nbig city\t\nx\tO\n", {}, "line 4: expected 2 columns"),
        ("a\tDT\tO\nb\tNN\tB-X\nNew York\tNNP\nc\tNN\tO\n", {}, "line 3: expected 3 columns"),
        (CONLLU, {"columns": ("form", "feats")}, "no tags in column 5"),
        ("He/0 Paris/1 x/0", {}, "--format word/tag"),
        ("The_DT dog_NN runs_VBZ", {}, "looks like word_tag"),
        ("a b", {"format": "csv"}, "format must be one of"),
        ("a b c".encode("utf-16-le"), {}, "--encoding utf-16-le"),
    ],
)
def test_bad_or_ambiguous_input_names_the_cause(read, content, options, message):
    with pytest.raises(hmmc.InputError, match=message):
        list(read(content, **options))


PIECES = [*"\n\n  \t/[]#_=1²中BEOn", "2-3", "-DOCSTART-", "B-X", "word", "tag", "/n]nt", CONLLU]


@given(st.lists(st.sampled_from(PIECES)), st.sampled_from([None, *FORMATS]))
def test_any_text_gives_sentences_or_an_input_error(tmp_path_factory, pieces, format):
    path = tmp_path_factory.getbasetemp() / "any.txt"
    path.write_text("".join(pieces), encoding="utf-8")
    with suppress(hmmc.InputError):
        corpus = hmmc.read_corpus(path, format)
        assert all(sentence and all(sentence) for sentence in chain(corpus, corpus.words()))


@pytest.mark.skipif(not os.path.isdir("/dev/fd"), reason="no path names a pipe here")
def test_a_pipe_can_be_read_twice():
    reader, writer = os.pipe()
    os.write(writer, SAMPLES["words"][0].encode())
    os.close(writer)
    corpus = hmmc.read_corpus(f"/dev/fd/{reader}")
    os.close(reader)
    assert list(corpus) == list(corpus) == WORDS


def test_reading_imports_nothing_slow(read):
    path = read(SAMPLES["word/tag"][0]).path
    program = f"import hmmc, sys; list(hmmc.read_corpus({path!r})); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"numpy", "gzip", "tqdm", "dataclasses"} & set(modules)


@pytest.mark.parametrize(
    ("name", "n_sentences", "n_tokens"),
    [
        ("peoples-daily/199801.txt", 19_484, 1_121_447),
        ("sighan2005/pku_test_gold.utf8", 1_944, 104_372),
        ("conll2000/test.txt", 2_012, 47_377),
        ("ud-english-ewt/en_ewt-ud-test.conllu", 2_077, 25_094),
        ("ud-chinese/zh_gsdsimp-ud-test.iob2", 500, 12_012),
        ("resume-ner/test.char.bmes", 477, 15_100),
        ("weibo-treebank/test.conll", 92, 1_860),
    ],
)
def test_public_corpora_have_their_known_sizes(data, name, n_sentences, n_tokens):
    corpus = hmmc.read_corpus(data / name, encoding="gbk" if "daily" in name else "utf-8")
    lengths = [len(sentence) for sentence in corpus]
    assert (len(lengths), sum(lengths)) == (n_sentences, n_tokens)


def test_msra_entities_match_the_same_test_in_columns(data):
    from_words = chain(*hmmc.read_corpus(data / "msra-ner/test_with_label.txt", "entities"))
    from_columns = chain(*hmmc.read_corpus(data / "msra-ner/msra_test_bio.txt"))
    # The two editions label 33 of their 172,601 characters differently.
    assert sum(one != other for one, other in zip(from_words, from_columns, strict=True)) == 33
