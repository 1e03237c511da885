"""Emission families: what each state emits, and the M-step that fits it."""
