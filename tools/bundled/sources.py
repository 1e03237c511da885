"""Reads the openly licensed data. Nothing else in the data folder is touched."""

import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import hmmc
from hmmc.text.dictionary import read_entries


class Word(NamedTuple):
    text: str
    pos: str = ""  # UPOS
    entity: str = "O"  # as in B-PER, I-PER and O


Sentence = list[Word]
Tagged = list[tuple[str, str]]  # words or characters, each with a tag
Lexicon = dict[str, tuple[int, str]]  # each word's count and its tag in jieba's set

# The models are checked on these, so no training text may hold one.
_PROBES = ("市长江", "长江大桥", "和尚未", "研究生命")
_WRITTEN_COUNT = 300
_SHARED_RUN = 12  # characters in a row that mark a sentence as a copy of a test sentence


def treebank(data: Path, split: str) -> tuple[list[Sentence], list[str]]:
    """GSDSimp's sentences with their entities, and the text of each in traditional characters."""
    both = list(hmmc.read_corpus(data / f"ud-chinese/{split}-zh.tsv"))
    entities = list(hmmc.read_corpus(data / f"ud-chinese/zh_gsdsimp-ud-{split}.iob2"))
    traditional, simplified = both[: len(entities)], both[len(entities) :]
    sentences = [
        [Word(text, pos, entity) for (text, pos), (_, entity) in zip(tagged, marked, strict=True)]
        for tagged, marked in zip(simplified, entities, strict=True)
    ]
    return sentences, ["".join(text for text, _ in sentence) for sentence in traditional]


def written(name: str) -> str:
    """One of the lists and sentence sets that a language model wrote for this project."""
    return (Path(__file__).parent / "written" / f"{name}.txt").read_text("utf-8")


def written_sentences() -> list[Sentence]:
    """Chat, fiction and technical text, which the treebank lacks. Punctuation has no tag there."""
    return [
        [Word(*item.split("/")) if "/" in item else Word(item, "PUNCT") for item in line.split()]
        for line in written("sentences").splitlines()
    ]


def written_words() -> Lexicon:
    """Words that are newer than jieba's list. Each line has a tag, and then its words."""
    lines = map(str.split, written("words").splitlines())
    return {word: (_WRITTEN_COUNT, tag) for tag, *words in lines for word in words}


def written_names() -> dict[int, dict[str, str]]:
    """The names in some of the raw sentences, with their labels, by each sentence's CRC-32."""
    lines = map(str.split, written("names").splitlines())
    return {int(key, 16): dict(item.split("/") for item in items) for key, *items in lines}


def jieba_words(data: Path) -> Lexicon:
    entries = read_entries(data / "word-lists/jieba/dict.txt")
    return {word: (count or 0, tag or "") for word, count, tag in entries}


def domain_words(data: Path, domain: str) -> dict[str, int]:
    """One of THUOCL's lists, with the number of documents that hold each word."""
    entries = read_entries(data / f"word-lists/thuocl/THUOCL_{domain}.txt")
    return {word: count or 0 for word, count, _ in entries}


def encyclopaedia(data: Path) -> Iterator[str]:
    for path in sorted(data.glob("raw-chinese/wikipedia-cmrc2018/*.json")):
        for article in json.loads(path.read_bytes()):
            yield article["context_text"]
    for path in sorted(data.glob("raw-chinese/wikipedia-drcd/*.json")):
        for article in json.loads(path.read_bytes())["data"]:
            yield from (paragraph["context"] for paragraph in article["paragraphs"])


def conversation(data: Path) -> Iterator[str]:
    for line in (data / "raw-chinese/tatoeba/cmn.txt").read_text("utf-8").splitlines():
        yield line.split("\t")[1]
    for path in sorted(data.glob("raw-chinese/kdconv/*/*.json")):
        for dialogue in json.loads(path.read_bytes()):
            yield from (turn["message"] for turn in dialogue["messages"])


def sentences_of(texts: Iterator[str]) -> list[str]:
    """The distinct sentences of some paragraphs."""
    found = (s.strip() for text in texts for s in re.findall(r"[^。！？\n]+[。！？]*[”」]?", text))
    return list(dict.fromkeys(filter(None, found)))


class HeldOut:
    """Recognises text that training must not see. The dev and test files serve only this."""

    def __init__(self, data: Path, simplified: Callable[[str], str]) -> None:
        folder = data / "ud-chinese"
        paths = [*folder.glob("*.conllu"), folder / "dev-zh.tsv", folder / "test-zh.tsv"]
        texts = {"".join(words) for path in paths for words in hmmc.read_corpus(path).words()}
        self._runs = {run for text in texts for run in _runs(text) + _runs(simplified(text))}

    def __contains__(self, text: str) -> bool:
        has_probe = any(probe in text for probe in _PROBES)
        return has_probe or not self._runs.isdisjoint(_runs(text))


def _runs(text: str) -> list[str]:
    """Each stretch of so many Chinese characters, or all of them in a shorter text."""
    letters = re.sub(r"[^\u4e00-\u9fff]", "", text)
    starts = range(max(len(letters) - _SHARED_RUN, 0) + 1)
    return [letters[start : start + _SHARED_RUN] for start in starts]
