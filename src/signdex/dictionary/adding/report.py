"""What `add` did, or in a dry run would do."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, get_args

Change = Literal[
    "added", "refilmed", "repaired", "renamed", "updated", "published", "unpublished", "withdrawn",
    "skipped",
]  # fmt: skip
Unmatched = Literal["no video", "no row"]
"""A row of an export, or a video in its folder, that found no partner."""
Kind = Change | Unmatched | Literal["failed", "warning", "note"]
CHANGES: tuple[Change, ...] = get_args(Change)


class Event(NamedTuple):
    """A change to one example, an input that failed, or something to know."""

    kind: Kind
    text: str


@dataclass
class AddReport:
    events: list[Event] = field(default_factory=list)
    held: int = 0
    """Examples that the dictionary held already, just as they were given."""
    tracked: int = 0
    """Recordings that had to be tracked or read."""
    unpublished: int = 0
    """New examples that start private, though no flag of their own says so."""
    listener: Callable[[Event], None] | None = field(default=None, repr=False, compare=False)

    def tell(self, kind: Kind, text: str) -> None:
        self.events.append(Event(kind, text))
        if self.listener:
            self.listener(self.events[-1])

    @property
    def counts(self) -> Counter[Kind]:
        return Counter(event.kind for event in self.events)

    @property
    def failures(self) -> list[str]:
        return [event.text for event in self.events if event.kind == "failed"]
