"""hmmc eval"""

from __future__ import annotations

import json
from argparse import Namespace
from itertools import chain, islice
from typing import Any

import hmmc
from hmmc.cli import options, streams

_SAMPLE_TOKENS = 1000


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
    model = options.open_model(arguments.model, "Segmenter", "Tagger")
    is_segmenter = isinstance(model, hmmc.Segmenter)
    gold = options.open_corpus(arguments.gold, arguments, needs_tags=not is_segmenter)
    if is_segmenter:
        options.load_dictionaries(model, arguments)
    else:
        options.refuse_unused(arguments, "for a tagger", **options.NO_DICTIONARY)
        _check_same_task(model, gold)
    report = model.evaluate(gold)
    text = json.dumps(report.as_dict(), ensure_ascii=False) if arguments.json else str(report)
    streams.write(text + "\n")


def _check_same_task(tagger: hmmc.Tagger, gold: hmmc.Corpus) -> None:
    """Catch a forgotten --columns, which would score one column's tags against another's."""
    sample = list(islice(chain.from_iterable(gold), _SAMPLE_TOKENS))
    if not sample:
        return
    token, tag = sample[0]
    n_fields = len(token) if isinstance(token, tuple) else 1
    if n_fields != tagger.n_fields or set(tagger.tags).isdisjoint(tag for _, tag in sample):
        raise hmmc.InputError(
            f"{gold.name} reads as {token!r} tagged {tag!r} and so on, unlike this tagger's "
            "training data; give the --columns or --format entities that it was trained with"
        )
