"""Seeded, simulated signing with known answers.

Sign number `index` is always the same handshape, place and movement, whoever signs it:

    track = sign_track(3, signer=1)           # rest, rise, sign, return, rest
    span = sign_span(3, signer=1)             # where the sign itself is
    track, spans = sentence([3, 0, 5], Signer(left_handed=True, rest_in_view=False))

A signer is a `Signer`, or a number that stands for one with their own size, speed and habits.
"""

from dataclasses import dataclass, field, replace

import numpy as np

from signdex.dictionary import Sign
from signdex.matching.segment import Segment
from signdex.track import FACES_PER_SHOULDER_WIDTH, FINGERS, JOINTS, LEFT, RIGHT, Span, Track

PICTURE = (640, 480)
RISE, TRANSITION = 0.35, 0.25
"""Seconds from rest to a sign, and from one sign to the next."""

# Lengths are in face sizes, and places are relative to the nose, for a right hand.
HANDSHAPES = [  # How far the thumb and each finger are curled.
    (0, 0, 0, 0, 0), (0.2, 1, 1, 1, 1), (1, 0, 1, 1, 1), (1, 0, 0, 1, 1),
    (0, 1, 1, 1, 0), (0.4, 0.45, 0.45, 0.45, 0.45), (0.7, 0.7, 0, 0, 0),
]  # fmt: skip
PLACES = [(-0.35, -0.3), (-0.1, 0.5), (-0.95, 0.3), (-0.3, 1.2), (-1.0, 1.1)]
MOVEMENTS = [
    lambda t: (t - 0.5, 0 * t),
    lambda t: (0.5 * np.cos(2 * np.pi * t), 0.5 * np.sin(2 * np.pi * t)),
    lambda t: (0.3 * np.sin(4 * np.pi * t), 0.1 * t),
    lambda t: (t - 0.5, -0.5 * np.sin(np.pi * t)),
]
KNUCKLES = [(0.09, -0.07), (0.1, -0.33), (0.02, -0.35), (-0.05, -0.33), (-0.12, -0.29)]
SPREADS = [0.8, 0.15, 0, -0.15, -0.3]
BONES = np.array([0.14, 0.1, 0.08])
REST = np.array([-0.65, 3.0, np.pi, *[0.3] * 5])
"""A hand's state: x, y, roll and five curls."""


@dataclass(frozen=True)
class Signer:
    seed: int = 0
    face_size: float = 100.0
    nose: tuple[float, float] = (320.0, 110.0)
    speed: float = 1.0
    noise: float = 0.003
    """The tracker's jitter, in face sizes."""
    accent: float = 0.0
    """How far this signer's places and handshapes stray from the usual ones."""
    left_handed: bool = False
    rest_in_view: bool = True
    """False if a resting hand is below the picture, and so missing."""
    wait: float = 0.4
    """Seconds at rest before and after."""
    fps: float = 30.0


def as_signer(signer):
    if isinstance(signer, Signer):
        return signer
    size, x, y, speed = np.random.default_rng(signer).uniform(-1, 1, 4)
    nose = (320 + 50 * x, 100 + 15 * y)
    return Signer(signer, 90 + 12 * size, nose, speed=1 + 0.2 * speed, accent=0.03)


def sign_hands(index):
    """Every third sign is two-handed."""
    return 2 if index % 3 == 2 else 1


def hand_joints(state):
    """(21, 3) A right hand, centred on its place, with its palm to the camera."""
    x, y, roll, *curls = state
    joints = np.zeros((JOINTS, 3))
    for finger, knuckle, spread, curl in zip(FINGERS, KNUCKLES, SPREADS, curls, strict=True):
        bend = curl * np.array([1.2, 2.6, 3.5])
        if finger is FINGERS[0]:  # The thumb folds across the palm.
            spread, bend = spread - 0.7 * bend, 0.2 * bend
        along = np.cos(bend)
        bones = np.stack([np.sin(spread) * along, -np.cos(spread) * along, -np.sin(bend)], axis=1)
        joints[finger[1:]] = np.cumsum([(*knuckle, 0), *(bones * BONES[:, None])], axis=0)
    flat = joints[:, :2] @ [[np.cos(roll), np.sin(roll)], [-np.sin(roll), np.cos(roll)]]
    joints[:, :2] = flat - flat.mean(axis=0) + (x, y)
    return joints


def _sign_states(index, signer):
    """(steps, dominant and other, state) through one sign, both hands as right hands."""
    turn, roll, twist = np.random.default_rng(index).uniform(-1, 1, 3)
    t = np.linspace(0, 1, 40)
    path = 0.7 * np.stack(MOVEMENTS[index % len(MOVEMENTS)](t), axis=1)
    path = path @ [[np.cos(3 * turn), np.sin(3 * turn)], [-np.sin(3 * turn), np.cos(3 * turn)]]
    curls = np.tile(HANDSHAPES[index % len(HANDSHAPES)], (len(t), 1))
    state = np.column_stack([path + PLACES[index % len(PLACES)], roll + 0.5 * twist * t, curls])
    state += np.random.default_rng([index, signer.seed]).normal(0, signer.accent, len(REST))
    if sign_hands(index) == 1:
        other = REST
    elif index % 2:  # The other hand is a still base.
        other = np.array([-0.3, 1.6, 1.2, *HANDSHAPES[0]])
    else:
        state[:, 0] -= max(0, state[:, 0].max() + 0.3)  # Mirrored hands must not meet.
        other = state
    return np.stack(np.broadcast_arrays(state, other), axis=1)


def sentence(indices, signer=0):
    """A Track of these signs one after another, from rest to rest, and the Span of each."""
    signer = as_signer(signer)
    rest = np.stack([REST, REST])
    moments, states, spans = [0.0, signer.wait], [rest, rest], []
    for index in indices:
        start = moments[-1] + (TRANSITION if spans else RISE) / signer.speed
        spans.append(Span(start, start + (0.7 + 0.1 * (index % 4)) / signer.speed))
        sign = _sign_states(index, signer)
        moments += list(np.linspace(*spans[-1], len(sign)))
        states += list(sign)
    moments += [moments[-1] + RISE / signer.speed + wait for wait in (0, signer.wait)]
    states += [rest, rest]

    times = np.arange(int(moments[-1] * signer.fps) + 1) / signer.fps
    columns = np.reshape(states, (len(states), -1)).T
    frames = np.stack([np.interp(times, moments, column) for column in columns], axis=1)
    frames = frames.reshape(len(times), 2, -1)
    joints = np.array([[hand_joints(hand) for hand in frame] for frame in frames])
    joints[:, LEFT, :, 0] *= -1
    rng = np.random.default_rng([signer.seed, *indices])
    joints[..., :2] += rng.normal(0, signer.noise, joints[..., :2].shape)
    if not signer.rest_in_view:
        joints[frames[..., 1] > 2.6] = np.nan
    if signer.left_handed:
        joints = joints[:, [LEFT, RIGHT]] * (-1, 1, 1)
    half = FACES_PER_SHOULDER_WIDTH / 2
    track = Track.build(
        times,
        nose=signer.nose,
        face_size=signer.face_size,
        shoulders=np.array([(-half, 0.85), (half, 0.85)]) * signer.face_size + signer.nose,
        joints=joints * signer.face_size + (*signer.nose, 0),
        picture=PICTURE,
    )
    return track, spans


def sign_track(index, signer=0):
    return sentence([index], signer)[0]


def sign_span(index, signer=0):
    return sign_segment(index, signer).span


def sign_segment(index, signer=0):
    """A sign with its true span, number of hands and dominant hand."""
    track, (span,) = sentence([index], signer)
    dominant = "left" if as_signer(signer).left_handed else "right"
    return Segment(track, span, sign_hands(index), dominant)


@dataclass(frozen=True)
class ExampleList:
    """Examples held in memory."""

    segments: list
    signs: np.ndarray
    all_tracked: bool = True
    descriptions: dict = field(default_factory=dict)

    @property
    def sign_count(self):
        return int(self.signs.max()) + 1

    @property
    def entries(self):
        return [named_sign(index) for index in range(self.sign_count)]

    def described(self, key, describe, among=None):
        if key not in self.descriptions:
            self.descriptions[key] = np.stack([describe(s) for s in self.segments])
        indices = np.arange(len(self.segments)) if among is None else among
        return indices, self.descriptions[key][indices]


def named_sign(index, gloss=None):
    return Sign(index, gloss or f"sign {index}", "", (), {}, (), 1, public=True)


def example_list(sign_count, signers=(0,)):
    """Signs 0 to `sign_count - 1` by each signer, as a matcher takes them."""
    segments = [sign_segment(index, signer) for signer in signers for index in range(sign_count)]
    return ExampleList(segments, np.tile(np.arange(sign_count), len(signers)))


def path_only(track, *, face=True, timed=True):
    """What a hand-path file would keep of a Track."""
    known = {"nose": track.nose, "face_size": track.face_size} if face else {}
    path = Track.build(track.times, centres=track.centres, **known)
    return path if timed else replace(path, times=np.arange(float(len(path))), timed=False)


def save_hand_path(track, path):
    """Write a Track as a hand-path CSV, and return the path."""
    header = "right_x,right_y,left_x,left_y,face_x,face_y,face_size"
    table = np.column_stack(
        [track.times, *track.centres.swapaxes(0, 1), track.nose, track.face_size]
    )
    lines = [",".join("" if np.isnan(cell) else f"{cell:.4f}" for cell in row) for row in table]
    path.write_text("\n".join([f"{'time' if track.timed else 'frame'},{header}", *lines, ""]))
    return path
