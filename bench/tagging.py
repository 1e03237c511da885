"""The tagging tasks: each one's training and test sentences, and how answers are graded."""

from functools import cache
from pathlib import Path

import hmmc
from bench.chinese import peoples_daily
from hmmc.text.metrics import score_tags
from hmmc.text.schemes import recognise

# Training file, test file, and the options of read_corpus.
_FILES = {
    "CoNLL-2000 POS": ("conll2000/train.txt", "conll2000/test.txt", {"columns": (0, 1)}),
    "EWT UPOS": (*(f"ud-english-ewt/en_ewt-ud-{part}.conllu" for part in ("train", "test")), {}),
    "Resume NER": ("resume-ner/train.char.bmes", "resume-ner/test.char.bmes", {}),
    "MSRA NER": ("msra-ner/train.txt", "msra-ner/test_with_label.txt", {"format": "entities"}),
    "CoNLL-2000 chunks": ("conll2000/train.txt", "conll2000/test.txt", {"columns": (0, 1, 2)}),
}
TASKS = [*_FILES, "People's Daily POS"]


@cache
def splits(data: Path, task: str) -> tuple[list, list]:
    if task not in _FILES:
        sentences = list(peoples_daily(data))
        last_tenth = len(sentences) * 9 // 10
        return sentences[:last_tenth], sentences[last_tenth:]
    *names, options = _FILES[task]
    train, test = (list(hmmc.read_corpus(data / name, **options)) for name in names)
    return train, test


def untagged(sentences: list) -> list[list]:
    return [[token for token, _ in sentence] for sentence in sentences]


def graded(gold: list, answers: list[list[str]]) -> str:
    scheme = recognise([tag for _, tag in sentence] for sentence in gold)
    report = score_tags(gold, answers, None, scheme)
    return f"F1 {100 * report.f1:.2f}" if scheme else f"accuracy {100 * report.accuracy:.2f}"
