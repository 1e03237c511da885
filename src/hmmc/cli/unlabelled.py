"""Reads lines of text as the sentences that a segmenter or a tagger takes."""

from __future__ import annotations

import re
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from typing import Any

import hmmc
from hmmc.cli import options, streams
from hmmc.text.files import Block, error_at, numbered_lines

_UNSEGMENTED = re.compile(r"[\u4e00-\u9fff]{5}")


def add_options(parser: ArgumentParser) -> None:
    options.add_files(parser)
    add_format_options(parser)


def add_format_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--input-format",
        choices=("raw", "tokens", "characters"),
        help="for a tagger: raw text goes through a segmenter, and tokens have whitespace between "
        "them (default: characters for a tagger trained on them, raw for a bundled one, or tokens)",
    )
    parser.add_argument(
        "--segmenter", metavar="MODEL", help="for a tagger: read raw text, and cut it with this"
    )
    options.add_encoding(parser)
    options.add_dictionary_options(parser)


class Reader:
    """`segmenter` is the one that cuts text for a tagger, if any."""

    def __init__(self, model: Any, arguments: Namespace, n_threads: int | None = None) -> None:
        self._model, self._arguments, self._n_threads = model, arguments, n_threads
        self.segmenter: hmmc.Segmenter | None = None
        if isinstance(model, hmmc.Segmenter):
            options.refuse_unused(arguments, "for a segmenter", input_format=None, segmenter=None)
            options.load_dictionaries(model, arguments)
            self._format = "lines"
            return
        self._format = _input_format(model, arguments)
        if self._format == "raw":
            self.segmenter = options.open_segmenter(arguments.segmenter, arguments)
        else:
            unused = {"segmenter": None, **options.NO_DICTIONARY}
            options.refuse_unused(arguments, f"on {self._format}", **unused)

    def sentences(self, paths: Sequence[str]) -> Iterator[Any]:
        """One for each line of these files, or of standard input."""
        for name, block in streams.input_blocks(paths, self._arguments.encoding):
            yield from self.parse(name, block)

    def parse(self, name: str, block: Block) -> list[Any]:
        lines = lines_of(block)
        if self._format == "lines":
            return lines
        if self.segmenter:
            cut = self.segmenter.cut_batch(lines, self._n_threads)
            return [[word for word in words if not word.isspace()] for words in cut]
        if self._format == "characters":
            return [list("".join(line.split())) for line in lines]
        sentences = [line.split() for line in lines]
        return _tokens(
            name, block, sentences, self._model.n_fields, not self._arguments.input_format
        )


def lines_of(block: Block) -> list[str]:
    return [line for _, line in numbered_lines(block)]


def _input_format(tagger: hmmc.Tagger, arguments: Namespace) -> str:
    if arguments.input_format:
        chosen: str = arguments.input_format
    elif arguments.segmenter or arguments.dictionary:
        chosen = "raw"
    elif tagger.is_character_level:
        chosen = "characters"
    else:
        chosen = "raw" if arguments.model in (None, *options.BUNDLED) else "tokens"
    if not tagger.n_fields:
        raise hmmc.InputError("this tagger's tokens are dicts of features, so it needs Python")
    if chosen != "tokens" and tagger.n_fields > 1:
        raise hmmc.InputError("this tagger's tokens have fields, so it reads only items like a/DT")
    if chosen == "raw" and tagger.is_character_level:
        raise hmmc.InputError("this tagger reads characters, so it has no use for a segmenter")
    return chosen


def _tokens(
    name: str, block: Block, sentences: list[list[Any]], n_fields: int, may_be_raw: bool
) -> list[list[Any]]:
    first_number, text = block
    if may_be_raw and first_number == 1 and _looks_unsegmented(sentences, text):
        raise hmmc.InputError(
            f"{name} looks unsegmented; use --input-format raw or --segmenter MODEL, "
            "or --input-format tokens if it is not"
        )
    if n_fields == 1:
        return sentences
    return [
        [_fields(item, n_fields, name, number) for item in items]
        for number, items in enumerate(sentences, first_number)
    ]


def _looks_unsegmented(sentences: list[list[str]], text: str) -> bool:
    """Whether long runs of Chinese characters are common among the tokens."""
    return 3 * len(_UNSEGMENTED.findall(text)) > sum(map(len, sentences))


def _fields(item: str, n_fields: int, name: str, line_number: int) -> tuple[str, ...]:
    fields = tuple(item.rsplit("/", n_fields - 1))
    if len(fields) < n_fields or not all(fields):
        problem = f"this tagger needs {n_fields} fields joined by slashes, not {item[:40]!r}"
        raise error_at(name, line_number, problem)
    return fields
