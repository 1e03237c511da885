"""What must hold of any model on any input. Hypothesis is seeded in conftest.py.

tests/hmm/test_fit.py has the one more: that EM never falls.
"""

import copy
import pickle

import hostile
import numpy as np
import pytest
from hmm_models import FAMILIES, log_scores, random_model
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from lattice_reference import path_score
from numpy.testing import assert_allclose
from tiny_models import RECIPES

import hmmc
from hmmc import lattice
from hmmc._native.kernels import cpu

draws = st.randoms(use_true_random=True).map(lambda random: random.randrange)
scores = st.floats(-1000, 1000) | st.sampled_from([0.0, -np.inf])
words = st.text("ab研究生1 \u0301😀", min_size=1, max_size=4)
sentences = st.lists(st.tuples(words, st.sampled_from(["O", "B-X", "I-X"])), min_size=1, max_size=6)


@st.composite
def lattices(draw):
    n_states, lengths = draw(st.integers(1, 19)), draw(st.lists(st.integers(1, 9), min_size=1))
    shapes = [n_states, (n_states, n_states), (sum(lengths), n_states)]
    return *(draw(arrays(float, shape, elements=scores)) for shape in shapes), lengths


@pytest.fixture(scope="module", params=["segmenter-textbook", "segmenter-hmm", "segmenter-crf"])
def trained(request):
    return RECIPES[request.param]()


@given(draw=draws)
def test_words_rejoin_to_the_text_whatever_the_user_words(trained, draw):
    segmenter, text = copy.copy(trained), hostile.draw_text(draw, 60)
    hostile.add_user_words(segmenter, text, draw)
    hostile.check_cuts(segmenter, text)
    assert pickle.loads(pickle.dumps(segmenter)).cut(text) == segmenter.cut(text)


@settings(max_examples=15)
@given(st.lists(sentences, min_size=1, max_size=5), st.lists(st.lists(words)))
@pytest.mark.parametrize("method", ["textbook", "hmm", "crf"])
def test_a_tagger_answers_alike_singly_in_a_batch_and_from_a_file(
    tmp_path_factory, method, corpus, texts
):
    tagger, path = hmmc.Tagger.train(corpus, method), tmp_path_factory.getbasetemp() / "any.hmmc"
    tagger.save(path)
    expected = list(map(tagger.tag, texts))
    assert tagger.tag_batch(texts) == hmmc.load(path).tag_batch(texts) == expected


@settings(max_examples=40)
@given(st.sampled_from(FAMILIES), st.integers(0, 2**32), st.integers(1, 9), st.integers(1, 30))
def test_a_saved_hmm_gives_the_same_path_which_rescores_to_its_score(
    tmp_path_factory, family, seed, n_states, n_steps
):
    model, path = random_model(family, seed, n_states), tmp_path_factory.getbasetemp() / "any.hmmc"
    X, _ = model.sample(n_steps, random_state=seed)
    model.save(path)
    (score, states), (saved_score, saved_states) = model.decode(X), hmmc.load(path).decode(X)
    assert (saved_score, saved_states.tolist()) == (score, states.tolist())
    chain = np.log(model.startprob_), np.log(model.transmat_)
    rescored = path_score(*chain, log_scores(model, X), np.zeros(n_states), states)
    assert rescored == pytest.approx(score)


@given(lattices())
def test_a_batch_of_lattices_equals_each_alone(problem):
    log_start, log_trans, log_emit, lengths = problem
    parts = np.split(log_emit, np.cumsum(lengths)[:-1])
    alone = [lattice.log_likelihood(log_start, log_trans, part)[0] for part in parts]
    assert_allclose(lattice.log_likelihood(*problem), alone, rtol=1e-12, atol=1e-9, equal_nan=False)


@given(lattices())
def test_every_instruction_set_agrees(problem):
    def results(name):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(cpu, "table", cpu.load(name))
            totals = lattice.log_likelihood(*problem)
            if totals.min() == -np.inf:
                return [totals]
            return [totals, *lattice.viterbi(*problem), lattice.posteriors(*problem)]

    first, *others = map(results, cpu.supported())
    for other in others:
        for ours, theirs in zip(first, other, strict=True):
            assert_allclose(ours, theirs, rtol=1e-12, atol=1e-9, equal_nan=False)
