"""The tagger: parts of speech, entities, chunks and any other tags, in any language."""

from hmmc.text.tagger.tagger import Tagger

__all__ = ["Tagger"]
