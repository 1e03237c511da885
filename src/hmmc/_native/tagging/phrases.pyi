"""Only compiled code calls this module; see phrases.pxd."""
