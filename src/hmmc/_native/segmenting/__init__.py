"""The path from a string's buffer to its words."""
