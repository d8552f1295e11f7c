"""Training clips laid end to end in tensors, so that a batch is cut without a Python loop."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from signdex.matching.learned.features import as_right_hands
from signdex.matching.learned.motion import read_span
from signdex.matching.segment import Segment


@dataclass(frozen=True)
class Corpus:
    hands: Tensor
    """(frames, 2, 21, 3) Both as right hands, the dominant one first."""
    seen: Tensor
    progress: Tensor
    """(frames,) Increases through the whole corpus."""
    marks: Tensor
    """(clips, 4) The progress at which the hands appear, the sign starts and ends, and they go."""
    necks: Tensor
    two_handed: Tensor

    def __len__(self) -> int:
        return len(self.marks)


def build_corpus(segments: Sequence[Segment], device: torch.device) -> Corpus:
    hands, seen, progress, marks, necks = [], [], [], [], []
    reached = 0.0
    for segment in segments:
        start, end = segment.span
        motion = read_span(segment.track, segment.span)
        order = [0, 1] if segment.dominant == "right" else [1, 0]
        hands.append(as_right_hands(np, motion.joints)[:, order])
        seen.append(motion.seen[:, order])
        progress.append(motion.progress + reached)
        appear, go = motion.times[motion.seen.any(axis=1)][[0, -1]]
        times = [min(appear, start), start, end, max(go, end)]
        marks.append(np.interp(times, motion.times, progress[-1]))
        necks.append(motion.neck)
        reached = progress[-1][-1] + 1

    def tensor(values: object, dtype: torch.dtype = torch.float32) -> Tensor:
        return torch.as_tensor(np.asarray(values)).to(device, dtype)

    return Corpus(
        hands=tensor(np.concatenate(hands)),
        seen=tensor(np.concatenate(seen)),
        progress=tensor(np.concatenate(progress), torch.float64),
        marks=tensor(marks, torch.float64),
        necks=tensor(necks),
        two_handed=tensor([segment.hands == 2 for segment in segments], torch.bool),
    )
