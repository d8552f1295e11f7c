"""Cutting training spans from the corpus: as in a dictionary, or as in a sentence."""

from typing import NamedTuple

import torch
from torch import Tensor

from signdex.training.chance import Chance
from signdex.training.corpus import Corpus

_SLACK = 0.17
"""How far an end is typically misplaced, as a share of the sign."""
_REPEATED = 0.05
"""The chance that a sign is made twice."""


class Cut(NamedTuple):
    hands: Tensor
    """(batch, steps, side, 21, 3)"""
    seen: Tensor
    overlap: Tensor
    """(batch,) Intersection over union of the span and the sign."""


def cut_isolated(corpus: Corpus, clips: Tensor, steps: int) -> Cut:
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
    return Cut(hands, seen, _overlap(first, last))


def cut_from_sentence(corpus: Corpus, clips: Tensor, steps: int) -> Cut:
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
    return Cut(hands, seen, _overlap(first, last))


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
