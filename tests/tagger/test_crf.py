import random

import pytest
from tagger_samples import named, parts_of_speech, untagged

from hmmc import InputError, InputTypeError, Tagger, WeightedCorpus
from hmmc.text.schemes import Scheme


def crf(sentences, **options):
    return Tagger.train(sentences, method="crf", **options)


def as_dicts(sentences):
    return [[({"word": w, "end": {"two": w[-2:]}}, tag) for w, tag in s] for s in sentences]


def test_a_seed_repeats_training_and_another_changes_it():
    first, again, other = (crf(parts_of_speech(40), seed=seed)._file for seed in (1, 1, 2))
    assert first.array("entries") == again.array("entries") != other.array("entries")


def test_it_sees_the_next_word():
    tagger = crf([[("x", "A"), ("a", "N")], [("x", "B"), ("b", "N")]] * 20)
    assert tagger.tag_batch([["x", "a"], ["x", "b"]]) == [["A", "N"], ["B", "N"]]


def test_held_out_sentences_may_have_new_tags():
    tagger = crf(parts_of_speech(), held_out=[*parts_of_speech(20, 1), [("oh", "INTJ")]], epochs=50)
    assert "INTJ" not in tagger.tags
    assert tagger.evaluate(parts_of_speech(50, 2)).accuracy > 0.97


def test_dicts_of_features():
    tagger = crf(as_dicts(parts_of_speech()))
    assert tagger.n_fields == 0
    assert tagger.evaluate(as_dicts(parts_of_speech(50, 1))).accuracy > 0.97
    assert tagger.tag([{"word": "the"}, {}, {"end:two": "ed"}]) == ["DET", "NOUN", "VERB"]


def test_a_number_weighs_its_feature():
    values = [n / 10 for n in range(-20, 21) if n]
    tagger = crf([[({"x": x}, "UP" if x > 0 else "DOWN")] for x in values])
    assert tagger.tag_batch([[{"x": 0.7}], [{"x": -0.7}]]) == [["UP"], ["DOWN"]]
    weak, strong = (tagger.probabilities([{"x": x}])[0]["UP"] for x in (0.1, True))
    assert 0.5 < weak < strong


@pytest.mark.parametrize(
    ("value", "error"), [(float("nan"), InputError), (None, InputTypeError), ([1], InputTypeError)]
)
def test_a_bad_feature_is_named(value, error):
    with pytest.raises(error, match="sentence 1, token 1: the feature 'x'"):
        crf([[({"x": value}, "A")]])


def test_a_lexicon_tags_words_that_training_did_not_see(tmp_path):
    draw = random.Random(0)
    words = ["".join(draw.choices("abcdefgh", k=7)) for _ in range(300)]
    pairs = [(word, draw.choice(["n", "v"])) for word in words]
    (tmp_path / "words.txt").write_text("".join(f"{word} 9 {tag}\n" for word, tag in pairs))
    tagger = crf([[pair] for pair in pairs[:200]], lexicon=tmp_path / "words.txt")
    assert tagger.evaluate([[pair] for pair in pairs[200:]]).accuracy > 0.95


@pytest.mark.parametrize("padding", [0, 59, 60, 61, 62, 63])
def test_listed_phrases_are_found_anywhere_in_a_sentence(padding):
    draw = random.Random(0)

    def text(length):
        return "".join(chr(0x4E10 + draw.randrange(60)) for _ in range(length))

    names = [text(draw.choice([3, 4])) for _ in range(220)]
    sentences = []
    for name in names[:200]:
        before, line = draw.randrange(4), text(8)
        line = line[:before] + name + line[before:]
        tags = Scheme("BIO").tags([("PER", before, before + len(name))], len(line))
        sentences.append(list(zip(line, tags, strict=True)))
    tagger = crf(sentences, lexicon=names)
    for name in names[200:]:
        found = tagger.entities(text(padding + 1) + name + text(3))
        assert (name, "PER", padding + 1, padding + 1 + len(name)) in found


@pytest.mark.parametrize("n_copies", [1, 3])
def test_the_list_of_training_names_does_not_hide_new_ones(n_copies):
    draw = random.Random(0)

    def sentence(before, name):
        tags = Scheme("BIO").tags([("PER", 1, 1 + len(name))] * (before == "叫"), len(name) + 2)
        return list(zip(f"{before}{name}。", tags, strict=True))

    words = ["".join(draw.choices("甲乙丙丁戊己庚辛", k=5)) for _ in range(400)]
    corpus = [sentence(draw.choice("叫有"), word) for word in words[:300]]
    tagger = crf(corpus * n_copies)
    assert tagger.evaluate([sentence("叫", word) for word in words[300:]]).f1 > 0.95


def test_ill_formed_tags_are_learnt_as_the_spans_that_they_mean():
    slips = [[("in", "O"), ("Rome", "I-LOC")]] * 3
    assert crf(named(Scheme("BIO")) + slips).tag(["in", "Rome"]) == ["O", "B-LOC"]
    slips = [[("in", "O"), ("Rome", "B-LOC")]] * 3
    assert crf(named(Scheme("IOB1")) + slips).tag(["in", "Rome"]) == ["O", "I-LOC"]


def test_weights_decide_between_corpora():
    first, second = [[("x", "A")]] * 10, [[("x", "B")]] * 10
    assert crf(WeightedCorpus([(first, 5), (second, 1)])).tag(["x"]) == ["A"]
    assert crf(WeightedCorpus([(first, 1), (second, 5)])).tag(["x"]) == ["B"]


@pytest.mark.parametrize("form", [list, as_dicts])
def test_update_learns_a_new_word_and_tag_and_keeps_the_rest(form):
    tagger, gold = crf(form(parts_of_speech())), form(parts_of_speech(50, 1))
    more = form([[("wow", "INTJ"), ("the", "DET"), ("zorbed", "NOUN"), ("barked", "VERB")]])
    updated = tagger.update(more)
    assert updated.evaluate(more).accuracy == 1
    assert updated.tag_batch(untagged(gold)) == tagger.tag_batch(untagged(gold))
    assert "INTJ" not in tagger.tags
    assert form is as_dicts or (updated.knows("wow") and updated.knows("dog"))


def test_a_compressed_model_can_be_updated_and_compressed_again():
    tagger, gold = crf(parts_of_speech()), parts_of_speech(50, 1)
    budget = tagger.inspect().n_bytes // 2
    more = [[("wow", "INTJ"), ("the", "DET"), ("zorbed", "NOUN"), ("barked", "VERB")]]
    updated = tagger.compress(budget).update(more)
    assert updated.evaluate(more).accuracy == 1
    assert updated.evaluate(gold).accuracy > 0.97
    assert updated.compress(budget).evaluate(gold).accuracy > 0.97


def test_update_learns_a_new_kind_of_entity_from_another_scheme():
    more = [[("we", "O"), ("met", "O"), ("Acme", "B-ORG"), ("Inc", "E-ORG"), ("today", "O")]]
    updated = crf(named(Scheme("BIO"))).update(more)
    assert updated.tag(untagged(more)[0]) == ["O", "O", "B-ORG", "I-ORG", "O"]
    assert updated.evaluate(named(Scheme("BIO"), 50, 1)).f1 > 0.9


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: crf([]), "empty corpus"),
        (lambda: crf(parts_of_speech(5), held_out=[]), "empty held_out"),
        (lambda: crf(parts_of_speech(5), order=2), "order 1"),
        (lambda: crf(parts_of_speech(5), lexicon=[]), "no words"),
        (lambda: crf(as_dicts(parts_of_speech(5)), lexicon=["a"]), "no use with dicts"),
        (lambda: crf(parts_of_speech(5)).update([[(("a", "b"), "X")]]), "one form"),
        (lambda: crf(parts_of_speech(5)).perplexity([["a"]]), "no perplexity"),
        (lambda: Tagger.train(as_dicts(parts_of_speech(5))), "only method='crf'"),
        (lambda: Tagger.train(parts_of_speech(5), lexicon=["a"]), "no use for lexicon"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(InputError, match=message):
        call()
