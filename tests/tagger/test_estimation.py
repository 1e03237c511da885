import random
from itertools import product

import numpy as np
import pytest
from tagger_samples import all_paths, named, parts_of_speech, untagged

from hmmc import InputError, InputTypeError, Tagger, WeightedCorpus
from hmmc.text.schemes import Scheme
from hmmc.text.tagger.explaining import Explainer
from hmmc.text.tagger.opening import unknown_token

ROUNDING = 0.01  # each of a step's scores is stored to 1/512 of a nat
PAPER = [[("a", "X"), ("b", "Y")], [("a", "X"), ("a", "Y"), ("c", "Y")]]
RARE = [[("Oddity", "NOUN"), ("whirred", "VERB")], [("12", "ADJ"), ("gnus", "NOUN")]]
CORPORA = {
    "words": parts_of_speech(30) + RARE,
    "spans": named(Scheme("IOB1"), 12),
    "tuples": [[((word, tag[0]), tag) for word, tag in s] for s in parts_of_speech(15) * 9],
    "fractions": WeightedCorpus([(parts_of_speech(9), 0.3), (RARE, 2.5)]),
}


def joint(tagger, tokens):
    return {" ".join(tags): np.exp(score) for score, tags in all_paths(tagger, tokens)}


def test_the_textbook_model_is_counts_on_paper():
    # Add 1 to the counts of three moves (X, Y, end) and of four tokens (a, b, c, unknown).
    start = {"X": 3 / 5, "Y": 1 / 5}
    move = {"XX": 1 / 5, "XY": 3 / 5, "X": 1 / 5, "YX": 1 / 6, "YY": 2 / 6, "Y": 3 / 6}
    emit = {"Xa": 3 / 6, "Xb": 1 / 6, "Xc": 1 / 6, "Ya": 2 / 7, "Yb": 2 / 7, "Yc": 2 / 7}
    tagger = Tagger.train(PAPER, "textbook", smoothing="add-1")
    for first, second in product("abc", repeat=2):
        expected = {
            f"{s} {t}": start[s] * emit[s + first] * move[s + t] * emit[t + second] * move[t]
            for s, t in product("XY", repeat=2)
        }
        assert joint(tagger, [first, second]) == pytest.approx(expected, rel=ROUNDING)
    of_unknown = 3 / 5 * 1 / 6 * 1 / 5 + 1 / 5 * 1 / 7 * 3 / 6
    assert tagger.perplexity([["zebra"]]) == pytest.approx(of_unknown**-0.5, rel=ROUNDING)


@pytest.mark.parametrize("corpus", CORPORA)
@pytest.mark.parametrize("smoothing", ["kneser-ney", "good-turing", "add-k"])
@pytest.mark.parametrize(("method", "order"), list(product(["textbook", "hmm"], [1, 2])))
def test_whatever_can_come_next_sums_to_one(corpus, smoothing, method, order):
    tagger = Tagger.train(CORPORA[corpus], method, order, smoothing)
    vocabulary = sorted({token for sentence in CORPORA[corpus] for token, _ in sentence})
    vocabulary.append(unknown_token(tagger.n_fields))
    states = range(1, len(tagger._state_tags))
    names = tagger._file.settings["states"]
    draw = random.Random(0)

    def last_step(tokens, path, step):
        explainer = Explainer(tagger._file, tagger._tables, tagger._lattices, tokens)
        return np.exp(sum(explainer.terms(path, range(step, step + 1)).values()))

    for n_before in (0, 1, 2, 2):
        tokens = draw.choices(vocabulary, k=n_before)
        path = draw.choices([state for state in states if names[state][1] != "B"], k=n_before)
        total = last_step(tokens, path, n_before) + sum(
            last_step([*tokens, token], [*path, state], n_before)
            for token, state in product(vocabulary, states)
        )
        assert total == pytest.approx(1, abs=ROUNDING)


def test_perplexity_sums_over_all_paths():
    tagger, sentences = Tagger.train(parts_of_speech()), [["the", "light"], ["can", "can", "walk"]]
    log_prob = sum(np.log(sum(joint(tagger, tokens).values())) for tokens in sentences)
    assert tagger.perplexity(sentences) == pytest.approx(np.exp(-log_prob / 7), rel=1e-6)


@pytest.mark.parametrize("method", ["textbook", "hmm", "crf"])
def test_unknown_words_are_judged_by_affixes_and_shape_in_any_script(method):
    known = {
        "VERB": "читать писать играть гулять работать",
        "NAME": "Иван Ольга Борис Анна Пётр",
        "NUM": "12 7 1999 ４５ 300",
        "PLACE": "北京市 上海市 天津市 南京市 西安市",
    }
    corpus = [[(word, tag)] for tag, words in known.items() for word in words.split()]
    tagger = Tagger.train(corpus, method)
    assert tagger.tag_batch([["думать"], ["Мария"], ["٨٦"], ["成都市"]]) == [[tag] for tag in known]


def test_the_previous_token_and_the_second_previous_tag_count():
    corpus = [[("a", "P"), ("x", "A")], [("b", "P"), ("x", "B")]] * 9 + [[("a", "P")]]
    assert Tagger.train(corpus).tag_batch(untagged(corpus[:2])) == [["P", "A"], ["P", "B"]]
    corpus = [[("a", "A"), ("m", "M"), ("x", "A")], [("b", "B"), ("m", "M"), ("x", "B")]] * 9
    tagger = Tagger.train(corpus, "textbook", order=2)
    assert tagger.tag_batch(untagged(corpus[:2])) == [list("AMA"), list("BMB")]


@pytest.mark.parametrize("method", ["hmm", "crf"])
def test_the_fields_of_a_tuple_speak_for_an_unknown_word(method):
    tagger = Tagger.train(CORPORA["tuples"], method)
    assert tagger.tag([("zz", "D"), ["zz", "N"], ("zz", "V")]) == ["DET", "NOUN", "VERB"]
    with pytest.raises(InputTypeError, match="a tuple of 2 str"):
        tagger.tag(["the"])


def test_full_width_and_half_width_forms_are_one_token():
    wide = Tagger.train([[("Ａ１", "X"), ("b", "Y")], [("A1", "X")]])
    assert wide.knows("A1")
    assert wide.probabilities(["Ａ１", "ｂ"]) == wide.probabilities(["A1", "b"])


@pytest.mark.parametrize("method", ["textbook", "hmm", "crf"])
def test_odd_tokens_and_tiny_corpora(method):
    odd = ["", " ", "\0", "\ud800", "😀", "x" * 10_000]
    assert Tagger.train([[], [("", "X")]], method).tag(odd) == ["X"] * len(odd)
    corpus = [[(token, f"T{n}")] for n, token in enumerate(odd)] * 5
    assert Tagger.train(iter(corpus), method).evaluate(corpus).accuracy == 1


def test_five_hundred_tags():
    draw = random.Random(0)
    corpus = [
        [(f"w{n}", f"t{n % 500}") for n in draw.choices(range(2000), k=20)] for _ in range(1000)
    ]
    tagger = Tagger.train(corpus)
    assert len(tagger.tags) == 500
    assert tagger.evaluate(corpus[:50]).accuracy == 1
    assert len(tagger.tag(["never", "seen", "before"])) == 3


@pytest.mark.parametrize(
    ("corpus", "error", "message"),
    [
        ([], InputError, "empty corpus"),
        ("corpus.txt", InputTypeError, "read_corpus"),
        ([["中国", "人民"]], InputTypeError, r"token 1: expected a \(token, tag\) pair"),
        ([[("a", "X")], [("a", "X", "Y")]], InputTypeError, "sentence 2, token 1"),
        ([[("a", 1)]], InputTypeError, "a tag is a str"),
        ([[("a", "X"), (("a", "b"), "X")]], InputTypeError, "token 2: each token must be a str"),
        ([[("a", f"t{n}") for n in range(2100)]], InputError, "limit"),
    ],
)
def test_bad_corpora(corpus, error, message):
    with pytest.raises(error, match=message):
        Tagger.train(corpus)
