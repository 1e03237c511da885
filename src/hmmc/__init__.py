"""Fast hidden Markov models, with a Chinese word segmenter and a sequence tagger."""

from hmmc.errors import Error, InputError, InputTypeError, ModelFileError
from hmmc.loading import load

__version__ = "0.1.0"
__all__ = [
    "Error",
    "InputError",
    "InputTypeError",
    "ModelFileError",
    "load",
]
