"""The limits in docs/limits.md, hostile text, leaks and a lack of memory."""

import gc
import subprocess
import sys
import tracemalloc
from contextlib import suppress
from itertools import pairwise

import numpy as np
import pytest
from tiny_models import RECIPES, SERIES, TAGGED, TEXT, TOKENS, WORDS, answer

import hmmc
from hmmc import hmm

HOSTILE = ["龘", "1", "@", "a@", "a.", "http://", "www.(", "1,", "\u0301", "\u200d😀", "🇨"]


def tagger_of(n_tags, prefix, method="hmm", **options):
    return hmmc.Tagger.train([[("a", f"{prefix}{n}") for n in range(n_tags)]], method, **options)


@pytest.mark.parametrize(
    ("call", "limit"),
    [
        (lambda: hmmc.Segmenter.train(WORDS).add_word("长" * 256), "255"),
        (lambda: hmmc.Segmenter.train([[chr(0x20000 + n) for n in range(140_000)]]), "131,072"),
        (lambda: hmmc.Segmenter.train(WORDS, smoothing="add-2000000"), "1e6"),
        (lambda: hmmc.Segmenter.train(WORDS).update(WORDS, weight=1e300), "1e6"),
        (lambda: hmmc.Tagger.train(TAGGED).adapt([TOKENS], weight=1e-300), "1e-6"),
        (lambda: tagger_of(2048, "T"), "2,048 distinct"),
        (lambda: tagger_of(512, "B-T"), "2,047"),
        (lambda: hmmc.Tagger.train([[(("a",) * 17, "T")]]), "16"),
        (lambda: tagger_of(100, "T", order=1).probabilities(["a"] * 14_000), "too long"),
        (lambda: hmm.PoissonHMM(65, order=2).fit(SERIES), "64"),
        (lambda: hmm.CategoricalHMM(2).fit([[2**24]]), "16777215"),
    ],
)
def test_input_past_a_limit_is_refused(call, limit):
    with pytest.raises(hmmc.InputError, match=limit):
        call()


@pytest.mark.parametrize("method", ["textbook", "hmm", "crf"])
@pytest.mark.parametrize(("kind", "corpus"), [(hmmc.Segmenter, WORDS), (hmmc.Tagger, TAGGED)])
def test_the_furthest_weights_give_sound_probabilities(kind, corpus, method):
    weighted = hmmc.WeightedCorpus([(corpus[:6], 1e6), (corpus[6:], 1e-6)])
    with np.errstate(divide="raise", over="raise", invalid="raise"):
        _, probabilities = answer(kind.train(weighted, method))
    assert all(0 < probability <= 1 for probability in probabilities)


@pytest.mark.parametrize("unit", HOSTILE)
def test_a_long_hostile_line_is_answered(unit):
    """Work that grew with the square of the length would not end."""
    segmenter, tagger = hmmc.Segmenter.train(WORDS), RECIPES["tagger-crf"]()
    segmenter.add_word(unit * 3)
    segmenter.add_pattern("..")
    text = unit * (300_000 // len(unit))
    assert "".join(word for word, _ in tagger.tag_text(text, segmenter)) == text


def test_a_long_line_of_brackets_is_read(tmp_path):
    (tmp_path / "corpus").write_text("[//w " * 200_000 + "]/w", encoding="utf-8")
    (sentence,) = hmmc.read_corpus(tmp_path / "corpus")
    assert sentence == [("[/", "w")] * 200_000 + [("]", "w")]


def test_numpy_strings_are_strings():
    segmenter, (word, separator) = hmmc.Segmenter.train(WORDS), np.array(["们研", "/"])
    segmenter.add_word(word)
    assert segmenter.cut_joined(np.str_("我们研究"), separator) == "我/们研/究"


def test_a_tagger_refuses_what_is_no_segmenter():
    tagger = RECIPES["tagger-crf"]()
    for call in tagger.tag_text, tagger.entities:
        with pytest.raises(hmmc.InputTypeError, match="must be a Segmenter, not a str"):
            call(TEXT, "words.hmmc")


def test_calls_leak_nothing_whether_or_not_they_fail():
    segmenter, tagger = RECIPES["segmenter-hmm"](), RECIPES["tagger-crf"]()
    model = RECIPES["gaussian"]()
    calls = [
        lambda: segmenter.cut(TEXT * 100),
        lambda: segmenter.cut_batch([TEXT + "!", None]),
        lambda: segmenter.spans_batch([TEXT + "!"]),
        lambda: tagger.tag_text(TEXT, segmenter),
        lambda: tagger.tag([*TOKENS, 3]),
        lambda: tagger.tag_batch([[*TOKENS], [None]]),
        lambda: model.decode(SERIES + 1),
        lambda: model.score(SERIES + np.inf),
        lambda: model.predict_proba(SERIES + 1, [3]),
    ]

    def memory_after(n_rounds):
        for call in calls * n_rounds:
            with suppress(hmmc.Error):
                call()
        gc.collect()
        # Python keeps the names of thousands of recent attribute look-ups.
        (getattr(sys, "_clear_internal_caches", None) or sys._clear_type_cache)()
        return tracemalloc.get_traced_memory()[0]

    tracemalloc.start()
    try:
        # Caches fill for a while, but a leak would show in every stretch.
        sizes = map(memory_after, [200] * 10)
        assert any(after - before < 200 * 12 for before, after in pairwise(sizes))
    finally:
        tracemalloc.stop()


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limit on address space")
def test_a_text_model_survives_running_out_of_memory():
    code = """
import resource, hmmc
segmenter, tagger = hmmc.Segmenter.train([["a", "b"]]), hmmc.Tagger.train([[("a", "T")]])
text, tokens = "a" * 50_000_000, ("a",) * 20_000_000
calls = [(segmenter.cut, text), (segmenter.cut_batch, [text]), (tagger.tag_batch, [tokens])]
segmenter.cut_batch([])  # loads OpenMP
in_use = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (in_use + 150_000_000, -1))
for call, argument in calls:
    try:
        call(argument)
    except MemoryError:
        print(*segmenter.cut("a"), *tagger.tag(["a"]))
"""
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (result.stdout, result.stderr) == ("a T\n" * 3, "")
