"""Recuts the treebank into the words that people expect: GSD itself has 科学/家 and 毛/泽东."""

import re

from tools.bundled.sources import Lexicon, Sentence, Word, written

NUMERAL = "0-9０-９〇○零一二两三四五六七八九十百千万亿"
DATE = re.compile(
    r"(\d{3,4}|[〇○零一二三四五六七八九]{4})年|(\d\d?|十?[一二三四五六七八九十])月份?"
    r"|(\d\d?|[二三]?十[一二三四五六七八九]?)日|\d\d?时"
)
# A number or a determiner stands apart from its measure word, but for these.
FIXED_MEASURES = set(written("measures").split())
# These end a noun, whether or not the word list has the result.
_SUFFIXES = set(
    "者性化家员器机率式型剂症学馆站厂场院局部处所室权业量度力感法论派族语文教省市县区镇乡村州"
    "郡岛山河湖湾江港路街桥寺宫殿洋海堂园队赛奖剧片曲车船图物品体科属目酒病社会党军团台系界点线"
)
_NAME_SUFFIXES = set("省市县区镇乡村州郡岛山河湖湾江港路街桥寺宫殿洋海国洲城党堡")
_PHRASE = re.compile(
    "[也都则亦又就不而][是为有]|[很更较太极越甚][多少大小高低长短好难近远快慢早晚]|该.|[去来][看买]"
)
_NOT_PHRASES = {"就是", "不是", "而是", "很多"}
_MIN_COUNT = 20


class Convention:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon

    def recut(self, sentence: Sentence) -> Sentence:
        words = [part for word in sentence for part in _split(word)]
        for join in self._idiom, _name, self._pair, self._pair:
            words = _joined(words, join)
        return words

    def _idiom(self, words: Sentence) -> tuple[int, str] | None:
        for n_words in range(2, len(words) + 1):
            text = "".join(word.text for word in words[:n_words])
            count, tag = self._lexicon.get(text, (0, ""))
            if (len(text) == 4 and count) or (
                len(text) == n_words == 3 and count > 15 * _MIN_COUNT
            ):
                return n_words, _tag_of_whole(words[0], words[n_words - 1], tag)
        return None

    def _pair(self, words: Sentence) -> tuple[int, str] | None:
        first, second = words[:2]
        text = first.text + second.text
        count, tag = self._lexicon.get(text, (0, ""))
        if first.pos == "NUM" and DATE.fullmatch(text):
            return 2, "NOUN"
        if second.text == "主义" and first.pos in ("NOUN", "PROPN", "ADJ", "VERB"):
            return 2, "NOUN"
        if is_phrase(text) or "PUNCT" in (first.pos, second.pos):
            return None
        if first.pos in ("NUM", "DET"):
            joins = text in FIXED_MEASURES
        elif second.pos == "PART" and len(first.text) > 1:
            joins = _takes_suffix(first, second.text, count)
        elif second.pos == "ADP" or (first.pos == "PART" and len(second.text) > 1):
            joins = len(text) <= 3 and count > 15 * _MIN_COUNT
        else:
            joins = len(text) <= 3 and count > _MIN_COUNT
        return (2, _tag_of_whole(first, second, tag)) if joins else None


def is_phrase(text: str) -> bool:
    """Whether this is an adverb or the like with the word after it, which lists often hold."""
    return bool(_PHRASE.fullmatch(text)) and text not in _NOT_PHRASES


def _split(word: Word) -> Sentence:
    if not is_phrase(word.text):
        return [word]
    first, second = word.text
    tags = ("DET", "NOUN") if first == "该" else ("VERB" if first in "去来" else "ADV", word.pos)
    return [Word(first, tags[0]), Word(second, "AUX" if second == "是" else tags[1])]


def _joined(words: Sentence, join) -> Sentence:
    """`join` says how many of the words that it is shown make one, and with what tag."""
    result, place = [], 0
    while place < len(words):
        ahead = words[place : place + 4]
        n_words, pos = (len(ahead) > 1 and join(ahead)) or (1, ahead[0].pos)
        result.append(Word("".join(word.text for word in ahead[:n_words]), pos, ahead[0].entity))
        place += n_words
    return result


def _name(words: Sentence) -> tuple[int, str] | None:
    """A Chinese surname with its given name."""
    first, second = words[:2]
    is_person = (first.entity, second.entity) == ("B-PER", "I-PER")
    is_short = len(first.text) == 1 or first.text in ("司马", "欧阳", "诸葛", "上官", "司徒")
    if is_person and is_short and first.pos == second.pos == "PROPN" and len(second.text) <= 2:
        return 2, "PROPN"
    return None


def _takes_suffix(stem: Word, suffix: str, count: int) -> bool:
    if suffix in "的了着过之地得们":
        return count > 15 * _MIN_COUNT
    if stem.pos == "PROPN":
        return count > _MIN_COUNT * (suffix == "人") * 50 or suffix in _NAME_SUFFIXES
    return count > 0 or (len(stem.text) == 2 and suffix in _SUFFIXES)


_BY_LISTED_TAG = {"d": "ADV", "c": "ADV", "p": "ADP", "r": "PRON", "a": "ADJ", "v": "VERB"}


def _tag_of_whole(first: Word, last: Word, listed_tag: str) -> str:
    if first.text + last.text in FIXED_MEASURES:
        return "NUM" if first.pos == "NUM" else "DET"
    if last.text == "化":
        return "VERB"
    is_name = "PROPN" in (first.pos, last.pos) and first.pos != "VERB"
    if last.pos == "PART" and last.text not in "的了着过之地得":
        names_a_thing = last.text in _NAME_SUFFIXES or last.entity != "O"
        return "PROPN" if (is_name and names_a_thing) or listed_tag in ("ns", "nt") else "NOUN"
    if is_name:
        return "PROPN" if last.entity != "O" or last.pos == "PROPN" else "NOUN"
    if listed_tag in _BY_LISTED_TAG:
        return _BY_LISTED_TAG[listed_tag]
    if "VERB" in (first.pos, last.pos) and last.pos != "NOUN":
        return "VERB"
    return last.pos if last.pos in ("NOUN", "ADJ", "AUX") else "ADV"
