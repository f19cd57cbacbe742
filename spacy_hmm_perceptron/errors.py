"""The error that a user can correct."""


class UserError(ValueError):
    """Invalid input, settings or model files. The message names the cause and the remedy.

    The commands print it as one line. Any other exception is a bug, and shows its traceback.
    """
