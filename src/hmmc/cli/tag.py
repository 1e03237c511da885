"""hmmc tag"""

from __future__ import annotations

import json
import re
from argparse import Namespace
from collections.abc import Iterator, Sequence
from typing import Any

import hmmc
from hmmc.cli import options, streams
from hmmc.text.files import Block, error_at, numbered_lines

_UNSEGMENTED = re.compile(r"[\u4e00-\u9fff]{5}")


def add_parser(commands: Any) -> None:
    parser = commands.add_parser(
        "tag", help="tag each token of a text", description="Tag text, one sentence a line."
    )
    model = parser.add_mutually_exclusive_group()
    model.add_argument("-m", "--model", help="a tagger (default: Chinese parts of speech)")
    model.add_argument("--entities", action="store_true", help="use the Chinese entity tagger")
    parser.add_argument(
        "--input-format",
        choices=("raw", "tokens", "characters"),
        help="raw text goes through a segmenter, and tokens have whitespace between them "
        "(default: characters for a tagger trained on them, else tokens with -m, else raw)",
    )
    parser.add_argument(
        "--segmenter", metavar="MODEL", help="read raw text, and cut it with this segmenter"
    )
    parser.add_argument(
        "--output-format", choices=_WRITERS, default="word/tag", help="default: word/tag"
    )
    options.add_text_options(parser)
    parser.set_defaults(run=run)


def run(arguments: Namespace) -> None:
    if arguments.model is None:
        tagger = hmmc.Tagger.bundled("entities" if arguments.entities else "pos")
    else:
        tagger = options.open_model(arguments.model, "Tagger")
    input_format = _input_format(tagger, arguments)
    segmenter = _segmenter(input_format, arguments)
    write = _WRITERS[arguments.output_format]
    for name, block in streams.input_blocks(arguments.files, arguments.encoding):
        if segmenter:
            sentences, tags = _tag_raw(_lines(block), tagger, segmenter, arguments.threads)
        else:
            if input_format == "characters":
                sentences = [list("".join(line.split())) for line in _lines(block)]
            else:
                sentences = _tokens(name, block, tagger.n_fields, not arguments.input_format)
            tags = tagger.tag_batch(sentences, arguments.threads)
        streams.write("".join(map(write, sentences, tags)))


def _input_format(tagger: hmmc.Tagger, arguments: Namespace) -> str:
    if arguments.input_format:
        chosen: str = arguments.input_format
    elif arguments.segmenter or arguments.dictionary:
        chosen = "raw"
    elif tagger.is_character_level:
        chosen = "characters"
    else:
        chosen = "tokens" if arguments.model else "raw"
    if not tagger.n_fields:
        raise hmmc.InputError("this tagger's tokens are dicts of features, so it needs Python")
    if chosen != "tokens" and tagger.n_fields > 1:
        raise hmmc.InputError("this tagger's tokens have fields, so it reads only items like a/DT")
    if chosen == "raw" and tagger.is_character_level:
        raise hmmc.InputError("this tagger reads characters, so it has no use for a segmenter")
    return chosen


def _segmenter(input_format: str, arguments: Namespace) -> hmmc.Segmenter | None:
    if input_format == "raw":
        return options.open_segmenter(arguments.segmenter, arguments)
    options.refuse_unused(arguments, f"on {input_format}", segmenter=None, **options.NO_DICTIONARY)
    return None


def _tag_raw(
    lines: list[str], tagger: hmmc.Tagger, segmenter: hmmc.Segmenter, n_threads: int | None
) -> tuple[list[list[Any]], list[list[str]]]:
    if segmenter.word_tags([]) is None:
        cut = segmenter.cut_batch(lines, n_threads)
        sentences = [[word for word in words if not word.isspace()] for words in cut]
        return sentences, tagger.tag_batch(sentences, n_threads)
    # Some dictionary words have tags, which only `tag_text` honours.
    tagged = [
        [pair for pair in tagger.tag_text(line, segmenter) if not pair[0].isspace()]
        for line in lines
    ]
    sentences = [[word for word, _ in pairs] for pairs in tagged]
    return sentences, [[tag for _, tag in pairs] for pairs in tagged]


def _lines(block: Block) -> list[str]:
    return [line for _, line in numbered_lines(block)]


def _tokens(name: str, block: Block, n_fields: int, may_be_raw: bool) -> list[list[Any]]:
    first_number, text = block
    sentences: list[list[Any]] = [line.split() for line in _lines(block)]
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


def _as_slashed(tokens: Sequence[Any], tags: Sequence[str]) -> str:
    return " ".join(_joined(tokens, tags, "/")) + "\n"


def _as_columns(tokens: Sequence[Any], tags: Sequence[str]) -> str:
    return "\n".join([*_joined(tokens, tags, "\t"), "\n"])


def _as_json(tokens: Sequence[Any], tags: Sequence[str]) -> str:
    return json.dumps({"tokens": tokens, "tags": tags}, ensure_ascii=False) + "\n"


def _joined(tokens: Sequence[Any], tags: Sequence[str], separator: str) -> Iterator[str]:
    if tokens and isinstance(tokens[0], tuple):
        tokens = [separator.join(fields) for fields in tokens]
    return map(separator.join, zip(tokens, tags, strict=True))


_WRITERS = {"word/tag": _as_slashed, "columns": _as_columns, "jsonl": _as_json}
