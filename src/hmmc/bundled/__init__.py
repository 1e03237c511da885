"""The Chinese models that come with hmmc. Their licence is in this folder."""

import os
from functools import cache

from hmmc.storage import ModelFile


@cache
def bundled_file(name: str) -> ModelFile:
    """Mapped and checked once, however many models are opened over it."""
    return ModelFile.open(os.path.join(os.path.dirname(__file__), f"{name}.hmmc"))
