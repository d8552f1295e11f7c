"""Simulated recordings in which the hands do something other than one plain sign."""

from dataclasses import replace

import numpy as np

from signdex.support.arrays import resampled
from signdex.track import LEFT, Span, Track
from tests.synthetic import (
    REST,
    Signer,
    hand_joints,
    sign_hands,
    sign_segment,
    sign_span,
    sign_track,
)

FLAT = [0.1] * 5
RATE = 15


def joined(*tracks):
    """One recording after another."""
    rows = {name: np.concatenate([track.per_frame()[name] for track in tracks])
            for name in tracks[0].per_frame()}  # fmt: skip
    step = tracks[0].times[1] - tracks[0].times[0]
    return replace(tracks[0], **rows | {"times": np.arange(len(rows["times"])) * step})


def after_tail():
    """A sign that follows the end of another, and that end alone."""
    earlier = sign_track(0, Signer(speed=0.6))
    tail = earlier.take(earlier.times > sign_span(0, Signer(speed=0.6)).start + 0.1)
    return joined(tail, sign_track(4, Signer())), tail


def clasped(index, depth):
    """A sign, and its span, from and to hands that lie together `depth` faces below the nose."""
    sign = sign_segment(index, Signer())
    signing, rest = sign.track.during(sign.span), _pair((-0.12, depth, 1.2, *[0.5] * 5))
    joints = signing.joints.copy()
    if sign_hands(index) == 1:
        joints[:, LEFT] = rest[LEFT]
    moments = signing.times - signing.times[0] + 1.3
    keys = [0, 1, *moments, moments[-1] + 0.3, moments[-1] + 1.3]
    return _filmed(keys, [rest, rest, *joints, rest, rest]), Span(moments[0], moments[-1])


def lingering(place, seconds, wiggle=0.0, curls=FLAT, *, both=False):
    """The right hand rises to `place`, stays there and goes down. With `both`, both do."""
    rest, moments = _pair(REST), np.arange(0, seconds, 1 / RATE)
    held = [_pair((place[0] + wiggle * np.sin(15 * t), place[1], 0, *curls)) for t in moments]
    joints = np.array([rest, rest, *held, rest, rest])
    if not both:
        joints[:, LEFT] = rest[LEFT]
    return _filmed([0, 0.2, *moments + 0.5, seconds + 0.8, seconds + 1], joints)


def _pair(state):
    hand, signer = hand_joints(state), Signer()
    return np.stack([hand, hand * (-1, 1, 1)]) * signer.face_size + (*signer.nose, 0)


def _filmed(keys, joints):
    times, body = np.arange(0, keys[-1], 1 / RATE), sign_track(0, Signer())
    return Track.build(
        times, nose=body.nose[0], face_size=body.face_size[0], shoulders=body.shoulders[0],
        joints=resampled(np.array(joints), np.array(keys), times), picture=body.picture,
    )  # fmt: skip
