"""One sign within a Track: what the paper asks its user to mark."""

from dataclasses import dataclass
from typing import Literal

from signdex.arrays import Floats
from signdex.track import Side, Span, Track

Hands = Literal[1, 2]


@dataclass(frozen=True, eq=False)
class Segment:
    """A query or an example, as every matcher takes it."""

    track: Track
    """The whole recording, or at least the span with some margin."""
    span: Span
    hands: Hands
    dominant: Side
    hands_given: bool = False
    """A person chose `hands`, so a matcher must obey it and not treat it as a guess."""
    hand_images: Floats | None = None
    """(4, 50, 50) The paper's hand images, where there were pixels to cut them from."""
    span_found: bool = False
    """Nobody gave `span`, so a matcher may look a little beyond it."""
