"""The word segmenter."""

from hmmc.text.segmenter.model import Segmenter

__all__ = ["Segmenter"]
