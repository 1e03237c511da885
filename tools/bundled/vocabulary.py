"""Makes one word list of jieba's and THUOCL's, less the phrases that are no words to us."""

import re
from pathlib import Path

from tools.bundled import sources
from tools.bundled.convention import DATE, FIXED_MEASURES, NUMERAL, is_phrase
from tools.bundled.sources import Lexicon

_MEASURE = re.compile(
    f"[第这那哪每某各几数]?[{NUMERAL}几这那哪每某各]+[多余]?"
    "[个种名条位次座部年月日天岁米元件张只本家项批场届所层支片段份句首篇章回步声辆台类国人点分]"
)
_NUMBER = re.compile(f"第?[{NUMERAL}]+|.*分之[{NUMERAL}]+")
_COMMON = 50
_LONG_TAGS = ("i", "l", "z", "nr", "nrt", "ns", "nz", "n", "c", "d")
# An idiom or a name must split into commoner words than others, before it counts as a compound.
_PART_COUNTS = {"i": 1000, "nrt": 1000, "l": 100, "nr": 100}


def vocabulary(data: Path) -> Lexicon:
    listed = sources.jieba_words(data)
    idioms = sources.domain_words(data, "chengyu")
    for domain in "IT", "animal", "caijing", "car", "food", "law", "medical":
        for word, count in sources.domain_words(data, domain).items():
            if len(word) <= 3 and word not in listed:
                listed[word] = min(count // 200 + 3, _COMMON), "n"
    for word, count in sources.domain_words(data, "lishimingren").items():
        listed.setdefault(word, (min(count // 200 + 3, _COMMON), "nr"))
    for idiom in idioms:
        listed[idiom] = max(listed.get(idiom, (0, ""))[0], 10), "i"
    for word, (count, tag) in sources.written_words().items():
        listed[word] = max(listed.get(word, (0, ""))[0], count), tag
    total = sum(count for count, _ in listed.values())
    return {
        word: entry
        for word, entry in listed.items()
        if re.fullmatch("[\u4e00-\u9fff]+", word)
        and (word in idioms or _is_word(word, listed))
        and not _is_chance(word, listed, total)
    }


def _is_chance(word: str, listed: Lexicon, total: int) -> bool:
    """Whether this is a rare pair of characters that chance alone would make, as 写有 is."""
    if len(word) != 2 or listed[word][0] > 20:
        return False
    first, second = (listed.get(character, (1, ""))[0] for character in word)
    return listed[word][0] < 0.5 * first * second / total


def _is_word(word: str, listed: Lexicon) -> bool:
    count, tag = listed[word]
    if len(word) == 1 or word in FIXED_MEASURES or DATE.fullmatch(word):
        return True
    if is_phrase(word) or _MEASURE.fullmatch(word):
        return False
    if tag in ("m", "mq") and len(word) > 2:
        return count > _COMMON and (bool(_NUMBER.fullmatch(word)) or word[0] not in NUMERAL)
    if len(word) <= 3 or word.endswith("主义"):
        return True
    return tag in _LONG_TAGS and not _is_compound(word, listed)


def _is_compound(word: str, listed: Lexicon) -> bool:
    """Whether a long entry is just a run of ordinary words, as 长江大桥 and 音乐节目 are."""
    least = _PART_COUNTS.get(listed[word][1], 10)

    def splits(text: str) -> bool:
        return any(
            listed.get(text[:n], (0, ""))[0] >= least and (n == len(text) or splits(text[n:]))
            for n in range(2, min(len(text) + 1, len(word)))
        )

    return splits(word)
