"""Corpora, the segmenter and the tagger."""
