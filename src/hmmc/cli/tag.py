"""hmmc tag"""

from __future__ import annotations

import json
from argparse import Namespace
from collections.abc import Iterator, Sequence
from typing import Any

import hmmc
from hmmc.cli import options, streams, unlabelled


def add_parser(commands: Any) -> None:
    parser = commands.add_parser(
        "tag", help="tag each token of a text", description="Tag text, one sentence a line."
    )
    model = parser.add_mutually_exclusive_group()
    model.add_argument("-m", "--model", help="a tagger (default: Chinese parts of speech)")
    model.add_argument("--entities", action="store_true", help="use the Chinese entity tagger")
    parser.add_argument(
        "--output-format", choices=_WRITERS, default="word/tag", help="default: word/tag"
    )
    unlabelled.add_options(parser)
    options.add_threads(parser)
    parser.set_defaults(run=run)


def run(arguments: Namespace) -> None:
    if arguments.model is None:
        tagger = hmmc.Tagger.bundled("entities" if arguments.entities else "pos")
    else:
        tagger = options.open_model(arguments.model, "Tagger")
    reader = unlabelled.Reader(tagger, arguments, arguments.threads)
    write = _WRITERS[arguments.output_format]
    for name, block in streams.input_blocks(arguments.files, arguments.encoding):
        if reader.segmenter and reader.segmenter.word_tags([]) is not None:
            sentences, tags = _tag_text(unlabelled.lines_of(block), tagger, reader.segmenter)
        else:
            sentences = reader.parse(name, block)
            tags = tagger.tag_batch(sentences, arguments.threads)
        streams.write("".join(map(write, sentences, tags)))


def _tag_text(
    lines: list[str], tagger: hmmc.Tagger, segmenter: hmmc.Segmenter
) -> tuple[list[list[Any]], list[list[str]]]:
    """Slower than a batch, but it honours the tags of dictionary words."""
    tagged = [
        [pair for pair in tagger.tag_text(line, segmenter) if not pair[0].isspace()]
        for line in lines
    ]
    sentences = [[word for word, _ in pairs] for pairs in tagged]
    return sentences, [[tag for _, tag in pairs] for pairs in tagged]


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
