"""The words and patterns that a user lays over a segmenter's tables."""

from __future__ import annotations

import json
import re
from _thread import allocate_lock
from collections.abc import Iterable

from hmmc._native.segmenting.decoder import Decoder
from hmmc._native.segmenting.wordlist import MAX_LENGTH, ROLES
from hmmc.errors import InputError, InputTypeError
from hmmc.storage import ModelFile

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from hmmc.text.dictionary import Entry, WordList


class UserWords:
    """Each change applies at once, and a call that is under way keeps the words it began with."""

    def __init__(self, decoder: Decoder, file: ModelFile) -> None:
        self._decoder = decoder
        self._lock = allocate_lock()
        self._entries: dict[str, dict[str, Entry]] = {role: {} for role in ROLES}
        self._tags: dict[str, str] = {}
        if "user" in file:
            self._adopt(json.loads(str(file.array("user"), "ascii")))

    def add_word(self, word: str, count: int | None = None, tag: str | None = None) -> None:
        """Keep a word whole. Its count weighs against overlapping words; a tagger takes its tag."""
        from hmmc.text.dictionary import checked_entry

        self._add([checked_entry(word, count, tag)], "forced")

    def remove_word(self, word: str) -> None:
        """Never give this word, whether it came from the user or from the model."""
        from hmmc.text.dictionary import checked_entry

        self._add([checked_entry(word)], "removed")

    def load_dictionary(
        self, path: WordList, force: bool = True, encoding: str = "utf-8-sig"
    ) -> None:
        """Add each `word [count] [tag]` of a file. Unless forced, words are only evidence."""
        from hmmc.text.dictionary import read_entries

        self._add(list(read_entries(path, encoding)), "forced" if force else "evidence")

    def add_pattern(self, regex: str | re.Pattern[str]) -> None:
        """Keep each match whole. Patterns prevail over words, and earlier ones over later."""
        if not isinstance(regex.pattern if isinstance(regex, re.Pattern) else regex, str):
            raise InputTypeError(f"a pattern is a str or a compiled str pattern, not {regex!r}")
        try:
            pattern = re.compile(regex)
        except (re.error, OverflowError) as error:
            raise InputError(f"{regex!r} is not a regular expression: {error}") from None
        with self._lock:
            self._decoder.patterns = tuple(dict.fromkeys([*self._decoder.patterns, pattern]))

    def word_tags(self, words: Iterable[str]) -> list[str | None] | None:
        """The tag that the user gave each word, or None if no user word has one."""
        return list(map(self._tags.get, words)) if self._tags else None

    def _add(self, entries: list[Entry], role: str) -> None:
        added = {entry[0]: entry for entry in entries}
        if len(longest := max(added, key=len, default="")) > MAX_LENGTH:
            raise InputError(f"a word may have {MAX_LENGTH} characters at most: {longest[:20]}...")
        with self._lock:
            if role == "evidence":
                # A list of mere evidence does not undo what the user has said of a word.
                for word in added.keys() & {*self._entries["forced"], *self._entries["removed"]}:
                    del added[word]
            self._decoder.add_words(list(added.values()), ROLES[role])
            for held in self._entries.values():
                for word in held.keys() & added.keys():
                    del held[word]
            self._entries[role] |= added
            if role == "removed":
                for word in added:
                    self._tags.pop(word, None)
            self._tags |= {word: tag for word, _, tag in added.values() if tag}

    def _adopt(self, saved: dict[str, Any]) -> None:
        """Take saved patterns, and the saved words of which this segmenter has none yet."""
        held = set().union(*self._entries.values())
        for role in ROLES:
            self._add([tuple(entry) for entry in saved[role] if entry[0] not in held], role)
        for pattern, flags in saved["patterns"]:
            self.add_pattern(re.compile(pattern, flags & ~re.DEBUG))

    def _user_arrays(self) -> dict[str, Any]:
        saved = self._user_state()
        return {"user": json.dumps(saved).encode()} if any(saved.values()) else {}

    def _user_state(self) -> dict[str, Any]:
        with self._lock:
            saved: dict[str, Any] = {
                role: [(word, count, self._tags.get(word)) for word, count, _ in held.values()]
                for role, held in self._entries.items()
            }
            saved["patterns"] = [(regex.pattern, regex.flags) for regex in self._decoder.patterns]
        return saved
