"""The decoders as C functions, for other Cython modules to cimport. See docs/c-api.md."""
