"""The tagger in compiled code: atoms of tokens, scores from tables, and the search."""
