"""Draws the README's chart from the rows of the segmenter_field suite in docs/benchmarks.md."""

import re
from pathlib import Path

import matplotlib.pyplot as plt

DOCS = Path(__file__).resolve().parents[1] / "docs"
ROW = re.compile(r"\| ([^|]+) \| ([\d.]+) ([kM]) chars/s \|[^|]*\| PKU F1 ([\d.]+) \|")
# Where a label would collide with a neighbour's, it goes below its point.
BELOW = {"cppjieba-py-dat", "hmmc.cut", "hmmc HMM, trained"}


def main() -> None:
    page = (DOCS / "benchmarks.md").read_text("utf-8")
    section = page.partition("## Accuracy against speed")[2].partition("\n## ")[0]
    plt.rcParams |= {"svg.fonttype": "none", "svg.hashsalt": "hmmc"}
    figure, axes = plt.subplots(figsize=(7, 3.6), layout="constrained")
    for name, rate, prefix, f1 in ROW.findall(section):
        point = float(rate) / (1000 if prefix == "k" else 1), float(f1)
        axes.plot(*point, "o", color="C3" if name.startswith("hmmc") else "0.4")
        offset = (0, -14 if name in BELOW else 7)
        axes.annotate(name, point, xytext=offset, textcoords="offset points", ha="center")
    axes.set(xscale="log", xlabel="Million characters a second", ylabel="Word F1 on PKU")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.margins(0.12)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(DOCS / "speed.svg", metadata={"Date": None})


if __name__ == "__main__":
    main()
