import io

import matplotlib.pyplot as plt
import numpy as np
import pytest
from hmm_models import random_model, weather
from matplotlib import font_manager
from numpy.testing import assert_allclose, assert_array_equal

import hmmc
from hmmc import hmm, plot
from hmmc.text.explanations import Decision, Explanation
from hmmc.text.metrics import score_tags

# As a formula, the first would not parse; and a legend skips a label such as the second.
AWKWARD = [r"$\frac$", "_low"]


@pytest.fixture(autouse=True)
def _no_windows():
    plt.switch_backend("agg")
    yield
    plt.close("all")


def drawn(figure):
    figure.savefig(io.BytesIO(), dpi=30)
    return figure.axes


def texts(labels):
    return [label.get_text() for label in labels]


def test_transitions_go_from_rows_to_columns():
    ax = drawn(plot.transitions(weather(state_names=AWKWARD)))[0]
    assert_array_equal(ax.images[0].get_array(), weather().transmat_)
    assert texts(ax.get_yticklabels()) == AWKWARD
    assert {text.get_position(): text.get_text() for text in ax.texts}[1, 0] == "0.3"


def test_transitions_of_order_2_and_by_input():
    model = random_model("PoissonHMM", order=2)
    ax = plot.transitions(model).axes[0]
    assert texts(ax.get_yticklabels())[5] == "1, 2"
    assert_array_equal(ax.images[0].get_array()[5], model.transmat_[1, 2])
    steered = hmm.InputOutputHMM(1, input_names="ab").fit([1, 2], inputs="ab")
    assert texts(plot.transitions(steered).axes[0].get_yticklabels()) == ["a: 0", "b: 0"]


@pytest.mark.parametrize("X", [["$", "b", "c", None], [0, 1, 2, None]])
def test_a_series_is_coloured_by_state(X):
    top, _ = drawn(plot.series(weather(state_names=AWKWARD, symbols="$bc"), X, [3, 1]))
    legend, points = top.get_legend(), top.collections[0]
    assert texts(legend.get_texts()) == AWKWARD
    colours = np.array([patch.get_facecolor() for patch in legend.get_patches()])
    assert_allclose(points.get_facecolors()[:3], colours[[1, 0, 0]])
    assert_array_equal(points.get_offsets()[:3, 1], [0, 1, 2])


def test_convergence_draws_the_history_on_the_given_axes():
    model = weather(init_params="", n_iter=3, tol=0).fit([0, 1, 2, 2])
    figure, ax = plt.subplots()
    assert plot.convergence(model, ax) is figure
    assert_array_equal(ax.lines[0].get_ydata(), model.monitor_.history)
    assert ax.get_title() == "not converged"


def test_confusion_has_a_row_for_each_gold_tag():
    gold = [[("a", "N"), ("b", "N"), ("c", "N"), ("d", "$\\$")]]
    ax = drawn(plot.confusion(score_tags(gold, [["N", "$\\$", "$\\$", "$\\$"]])))[0]
    assert_allclose(ax.images[0].get_array(), [[1 / 3, 2 / 3], [0, 1]])
    assert texts(ax.texts) == ["1", "2", "1"]


def test_a_lattice_follows_the_best_path():
    tokens = [AWKWARD[0], "barks"]
    decisions = [
        Decision(tokens[0], "V", {"N": 0.3, "V": 0.699, "X": 0.001}, [], []),
        Decision(tokens[1], "N", {"N": 1.0}, [], []),
    ]
    ax = drawn(plot.lattice(Explanation(decisions, 0)))[0]
    assert texts(ax.get_xticklabels()) == tokens
    assert texts(ax.get_yticklabels()) == ["N", "V"]
    assert_array_equal(ax.lines[0].get_ydata(), [1, 0])
    assert_array_equal(ax.collections[0].get_array(), [0.3, 1, 0.699, 0])


@pytest.mark.filterwarnings("error")
def test_chinese_labels_find_their_glyphs():
    if not any(name.startswith("Noto Sans CJK") for name in font_manager.get_font_names()):
        pytest.skip("no Chinese font is installed")
    segmenter = hmmc.Segmenter.train([["我", "爱", "北京"]])
    ax = drawn(plot.lattice(segmenter.explain("我爱北京")))[0]
    assert texts(ax.get_xticklabels()) == list("我爱北京")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: plot.convergence(weather()), "not been fitted"),
        (lambda: plot.transitions(hmm.PoissonHMM()), "no transmat_"),
        (lambda: plot.series(weather(), [0, 1], times=[1]), "2 steps, 1 times"),
        (lambda: plot.lattice("text"), "what explain returns"),
        (lambda: plot.confusion({}), "a tagger's report"),
    ],
)
def test_what_cannot_be_drawn_is_refused(call, message):
    with pytest.raises(hmmc.Error, match=message):
        call()
    assert not plt.get_fignums()
