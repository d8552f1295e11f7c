"""Fit the weights by which the skin tracker tells a hand from a forearm.

    python -m benchmarks.fit_skin

Runs the skin tracker on up to 5 videos of each signer in `wlasl/videos.csv` whose clips have
`train` = 1. A point of a contour is an example of a hand if it lies near a hand's centre as the
neural tracker gives it. One cue is the tracker's own last result, so fitting is done twice.
Rewrites `src/signdex/data/forearm.json`. Needs the `train` extra.
"""

import json
from pathlib import Path

import numpy as np
import torch

from benchmarks.common import tracks_of
from benchmarks.skin_videos import wlasl_videos
from signdex.matching.segment import face_scale
from signdex.tracking import TrackingOptions, tracked_frames
from signdex.tracking.skin import contours
from signdex.tracking.skin.tracker import SkinTracker

HAND, NOT_HAND = 0.2, 0.32
"""Face sizes from a hand's centre. Points in between are left out."""
MERGED = 0.65
MOVED_SHARE = 0.1
HIDDEN, STEPS, ROUNDS = 32, 4000, 2


def labelled_points(video, reference):
    """The cues of the points in each frame, whether each is on a hand, and whether on both."""
    tracker, size = SkinTracker(TrackingOptions("skin")), face_scale(reference)
    for frame, centres in zip(tracked_frames(video), reference.centres, strict=True):
        if tracker.push(frame).nose is not None:
            offsets = tracker.candidates.points[:, None] / tracker.segmenter.factor - centres
            nearer, farther = np.sort(np.nan_to_num(np.hypot(*offsets.T) / size, nan=np.inf), 0)
            clear = (nearer < HAND) | (nearer > NOT_HAND)
            labels = np.column_stack([nearer < HAND, farther < MERGED])
            yield tracker.candidates.cues[clear], labels[clear]


def moved_about(cues):
    """Put some points beside and above the head, where WLASL has few hands and a webcam many."""
    random = np.random.default_rng(0)
    rows = np.flatnonzero(random.random(len(cues)) < MOVED_SHARE)
    places = contours.place_cues(random.uniform((0.8, -1.8), (2.2, 1.2), (len(rows), 2)))
    cues[rows, : len(places)] = np.transpose(places)
    return cues


def fit(cues, labels):
    torch.manual_seed(0)
    mean, spread = cues.mean(axis=0), cues.std(axis=0)
    inputs = torch.tensor((cues - mean) / spread, dtype=torch.float32)
    targets = torch.tensor(labels, dtype=torch.float32)
    hidden, out = torch.nn.Linear(len(mean), HIDDEN), torch.nn.Linear(HIDDEN, 2)
    network = torch.nn.Sequential(hidden, torch.nn.ReLU(), out)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.02, total_steps=STEPS)
    for batch in torch.randint(len(inputs), (STEPS, 1024)):
        # Noise keeps it from leaning on the light and the cameras of these studios.
        odds = network(inputs[batch] + 0.25 * torch.randn(len(batch), len(mean)))
        optimiser.zero_grad()
        # Whether hands have merged is asked only of points on a hand.
        asked = torch.column_stack([torch.ones(len(batch)), targets[batch, 0]])
        torch.nn.functional.binary_cross_entropy_with_logits(odds, targets[batch], asked).backward()
        optimiser.step()
        schedule.step()
    first, first_bias, last, last_bias = (p.detach().double().numpy() for p in network.parameters())
    return [first.T / spread[:, None], first_bias - first @ (mean / spread), last.T, last_bias]


def main() -> None:
    videos = wlasl_videos(fitted=True)
    pairs = [pair for pair in zip(videos, tracks_of(videos), strict=True) if pair[1]]
    for _ in range(ROUNDS):
        frames = [points for pair in pairs for points in labelled_points(*pair)]
        cues, labels = map(np.concatenate, zip(*frames, strict=True))
        layers = [layer.round(3).tolist() for layer in fit(moved_about(cues), labels)]
        (Path(contours.__file__).parents[2] / "data/forearm.json").write_text(
            json.dumps(layers) + "\n"
        )
        contours.load_weights.cache_clear()
        print(f"{len(pairs)} videos, {len(labels):,} points, {labels[:, 0].mean():.0%} on a hand")


if __name__ == "__main__":
    main()
