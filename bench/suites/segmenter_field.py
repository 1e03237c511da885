"""Accuracy against speed: hmmc's segmenters beside those that others ship."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import cppjieba_py_dat
import jieba
import rjieba
import wapic

import hmmc
from bench.chinese import each, peoples_daily, pku_f1, unseen_sentences
from bench.harness import Case

Cut = Callable[[str], list[str]]


def cases(data: Path) -> Iterator[Case]:
    corpus, texts = peoples_daily(data), unseen_sentences(data)[:20_000]
    cuts = {
        "hmmc.cut": hmmc.cut,
        "hmmc HMM, trained": hmmc.Segmenter.train(corpus).cut,
        "hmmc CRF, trained": hmmc.Segmenter.train(corpus, "crf").cut,
        "rjieba": rjieba.cut,
        "cppjieba-py-dat": cppjieba_py_dat.Jieba().cut,
        "jieba": jieba.lcut,
        "wapic": wapic.Segmenter().segment,
    }

    def run(cut: Cut) -> Cut:
        each(cut, texts)()
        return cut

    entrants = {name: partial(run, cut) for name, cut in cuts.items()}
    yield Case("the field", entrants, sum(map(len, texts)), "chars", grade=partial(pku_f1, data))
