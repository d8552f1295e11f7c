"""Varying training clips: other cuts, signers, cameras and tracking faults."""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor

from signdex.matching.learned.motion import FILLED
from signdex.training.corpus import Corpus

_SLACK = 0.17
"""How far an end is typically misplaced, as a share of the sign."""
_REPEATED = 0.05
"""The chance that a sign is made twice."""


@dataclass(frozen=True)
class Chance:
    count: int
    device: torch.device

    def uniform(self, low: float, high: float, *shape: int) -> Tensor:
        return low + (high - low) * torch.rand(self.count, *shape, device=self.device)

    def normal(self, spread: float, *shape: int) -> Tensor:
        return spread * torch.randn(self.count, *shape, device=self.device)

    def factor(self, spread: float, *shape: int) -> Tensor:
        return self.normal(spread, *shape).exp()

    def happens(self, probability: float, *shape: int) -> Tensor:
        return self.uniform(0, 1, *shape) < probability


class Excerpt(NamedTuple):
    hands: Tensor
    """(batch, steps, side, 21, 3)"""
    seen: Tensor
    overlap: Tensor
    """(batch,) Intersection over union of the span and the sign."""


def cut_isolated(corpus: Corpus, clips: Tensor, steps: int) -> Excerpt:
    """The sign with its ends misplaced, at an uneven pace, and now and then made twice."""
    chance = Chance(len(clips), clips.device)
    appear, start, end, go = corpus.marks[clips].unbind(dim=1)
    length = (end - start).clamp(min=1e-3)
    first = torch.maximum(chance.normal(_SLACK).clamp(max=0.4), (appear - start) / length)
    last = torch.minimum(1 - chance.normal(_SLACK).clamp(max=0.4), (go - start) / length)
    along = _uneven_steps(chance, steps)

    back = chance.uniform(0.1, 0.25, 1)
    forth = (1 - back) / 2
    twice = torch.where(along < forth, along / forth, 1 - (along - forth) / back)
    twice = torch.where(along > forth + back, (along - forth - back) / forth, twice)
    along = torch.where(chance.happens(_REPEATED, 1), twice, along)

    hands, seen = _sample(corpus, clips, first[:, None] + (last - first)[:, None] * along, chance)
    return Excerpt(hands, seen, _overlap(first, last))


def cut_from_sentence(corpus: Corpus, clips: Tensor, steps: int) -> Excerpt:
    """A span near a hurried sign that is joined by transitions to two other signs.

    The sign runs from 0 to 1. Half of the spans nearly fit it, and the others hold a part of
    it, a transition, or parts of two signs.
    """
    chance = Chance(len(clips), clips.device)
    slack = torch.where(chance.happens(0.5), 0.12, 0.55)
    ends = torch.stack([chance.normal(1) * slack, 1 + chance.normal(1) * slack])
    first = ends.amin(dim=0)
    last = torch.maximum(ends.amax(dim=0), first + 0.1)
    at = first[:, None] + (last - first)[:, None] * _uneven_steps(chance, steps)

    # In a sentence a sign loses its preparation, its final hold and its repeats.
    skipped = chance.uniform(0, 0.2, 1)
    kept = (1 - skipped) * chance.uniform(0.55, 1, 1)
    hands, seen = _sample(corpus, clips, skipped + kept * at.clamp(0, 1), chance, hurry=4)
    for beyond, before in ((-at, True), (at - 1, False)):
        transition = chance.uniform(0.25, 0.9, 1)
        into = (0.8 * (beyond - transition)).clamp(0, 0.8)
        others = torch.randint_like(clips, len(corpus))
        other, other_seen = _sample(
            corpus, others, 0.85 - into if before else 0.1 + into, chance, 4
        )
        share = (beyond / transition).clamp(0, 1).float()[..., None]
        # A hand that only one of the signs uses comes from, or goes to, below.
        own = torch.where((seen > 0)[..., None, None], hands, _lowered(other))
        other = torch.where((other_seen > 0)[..., None, None], other, _lowered(hands))
        hands = torch.lerp(own, other, share[..., None, None])
        seen = (torch.lerp(seen, other_seen, share) > 0.3).float()
    return Excerpt(hands, seen, _overlap(first, last))


def _lowered(hands: Tensor) -> Tensor:
    x, y, z = hands.unbind(dim=-1)
    return torch.stack([x, y - y[..., :1] + 2.0, z], dim=-1)


def _uneven_steps(chance: Chance, steps: int) -> Tensor:
    even = torch.linspace(0, 1, steps, device=chance.device)
    slow, quick = chance.uniform(-0.15, 0.15, 1), chance.uniform(-0.06, 0.06, 1)
    return even + slow * torch.sin(torch.pi * even) + quick * torch.sin(2 * torch.pi * even)


def _overlap(first: Tensor, last: Tensor) -> Tensor:
    shared = (last.clamp(max=1) - first.clamp(min=0)).clamp(min=0)
    return (shared / (last.clamp(min=1) - first.clamp(max=0))).float()


def _sample(
    corpus: Corpus, clips: Tensor, along: Tensor, chance: Chance, hurry: int = 2
) -> tuple[Tensor, Tensor]:
    """The hands at these shares of each sign, as `Encoder.embed_spans` would pick them.

    Keeping only every few frames stands for a slower camera or a faster signer.
    """
    marks = corpus.marks[clips]
    progress = marks[:, 1:2] + along * (marks[:, 2:3] - marks[:, 1:2])
    low, high = torch.searchsorted(corpus.progress, marks[:, ::3].contiguous()).chunk(2, dim=1)
    after = torch.searchsorted(corpus.progress, progress).clamp(1, len(corpus.progress) - 1)
    behind = (corpus.progress[after] - progress) / (
        corpus.progress[after] - corpus.progress[after - 1]
    )
    at = after - behind

    stride = chance.uniform(1, hurry + 1.5, 1).floor()
    phase = chance.uniform(0, 12, 1).floor()
    earlier = ((at + phase) / stride).floor() * stride - phase
    share = ((at - earlier) / stride).float()
    frames = [torch.clamp(frame.long(), low, high) for frame in (earlier, earlier + stride)]
    nearest = torch.where(share < 0.5, *frames)
    hands = corpus.hands[nearest]
    start, end = (corpus.hands[frame].mean(dim=3, keepdim=True) for frame in frames)
    shift = torch.lerp(start, end, share[..., None, None, None]) - hands.mean(dim=3, keepdim=True)
    shift[..., 2] = 0
    return hands + shift, corpus.seen[nearest]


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
