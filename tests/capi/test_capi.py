"""Compiles an outside Cython module against the installed package, and decodes through it."""

import copy
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from itertools import accumulate
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from segmenter_sample import SENTENCES, TEXTS

import hmmc
from hmmc import lattice
from hmmc.capi.lattice import Viterbi
from hmmc.capi.segmenter import Cutter

HERE = Path(__file__).resolve().parent
UTF8 = 0
SETUP = """
import sys
from Cython.Build import cythonize
from setuptools import Extension, setup

flags = {"win32": ["/openmp"], "darwin": ["-O0"]}.get(sys.platform, ["-O0", "-fopenmp"])
module = Extension("outside", ["outside.pyx"], extra_compile_args=flags, extra_link_args=flags[1:])
setup(ext_modules=cythonize(module), script_args=["build_ext", "--inplace"])
"""


@pytest.fixture(scope="module")
def outside(tmp_path_factory):
    """outside.pyx and the manual's example, compiled as one module."""
    folder = tmp_path_factory.mktemp("capi")
    manual = (HERE.parents[1] / "docs" / "c-api.md").read_text(encoding="utf-8")
    example = re.search(r"(?s)```cython\n(.*?)```", manual)[1]
    (folder / "outside.pyx").write_text((HERE / "outside.pyx").read_text() + example)
    environment = os.environ | {"PYTHONPATH": str(Path(hmmc.__file__).resolve().parents[1])}
    subprocess.run([sys.executable, "-c", SETUP], cwd=folder, env=environment, check=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        return import_module("outside")


@pytest.fixture(scope="module")
def trained():
    return hmmc.Segmenter.train(SENTENCES)


def ends_of(pieces):
    return list(accumulate(map(len, pieces)))


def test_the_manuals_example_segments_inside_prange(outside, trained):
    texts = [*TEXTS, ""] * 50
    encoded = [text.encode() for text in texts]
    counts = np.empty(len(texts), np.int64)
    offsets = np.array([0, *ends_of(encoded)], np.int64)
    outside.count_words(trained, b"".join(encoded), offsets, counts)
    assert counts.tolist() == [len(trained.cut(text)) for text in texts]


@given(st.text(st.sampled_from("".join(TEXTS) + " é😀𠮷") | st.characters(codec="utf-8")))
def test_every_encoding_gives_the_words_of_cut(outside, trained, text):
    cutter, words = Cutter(trained), trained.cut(text)
    assert outside.cut(cutter, text.encode(), UTF8) == ends_of(map(str.encode, words))
    for char_bytes, encoding in [(1, "latin-1"), (2, "utf-16-le"), (4, "utf-32-le")]:
        if ord(max(text, default="a")) < 256**char_bytes:
            assert outside.cut(cutter, text.encode(encoding), char_bytes) == ends_of(words)


def test_utf8_is_refused_exactly_where_python_refuses_it(outside, trained):
    cutter = Cutter(trained)
    for first in range(0x7F, 0x100):
        for second in b"\x7f\x80\x8f\x90\x9f\xa0\xbf\xc0":
            for rest in (b"", b"\x80", b"\xbf\xbf", b"\x80a", b"\x80\x80\x80"):
                text = bytes([first, second]) + rest
                is_valid = text.decode(errors="ignore").encode() == text
                assert (outside.cut(cutter, text, UTF8) != "BAD_INPUT") == is_valid


def test_a_cutter_refuses_what_it_cannot_cut(outside, trained):
    cutter = Cutter(trained)
    assert outside.cut(cutter, b"abc", 3) == "BAD_INPUT"
    assert outside.cut(cutter, (0x110000).to_bytes(4, "little"), 4) == "BAD_INPUT"
    assert outside.cut(cutter, b"abc", 1, shortfall=1) == "SCRATCH_TOO_SMALL"
    assert outside.cut(cutter, b"abc", UTF8, shortfall=1) == "SCRATCH_TOO_SMALL"
    with pytest.raises(hmmc.InputTypeError, match="needs a Segmenter"):
        Cutter("model.hmmc")
    patterned = copy.copy(trained)
    patterned.add_pattern("a+")
    with pytest.raises(hmmc.InputError, match="patterns"):
        Cutter(patterned)


def test_a_cutter_keeps_its_words_while_the_segmenter_changes(outside, trained):
    segmenter, text = copy.copy(trained), "".join(TEXTS) * 20
    segmenter.add_word("天去北")
    cutter, before = Cutter(segmenter), ends_of(map(str.encode, segmenter.cut(text)))
    with ThreadPoolExecutor(2) as pool:
        answers = pool.map(lambda _: outside.cut(cutter, text.encode(), UTF8), range(40))
        for start in range(200):
            segmenter.add_word(text[start : start + 4])
        assert outside.cut(Cutter(segmenter), text.encode(), UTF8) != before
        del segmenter
        assert list(answers) == [before] * 40


def decode(outside, viterbi, log_emit, lengths, max_steps=None, scratch_maker=None):
    offsets = np.array([0, *accumulate(lengths)], np.int64)
    path, scores = np.empty(len(log_emit), np.int64), np.empty(len(lengths))
    results = np.empty(len(lengths), np.intc)
    scratch = scratch_maker or viterbi, max_steps or max(lengths)
    outside.decode(viterbi, *scratch, log_emit, offsets, path, scores, results)
    return [outside.FAILURES.get(result, result) for result in results], scores, path


@pytest.mark.usefixtures("instruction_set")
@pytest.mark.parametrize(("n_states", "density"), [(1, 1), (4, 1), (13, 1), (70, 0.02)])
def test_viterbi_inside_prange_agrees_with_the_lattice(outside, n_states, density):
    random = np.random.default_rng(0)
    lengths = [5, 20_000, 0, 1, 8_200, *random.integers(1, 40, 50)]
    start, end = random.normal(size=(2, n_states))
    trans = random.normal(size=(n_states, n_states))
    trans[random.random(trans.shape) - np.eye(n_states) > density] = -np.inf
    log_emit = random.normal(size=(sum(lengths), n_states))
    results, scores, path = decode(outside, Viterbi(start, trans, end), log_emit, lengths)
    right_scores, right_path = lattice.viterbi(start, trans, log_emit, lengths, log_end=end)
    assert results == [0] * len(lengths)
    np.testing.assert_array_equal(scores, right_scores)
    np.testing.assert_array_equal(path, right_path)


def test_viterbi_reports_each_failure_and_goes_on(outside):
    start, trans = np.log([0.6, 0.4]), np.log([[0.7, 0.3], [0.4, 0.6]])
    weather = np.log([[0.1, 0.6], [0.4, 0.3], [0.5, 0.1]])
    log_emit = np.vstack([[[np.nan, 0], [-np.inf, -np.inf]], np.zeros((4, 2)), weather] * 2)
    viterbi = Viterbi(start, trans)
    results, scores, path = decode(outside, viterbi, log_emit, [1, 1, 4, 3] * 2, max_steps=3)
    assert results == ["BAD_INPUT", "NO_PATH", "SCRATCH_TOO_SMALL", 0] * 2
    assert (np.exp(scores[-1]), path[-3:].tolist()) == (pytest.approx(0.01344), [1, 0, 0])
    other = Viterbi(start, trans)
    assert decode(outside, viterbi, weather, [3], scratch_maker=other)[0] == ["BAD_INPUT"]
    with pytest.raises(hmmc.InputError, match="max_steps"):
        decode(outside, viterbi, weather, [3], max_steps=-1)
    with pytest.raises(hmmc.InputError, match="one"):
        Viterbi(start, [trans, trans])
