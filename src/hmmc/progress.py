"""Progress bars for long work."""

from collections.abc import Iterable
from typing import Any


def progress_bar(
    items: Iterable[Any] | None, label: str, shown: bool | None = None, **options: Any
) -> Any:
    """A tqdm bar on standard error. By default it shows only on a terminal, after a second."""
    from tqdm import tqdm

    if shown is None:
        return tqdm(items, label, disable=None, delay=1, leave=False, **options)
    return tqdm(items, label, disable=not shown, **options)
