"""What the network is told about a hand. Written for NumPy and PyTorch alike.

Each hand is described as if it were a right hand: the left one is seen in a mirror. A mirrored
signer therefore gives the same two descriptions, swapped.
"""

from typing import Any

from signdex.matching.learned.layers import Array


def as_right_hands(xp: Any, joints: Array) -> Array:
    """(..., side, 21, 3) joints with the left hand mirrored."""
    return xp.stack([joints[..., 0, :, :], _mirrored(xp, joints[..., 1, :, :])], axis=-3)


def hand_features(xp: Any, hands: Array, seen: Array, neck: Array) -> Array:
    """(..., side, features) from `as_right_hands`, (..., side) and (..., 1) or a number."""
    partner = _mirrored(xp, xp.stack([hands[..., 1, :, :], hands[..., 0, :, :]], axis=-3))
    partner_seen = xp.stack([seen[..., 1], seen[..., 0]], axis=-1)[..., None]
    together = _between_hands(xp, hands, partner) * (partner_seen > 0)
    parts = [_shape(xp, hands), _place(xp, hands, neck), together, seen[..., None], partner_seen]
    return xp.concatenate(parts, axis=-1) * (seen[..., None] > 0)


def path_features(xp: Any, centres: Array, seen: Array) -> Array:
    """(spans, steps, side, features) How each (x, y) centre moves within its span."""
    present = (seen > 0)[..., None] * xp.ones_like(centres)
    count = present.sum(axis=1, keepdims=True) + 1e-3
    offset = (centres - (centres * present).sum(axis=1, keepdims=True) / count) * present
    extent = xp.sqrt((offset * offset / count).sum(axis=(1, 3), keepdims=True) + 1e-4)
    step = (centres[:, 1:] - centres[:, :-1]) * present[:, 1:] * present[:, :-1]
    step = xp.concatenate([step[:, :1], step], axis=1)
    heading = step / (_length(xp, step) + 0.01)
    parts = [3 * offset, offset / (extent + 0.02), xp.tanh(12 * step), 2 * heading]
    return xp.concatenate(parts, axis=-1)


def _shape(xp: Any, hands: Array) -> Array:
    """Handshape and orientation, free of size and place. All zero for a hand without joints."""
    fingers = (hands[..., 1:, :] - hands[..., :1, :]).reshape(*hands.shape[:-2], 5, 4, 3)
    index, middle, little = fingers[..., 1, 0, :], fingers[..., 2, 0, :], fingers[..., 4, 0, :]
    palm = _length(xp, index) + _length(xp, middle) + _length(xp, little)
    size = (palm + _length(xp, index - little)) / 3.7
    has_joints = size > 0.01
    fingers = fingers / (size[..., None, None] + 1e-3)

    steps = [fingers[..., :1, :], fingers[..., 1:, :] - fingers[..., :-1, :]]
    bones = _unit(xp, xp.concatenate(steps, axis=-2))
    bends = (bones[..., 1:, :] * bones[..., :-1, :]).sum(axis=-1)
    along = _unit(xp, index + middle + little)
    normal = _unit(xp, xp.linalg.cross(index / (size + 1e-3), little / (size + 1e-3)))
    axes = [axis[..., None, None, :] for axis in (along, normal, xp.linalg.cross(along, normal))]
    in_palm_frame = xp.stack([(bones * axis).sum(axis=-1) for axis in axes], axis=-1)
    tips = fingers[..., 3, :]
    spreads = _length(xp, tips[..., 1:, :] - tips[..., :-1, :])
    to_thumb = _length(xp, fingers - tips[..., :1, None, :])

    parts = [fingers, 1.5 * bones, 2 * bends - 1, 1.5 * in_palm_frame, 2 * normal, 2 * spreads,
             2 * to_thumb - 1.5, 8 * size - 1]  # fmt: skip
    return _joined(xp, hands, parts) * has_joints


def _place(xp: Any, hands: Array, neck: Array) -> Array:
    """Where the wrist and fingertips are on the body, finely near the face."""
    points = hands[..., ::4, :2]
    centre = hands[..., :2].mean(axis=-2)
    below_shoulders = points[..., 1] - (neck + xp.zeros_like(centre[..., 0]))[..., None]
    waves = [wave(rate * centre) for rate in (3, 6) for wave in (xp.sin, xp.cos)]
    parts = [1.5 * points, xp.tanh(4 * points), xp.tanh(2 * below_shoulders),
             3 * xp.exp(-4 * _length(xp, points)), *waves]  # fmt: skip
    return _joined(xp, hands, parts)


def _between_hands(xp: Any, hands: Array, partner: Array) -> Array:
    """What touches what, and where the other hand is."""
    own, other = _contact_points(xp, hands), _contact_points(xp, partner)
    closeness = 3 * xp.exp(-8 * _length(xp, own[..., :, None, :] - other[..., None, :, :]))
    return _joined(xp, hands, [closeness, xp.tanh(4 * (own - other[..., -1:, :]))])


def _contact_points(xp: Any, hands: Array) -> Array:
    """The wrist, the fingertips and the middle knuckle."""
    return xp.concatenate([hands[..., ::4, :2], hands[..., 9:10, :2]], axis=-2)


def _joined(xp: Any, hands: Array, parts: list[Array]) -> Array:
    return xp.concatenate([part.reshape(*hands.shape[:-2], -1) for part in parts], axis=-1)


def _mirrored(xp: Any, points: Array) -> Array:
    return xp.concatenate([-points[..., :1], points[..., 1:]], axis=-1)


def _length(xp: Any, vectors: Array) -> Array:
    return xp.sqrt((vectors * vectors).sum(axis=-1, keepdims=True))


def _unit(xp: Any, vectors: Array) -> Array:
    return vectors / (_length(xp, vectors) + 0.002)
