"""The store of signs and their examples."""

from signdex.dictionary.erasing import FITTED, Removal
from signdex.dictionary.records import About, Clip, Example, Filing, Sign
from signdex.dictionary.snapshot import Snapshot
from signdex.dictionary.store import Dictionary, DictionaryLike
from signdex.dictionary.writer import Writer

__all__ = [
    "FITTED",
    "About",
    "Clip",
    "Dictionary",
    "DictionaryLike",
    "Example",
    "Filing",
    "Removal",
    "Sign",
    "Snapshot",
    "Writer",
]
