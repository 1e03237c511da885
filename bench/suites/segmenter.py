"""Segmenters trained on People's Daily, cutting text that they have not seen, beside rjieba."""

import json
from collections.abc import Callable, Iterator
from copy import copy
from functools import partial
from pathlib import Path

import rjieba

from bench.chinese import each, peoples_daily, unseen_sentences
from bench.harness import Case
from hmmc import Segmenter


def cases(data: Path) -> Iterator[Case]:
    sentences, corpus = unseen_sentences(data), peoples_daily(data)
    segmenter = Segmenter.train(corpus)
    for name, texts in inputs(data, sentences).items():
        yield beside_rjieba(f"cut, {name}", segmenter.cut, texts)
    yield from interfaces(segmenter, sentences)
    yield from user_words(segmenter, sentences, sorted(data.glob("word-lists/thuocl/THUOCL_*")))

    lexicon = data / "word-lists/jieba/dict.txt"
    others = {
        "order 1": lambda: Segmenter.train(corpus, order=1),
        "in 1 MB": lambda: segmenter.compress(1_000_000),
        "in 256 KB": lambda: segmenter.compress(256_000),
        "CRF": lambda: Segmenter.train(corpus, "crf"),
        "CRF with a lexicon": lambda: Segmenter.train(corpus, "crf", lexicon=lexicon),
    }
    for name, train in others.items():
        yield beside_rjieba(f"cut, {name}", train().cut, sentences)


def inputs(data: Path, sentences: list[str]) -> dict[str, list[str]]:
    book = "".join(sentences)
    pairs = (data / "raw-chinese/tatoeba/cmn.txt").read_text("utf-8").splitlines()
    talks = json.loads((data / "raw-chinese/kdconv/film/dev.json").read_text("utf-8"))
    chat = [turn["message"] for talk in talks for turn in talk["messages"]]
    return {
        "sentences": sentences,
        "five characters": [book[start : start + 5] for start in range(0, 1_000_000, 5)],
        "a whole book": [book],
        "Chinese and English": [" ".join(pair.split("\t")[:2]) for pair in pairs],
        "chat with emoji": [text.replace("。", "😀").replace("？", "👍🏽？") for text in chat],
    }


def beside_rjieba(
    name: str, ours: Callable, texts: list[str], theirs: Callable = rjieba.cut
) -> Case:
    entrants = {"hmmc": each(ours, texts), "rjieba": each(theirs, texts)}
    same_text = (lambda *cuts: "".join(cuts[0]) == "".join(cuts[1])) if "cut," in name else None
    return Case(name, entrants, sum(map(len, texts)), "chars", same_text)


def interfaces(segmenter: Segmenter, sentences: list[str]) -> Iterator[Case]:
    n_chars = sum(map(len, sentences))
    yield beside_rjieba("spans", segmenter.spans, sentences, rjieba.tokenize)
    search = partial(rjieba.tokenize, mode="search")
    yield beside_rjieba("cut_for_search", segmenter.cut_for_search, sentences, search)
    rival = {"rjieba": lambda: list(map(rjieba.cut, sentences))}
    for batch in segmenter.cut_batch, segmenter.spans_batch:
        threads = {"hmmc, 2 threads": 2, "hmmc, 1 thread": 1}
        entrants = {name: partial(batch, sentences, n) for name, n in threads.items()}
        yield Case(batch.__name__, entrants | rival, n_chars, "chars")

    few = sentences[:300]
    calls = {
        "confidences": each(segmenter.confidences, few),
        "nbest, k = 5": each(partial(segmenter.nbest, k=5), few),
        "explain": each(segmenter.explain, few),
        "perplexity": partial(segmenter.perplexity, few),
    }
    for name, call in calls.items():
        entrants = {"hmmc": call, "baseline: cut": each(segmenter.cut, few)}
        yield Case(name, entrants, sum(map(len, few)), "chars")


def user_words(plain: Segmenter, sentences: list[str], paths: list[Path]) -> Iterator[Case]:
    def load(force: bool = True) -> Segmenter:
        segmenter = copy(plain)
        for path in paths:
            segmenter.load_dictionary(path, force)
        return segmenter

    def add_and_cut() -> None:
        segmenter = copy(plain)
        for sentence in sentences[:10_000]:
            segmenter.add_word(sentence[:4])
            segmenter.cut(sentence)

    yield Case("load THUOCL", {"hmmc": load}, sum(path.stat().st_size for path in paths), "bytes")
    yield Case("add_word then cut", {"hmmc": add_and_cut}, 10_000, "pairs")
    segmenters = {"hmmc": load(), "hmmc, as evidence": load(False), "baseline: no words": plain}
    entrants = {name: each(segmenter.cut, sentences) for name, segmenter in segmenters.items()}
    yield Case("cut with THUOCL", entrants, sum(map(len, sentences)), "chars")
