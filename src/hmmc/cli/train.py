"""hmmc train"""

from argparse import ArgumentParser, Namespace
from typing import Any

import hmmc
from hmmc.cli import options, streams
from hmmc.cli.corpora import add_training_options, check_one_task, training_corpus
from hmmc.text.dictionary import read_entries
from hmmc.text.files import DEFAULT_ENCODING
from hmmc.text.options import METHODS

_PLAIN_OPTIONS = ("method", "order", "smoothing", "tag_set", "resample", "epochs", "seed")


def add_parser(commands: Any) -> None:
    parser = commands.add_parser("train", help="train a segmenter or a tagger")
    kinds = parser.add_subparsers(title="models", dest="kind", required=True)
    segmenter = kinds.add_parser("segmenter", help="learn where words end")
    _add_options(segmenter)
    segmenter.add_argument(
        "--tag-set", choices=("bmes", "bi", "six"), help="position tags (default: bmes)"
    )
    tagger = kinds.add_parser("tagger", help="learn parts of speech, entities or other tags")
    _add_options(tagger)
    tagger.add_argument(
        "--resample", action="store_true", default=None, help="favour sentences with rare tags"
    )
    parser.set_defaults(run=run)


def _add_options(parser: ArgumentParser) -> None:
    parser.add_argument("-o", "--output", required=True, metavar="MODEL", help="the file to write")
    parser.add_argument("--method", choices=METHODS, help="default: hmm")
    parser.add_argument(
        "--order",
        type=int,
        choices=(1, 2),
        help="how many earlier tags a step sees (default: 2 for hmm, else 1)",
    )
    parser.add_argument(
        "--smoothing",
        metavar="NAME",
        help="kneser-ney (the default), good-turing, add-k, or a k as in add-1; not for crf",
    )
    add_training_options(parser)
    crf = parser.add_argument_group("for --method crf")
    crf.add_argument("--lexicon", metavar="FILE", help="a word list, as evidence")
    options.add_encoding(crf, "--lexicon-encoding", "the lexicon")
    crf.add_argument("--held-out", metavar="CORPUS", help="keep the epoch that does best on this")
    crf.add_argument(
        "--epochs", type=options.positive_integer, metavar="N", help="passes over the corpus"
    )
    crf.add_argument("--seed", type=int, metavar="N", help="for shuffling (default: 0)")


def run(arguments: Namespace) -> None:
    streams.check_output(
        arguments.output, [*arguments.corpora, arguments.lexicon, arguments.held_out]
    )
    is_tagger = arguments.kind == "tagger"
    corpora = [options.open_corpus(path, arguments, is_tagger) for path in arguments.corpora]
    if is_tagger:
        check_one_task(corpora)
    chosen = {name: vars(arguments).get(name) for name in _PLAIN_OPTIONS}
    chosen["lexicon"] = _read_lexicon(arguments)
    if arguments.held_out is not None:
        chosen["held_out"] = options.open_corpus(arguments.held_out, arguments, is_tagger)
    given = {name: value for name, value in chosen.items() if value is not None}
    trainer = hmmc.Tagger if is_tagger else hmmc.Segmenter
    with training_corpus(corpora, arguments) as corpus:
        streams.save(trainer.train(corpus, **given), arguments.output)


def _read_lexicon(arguments: Namespace) -> Any:
    if arguments.lexicon is None:
        options.refuse_unused(arguments, "without --lexicon", lexicon_encoding=DEFAULT_ENCODING)
        return None
    with options.encoding_named_by("--lexicon-encoding"):
        return list(read_entries(arguments.lexicon, arguments.lexicon_encoding))
