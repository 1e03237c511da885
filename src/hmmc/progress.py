"""Progress bars for long work."""

from __future__ import annotations

from collections.abc import Iterable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def progress_bar(
    items: Iterable[Any] | None, label: str, shown: bool | None = None, **options: Any
) -> Any:
    """A tqdm bar on standard error. By default it shows only on a terminal, after a second."""
    from tqdm import tqdm

    if shown is None:
        return tqdm(items, label, disable=None, delay=1, leave=False, **options)
    return tqdm(items, label, disable=not shown, **options)
