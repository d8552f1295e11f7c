"""What the user can choose about tracking."""

from dataclasses import dataclass
from typing import Literal

from signdex.errors import SigndexError

Person = Literal["left", "right"] | tuple[float, float] | None
"""A side of the picture, a point on the person in full-size pixels, or None for the main signer."""


@dataclass(frozen=True)
class TrackingOptions:
    tracker: str = "neural"
    person: Person = None
    every_frame: bool = False
    """Measure everything on every frame, where a look-up needs only some of the frames."""

    def __post_init__(self) -> None:
        if not isinstance(self.person, tuple) and self.person not in (None, "left", "right"):
            raise SigndexError(f'person must be "left" or "right", not {self.person!r}.')


DEFAULTS = TrackingOptions()
