"""hmmc update, merge, adapt and compress, which each write a new model."""

import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from decimal import Decimal
from typing import Any

import hmmc
from hmmc.cli import options, streams, unlabelled
from hmmc.cli.corpora import add_training_options, check_same_task, training_corpus

_SIZE = re.compile(r"(\d{1,15}(?:\.\d{1,9})?) ?(?:([kmg])(i)?)?b?", re.IGNORECASE | re.ASCII)


def add_parser(commands: Any) -> None:
    parser = _add_command(commands, update, "learn from more labelled text")
    add_training_options(parser)

    parser = _add_command(commands, merge, "add up the counts of several models")
    parser.add_argument("others", nargs="+", metavar="MODEL", help="trained with the same options")

    parser = _add_command(commands, adapt, "learn from unlabelled text")
    unlabelled.add_options(parser)
    parser.add_argument(
        "--weight",
        type=options.positive_number,
        default=0.1,
        help="the worth of one of the model's own answers, against 1 for a label (default: 0.1)",
    )

    parser = _add_command(commands, compress, "prune and quantise a model to fit a size")
    parser.add_argument(
        "--max-bytes", type=_size, required=True, metavar="SIZE", help="as in 250000, 256KiB or 1MB"
    )


def update(arguments: Namespace) -> None:
    model = _open(arguments, arguments.corpora)
    is_tagger = isinstance(model, hmmc.Tagger)
    corpora = [options.open_corpus(path, arguments, is_tagger) for path in arguments.corpora]
    for corpus in corpora if is_tagger else ():
        check_same_task(model, corpus)
    with training_corpus(corpora, arguments) as more:
        streams.save(model.update(more), arguments.output)


def merge(arguments: Namespace) -> None:
    model = _open(arguments, [])
    for path in arguments.others:
        model = model.merge(options.open_model(path, type(model).__name__))
    streams.save(model, arguments.output)


def adapt(arguments: Namespace) -> None:
    model = _open(arguments, arguments.files or [streams.STANDARD_INPUT])
    sentences = unlabelled.Reader(model, arguments).sentences(arguments.files)
    streams.save(model.adapt(sentences, arguments.weight), arguments.output)


def compress(arguments: Namespace) -> None:
    # Nothing could bring back what pruning drops, so the model itself is not to be replaced.
    model = _open(arguments, [] if arguments.model in options.BUNDLED else [arguments.model])
    streams.save(model.compress(arguments.max_bytes), arguments.output)


def _add_command(commands: Any, run: Any, help: str) -> ArgumentParser:
    parser = options.add_command(commands, run, help)
    parser.add_argument("-o", "--output", required=True, metavar="NEW", help="the file to write")
    return parser


def _open(arguments: Namespace, to_keep: list[str]) -> Any:
    streams.check_output(arguments.output, to_keep)
    return options.open_text_model(arguments.model)


def _size(text: str) -> int:
    if not (match := _SIZE.fullmatch(text)):
        raise ArgumentTypeError(f"expected a size such as 250000, 256KiB or 1MB, not {text!r}")
    number, prefix, binary = match.groups()
    return int(
        Decimal(number) * (1024 if binary else 1000) ** " kmg".index((prefix or " ").lower())
    )
