"""Makes news and chat with their names marked, as the labelled text is all from an encyclopaedia.

Each line of the written grammar has a symbol and then its choices, in which `{symbol}` stands for
one of that symbol's. A symbol such as `LOC.city` makes a name, unless it lies inside another.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from random import Random

from tools.bundled import sources
from tools.bundled.sources import Tagged

_TERM_LISTS = {"idiom": "chengyu", "medicine": "medical", "food": "food", "animal": "animal"}
_WORD_CLASSES = {"noun": "n", "verb": "v", "adverb": "d"}
_N_COMMON_WORDS, _N_COMMON_TERMS = 15_000, 3000


def well_known_names() -> dict[str, str]:
    """Each written name with its label."""
    return {name: symbol[:3] for symbol, names in _rules("well_known").items() for name in names}


def made_up_sentences(data: Path, n_sentences: int) -> list[Tagged]:
    rules, random = _rules("well_known") | _rules("grammar") | _listed_rules(data), Random(0)

    def expand(symbol: str) -> Iterator[tuple[str, str]]:
        characters: Tagged = []
        for inner, plain in re.findall(r"\{(.+?)\}|(.)", random.choice(rules[symbol])):
            characters += expand(inner) if inner else [(plain, "O")]
        label, is_name, _ = symbol.partition(".")
        for place, (character, tag) in enumerate(characters):
            yield character, f"{'I' if place else 'B'}-{label}" if is_name else tag

    return [list(expand("sentence")) for _ in range(n_sentences)]


def _rules(name: str) -> dict[str, list[str]]:
    rules = defaultdict(list)
    for symbol, *choices in map(str.split, sources.written(name).splitlines()):
        rules[symbol] += choices
    return dict(rules)


def _listed_rules(data: Path) -> dict[str, list[str]]:
    words = sources.jieba_words(data)
    rules = {
        "transcribed": [word for word, (_, tag) in words.items() if tag == "nrt" and len(word) > 2],
        "county": [
            word
            for word, (_, tag) in words.items()
            if tag == "ns" and len(word) == 3 and word.endswith("县")
        ],
    }
    common = sorted(words, key=words.__getitem__, reverse=True)[:_N_COMMON_WORDS]
    for symbol, tag in _WORD_CLASSES.items():
        rules[symbol] = [word for word in common if words[word][1] == tag]
    for symbol, domain in _TERM_LISTS.items():
        counts = sources.domain_words(data, domain)
        rules[symbol] = sorted(counts, key=counts.__getitem__, reverse=True)[:_N_COMMON_TERMS]
    return rules
