"""Other signers, cameras and tracking faults, imagined from the ones in the corpus."""

import torch
from torch import Tensor

from signdex.matching.learned.motion import FILLED
from signdex.training.chance import Chance


def vary_signer(hands: Tensor, seen: Tensor, strength: float) -> Tensor:
    """(batch, steps, side, 21, 3) right hands with another build, style and viewpoint."""
    chance = Chance(len(hands), hands.device)
    # A turn of the camera goes the opposite way for the hand that is stored mirrored.
    opposite = 1 - 2 * torch.arange(2, device=hands.device)
    wrists = hands[..., :1, :]
    fingers = _vary_fingers(hands[..., 1:, :] - wrists, chance, strength)
    shape = torch.cat([torch.zeros_like(wrists), fingers], dim=-2)

    yaw, roll = (chance.normal(s * strength, 1, 1, 1) * opposite[:, None] for s in (0.17, 0.07))
    pitch = chance.normal(0.12 * strength, 1, 1, 1)
    twist = 0.12 * strength
    drift = torch.linspace(-1, 1, hands.shape[1], device=hands.device)[:, None, None]
    pitch, yaw, turn = (
        angle + chance.normal(twist, 1, 2, 1) + chance.normal(twist / 2, 1, 2, 1) * drift
        for angle in (pitch, yaw, roll)
    )
    x, y, z = (shape - shape.mean(dim=-2, keepdim=True)).unbind(dim=-1)
    z = z * chance.factor(0.2 * strength, 1, 1, 1)
    y, z = _rotated(y, z, pitch)
    z, x = _rotated(z, x, yaw)
    x, y = _rotated(x, y, turn)
    depth = (z - z[..., :1]) * ~chance.happens(0.08, 1, 1, 1)
    size = chance.factor(0.1 * strength, 1, 1, 1, 1) * ~chance.happens(0.06, 1, 1, 1, 1)
    shape = torch.stack([x, y, depth], dim=-1) * size

    path = _vary_path(hands[..., :2].mean(dim=-2, keepdim=True), seen, chance, strength)
    x, y = _rotated(path[..., 0], path[..., 1], roll)
    x = x + chance.normal(0.06 * strength, 1, 1, 1) * opposite[:, None]
    y = y + chance.normal(0.05 * strength, 1, 1, 1)
    placed = shape + torch.stack([x, y, torch.zeros_like(x)], dim=-1)
    return (
        placed
        * chance.factor(0.08 * strength, 1, 1, 1, 1)
        * chance.factor(0.06 * strength, 1, 1, 1, 3)
    )


def vary_hands_in_view(hands: Tensor, seen: Tensor, two_handed: Tensor) -> tuple[Tensor, Tensor]:
    """Lose frames, leave out the second hand, rest one in view, and mirror half of the signers."""
    chance = Chance(len(hands), hands.device)
    steps = torch.linspace(0, 1, hands.shape[1], device=hands.device)[:, None]
    second = torch.arange(2, device=hands.device) == 1
    two_handed = two_handed[:, None, None]

    # Within a gap the real reader draws a straight line between the frames around it.
    middle, reach = chance.uniform(0, 1, 1, 2), chance.uniform(0.03, 0.22, 1, 2)
    gap = ((steps - middle).abs() < reach) & chance.happens(0.3, 1, 2)
    ends = [
        ((middle + sign * reach).clamp(0, 1) * (len(steps) - 1)).round().long() for sign in (-1, 1)
    ]
    before, after = (hands.take_along_dim(end[..., None, None], dim=1) for end in ends)
    bridge = torch.lerp(before, after, ((steps - middle + reach) / (2 * reach))[..., None, None])
    hands = torch.where(gap[..., None, None], bridge, hands)
    inside = (
        (middle > reach)
        & (middle < 1 - reach)
        & (torch.minimum(*(seen.gather(1, end) for end in ends)) > 0)
    )
    seen = torch.where(gap, inside * FILLED, seen)
    # Another tracker might have found the hands that this one lost.
    seen = torch.where(chance.happens(0.3, 1, 1), seen.ceil(), seen)

    seen = seen * ~(second & chance.happens(0.06, 1, 1))
    rests = second & ~two_handed & chance.happens(0.25, 1, 1)
    idle = hands.roll(1, dims=0)[:, :1, :1]
    place = torch.stack(
        [chance.uniform(-0.7, 0.1), chance.uniform(1.3, 2.3), chance.normal(0)], dim=-1
    )
    idle = idle - idle[..., :1, :] + place[:, None, None, None]
    idle = idle + chance.normal(0.004, len(steps), 1, 1, 3)
    hands = torch.where(rests[..., None, None], idle, hands)
    seen = torch.where(rests, 1.0, seen)

    mirrored = chance.happens(0.5, 1, 1)
    hands = torch.where(mirrored[..., None, None], hands.flip(2), hands)
    return hands, torch.where(mirrored, seen.flip(2), seen)


def _vary_fingers(joints: Tensor, chance: Chance, strength: float) -> Tensor:
    """Other proportions and a slightly other posture, plus a tracker's jitter."""
    fingers = torch.unflatten(joints, -2, (5, 4))
    bones: Tensor = torch.cat([fingers[..., :1, :], fingers.diff(dim=-2)], dim=-2)
    lengths = bones.norm(dim=-1, keepdim=True)
    posture = chance.normal(0.04, 1, 2, 5, 1, 3) + chance.normal(0.04, 1, 2, 5, 4, 3)
    jitter = chance.normal(1, *bones.shape[1:]) * chance.uniform(0, 0.06, 1, 1, 1, 1, 1)
    bones = bones + lengths * (posture + jitter) * strength
    return (bones * chance.factor(0.06 * strength, 1, 1, 5, 4, 1)).cumsum(dim=-2).flatten(-3, -2)


def _vary_path(centres: Tensor, seen: Tensor, chance: Chance, strength: float) -> Tensor:
    """Larger or smaller movements, and hands that sit a little differently."""
    weight = (seen[..., None, None] > 0) + 1e-4
    mean = (centres * weight).sum(dim=1, keepdim=True) / weight.sum(dim=1, keepdim=True)
    reach = chance.factor(0.2 * strength, 1, 1, 1, 1) * chance.factor(0.1 * strength, 1, 1, 1, 2)
    # Signs in front of the chest wander more than signs at the face.
    wander = chance.normal(0.09 * strength, 1, 1, 1, 1) * mean[:, :, :1, :, 1:].clamp(0, 1.2)
    lowered = torch.cat([torch.zeros_like(wander), wander], dim=-1)
    return mean + (centres - mean) * reach + lowered + chance.normal(0.02 * strength, 1, 2, 1, 2)


def _rotated(a: Tensor, b: Tensor, angle: Tensor) -> tuple[Tensor, Tensor]:
    cosine, sine = angle.cos(), angle.sin()
    return a * cosine - b * sine, a * sine + b * cosine
