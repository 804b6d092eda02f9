"""The errors that byname raises for a user to fix."""


class BynameError(Exception):
    """Invalid input or setup. The message names the cause and can be shown to the user unchanged."""


class InvalidRequestError(BynameError):
    """A query has a text that is not valid UTF-8, or a malformed N-best list. Later queries are unaffected."""
