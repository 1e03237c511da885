"""Compiled loops over numbers and buffers."""
