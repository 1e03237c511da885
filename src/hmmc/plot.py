"""Pictures of models and their answers, drawn with matplotlib.

Each function draws on the axes that it is given, or on a new figure, and returns that figure.
"""

from collections.abc import Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from hmmc.errors import InputError, InputTypeError
from hmmc.hmm import BaseHMM, InputOutputHMM, checks
from hmmc.hmm.names import Names
from hmmc.text.explanations import Decision, Explanation
from hmmc.text.reports import TaggingReport

# matplotlib's own font has no Chinese. The first of these that is installed fills in.
_CHINESE_FONTS = (
    *("Noto Sans CJK SC", "Noto Sans SC", "Source Han Sans SC", "PingFang SC", "Hiragino Sans GB"),
    *("Microsoft YaHei", "SimHei", "WenQuanYi Micro Hei", "Noto Sans CJK JP"),
)
# Beyond these sizes, numbers in the cells and then names on the axes would be unreadable.
_MAX_ANNOTATED = 20
_MAX_NAMED = 60
_MAX_TOKENS = 200


def transitions(model: BaseHMM, ax: Axes | None = None) -> Any:
    """The transition probabilities, with a row for each state or, at order 2, pair of states."""
    table, states = _transmat(model), _state_names(model)
    rows = states
    if model.order == 2:
        rows = [f"{before}, {state}" for before in states for state in states]
    elif table.ndim == 3:
        inputs = model.get_params()["input_names"]
        inputs = range(len(table)) if inputs is None else inputs
        rows = [f"{given}: {state}" for given in inputs for state in states]
    table = table.reshape(len(rows), -1)
    ax = _heat_map(ax, table, table, "{:.2g}", rows, states, "probability")
    ax.set(xlabel="to", ylabel="from")
    return ax.figure


def series(
    model: BaseHMM,
    X: Any,
    lengths: Any = None,
    *,
    inputs: Any = None,
    times: Any = None,
    values: Any = None,
    axes: Sequence[Axes] | None = None,
) -> Any:
    """The observations coloured by decoded state, above each state's posterior probability.

    `values` is drawn in place of X's first feature: prices, say, where X holds returns.
    """
    posteriors = model.predict_proba(X, lengths, inputs=inputs)
    path = model.predict(X, lengths, inputs=inputs).tolist()
    times = np.arange(len(path)) if times is None else np.asarray(times)
    values = _first_feature(model, X) if values is None else checks.numbers("values", values)
    values = checks.column("values", values)
    if not 0 < len(path) == len(times) == len(values):
        raise InputError(f"{len(path)} steps, {len(times)} times and {len(values)} values to draw")
    if axes is None:
        layout = {"figsize": (10, 5), "height_ratios": (2, 1), "layout": "constrained"}
        axes = plt.subplots(2, sharex=True, **layout)[1]  # type: ignore[call-overload]
    top, bottom = axes
    colours = _colours(model.n_components)
    names = range(model.n_components) if model.state_names is None else model.state_names
    colour_of = dict(zip(names, colours, strict=True))
    top.plot(times, values, color="0.8", linewidth=0.7, zorder=1)
    top.scatter(times, values, s=np.clip(3000 / len(path), 3, 25), c=[colour_of[s] for s in path])
    if (symbols := model.get_params().get("symbols")) is not None:
        top.set_yticks(range(len(symbols)), map(str, symbols), **_plain_text())
    bottom.stackplot(times, posteriors.T, colors=colours, step="mid", linewidth=0)
    bottom.set(ylim=(0, 1), ylabel="posterior")
    for end in np.cumsum([] if lengths is None else lengths, dtype=int):
        if 0 < end < len(times):
            top.axvline(times[end], color="0.5", linewidth=0.7, linestyle=":")
    _legend(top, _state_names(model), colours)
    return top.figure


def lattice(explanation: Explanation, ax: Axes | None = None) -> Any:
    """A sentence's lattice, from `explain`: each tag's probability at each token, and the path."""
    if not isinstance(explanation, Explanation):
        raise InputTypeError(f"lattice draws what explain returns, not {explanation!r:.60}")
    decisions = explanation.decisions
    if not 0 < len(decisions) <= _MAX_TOKENS:
        raise InputError(f"lattice draws 1 to {_MAX_TOKENS} tokens, not {len(decisions)}")
    tags = _likely_tags(decisions)
    chances = np.array([[step.probabilities.get(tag, 0) for step in decisions] for tag in tags])
    tokens = [step.token for step in decisions]
    step_width = 0.45 if max(map(len, tokens)) <= 2 else 0.6
    size = (2.5 + step_width * len(tokens), 1.5 + 0.45 * len(tags))
    ax = ax or plt.subplots(figsize=size, layout="constrained")[1]
    ax.plot([tags.index(step.tag) for step in decisions], color="C1", linewidth=2.5, zorder=1)
    rows, columns = np.indices(chances.shape).reshape(2, -1)
    shading: Any = {"c": chances.ravel(), "cmap": "Blues", "vmin": 0, "vmax": 1}
    nodes = ax.scatter(columns, rows, s=260, edgecolors="0.7", **shading)
    ax.figure.colorbar(nodes, ax=ax, label="probability")
    slant: Any = {"rotation": 45, "ha": "right"} if max(map(len, tokens)) > 6 else {}
    ax.set_xticks(range(len(tokens)), tokens, **slant, **_plain_text())
    ax.set_yticks(range(len(tags)), tags, **_plain_text())
    ax.set(xlim=(-0.6, len(tokens) - 0.4), ylim=(len(tags) - 0.4, -0.6))
    return ax.figure


def convergence(model: BaseHMM, ax: Axes | None = None) -> Any:
    """The log-likelihood at each iteration of the last `fit`."""
    history = list(model.monitor_.history)
    if not history:
        raise InputError("the model has not been fitted, so it has no history to draw")
    ax = ax or plt.subplots(layout="constrained")[1]
    ax.plot(range(1, len(history) + 1), history, marker="." if len(history) <= 100 else None)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.ticklabel_format(axis="y", useOffset=False)
    title = "converged" if model.monitor_.converged else "not converged"
    ax.set(xlabel="iteration", ylabel="log-likelihood", title=title)
    return ax.figure


def confusion(report: TaggingReport, ax: Axes | None = None) -> Any:
    """How each gold tag was tagged, from a tagger's `evaluate`. Shades are shares of a row."""
    if not isinstance(report, TaggingReport):
        raise InputTypeError(f"confusion draws a tagger's report, not a {type(report).__name__}")
    tags = sorted(report.by_tag, key=lambda tag: -report.by_tag[tag].n_gold)
    counts = np.diag([report.by_tag[tag].n_right for tag in tags])
    for gold, predicted, count in report.confusions:
        counts[tags.index(gold), tags.index(predicted)] = count
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    ax = _heat_map(ax, shares, counts, "{}", tags, tags, "share of the gold tag")
    ax.set(xlabel="predicted", ylabel="gold")
    return ax.figure


def _likely_tags(decisions: Sequence[Decision]) -> list[str]:
    """The tags that are chosen, or that reach 1% somewhere."""
    likely = {tag for step in decisions for tag, p in step.probabilities.items() if p >= 0.01}
    return sorted(likely | {step.tag for step in decisions})


def _heat_map(
    ax: Axes | None,
    shades: Any,
    numbers: Any,
    pattern: str,
    rows: Sequence[str],
    columns: Sequence[str],
    meaning: str,
) -> Axes:
    size = np.clip([2.5 + 0.5 * len(columns), 1.5 + 0.4 * len(rows)], [4.5, 3], 13)
    ax = ax or plt.subplots(figsize=size, layout="constrained")[1]
    image = ax.imshow(shades, cmap="Blues", vmin=0, vmax=1, aspect="auto")
    ax.figure.colorbar(image, ax=ax, label=meaning)
    if len(rows) <= _MAX_NAMED:
        ax.set_yticks(range(len(rows)), rows, **_plain_text())
    if len(columns) <= _MAX_NAMED:
        crowded = len(columns) > 4 and max(map(len, columns)) > 3
        ax.set_xticks(range(len(columns)), columns, rotation=90 * crowded, **_plain_text())
    if max(len(rows), len(columns)) <= _MAX_ANNOTATED:
        for row, column in np.argwhere(numbers):
            colour = "white" if shades[row, column] > 0.6 else "black"
            text = pattern.format(numbers[row, column])
            ax.text(column, row, text, ha="center", va="center", color=colour, fontsize="small")
    return ax


def _legend(ax: Axes, names: Sequence[str], colours: Sequence[Any]) -> None:
    patches = [Patch(color=colour) for colour in colours]
    place: Any = {"loc": "upper left", "bbox_to_anchor": (1, 1), "ncols": 1 + len(names) // 12}
    # Names go in afterwards, as a legend would drop one that starts with an underscore.
    legend = ax.legend(patches, ["state"] * len(names), frameon=False, **place)
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set(text=name, **_plain_text())


def _plain_text() -> dict[str, Any]:
    """Properties under which a user's label is drawn as it is, `$` and Chinese included."""
    installed = set(font_manager.get_font_names())
    chinese = [name for name in _CHINESE_FONTS if name in installed][:1]
    families = [*plt.rcParams["font.family"], *chinese]
    return {"parse_math": False, "usetex": False, "fontfamily": families}


def _colours(count: int) -> list[Any]:
    palette = plt.get_cmap("tab10") if count <= 10 else plt.get_cmap("turbo", count)
    return [palette(index) for index in range(count)]


def _state_names(model: BaseHMM) -> list[str]:
    names = range(model.n_components) if model.state_names is None else model.state_names
    return [str(name) for name in names]


def _transmat(model: BaseHMM) -> Any:
    if not hasattr(model, "transmat_"):
        raise InputError("the model has no transmat_ to draw")
    n_states = model.n_components
    stack = (n_states,) if model.order == 2 else ("n_inputs",) * isinstance(model, InputOutputHMM)
    shape = (*stack, n_states, n_states)
    return checks.probabilities("transmat_", checks.floats("transmat_", model.transmat_), shape)


def _first_feature(model: BaseHMM, X: Any) -> Any:
    symbols = model.get_params().get("symbols")
    if symbols is None:
        return checks.features("X", X)[:, 0]
    rows = Names("symbols", symbols).encode("X", X)
    return np.where(rows < 0, np.nan, rows)
