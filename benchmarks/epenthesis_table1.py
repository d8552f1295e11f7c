"""The epenthesis paper's table 1: false positive and false negative frames of four segmentations.

    python -m benchmarks.epenthesis_table1

The reference boxes are the neural tracker's, so they are model-labelled. Frames count if it has a
raised hand. A frame is a false positive if some contour of a fist's area or more touches no
reference box, and a false negative if under a tenth of a raised hand's box is covered. Faces are
removed, and masks closed and opened, for all four approaches.

Clutter is `home/` and daylight `office/`. Dim light is `office/` at a quarter of its light, with
noise, and several people is each `office/` clip with another on its right: both are simulated.
Skin tones are 2 videos of each WLASL signer, none of them fitted to, grouped by the individual
typology angle of the face's pixels, which the light affects too.
"""

from dataclasses import replace
from itertools import cycle

import cv2
import numpy as np

from benchmarks.common import data, report, tracks_of
from benchmarks.skin_videos import wlasl_videos
from signdex.matching.segment import face_anchor
from signdex.matching.span import raised
from signdex.tracking import TrackingOptions, tracked_frames
from signdex.tracking.skin.contours import SMALLEST
from signdex.tracking.skin.masks import MOVED
from signdex.tracking.skin.pictures import cleaned, patch
from signdex.tracking.skin.tracker import SkinTracker

APPROACHES = ["skin colour", "frame differencing", "both", "both, with contour processing"]
LEAST_COVER = 0.1
TONES = {"lighter skin (above 41°)": 41, "medium skin": 10, "darker skin (below 10°)": -90}


def segmentations(tracker, observation):
    masks = tracker.masks
    skin, moved = masks.skin & ~masks.head, cleaned((masks.motion > MOVED).view(np.uint8))
    hands = np.zeros_like(skin)
    for hand in filter(None, observation.hands):
        cv2.fillPoly(hands, [(hand.outline * tracker.segmenter.factor).astype(np.int32)], 1)
    return skin, moved & ~masks.head, skin & moved, hands


def faults(frames, reference, person=None):
    """(frames, approach, false positive and false negative)"""
    tracker, found = SkinTracker(TrackingOptions("skin", person)), []
    for frame, boxes, up in zip(frames, reference.boxes, raised(reference), strict=True):
        observation = tracker.push(frame)
        if not up.any():
            continue
        areas = {}
        for side in np.flatnonzero(np.isfinite(boxes[:, 0])):
            left, top, right, bottom = (boxes[side] * tracker.segmenter.factor).clip(0).astype(int)
            areas[side] = np.s_[top : bottom + 1, left : right + 1]
        row = []
        for mask in segmentations(tracker, observation):
            _, labels, stats, _ = cv2.connectedComponentsWithStats(mask)
            stray = stats[:, cv2.CC_STAT_AREA] > SMALLEST * tracker.segmenter.unit**2
            for touched in (0, *(labels[area] for area in areas.values())):
                stray[touched] = False
            covers = [mask[areas[side]] for side in np.flatnonzero(up)]
            row.append((stray.any(), any(c.sum() < LEAST_COVER * c.size for c in covers)))
        found.append(row)
    return found


def dimmed(frames):
    random = np.random.default_rng(0)
    for frame in frames:
        noise = 2 * random.standard_normal(frame.image.shape, np.float32)
        yield replace(frame, image=(frame.image / np.float32(4) + noise).clip(0).astype(np.uint8))


def beside(frames, others):
    for frame, other in zip(frames, cycle(others), strict=False):
        yield replace(frame, image=np.hstack([frame.image, other.image]))


def tone(frame, reference):
    nose, size = face_anchor(reference, frame.time)
    pixels = patch(frame.image, nose, round(0.4 * size), round(0.25 * size)).astype(np.float32)
    light, _, yellow = np.median(cv2.cvtColor(pixels / 255, cv2.COLOR_RGB2Lab), axis=(0, 1))
    angle = np.degrees(np.arctan2(light - 50, abs(yellow)))
    return next(name for name, least in TONES.items() if angle >= least)


def main() -> None:
    home, office = sorted(data("home").iterdir()), sorted(data("office/signs").iterdir())
    wlasl = wlasl_videos(fitted=False, per_signer=2)
    videos = [*home, *office, *wlasl]
    found = {name: [] for name in ("clutter", "several people", "daylight", "dim light", *TONES)}
    for video, reference in zip(videos, tracks_of(videos), strict=True):
        if reference is None:
            continue
        frames = list(tracked_frames(video))
        if video in office:
            other = tracked_frames(office[office.index(video) - 1])
            found["daylight"].append(faults(frames, reference))
            found["several people"].append(faults(beside(frames, other), reference, "left"))
            found["dim light"].append(faults(dimmed(frames), reference))
        else:
            condition = "clutter" if video in home else tone(frames[0], reference)
            found[condition].append(faults(frames, reference))
    rows = []
    for condition, clips in found.items():
        frames = np.array([row for clip in clips for row in clip])
        cells = [f"{positive:.0%} / {negative:.0%}" for positive, negative in frames.mean(axis=0)]
        rows.append([condition, len(clips), len(frames), *cells])
    report("epenthesis_table1", ["FP / FN frames", "clips", "frames", *APPROACHES], rows)


if __name__ == "__main__":
    main()
