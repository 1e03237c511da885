import pickle
import random
import subprocess
import sys

import numpy as np
import pytest
from tagger_samples import KINDS, named, parts_of_speech, untagged

import hmmc
from hmmc import InputError, ModelFileError, Tagger, WeightedCorpus
from hmmc.text.schemes import Scheme

SENTENCES = untagged(parts_of_speech(30, 9))


def content(tagger):
    return tagger._file.settings, {key: bytes(tagger._file.array(key)) for key in tagger._file}


@pytest.mark.parametrize(("method", "order"), KINDS)
def test_a_saved_or_pickled_tagger_answers_as_before(method, order, tmp_path):
    tagger = Tagger.train(parts_of_speech(), method, order)
    tagger.save(tmp_path / "model")
    for copy in hmmc.load(tmp_path / "model"), pickle.loads(pickle.dumps(tagger)):
        assert copy.tag_batch(SENTENCES) == tagger.tag_batch(SENTENCES)
        assert copy.nbest(SENTENCES[0], 3) == tagger.nbest(SENTENCES[0], 3)


def test_tagging_needs_no_numpy(tmp_path):
    Tagger.train(named(Scheme("BIO"))).save(tmp_path / "model")
    script = """import sys, hmmc
tagger = hmmc.load(sys.argv[1])
tagger.tag(["in", "York"], {1: "B-PER"}), tagger.tag_batch([["Ann"]]), tagger.entities("in Paris")
assert not {"numpy", "tqdm"} & sys.modules.keys()"""
    subprocess.run([sys.executable, "-c", script, tmp_path / "model"], check=True)


@pytest.mark.parametrize(("method", "order"), KINDS[:-1])
@pytest.mark.parametrize(
    "corpus", [parts_of_speech(), named(Scheme("IOB1"))], ids=["words", "spans"]
)
def test_update_and_merge_equal_training_on_both(method, order, corpus):
    first, second, both = (
        Tagger.train(part, method, order) for part in (corpus[:2], corpus[2:], corpus)
    )
    assert content(first.update(corpus[2:])) == content(second.merge(first)) == content(both)


def test_a_weight_is_a_repetition():
    first, second = parts_of_speech(20), parts_of_speech(5, 1)
    weighted = Tagger.train(WeightedCorpus([(first, 1), (second, 3)]))
    assert content(weighted) == content(Tagger.train(first + second * 3))


def test_adapt_learns_a_word_from_its_contexts():
    tagger = Tagger.train(parts_of_speech())
    adapted = tagger.adapt([["the", "red", "zorb", "barked"], []] * 50)
    assert adapted.knows("zorb")
    before, after = (model.probabilities(["zorb"])[0]["NOUN"] for model in (tagger, adapted))
    assert after > max(before, 0.9)


def test_adapt_leaves_new_words_to_their_spelling_in_the_textbook_model():
    adapted = Tagger.train(parts_of_speech(), "textbook").adapt([["the", "dog", "zorbed"]])
    assert not adapted.knows("zorbed")


def test_the_scale_of_a_crfs_weights_changes_nothing():
    light = Tagger.train(WeightedCorpus([(parts_of_speech(30), 0.01)]), "crf")
    assert content(light) == content(Tagger.train(parts_of_speech(30), "crf"))


@pytest.mark.parametrize("method", ["hmm", "crf"])
def test_resampling_favours_a_rare_tag(method):
    corpus = parts_of_speech(300) + [[("the", "DET"), ("light", "RARE"), ("barked", "VERB")]] * 2
    plain, resampled = (Tagger.train(corpus, method, resample=flag) for flag in (False, True))
    tokens = untagged(corpus)[-1]
    before, after = (model.probabilities(tokens)[1]["RARE"] for model in (plain, resampled))
    assert after / (1 - after) > 1.5 * before / (1 - before)


@pytest.mark.parametrize("method", ["textbook", "hmm", "crf"])
def test_compress_fits_the_budget_and_keeps_what_is_common(method, tmp_path):
    draw = random.Random(0)
    rare = [
        [("the", "DET"), ("".join(draw.choices("abcdefg", k=6)), draw.choice(["NOUN", "ADJ"]))]
        for _ in range(400)
    ]
    tagger = Tagger.train(parts_of_speech(400) + rare, method)
    small = tagger.compress(max_bytes=9000)
    small.save(tmp_path / "model")
    assert (tmp_path / "model").stat().st_size <= 9000 < tagger.inspect().n_bytes / 2
    assert hmmc.load(tmp_path / "model").evaluate(parts_of_speech(50, 1)).accuracy > 0.9
    with pytest.raises(InputError, match="needs at least"):
        tagger.compress(max_bytes=100)


@pytest.mark.parametrize(("method", "order"), KINDS)
def test_inspect_shows_the_surest_tokens(method, order):
    inspection = Tagger.train(parts_of_speech(), method, order).inspect(100)
    assert inspection.tags == ["ADJ", "DET", "NOUN", "VERB"]
    favoured = {entry.source: entry.favours for entry in inspection.strongest}
    assert (favoured["the"], favoured["barked"]) == ("DET", "VERB")


@pytest.mark.parametrize("method", ["hmm", "crf"])
def test_arrays_of_nonsense_give_an_answer_or_an_error(method):
    lexicon = ["New York", "Ann"] if method == "crf" else None
    file = Tagger.train(named(Scheme("BIO"), 30), method, lexicon=lexicon)._file
    generator, n_refused = np.random.default_rng(0), 0
    for key in [key for key in file if not key.startswith("counts.")] * 8:
        array = np.array(file.array(key))
        places = generator.integers(array.nbytes, size=generator.integers(1, 30))
        array.view(np.uint8)[places] = generator.integers(256, size=len(places))
        array = array[: len(array) - generator.integers(2)]
        try:
            assert len(Tagger(file.replace({}, {key: array})).tag(["in", "New", "York", "?"])) == 4
        except ModelFileError:
            n_refused += 1
    assert n_refused


@pytest.mark.parametrize(
    "settings",
    [
        {"templates": ["word[3] tag[0]"]},
        {"templates": ["field1[0] tag[0]"]},
        {"templates": ["tag[0]"] * 200},
        {"templates": ["tag[1]"]},
        {"states": ["", "SX"]},
        {"n_fields": -1},
        {"longest_phrase": 10**6},
        {"pruning": [7, -1, 64]},
        {"scheme": ["XYZ", "-", False]},
    ],
    ids=lambda settings: str(settings)[:40],
)
def test_impossible_settings_are_refused(settings):
    file = Tagger.train(parts_of_speech(10))._file
    with pytest.raises(ModelFileError, match="damaged"):
        Tagger(file.replace(settings, {}))
