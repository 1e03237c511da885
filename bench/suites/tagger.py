"""HMM taggers beside rustling's and NLTK's TnT, from sentences that are in memory.

A tagger works out a word's scores when it first meets it, so "first pass" opens a new tagger each
round. The other cases pass over text that the tagger has met.
"""

from collections.abc import Iterator
from copy import copy
from functools import cache, partial
from pathlib import Path
from typing import Any

from bench.chinese import each
from bench.harness import Case
from bench.peers import rustling_tagger, tnt_tagger
from bench.tagging import graded, splits, untagged
from hmmc import Tagger

POS = "CoNLL-2000 POS"
TRAINERS = {"hmmc": Tagger.train, "rustling": rustling_tagger.Tagger, "TnT": tnt_tagger.Tagger}


def cases(data: Path) -> Iterator[Case]:
    @cache
    def trained(name: str, task: str) -> Any:
        return TRAINERS[name](splits(data, task)[0])

    def tag(name: str, task: str, sentences: list, anew: bool = False) -> list:
        tagger = trained(name, task)
        return list(map((copy(tagger) if anew else tagger).tag, sentences))

    def tagging(title: str, task: str, sentences: list, names: Any, gold: Any = None) -> Case:
        anew = title.endswith("first pass")
        calls = {
            name: partial(tag, name, task, sentences, anew and name == "hmmc") for name in names
        }
        grade = gold and partial(graded, gold)
        return Case(title, calls, sum(map(len, sentences)), "tokens", grade=grade)

    train, test = splits(data, POS)
    entrants = {name: partial(trainer, train) for name, trainer in TRAINERS.items()}
    yield Case(f"train, {POS}", entrants, sum(map(len, train)), "tokens")
    sentences, two = untagged(test), ("hmmc", "rustling")
    yield tagging(f"tag, {POS}", POS, sentences, TRAINERS, test)
    yield tagging(f"tag, {POS}, first pass", POS, sentences, two)
    yield tagging("tag, three tokens", POS, [tokens[:3] for tokens in sentences], two)
    yield tagging("tag, web text", POS, untagged(splits(data, "EWT UPOS")[0]), two)
    for task in "EWT UPOS", "Resume NER":
        gold = splits(data, task)[1]
        yield tagging(f"tag, {task}", task, untagged(gold), two, gold)
    news = untagged(splits(data, "MSRA NER")[1][:1000])
    yield tagging("tag, news with the Resume model", "Resume NER", news, two)

    tagger, batch = trained("hmmc", POS), untagged(train + test)
    threads = {"hmmc, 2 threads": 2, "hmmc, 1 thread": 1}
    entrants = {name: partial(tagger.tag_batch, batch, n) for name, n in threads.items()}
    yield Case("tag_batch", entrants, sum(map(len, batch)), "tokens", agree=list.__eq__)
    few = sentences[:100]
    calls = {"probabilities": tagger.probabilities, "nbest, k = 5": partial(tagger.nbest, k=5)}
    for name, call in calls.items():
        entrants = {"hmmc": each(call, few), "baseline: tag": each(tagger.tag, few)}
        yield Case(name, entrants, sum(map(len, few)), "tokens")
