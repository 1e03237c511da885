"""Opens a model file as the kind of model that it holds."""

from __future__ import annotations

from hmmc.errors import ModelFileError
from hmmc.storage import ModelFile, StrPath

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Imported on demand, so that a text model never pays for NumPy.
_READERS = {
    "segmenter": ("hmmc.text.segmenter", "Segmenter"),
    "tagger": ("hmmc.text.tagger", "Tagger"),
    "hmm": ("hmmc.hmm.saving", "restore"),
}


def load(path: StrPath) -> Any:
    """Open a segmenter, a tagger or an HMM that `save` wrote."""
    return model_in(ModelFile.open(path))


def model_in(file: ModelFile) -> Any:
    if file.kind not in _READERS:
        raise ModelFileError(f"{file.name} holds an unknown kind of model, {file.kind!r}")
    module, reader = _READERS[file.kind]
    with file.checking():
        return getattr(__import__(module, fromlist=[reader]), reader)(file)
