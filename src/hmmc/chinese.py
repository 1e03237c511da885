"""Chinese words, parts of speech and names in one call, from the bundled models.

The models behind these calls are private, so nothing that a program does can change their answers.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache

from hmmc.errors import InputTypeError
from hmmc.text.segmenter import Segmenter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hmmc.text.schemes import Entity
    from hmmc.text.tagger import Tagger


def cut(text: str) -> list[str]:
    """The words, which rejoin to the text. A run of whitespace is one of them."""
    return _cutter()(text)


def pos(text: str, segmenter: Segmenter | None = None) -> list[tuple[str, str]]:
    """Each word with its Universal Dependencies part of speech. Whitespace gets SPACE.

    The words are those of `cut`, or else of `segmenter`, whose user words keep their tags.
    """
    if segmenter is None:
        return _pairer()(text)
    if not isinstance(segmenter, Segmenter):
        raise InputTypeError(f"segmenter must be a Segmenter, not a {type(segmenter).__name__}")
    return _tagger("pos").tag_text(text, segmenter)


def entities(text: str) -> list[Entity]:
    """The people (PER), places (LOC) and organisations (ORG), with their offsets in the text."""
    if not isinstance(text, str):
        raise InputTypeError(f"the text must be a str, not a {type(text).__name__}")
    return _tagger("entities").entities(text)


@cache
def _cutter() -> Callable[[str], list[str]]:
    # The compiled method itself: on a short text, each Python call on the way would show.
    return Segmenter.bundled()._decoder.cut


@cache
def _pairer() -> Callable[[str], list[tuple[str, str]]]:
    """`tag_text` without its checks for user words, which this segmenter never has."""
    from hmmc.text.tagger.tagger import SPACE_TAG

    cut_words, pairs = _cutter(), _tagger("pos")._decoder.pairs
    return lambda text: pairs(cut_words(text), SPACE_TAG)


@cache
def _tagger(name: str) -> Tagger:
    from hmmc.text.tagger import Tagger

    return Tagger.bundled(name)
