"""Passages of continuous signing that are kept, so that their signs can be put right."""

from signdex.passages.making import LONGEST, Stage, add_passage
from signdex.passages.passage import Annotation, Edit, Passage
from signdex.passages.store import MissingError, Passages

__all__ = [
    "LONGEST",
    "Annotation",
    "Edit",
    "MissingError",
    "Passage",
    "Passages",
    "Stage",
    "add_passage",
]
