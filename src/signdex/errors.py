"""The errors that users are meant to read."""


class SigndexError(Exception):
    """Something the user can put right. The message is one line: the cause, then the remedy."""


class InputError(SigndexError):
    """One input cannot be used. Other inputs of the same job can still be done."""
