"""hmmc eval"""

from argparse import Namespace
from typing import Any

import hmmc
from hmmc.cli import options, streams
from hmmc.cli.corpora import check_same_task


def add_parser(commands: Any) -> None:
    parser = commands.add_parser(
        "eval",
        help="score a model on gold data",
        description="Score a segmenter or a tagger on a gold corpus.",
    )
    parser.add_argument("model", metavar="MODEL", help="a segmenter or a tagger")
    parser.add_argument("gold", metavar="GOLD", help="a corpus with the right answers")
    parser.add_argument("--json", action="store_true", help="print JSON, with fractions of 1")
    options.add_corpus_options(parser)
    options.add_dictionary_options(parser)
    parser.set_defaults(run=run)


def run(arguments: Namespace) -> None:
    model = options.open_text_model(arguments.model)
    is_segmenter = isinstance(model, hmmc.Segmenter)
    gold = options.open_corpus(arguments.gold, arguments, needs_tags=not is_segmenter)
    if is_segmenter:
        options.load_dictionaries(model, arguments)
    else:
        options.refuse_unused(arguments, "for a tagger", **options.NO_DICTIONARY)
        check_same_task(model, gold, is_gold=True)
    streams.write_report(model.evaluate(gold), arguments.json)
