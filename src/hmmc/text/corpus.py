"""Corpora of words or of tagged tokens, streamed from disk."""

import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

from hmmc.errors import InputError
from hmmc.storage import StrPath, checked_path
from hmmc.text import files
from hmmc.text.formats import columns as column_format
from hmmc.text.formats import entities, slashed
from hmmc.text.formats.detection import detect_format
from hmmc.text.schemes import recognise

FORMATS = ("words", "word/tag", "entities", "columns", "conllu")
_SAMPLE_LINES = 1000
_SAMPLE_SENTENCES = 50
_POSITION_TAGS = frozenset({"B", "B1", "B2", "B3", "I", "M", "E", "S"})


def read_corpus(
    path: StrPath,
    format: str | None = None,
    encoding: str = files.DEFAULT_ENCODING,
    *,
    columns: Sequence[int | str] | None = None,
) -> "Corpus":
    """Open a corpus file, which may be gzipped.

    `format` is "words", "word/tag", "columns" or "conllu", and by default is told from the
    content. "entities" reads word/tag text as characters with BIO tags.

    `columns` names the token's column and then the tag's, from 0: (0, 1), or ("form", "xpos") in
    CoNLL-U. With more than two, as in (0, 1, 2), each token is a tuple.
    """
    return Corpus(path, format, encoding, columns)


class Corpus:
    """Sentences: each a list of words in the format "words", and else a list of (token, tag)."""

    def __init__(
        self,
        path: StrPath,
        format: str | None,
        encoding: str,
        columns: Sequence[int | str] | None,
    ) -> None:
        if format is not None and format not in FORMATS:
            raise InputError(f"format must be one of {', '.join(FORMATS)}, not {format!r}")
        self.name = checked_path(path)
        self.path = os.path.abspath(path)
        self.encoding = encoding
        # A pipe can be read only once.
        self._held = None if os.path.isfile(path) else list(files.read_blocks(path, encoding))

        lines = self._first_lines()
        self.format = format or detect_format(lines, self.name)
        if columns is not None and format is None and self.format == "words":
            self.format = "columns"
        if self.format in ("columns", "conllu"):
            self._choose_columns(lines, columns)
        elif columns is not None:
            raise InputError(f"{self.name} is in the format {self.format}, which has no columns")

    @property
    def is_tagged(self) -> bool:
        return self.format != "words"

    def __iter__(self) -> Iterator[list[Any]]:
        if self.format == "words":
            return self.words()
        if self.format == "word/tag":
            return slashed.pairs(self._blocks(), self.name)
        if self.format == "entities":
            return entities.characters(self._blocks(), self.name)
        if self._lacks_tags:
            raise InputError(f"{self.name} has no tags in column {self._columns[-1]}, only _")
        return column_format.pairs(self._blocks(), self.name, self._layout, self._columns)

    def words(self) -> Iterator[list[str]]:
        """Each sentence's words. Characters with position tags, such as B/M/E/S, are joined."""
        if self.format == "words":
            lines = chain.from_iterable(text.split("\n") for _, text in self._blocks())
            return filter(None, map(str.split, lines))
        if self.format != "entities" and self._has_position_tags():
            return map(self._spell_words, self._first_fields())
        if self.format in ("word/tag", "entities"):
            return slashed.words(self._blocks(), self.name)
        return ([token for token, _ in sentence] for sentence in self._first_fields())

    def __repr__(self) -> str:
        return f"<Corpus {self.name!r}, format {self.format!r}>"

    def _blocks(self) -> Iterable[files.Block]:
        return files.read_blocks(self.path, self.encoding) if self._held is None else self._held

    def _first_lines(self) -> list[str]:
        numbered = chain.from_iterable(map(files.numbered_lines, self._blocks()))
        lines: list[str] = []
        for number, line in numbered:
            if "\0" in line:
                raise files.error_at(self.name, number, files.NUL_ADVICE)
            if lines or line.strip():
                lines.append(line)
            if len(lines) == _SAMPLE_LINES:
                break
        if not lines:
            raise InputError(f"{self.name} is empty")
        return lines

    def _choose_columns(self, lines: list[str], columns: Sequence[int | str] | None) -> None:
        self._layout = layout = column_format.Layout.of(lines)
        is_conllu = self.format == "conllu"
        if is_conllu and (layout.width != 10 or not layout.is_numbered):
            raise InputError(
                f"{self.name} is not CoNLL-U, which has 10 columns, the first a number; "
                f"try {files.option_hint('format', 'columns')}"
            )
        if layout.width < 2:
            raise InputError(f"{self.name} has one column, so no tags")
        if columns is None:
            self._columns = column_format.default_columns(lines, layout, is_conllu, self.name)
        else:
            self._columns = column_format.chosen_columns(columns, layout, is_conllu, self.name)
        self._lacks_tags = column_format.is_unfilled(lines, layout, self._columns[-1])

    def _first_fields(self) -> Iterator[list[tuple[str, str]]]:
        """The sentences, with the first field of each tuple token."""
        if self.format == "word/tag":
            return iter(self)
        first_and_tag = (self._columns[0], self._columns[-1])
        return column_format.pairs(self._blocks(), self.name, self._layout, first_and_tag)

    def _has_position_tags(self) -> bool:
        sample = list(islice(self._first_fields(), _SAMPLE_SENTENCES))
        lengths = [len(token) for sentence in sample for token, _ in sentence]
        sequences = [[tag for _, tag in sentence] for sentence in sample]
        tags = {tag.upper() for tag in chain.from_iterable(sequences)}
        if tags <= _POSITION_TAGS and tags & {"B", "S"}:
            return 2 * lengths.count(1) > len(lengths)
        if lengths.count(1) < 0.95 * len(lengths) or not recognise(sequences):
            return False
        if "O" in tags:
            raise InputError(f"{self.name} marks entities in characters, so it has no words")
        return True  # A position and a part of speech, as in B-n.

    def _spell_words(self, sentence: list[tuple[str, str]]) -> list[str]:
        pieces: list[str] = []
        for character, tag in sentence:
            position = tag.replace("_", "-").partition("-")[0].upper()
            if position not in _POSITION_TAGS:
                raise InputError(f"{self.name} has the tag {tag!r} among its position tags")
            before = " " if position in ("B", "S") else ""
            pieces += before, character, " " if position in ("E", "S") else ""
        return "".join(pieces).split()
