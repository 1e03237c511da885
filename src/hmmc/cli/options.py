"""Options that several commands share, and the objects that they name."""

from __future__ import annotations

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from math import inf
from typing import Any

import hmmc
from hmmc.text.files import DEFAULT_ENCODING

NO_DICTIONARY = {"dictionary": [], "dictionary_encoding": DEFAULT_ENCODING}
BUNDLED = ("bundled:segmenter", "bundled:pos", "bundled:entities")


def add_command(commands: Any, run: Callable[[Namespace], Any], help: str) -> ArgumentParser:
    """A command that is named after its function, and whose first argument is a model."""
    parser: ArgumentParser = commands.add_parser(
        run.__name__, help=help, description=f"{help.capitalize()}."
    )
    parser.add_argument("model", metavar="MODEL", help=f"a file, or one of {', '.join(BUNDLED)}")
    parser.set_defaults(run=run)
    return parser


def add_encoding(parser: Any, flag: str = "--encoding", of: str = "the input") -> None:
    help = f"the encoding of {of}, such as gb18030 (default: UTF-8)"
    parser.add_argument(flag, default=DEFAULT_ENCODING, metavar="NAME", help=help)


def add_files(parser: ArgumentParser) -> None:
    parser.add_argument(
        "files", nargs="*", metavar="FILE", help="text, plain or gzipped (default: standard input)"
    )


def add_threads(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--threads", type=positive_integer, metavar="N", help="default: one for each processor"
    )


def add_dictionary_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--dictionary",
        action="append",
        default=[],
        metavar="FILE",
        help="words to keep whole, as lines of `word [count] [tag]`; may be repeated",
    )
    add_encoding(parser, "--dictionary-encoding", "the dictionaries")


def add_corpus_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--format",
        metavar="NAME",
        help="words, word/tag, columns, conllu, or entities for characters with BIO tags from "
        "word/tag text (default: told from the content)",
    )
    parser.add_argument(
        "--columns",
        metavar="LIST",
        help="the token's columns and then the tag's, from 0, as in 0,1 or form,xpos "
        "(default: the first and the last; in CoNLL-U, form,upos)",
    )
    add_encoding(parser, of="the corpus")


def positive_integer(text: str) -> int:
    if not text.isdecimal() or not 0 < len(text.lstrip("0")) < 10:
        raise ArgumentTypeError(f"expected a positive whole number, not {text!r}")
    return int(text)


def positive_number(text: str) -> float:
    with suppress(ValueError):
        if 0 < float(text) < inf:
            return float(text)
    raise ArgumentTypeError(f"expected a positive number, not {text!r}")


def open_corpus(path: str, arguments: Namespace, needs_tags: bool) -> hmmc.Corpus:
    path = "/dev/stdin" if path == "-" else path
    corpus = hmmc.read_corpus(path, arguments.format, arguments.encoding, columns=arguments.columns)
    if needs_tags and not corpus.is_tagged:
        raise hmmc.InputError(
            f"{path} reads as words without tags, and a tagger needs tags; "
            "if it has them, use --format word/tag or --format columns"
        )
    return corpus


def open_model(path: str, *kinds: str) -> Any:
    """The model in a file or a bundled one, which must be of one of the classes named."""
    if path in BUNDLED:
        name = path.removeprefix("bundled:")
        model = hmmc.Segmenter.bundled() if name == "segmenter" else hmmc.Tagger.bundled(name)
    else:
        model = hmmc.load(path)
    if type(model).__name__ not in kinds:
        found = type(model).__name__
        raise hmmc.InputError(f"{path} holds a {found}, but a {' or a '.join(kinds)} is needed")
    return model


def open_text_model(path: str) -> Any:
    return open_model(path, "Segmenter", "Tagger")


def open_segmenter(path: str | None, arguments: Namespace) -> hmmc.Segmenter:
    """That segmenter or the bundled one, with the user's dictionaries."""
    segmenter: hmmc.Segmenter = (
        hmmc.Segmenter.bundled() if path is None else open_model(path, "Segmenter")
    )
    load_dictionaries(segmenter, arguments)
    return segmenter


def load_dictionaries(segmenter: hmmc.Segmenter, arguments: Namespace) -> None:
    if not arguments.dictionary:
        refuse_unused(arguments, "without --dictionary", **NO_DICTIONARY)
    for path in arguments.dictionary:
        with encoding_named_by("--dictionary-encoding"):
            segmenter.load_dictionary(path, encoding=arguments.dictionary_encoding)


def refuse_unused(arguments: Namespace, reason: str, **defaults: object) -> None:
    """An option that would be ignored is an error."""
    for name, default in defaults.items():
        if getattr(arguments, name) != default:
            raise hmmc.InputError(f"--{name.replace('_', '-')} has no use {reason}; leave it out")


@contextmanager
def encoding_named_by(flag: str) -> Iterator[None]:
    """Make an error's remedy name the option that applies to this file."""
    try:
        yield
    except hmmc.InputError as error:
        raise hmmc.InputError(str(error).replace("--encoding", flag)) from None
