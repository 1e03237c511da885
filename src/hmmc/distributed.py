"""Training on a Dask cluster: each worker does the single-machine work, and the results add up."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, TypeVar
from uuid import uuid4

from dask.base import is_dask_collection
from dask.delayed import delayed
from distributed import Client, Future, get_client

from hmmc.errors import Error, InputError, InputTypeError
from hmmc.hmm import BaseHMM
from hmmc.text.weighting import PartitionedCorpus

Model = TypeVar("Model", bound=BaseHMM)


def fit(model: Model, partitions: Iterable[Any], client: Client | None = None) -> Model:
    """`model.fit` on the partitions laid end to end, without gathering them in one place.

    A partition is `X` for one sequence, a tuple `(X, lengths, states, inputs)` or the start of
    one, or a `delayed` or a future that gives one of these.
    """
    if isinstance(partitions, tuple | str):
        raise InputTypeError("partitions must be a list; a tuple or a string is one partition")
    return model.fit_batches(Partitions.submit(partitions, client).apply(_as_arguments))


def corpus(partitions: Iterable[Any], client: Client | None = None) -> PartitionedCorpus:
    """A corpus for a segmenter's or a tagger's `train` or `update`, which the workers will count.

    A partition is any corpus, or a `delayed` or a future that gives one.
    """
    return PartitionedCorpus(Partitions.submit(partitions, client).map)


class Partitions:
    """Pieces of data that stay on the workers. One that is lost with its worker is made again."""

    def __init__(self, client: Client, futures: Sequence[Future[Any]]) -> None:
        self._client = client
        self._futures = futures

    @classmethod
    def submit(cls, items: Iterable[Any], client: Client | None = None) -> "Partitions":
        """Each item is a plain value, a `delayed` or a future."""
        if is_dask_collection(items) or hasattr(items, "shape"):
            raise InputTypeError("partitions must be a list, whose items each hold whole sequences")
        client = client or get_client()
        return cls(client, [_future(client, item) for item in items])

    def apply(self, function: Callable[[Any], Any]) -> "Partitions":
        """`function(partition)` for each partition, left on the workers."""
        return Partitions(self._client, self._start(function))

    def map(self, function: Callable[..., Any], *arguments: Sequence[Any]) -> Iterator[Any]:
        """`function(partition, *its own arguments)` for each partition.

        Results come in the partitions' order, so their sum does not depend on who finishes first.
        """
        pending = self._start(function, *arguments)[::-1]
        for index in range(len(pending)):
            try:
                yield pending.pop().result()
            except Error as error:
                raise type(error)(f"partition {index}: {error}") from None

    def _start(self, function: Callable[..., Any], *arguments: Sequence[Any]) -> list[Future[Any]]:
        return list(self._client.map(function, self._futures, *arguments, pure=False))


def _future(client: Client, item: Any) -> Any:
    if isinstance(item, Future):
        return item
    members = item if isinstance(item, tuple) else [item]
    if any(isinstance(member, Future) or is_dask_collection(member) for member in members):
        return client.compute(delayed(item))  # type: ignore[no-untyped-call]
    # A task, unlike scattered data, can be run again. `partial` keeps Dask from reading the value.
    return client.submit(partial(_identity, item), key=f"partition-{uuid4().hex}")


def _identity(value: Any) -> Any:
    return value


def _as_arguments(partition: Any) -> tuple[Any, ...]:
    if not isinstance(partition, tuple):
        return (partition,)
    if not 1 <= len(partition) <= 4:
        raise InputError("a tuple must be (X, lengths, states, inputs), or the start of that")
    return partition
