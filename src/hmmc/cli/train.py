"""hmmc train"""

from argparse import ArgumentParser, Namespace
from typing import Any

import hmmc
from hmmc.cli import options, streams
from hmmc.text.dictionary import read_entries
from hmmc.text.files import DEFAULT_ENCODING
from hmmc.text.options import METHODS
from hmmc.text.weighting import WeightedCorpus


def add_parser(commands: Any) -> None:
    parser = commands.add_parser("train", help="train a segmenter or a tagger")
    kinds = parser.add_subparsers(title="models", dest="kind", required=True)
    segmenter = kinds.add_parser("segmenter", help="learn where words end")
    _add_options(segmenter)
    segmenter.add_argument(
        "--tag-set", choices=("bmes", "bi", "six"), help="position tags (default: bmes)"
    )
    _add_options(kinds.add_parser("tagger", help="learn parts of speech, entities or other tags"))
    parser.set_defaults(run=run)


def _add_options(parser: ArgumentParser) -> None:
    parser.add_argument("corpora", nargs="+", metavar="CORPUS", help="plain or gzipped")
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
    parser.add_argument("--lexicon", metavar="FILE", help="a word list, as evidence for crf")
    options.add_encoding(parser, "--lexicon-encoding", "the lexicon")
    options.add_corpus_options(parser)


def run(arguments: Namespace) -> None:
    streams.check_output(arguments.output, [*arguments.corpora, arguments.lexicon])
    is_tagger = arguments.kind == "tagger"
    corpus = WeightedCorpus(
        (options.open_corpus(path, arguments, is_tagger), 1) for path in arguments.corpora
    )
    chosen = {
        name: vars(arguments).get(name) for name in ("method", "order", "smoothing", "tag_set")
    }
    chosen["lexicon"] = _read_lexicon(arguments)
    trainer = hmmc.Tagger if is_tagger else hmmc.Segmenter
    model = trainer.train(
        corpus, **{name: value for name, value in chosen.items() if value is not None}
    )
    model.save(arguments.output)
    streams.note(f"Saved {model!r} to {arguments.output}")


def _read_lexicon(arguments: Namespace) -> Any:
    if arguments.lexicon is None:
        options.refuse_unused(arguments, "without --lexicon", lexicon_encoding=DEFAULT_ENCODING)
        return None
    with options.encoding_named_by("--lexicon-encoding"):
        return list(read_entries(arguments.lexicon, arguments.lexicon_encoding))
