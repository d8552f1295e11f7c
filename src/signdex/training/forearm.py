"""Fits the small network by which the skin tracker tells a hand from a forearm.

The skin tracker runs on a few training videos of each WLASL signer. A point of a contour is an
example of a hand if it lies near a hand's centre as the neural tracker gives it.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.nn import functional

from signdex.matching.segment import face_scale
from signdex.support.arrays import Bools, Floats
from signdex.track import Track
from signdex.tracking import TrackingOptions, tracked_frames
from signdex.tracking.skin import contours
from signdex.tracking.skin.tracker import SkinTracker
from signdex.training.datasets import Datasets

FITTED_TO = {"wlasl": "train"}
ROUNDS = 2
"""One cue is the tracker's own last result, so the fit is saved and then made again."""

_HAND, _NOT_HAND = 0.2, 0.32
"""Face sizes from a hand's centre. Points in between are left out."""
_MERGED = 0.65
"""A point this near to the farther hand too is on both."""
_MOVED_SHARE = 0.1
_HIDDEN, _STEPS = 32, 4000


def fit_forearm(data: Datasets) -> dict[str, Any]:
    contours.load_weights.cache_clear()
    videos = data.skin_videos(fitted=True)
    frames = [
        points
        for video, reference in zip(videos, data.tracks(videos), strict=True)
        if reference
        for points in _labelled_points(video, reference)
    ]
    cues, labels = (np.concatenate(part) for part in zip(*frames, strict=True))
    print(f"{len(labels):,} points, {labels[:, 0].mean():.0%} on a hand")
    return {"layers": [layer.round(3).tolist() for layer in _fit(_moved_about(cues), labels)]}


def _labelled_points(video: Path, reference: Track) -> Iterator[tuple[Floats, Bools]]:
    """The cues of the points in each frame, whether each is on a hand, and whether on both."""
    tracker, size = SkinTracker(TrackingOptions("skin")), face_scale(reference)
    for frame, centres in zip(tracked_frames(video), reference.centres, strict=True):
        if tracker.push(frame).nose is not None:
            assert tracker.candidates is not None
            assert tracker.segmenter is not None
            offsets = tracker.candidates.points[:, None] / tracker.segmenter.factor - centres
            nearer, farther = np.sort(np.nan_to_num(np.hypot(*offsets.T) / size, nan=np.inf), 0)
            clear = (nearer < _HAND) | (nearer > _NOT_HAND)
            labels = np.column_stack([nearer < _HAND, farther < _MERGED])
            yield tracker.candidates.cues[clear], labels[clear]


def _moved_about(cues: Floats) -> Floats:
    """Put some points beside and above the head, where WLASL has few hands and a webcam many."""
    rng = np.random.default_rng(0)
    rows = np.flatnonzero(rng.random(len(cues)) < _MOVED_SHARE)
    places = contours.place_cues(rng.uniform((0.8, -1.8), (2.2, 1.2), (len(rows), 2)))
    cues[rows, : len(places)] = np.transpose(places)
    return cues


def _fit(cues: Floats, labels: Bools) -> list[Floats]:
    """The weights and biases of both layers, for cues that are not standardised."""
    torch.manual_seed(0)
    mean, spread = cues.mean(axis=0), cues.std(axis=0)
    inputs = torch.tensor((cues - mean) / spread, dtype=torch.float32)
    targets = torch.tensor(labels, dtype=torch.float32)
    hidden, out = torch.nn.Linear(len(mean), _HIDDEN), torch.nn.Linear(_HIDDEN, 2)
    network = torch.nn.Sequential(hidden, torch.nn.ReLU(), out)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.02, total_steps=_STEPS)
    for batch in torch.randint(len(inputs), (_STEPS, 1024)):
        # Noise keeps it from leaning on the light and the cameras of these studios.
        odds = network(inputs[batch] + 0.25 * torch.randn(len(batch), len(mean)))
        # Whether hands have merged is asked only of points on a hand.
        asked = torch.column_stack([torch.ones(len(batch)), targets[batch, 0]])
        optimiser.zero_grad()
        loss = functional.binary_cross_entropy_with_logits(odds, targets[batch], asked)
        torch.autograd.backward(loss)
        optimiser.step()
        schedule.step()
    first, first_bias, last, last_bias = (p.detach().double().numpy() for p in network.parameters())
    return [first.T / spread[:, None], first_bias - first @ (mean / spread), last.T, last_bias]
