"""Which example a sign is drawn from."""

from signdex.dictionary import Dictionary
from signdex.matching.segment import Segment


def motion_of(dictionary: Dictionary, sign: int) -> Segment | None:
    """The example to draw a sign from: its first with finger joints, or else with a Track."""
    fallback = None
    examples = (example.id for example in dictionary.examples_of(sign))
    for _, segment in dictionary.segments(examples, as_stored=True):
        if segment.track.during(segment.span).has_joints:
            return segment
        fallback = fallback or segment
    return fallback
