"""The errors that users are meant to read, and the wording that they share."""

from pathlib import PurePath


class SigndexError(Exception):
    """Something the user can put right. The message is one line: the cause, then the remedy."""


class InputError(SigndexError):
    """One input cannot be used. Other inputs of the same job can still be done."""


def explain(error: BaseException | str, source: object = None) -> str:
    """One line for the user, which names `source` once if there is one."""
    if isinstance(error, SigndexError | str):
        text = str(error)
    elif isinstance(error, OSError) and error.strerror:
        text = f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    else:
        text = (
            f"unexpected {type(error).__name__}: {error}. This is a fault in signdex: "
            "set SIGNDEX_DEBUG=1, run it again and report what it prints."
        )
    if source is None:
        return text
    path = PurePath(str(source))
    named = str(source) in text or str(path) in text or text.startswith(f"{path.name}:")
    return text if named and path.suffix else f"{source}: {text.removeprefix(f'{source}: ')}"


def count(number: int, noun: str) -> str:
    """Such as "1 sign" or "2,000 signs"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
