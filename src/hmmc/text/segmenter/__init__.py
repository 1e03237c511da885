"""The word segmenter."""

from hmmc.text.segmenter.model import Segmenter, Spans

__all__ = ["Segmenter", "Spans"]
