"""The one error that users are meant to read."""


class InputError(ValueError):
    """A file, option or argument cannot be used. The message names the cause in one line."""
