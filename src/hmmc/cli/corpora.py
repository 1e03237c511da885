"""The labelled text that `train`, `update` and `eval` read."""

from __future__ import annotations

import logging
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from itertools import chain, islice
from typing import Any

import hmmc
from hmmc.cli import options

_SAMPLE_TOKENS = 1000
_SECONDS_TO_CONNECT = 10


def add_training_options(parser: ArgumentParser) -> None:
    parser.add_argument("corpora", nargs="+", metavar="CORPUS", help="plain or gzipped")
    parser.add_argument(
        "--weights",
        type=_weights,
        metavar="LIST",
        help="how much each corpus counts, as in 1,5 (default: 1 for each)",
    )
    parser.add_argument(
        "--scheduler",
        metavar="ADDRESS",
        help="count on this Dask cluster, whose workers must see the corpora at the same paths",
    )
    options.add_corpus_options(parser)


@contextmanager
def training_corpus(
    corpora: Sequence[hmmc.Corpus], arguments: Namespace
) -> Iterator[Iterable[Any]]:
    """The corpora as one, with their weights, and on the cluster if there is one."""
    weights = arguments.weights or [1] * len(corpora)
    if len(weights) != len(corpora):
        raise hmmc.InputError(
            f"--weights needs a number for each corpus: {len(corpora)}, not {len(weights)}"
        )
    parts = [hmmc.WeightedCorpus([part]) for part in zip(corpora, weights, strict=True)]
    if arguments.scheduler is None:
        yield hmmc.WeightedCorpus((part, 1) for part in parts)
    else:
        with _connect(arguments.scheduler) as client:
            from hmmc import distributed

            yield distributed.corpus(parts, client)


def check_same_task(tagger: hmmc.Tagger, corpus: hmmc.Corpus, is_gold: bool = False) -> None:
    """Catch a forgotten --columns, which would mix one column's tags with another's.

    More training may bring a new kind of span, but gold data must have one that the tagger knows.
    """
    if not (sample := _sample(corpus)):
        return
    token, tag = sample[0]
    known, found = set(tagger.tags), {tag for _, tag in sample}
    if is_gold and tagger.scheme and len(found) > 1:
        known, found = ({tag[2:] for tag in tags if tag.upper() != "O"} for tags in (known, found))
    n_fields = len(token) if isinstance(token, tuple) else 1
    if n_fields != tagger.n_fields or known.isdisjoint(found):
        raise hmmc.InputError(
            f"{corpus.name} reads as {token!r} tagged {tag!r} and so on, unlike this tagger's "
            "training data; give the --columns or --format entities that it was trained with"
        )


def check_one_task(corpora: Sequence[hmmc.Corpus]) -> None:
    first, *others = ({tag for _, tag in _sample(corpus)} for corpus in corpora)
    for corpus, tags in zip(corpora[1:], others, strict=True):
        if first and tags and first.isdisjoint(tags):
            raise hmmc.InputError(
                f"{corpora[0].name} has tags such as {min(first)!r}, and {corpus.name} only others "
                f"such as {min(tags)!r}; if they belong to one task, join the files"
            )


def _sample(corpus: hmmc.Corpus) -> list[tuple[Any, str]]:
    return list(islice(chain.from_iterable(corpus), _SAMPLE_TOKENS))


def _connect(address: str) -> Any:
    if not find_spec("distributed"):
        raise hmmc.InputError("--scheduler needs Dask; install hmmc with its `dask` extra")
    from distributed import Client

    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        return Client(address, timeout=_SECONDS_TO_CONNECT)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise hmmc.InputError(f"cannot reach a Dask scheduler at {address!r}: {error}") from None


def _weights(text: str) -> list[float]:
    return [options.positive_number(item) for item in text.split(",")]
