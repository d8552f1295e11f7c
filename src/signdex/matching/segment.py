"""One sign within a Track, and the face-centred coordinates in which it is compared."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from signdex.support.arrays import Floats, bridged, length
from signdex.track import FACES_PER_SHOULDER_WIDTH, Side, Span, Track

Hands = Literal[1, 2]

# A typical signer's proportions, in shoulder widths.
NOSE_ABOVE_SHOULDERS = 0.6
PALM_LENGTH = 0.26
REACH = 2.0
"""About the farthest that a signer's hands go from the face, which is usually at rest."""


@dataclass(frozen=True, eq=False)
class Segment:
    """A query or an example, as every matcher takes it."""

    track: Track
    """The whole recording, or at least the span with some margin. A hand that rests where it could
    be taken for signing is absent from it while it rests."""
    span: Span
    hands: Hands
    dominant: Side
    hands_given: bool = False
    """A person chose `hands`, so a matcher must obey it and not treat it as a guess."""
    hand_images: Floats | None = None
    """(4, 50, 50) The paper's hand images, where there were pixels to cut them from."""
    span_found: bool = False
    """Nobody gave `span`, so a matcher may look a little beyond it."""
    open_ended: bool = False
    """Only one end of `span` was given, so nobody has said that it holds one sign."""
    rivals: tuple["Segment", ...] = ()
    """Less likely readings of the same recording, which `readings.score_query` lets match too."""


class Anchor(NamedTuple):
    """An origin and a unit of length, in a Track's coordinates."""

    origin: Floats
    scale: float

    def apply(self, points: Floats) -> Floats:
        """Express (..., 2) points of the Track relative to this anchor."""
        return (points - self.origin) / np.float32(self.scale)


def has_face(track: Track) -> bool:
    """Whether hands can be placed relative to the signer, by the face or by the shoulders."""
    return bool(np.isfinite(track.nose).any() or np.isfinite(track.shoulders.sum(axis=1)).any())


def can_be_placed(track: Track) -> bool:
    """Whether the hands' places on the body, and their speeds, are known."""
    return track.timed and has_face(track)


def face_anchor(track: Track, time: float) -> Anchor | None:
    """The face's centre in the frame nearest to `time` that has one, and the face's size."""
    if not has_face(track):
        return None
    scale = face_scale(track)
    nearest = int(np.abs(track.times - time).argmin())
    size = float(track.face_size[nearest])
    return Anchor(face_centres(track, scale)[nearest], size if size > 0 else scale)


def extent_anchor(points: Floats) -> Anchor:
    """The centre and diagonal of the box around (..., 2) points, of which some must be known."""
    flat = points.reshape(-1, 2)
    low, high = np.fmin.reduce(flat), np.fmax.reduce(flat)
    return Anchor((low + high) / 2, float(np.hypot(*(high - low))) or 1.0)


def face_centres(track: Track, scale: float) -> Floats:
    """(frames, 2) The centre of a face of size `scale`, bridged over lost frames."""
    centres = track.nose
    if not np.isfinite(centres).any():
        neck = NOSE_ABOVE_SHOULDERS * FACES_PER_SHOULDER_WIDTH * scale
        centres = track.shoulders.mean(axis=1) - np.array([0, neck], np.float32)
    return bridged(track.times, centres)


def face_scale(track: Track) -> float:
    """One face size for a whole recording, estimated where the Track does not hold it."""
    return _typical(track.face_size) or body_scale(track) / FACES_PER_SHOULDER_WIDTH


def body_scale(track: Track) -> float:
    """One shoulder width for a whole recording, from the best evidence that it holds."""
    if width := _typical(length(track.shoulders[:, 0] - track.shoulders[:, 1])):
        return width
    if size := _typical(track.face_size):
        return size * FACES_PER_SHOULDER_WIDTH
    if palm := _typical(length(track.joints[:, :, 9] - track.joints[:, :, 0])):
        return palm / PALM_LENGTH
    if reach := _typical(length(track.centres - track.nose[:, None]), share=0.95):
        return reach / REACH
    return extent_anchor(track.centres).scale if track.seen.any() else 1.0


def _typical(lengths: Floats, share: float = 0.5) -> float:
    """A quantile of the lengths that are known and not zero, or 0 if there are none."""
    known = np.sort(lengths[lengths > 0])
    return float(known[int(share * len(known))]) if len(known) else 0.0
