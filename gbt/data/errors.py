"""The error that users are meant to read."""


class DataError(ValueError):
    """The data cannot be used. The message names the cause and the remedy."""
