"""Finds the spans that a tagger's tags mark, in tokens or in a `str`."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from hmmc._native.tagging.decoder import Decoder, characters_of
from hmmc.text.schemes import Entity, span_mark
from hmmc.text.tagger.raw_text import LINE, join_words, word_lines
from hmmc.text.tagger.tokens import word_of


class EntityFinder:
    def __init__(
        self, decoder: Decoder, state_tags: Sequence[str], knows: Callable[[str], bool]
    ) -> None:
        self._decoder, self._knows = decoder, knows
        self._marks = tuple(span_mark(tag or "O") for tag in state_tags)
        self._find_runs = re.compile(LINE if knows(" ") else r"\S+").finditer

    def in_tokens(self, tokens: Sequence[Any], are_characters: bool) -> list[Entity]:
        join = "".join if are_characters else join_words
        return [
            Entity(join(map(word_of, tokens[start:end])), label, start, end)
            for label, start, end in self._decoder.spans(tokens, self._marks)
        ]

    def in_characters(self, text: str) -> list[Entity]:
        """No entity crosses a line's end, nor a space unless training had spaces."""
        entities = []
        for run in self._find_runs(text):
            characters, offset = run[0], run.start()
            for label, start, end in self._decoder.spans(characters_of(characters), self._marks):
                entities.append(Entity(characters[start:end], label, offset + start, offset + end))
        return entities

    def in_words(
        self, text: str, segmenter: Any, allowed_in: Callable[[list[str]], bytes | None]
    ) -> list[Entity]:
        entities = []
        for bounds in word_lines(text, self._knows, segmenter):
            words = [text[start:end] for start, end in bounds]
            for label, first, stop in self._decoder.spans(words, self._marks, allowed_in(words)):
                start, end = bounds[first][0], bounds[stop - 1][1]
                entities.append(Entity(text[start:end], label, start, end))
        return entities
