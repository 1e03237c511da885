"""Every task with the default settings: the time to train, and the score on the test split."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from bench.harness import Case
from bench.tagging import TASKS, graded, splits, untagged
from hmmc import Tagger


def cases(data: Path) -> Iterator[Case]:
    for task in TASKS:
        train, test = splits(data, task)
        for method in "hmm", "crf":
            entrants = {"hmmc": partial(Tagger.train, train, method)}
            n_tokens = sum(map(len, train))
            yield Case(
                f"{task}, {method}", entrants, n_tokens, "tokens", grade=partial(grade, test)
            )


def grade(test: list, tagger: Tagger) -> str:
    return graded(test, tagger.tag_batch(untagged(test)))
