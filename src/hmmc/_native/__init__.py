"""Compiled loops over numbers and buffers."""

import os

# Any other process is a forked child, even if it is the first to load a parallel module.
FIRST_PROCESS = os.getpid()
