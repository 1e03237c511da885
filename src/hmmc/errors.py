"""The exceptions that hmmc raises for bad input."""


class Error(Exception):
    """Base of every error that hmmc raises."""


class InputError(Error, ValueError):
    """A value, an option or the content of a file is wrong."""


class InputTypeError(Error, TypeError):
    """An argument has the wrong type."""


class ModelFileError(InputError):
    """A model file is foreign, damaged or from a newer release."""
