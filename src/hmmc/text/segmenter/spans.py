"""The words of many texts, as flat arrays."""

from typing import NamedTuple


class Spans(NamedTuple):
    """The words of text i are those from offsets[i] up to offsets[i + 1]."""

    offsets: memoryview
    starts: memoryview
    ends: memoryview
