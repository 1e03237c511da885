"""CRF taggers beside python-crfsuite, whose times include making its features in Python.

CRFsuite takes about a minute a round.
"""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from bench.harness import Case
from bench.peers import crfsuite_tagger
from bench.tagging import graded, splits, untagged
from hmmc import Tagger

CRFSUITE_ITERATIONS = {"CoNLL-2000 POS": 50, "Resume NER": 100}


def cases(data: Path) -> Iterator[Case]:
    for task in CRFSUITE_ITERATIONS:
        with TemporaryDirectory() as folder:
            yield from task_cases(task, *splits(data, task), Path(folder, "crfsuite"))


def task_cases(task: str, train: list, test: list, path: Path) -> Iterator[Case]:
    trainers = {
        "hmmc": partial(Tagger.train, train, "crf"),
        "python-crfsuite": partial(crfsuite_tagger.Tagger, train, path, CRFSUITE_ITERATIONS[task]),
    }
    latest, sentences = {}, untagged(test)

    def fit(name: str) -> Any:
        latest[name] = trainers[name]()
        return latest[name]

    def tag(name: str) -> list:
        return list(map((latest.get(name) or fit(name)).tag, sentences))

    entrants = {name: partial(fit, name) for name in trainers}
    yield Case(f"train, {task}", entrants, sum(map(len, train)), "tokens")
    entrants = {name: partial(tag, name) for name in trainers}
    yield Case(f"tag, {task}", entrants, sum(map(len, test)), "tokens", grade=partial(graded, test))
