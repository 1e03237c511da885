"""Parsers that turn blocks of lines into sentences, and the choice between them."""
