"""Only compiled code calls this module; see scorer.pxd."""
