"""Training clips laid end to end in tensors, and what each should be recognised as."""

import csv
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from signdex.evaluation.ranking import Labelled
from signdex.matching.learned.motion import read_span
from signdex.matching.learned.network import as_right_hands
from signdex.matching.segment import Segment

Phonology = Mapping[str, Mapping[str, str]]
"""For each gloss, how its sign is made: a value for each of handshape, location and so on."""

_ASL_LEX_TRAITS = (
    "Handshape", "SelectedFingers", "Flexion", "FlexionChange", "Spread", "ThumbPosition",
    "SignType", "Movement", "RepeatedMovement", "MajorLocation", "MinorLocation", "Contact",
    "NonDominantHandshape", "UlnarRotation",
)  # fmt: skip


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


@dataclass(frozen=True)
class Targets:
    signs: Tensor
    """(clips,) The index of each clip's sign."""
    akin: Tensor
    """(signs, signs) Other signs that share a word with this one, and so may look the same."""
    traits: Tensor
    """(clips, values) 1 at the value of each trait that is known."""
    trait_of_value: Tensor
    """(values, traits) 1 at the trait that each value belongs to."""


def read_asl_lex(path: Path) -> Phonology:
    with path.open(encoding="utf-8", errors="replace", newline="") as file:
        return {
            row["EntryID"].replace("_", " ").lower(): {name: row[name] for name in _ASL_LEX_TRAITS}
            for row in csv.DictReader(file)
        }


def build_targets(clips: Sequence[Labelled], phonology: Phonology, device: torch.device) -> Targets:
    places: dict[tuple[str, str], int] = {}
    signs = [places.setdefault((clip.gloss, clip.variant), len(places)) for clip in clips]
    variants = defaultdict(list)
    for (gloss, _), sign in places.items():
        variants[gloss].append(sign)
    akin = torch.zeros(len(places), len(places), dtype=torch.bool)
    for clip, sign in zip(clips, signs, strict=True):
        akin[sign, [other for word in (clip.gloss, *clip.also) for other in variants[word]]] = True

    values = sorted({value for known in phonology.values() for value in known.items()})
    column = {value: index for index, value in enumerate(values)}
    known = torch.zeros(len(clips), len(values))
    for index, clip in enumerate(clips):
        known[index, [column[value] for value in phonology.get(clip.gloss, {}).items()]] = 1
    names = sorted({name for name, _ in values})
    belongs = torch.tensor([[name == own for name in names] for own, _ in values]).float()
    return Targets(
        signs=torch.tensor(signs, device=device),
        akin=(akin | akin.T).fill_diagonal_(False).to(device),
        traits=known.to(device),
        trait_of_value=belongs.to(device),
    )
