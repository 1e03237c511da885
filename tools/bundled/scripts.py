"""Converts between simplified and traditional characters, one for one."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import pairwise

from tools.bundled.sources import written

_KEPT = "著藉乾"  # in simplified text too, in some words


class Scripts:
    """Learns from the same sentences in both scripts, and from more traditional text."""

    def __init__(self, pairs: Iterable[tuple[str, str]], texts: Iterable[str]) -> None:
        seen = Counter(pair for texts in pairs for pair in zip(*texts, strict=True))
        seen.update((simple, full) for full, simple in written("characters").split())
        self._forms: dict[str, list[str]] = defaultdict(list)
        simple_of = {}
        for (simple, full), _ in seen.most_common():
            if simple.isalpha():
                self._forms[simple].append(full)
                simple_of.setdefault(full, simple)
        self._simple_of = str.maketrans({f: s for f, s in simple_of.items() if f != s})
        self._only_full = {chr(code) for code in self._simple_of} - set(_KEPT)
        self._bigrams = Counter(
            pair for text in texts if self.is_traditional(text) for pair in pairwise(text)
        )
        self._commonest = str.maketrans({s: forms[0] for s, forms in self._forms.items()})
        self._ambiguous = {simple for simple, forms in self._forms.items() if len(forms) > 1}

    def is_traditional(self, text: str) -> bool:
        return not self._only_full.isdisjoint(text)

    def simplified(self, text: str) -> str:
        if not self.is_traditional(text):
            return text
        simple = text.translate(self._simple_of)
        for word in "着名", "着作", "显着", "名着", "原着", "着称", "着述", "土着", "巨着", "所着":
            simple = simple.replace(word, word.replace("着", "著"))
        return simple

    def traditional(self, text: str) -> str:
        """Where a character has several forms, as 发 has, its neighbours decide."""
        full = text.translate(self._commonest)
        if self._ambiguous.isdisjoint(text):
            return full
        chosen = [" ", *full, " "]
        for place, simple in enumerate(text, 1):
            if simple in self._ambiguous:
                before, after = chosen[place - 1], chosen[place + 1]
                chosen[place] = max(
                    self._forms[simple],
                    key=lambda form: self._bigrams[before, form] + self._bigrams[form, after],
                )
        return "".join(chosen[1:-1])
