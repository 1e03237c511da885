"""hmmc inspect, explain and drift, which each report on a model."""

from argparse import ArgumentParser, Namespace
from typing import Any

from hmmc.cli import options, streams, unlabelled
from hmmc.text.files import DEFAULT_ENCODING

_DRIFTED = 3  # the exit status: 1 and 2 stand for errors


def add_parser(commands: Any) -> None:
    parser = _add_command(commands, inspect, "show a model's training, size and strongest entries")
    _add_top(parser, 20, "entries")

    parser = _add_command(commands, explain, "show what decided each tag of a sentence")
    parser.add_argument(
        "sentences", nargs="*", metavar="SENTENCE", help="default: each line of standard input"
    )
    unlabelled.add_format_options(parser)

    parser = _add_command(commands, drift, "tell whether new text differs from the training text")
    unlabelled.add_options(parser)
    parser.add_argument(
        "--reference",
        metavar="FILE",
        help="usual text that training did not see, to compare confidence and perplexity with too",
    )
    parser.add_argument(
        "--threshold",
        type=options.positive_number,
        default=0.15,
        help=f"exit with status {_DRIFTED} if a measure shifts by more (default: 0.15)",
    )
    _add_top(parser, 10, "uncertain sentences")


def inspect(arguments: Namespace) -> None:
    streams.write_report(
        options.open_text_model(arguments.model).inspect(arguments.top), arguments.json
    )


def explain(arguments: Namespace) -> None:
    model = options.open_text_model(arguments.model)
    reader = unlabelled.Reader(model, arguments)
    if arguments.sentences:
        options.refuse_unused(arguments, "on a SENTENCE", encoding=DEFAULT_ENCODING)
        sentences = iter(reader.parse("the sentence", (1, "\n".join(arguments.sentences) + "\n")))
    else:
        sentences = reader.sentences([])
    for sentence in sentences:
        streams.write_report(model.explain(sentence), arguments.json)


def drift(arguments: Namespace) -> int:
    model = options.open_text_model(arguments.model)
    reader = unlabelled.Reader(model, arguments)
    report = model.drift(
        reader.sentences(arguments.files),
        None if arguments.reference is None else reader.sentences([arguments.reference]),
        threshold=arguments.threshold,
        n_uncertain=arguments.top,
    )
    streams.write_report(report, arguments.json)
    return _DRIFTED if report.has_drifted else 0


def _add_command(commands: Any, run: Any, help: str) -> ArgumentParser:
    parser = options.add_command(commands, run, help)
    parser.add_argument("--json", action="store_true", help="print JSON")
    return parser


def _add_top(parser: ArgumentParser, default: int, items: str) -> None:
    help = f"how many {items} to list (default: {default})"
    parser.add_argument(
        "--top", type=options.positive_integer, default=default, metavar="N", help=help
    )
