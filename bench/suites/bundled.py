"""The bundled models as shipped: their accuracy beside jieba's, and their speed beside rjieba's."""

import logging
from collections.abc import Callable, Iterator
from itertools import accumulate, pairwise
from pathlib import Path

import jieba
import jieba.posseg
import rjieba

import hmmc
from bench.chinese import each, unseen_sentences
from bench.harness import Case
from bench.suites.segmenter import beside_rjieba, inputs
from hmmc.text.metrics import score_words
from hmmc.text.reports import Score
from hmmc.text.schemes import Scheme
from hmmc.text.upos import JIEBA_TO_UPOS

WORD_TESTS = {
    "PKU": "sighan2005/pku_test_gold.utf8",
    "MSR": "sighan2005/msr_test_gold.utf8",
    "Weibo": "weibo-treebank/test.conll",
    "GSDSimp": "ud-chinese/zh_gsdsimp-ud-test.conllu",
    "GSD": "ud-chinese/zh_gsd-ud-test.conllu",
}
ENTITY_TESTS = {
    "Universal NER": "ud-chinese/zh_gsdsimp-ud-test.iob2",
    "MSRA": "msra-ner/msra_test_bio.txt",
}
JIEBA_LABELS = {"nr": "PER", "ns": "LOC", "nt": "ORG"}

Tagged = list[tuple[str, str]]
Spans = set[tuple[str, int, int]]


def cases(data: Path) -> Iterator[Case]:
    jieba.setLogLevel(logging.WARNING)
    for name, path in WORD_TESTS.items():
        yield words_case(name, list(hmmc.read_corpus(data / path).words()))
    yield from pos_cases(data)
    for name, path in ENTITY_TESTS.items():
        yield entity_case(name, list(hmmc.read_corpus(data / path)))

    texts = inputs(data, unseen_sentences(data))
    for name, some in texts.items():
        yield beside_rjieba(f"speed of cut, {name}", hmmc.cut, some)
    for name, some in texts.items():
        yield beside_rjieba(f"speed of pos, {name}", hmmc.pos, some, rjieba.tag)
    yield beside_rjieba("speed of entities", hmmc.entities, texts["sentences"], rjieba.tag)


def graded(name: str, texts: list[str], calls: dict[str, Callable], f1: Callable) -> Case:
    entrants = {who: lambda call=call: list(map(call, texts)) for who, call in calls.items()}
    n_chars = sum(map(len, texts))
    return Case(name, entrants, n_chars, "chars", grade=lambda found: f"F1 {100 * f1(found):.2f}")


def words_case(name: str, gold: list[list[str]]) -> Case:
    calls = {"hmmc": hmmc.cut, "jieba": jieba.lcut}
    texts = list(map("".join, gold))
    return graded(f"accuracy of cut, {name}", texts, calls, lambda cut: score_words(gold, cut).f1)


def pos_cases(data: Path) -> Iterator[Case]:
    """GSDSimp's test sentences, with the tags of the release that the model learnt from."""
    tagged = {text_of(s): s for s in hmmc.read_corpus(data / "ud-chinese/test-zh.tsv")}
    gold = [tagged[text_of(s)] for s in hmmc.read_corpus(data / WORD_TESTS["GSDSimp"])]
    tagger, words = hmmc.Tagger.bundled("pos"), [[word for word, _ in s] for s in gold]
    yield Case(
        "accuracy of tags, GSDSimp's words",
        {"hmmc": each(tagger.tag, words)},
        sum(map(len, words)),
        "words",
        grade=lambda _: f"accuracy {100 * tagger.evaluate(gold).accuracy:.2f}",
    )
    calls = {
        "hmmc": lambda text: spans_of(hmmc.pos(text)),
        "jieba": lambda text: jieba_spans(text, JIEBA_TO_UPOS | {"x": "PUNCT"}),
    }
    texts = list(map(text_of, gold))
    yield graded("accuracy of pos, GSDSimp", texts, calls, f1_against(list(map(spans_of, gold))))


def entity_case(name: str, sentences: list[Tagged]) -> Case:
    gold = []
    for sentence in sentences:
        offsets = offsets_of(sentence)
        spans = Scheme("BIO").spans([tag for _, tag in sentence])
        gold.append({(label, offsets[start], offsets[end]) for label, start, end in spans})
    calls = {
        "hmmc": lambda text: {(e.label, e.start, e.end) for e in hmmc.entities(text)},
        "jieba": lambda text: jieba_spans(text, JIEBA_LABELS),
    }
    texts = list(map(text_of, sentences))
    return graded(f"accuracy of entities, {name}", texts, calls, f1_against(gold))


def jieba_spans(text: str, labels: dict[str, str]) -> Spans:
    """A tag with no label of its own, such as nrt, takes that of its first two letters."""
    tagged = [
        (word, labels.get(tag) or labels.get(tag[:2])) for word, tag in jieba.posseg.cut(text)
    ]
    return {span for span in spans_of(tagged) if span[0]}


def f1_against(gold: list[Spans]) -> Callable[[list[Spans]], float]:
    def f1(found: list[Spans]) -> float:
        n_right = sum(len(ours & theirs) for ours, theirs in zip(found, gold, strict=True))
        return Score(n_right, sum(map(len, found)), sum(map(len, gold))).f1

    return f1


def spans_of(sentence: Tagged) -> Spans:
    bounds = pairwise(offsets_of(sentence))
    return {(tag, *span) for (_, tag), span in zip(sentence, bounds, strict=True)}


def offsets_of(sentence: Tagged) -> list[int]:
    return [0, *accumulate(len(token) for token, _ in sentence)]


def text_of(sentence: Tagged) -> str:
    return "".join(token for token, _ in sentence)
