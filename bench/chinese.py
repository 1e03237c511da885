"""The Chinese corpora as the suites use them."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import hmmc
from hmmc.text.metrics import score_words


def peoples_daily(data: Path) -> hmmc.Corpus:
    return hmmc.read_corpus(data / "peoples-daily/199801.txt", encoding="gb18030")


def unseen_sentences(data: Path) -> list[str]:
    """MSRA's 6.5 MB, which no timed model is trained on, with no sentence repeated."""
    lines = map("".join, hmmc.read_corpus(data / "msra-ner/train.txt").words())
    sentences = (part for line in lines for part in re.findall("[^。！？]+[。！？]?", line))
    return list(dict.fromkeys(sentences))


def each(function: Callable[[Any], Any], items: Iterable[Any]) -> Callable[[], Any]:
    """One call an item, keeping only the last answer, as a streaming program would."""

    def run() -> Any:
        for item in items:
            answer = function(item)
        return answer

    return run


def pku_f1(data: Path, cut: Callable[[str], list[str]]) -> str:
    gold = list(hmmc.read_corpus(data / "sighan2005/pku_test_gold.utf8").words())
    return f"PKU F1 {100 * score_words(gold, [cut(''.join(words)) for words in gold]).f1:.2f}"
