"""Fast hidden Markov models, with a Chinese word segmenter and a sequence tagger."""

from __future__ import annotations

from hmmc import _native  # noqa: F401 - it must see this process before any fork
from hmmc.errors import Error, InputError, InputTypeError, ModelFileError
from hmmc.loading import load

# A process with a 1 MB model must fit in 5 MB more than bare Python. `typing` would add 0.5 MB, and
# `math`, `struct` and `importlib` 0.2 MB, so no module on the way to a first `cut` imports them.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from hmmc.chinese import cut, entities, pos
    from hmmc.text.corpus import Corpus, read_corpus
    from hmmc.text.schemes import Entity
    from hmmc.text.segmenter import Segmenter
    from hmmc.text.segmenter.spans import Spans
    from hmmc.text.tagger import Tagger
    from hmmc.text.weighting import WeightedCorpus

__version__ = "0.1.0"
__all__ = [
    "Corpus",
    "Entity",
    "Error",
    "InputError",
    "InputTypeError",
    "ModelFileError",
    "Segmenter",
    "Spans",
    "Tagger",
    "WeightedCorpus",
    "cut",
    "entities",
    "load",
    "pos",
    "read_corpus",
]

# Imported at first use, so that a program pays only for the parts that it needs.
_MODULE_OF = {
    "Corpus": "hmmc.text.corpus",
    "Entity": "hmmc.text.schemes",
    "Segmenter": "hmmc.text.segmenter",
    "Spans": "hmmc.text.segmenter.spans",
    "Tagger": "hmmc.text.tagger",
    "WeightedCorpus": "hmmc.text.weighting",
    "cut": "hmmc.chinese",
    "entities": "hmmc.chinese",
    "pos": "hmmc.chinese",
    "read_corpus": "hmmc.text.corpus",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'hmmc' has no attribute {name!r}")
    globals()[name] = value = getattr(__import__(_MODULE_OF[name], fromlist=[name]), name)
    return value


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
