"""The recursions and the scorers, compiled once for each instruction set."""
