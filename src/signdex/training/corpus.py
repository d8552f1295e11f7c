"""Training clips laid end to end in tensors, and what each should be recognised as."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from signdex.evaluation.ranking import Labelled
from signdex.matching.learned.motion import read_span
from signdex.matching.learned.network import as_right_hands
from signdex.matching.segment import Segment
from signdex.training.asl_lex import Lexicon

TRAITS = (
    "Handshape", "SelectedFingers", "Flexion", "FlexionChange", "Spread", "ThumbPosition",
    "SignType", "Movement", "RepeatedMovement", "MajorLocation", "MinorLocation", "Contact",
    "NonDominantHandshape", "UlnarRotation",
)  # fmt: skip
"""The columns of ASL-LEX that the encoder learns beside look-up."""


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
    signers: Tensor
    """(clips,) A clip without a signer has a number of its own."""
    akin: Tensor
    """(signs, clips) The clips that share a word with each sign, and so may look the same."""
    entries: Tensor
    """(signs, entries) The lexicon's entries for each sign's words."""
    traits: Tensor
    """(entries, values) 1 at the value of each trait."""
    trait_of_value: Tensor
    """(values, traits) 1 at the trait that each value belongs to."""


def build_targets(clips: Sequence[Labelled], lexicon: Lexicon, device: torch.device) -> Targets:
    signs = _numbered([(clip.gloss, clip.variant) for clip in clips])
    signers = _numbered([clip.signer or index for index, clip in enumerate(clips)])
    listed = [word for word, rows in lexicon.items() for _ in rows]
    words = {word: at for at, word in enumerate({clip.gloss: 0 for clip in clips} | {**lexicon})}
    means = torch.zeros(int(signs.max()) + 1, len(words), dtype=torch.bool)
    for clip, sign in zip(clips, signs.tolist(), strict=True):
        means[sign, [words[word] for word in (clip.gloss, *clip.also) if word in words]] = True
    own_word = torch.zeros(len(means), dtype=torch.long)
    own_word[signs] = torch.tensor([words[clip.gloss] for clip in clips])
    akin = means[:, own_word]

    rows = [row for some in lexicon.values() for row in some]
    values = sorted({(name, row[name]) for row in rows for name in TRAITS})
    traits = [[row[name] == value for name, value in values] for row in rows]
    belongs = [[name == own for name in TRAITS] for own, _ in values]
    return Targets(
        signs=signs.to(device),
        signers=signers.to(device),
        akin=(akin | akin.T)[:, signs].to(device),
        entries=means[:, [words[word] for word in listed]].to(device),
        traits=torch.tensor(traits, device=device).float(),
        trait_of_value=torch.tensor(belongs, device=device).float(),
    )


def _numbered(keys: Sequence[Hashable]) -> Tensor:
    numbers: dict[Hashable, int] = {}
    return torch.tensor([numbers.setdefault(key, len(numbers)) for key in keys])
