"""hmmc segment"""

from argparse import ArgumentTypeError, Namespace
from typing import Any

from hmmc.cli import options, streams


def add_parser(commands: Any) -> None:
    parser = commands.add_parser(
        "segment",
        help="split text into words",
        description="Split text into words, one output line for each input line.",
    )
    parser.add_argument("-m", "--model", help="a segmenter (default: the bundled Chinese one)")
    parser.add_argument(
        "-s",
        "--separator",
        type=_separator,
        default=" ",
        metavar="TEXT",
        help="what to put between words (default: a space)",
    )
    options.add_files(parser)
    options.add_encoding(parser)
    options.add_dictionary_options(parser)
    options.add_threads(parser)
    parser.set_defaults(run=run)


def run(arguments: Namespace) -> None:
    segmenter = options.open_segmenter(arguments.model, arguments)
    for _, (_, text) in streams.input_blocks(arguments.files, arguments.encoding):
        streams.write(segmenter.cut_joined(text, arguments.separator, arguments.threads))


def _separator(text: str) -> str:
    if not text:
        raise ArgumentTypeError("it cannot be empty")
    return text
