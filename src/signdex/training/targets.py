"""What each training clip should be recognised as."""

import csv
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor

from signdex.evaluation.ranking import Labelled

Traits = Mapping[str, Mapping[str, str]]
"""For each gloss, how its sign is made: a value for each of handshape, location and so on."""

_ASL_LEX_TRAITS = (
    "Handshape", "SelectedFingers", "Flexion", "FlexionChange", "Spread", "ThumbPosition",
    "SignType", "Movement", "RepeatedMovement", "MajorLocation", "MinorLocation", "Contact",
    "NonDominantHandshape", "UlnarRotation",
)  # fmt: skip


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


def read_asl_lex(path: Path) -> Traits:
    with path.open(encoding="utf-8", errors="replace", newline="") as file:
        return {
            row["EntryID"].replace("_", " ").lower(): {name: row[name] for name in _ASL_LEX_TRAITS}
            for row in csv.DictReader(file)
        }


def build_targets(clips: Sequence[Labelled], traits: Traits, device: torch.device) -> Targets:
    places: dict[tuple[str, str], int] = {}
    signs = [places.setdefault((clip.gloss, clip.variant), len(places)) for clip in clips]
    variants = defaultdict(list)
    for (gloss, _), sign in places.items():
        variants[gloss].append(sign)
    akin = torch.zeros(len(places), len(places), dtype=torch.bool)
    for clip, sign in zip(clips, signs, strict=True):
        akin[sign, [other for word in (clip.gloss, *clip.also) for other in variants[word]]] = True

    values = sorted({value for known in traits.values() for value in known.items()})
    column = {value: index for index, value in enumerate(values)}
    known = torch.zeros(len(clips), len(values))
    for index, clip in enumerate(clips):
        known[index, [column[value] for value in traits.get(clip.gloss, {}).items()]] = 1
    names = sorted({name for name, _ in values})
    belongs = torch.tensor([[name == own for name in names] for own, _ in values]).float()
    return Targets(
        signs=torch.tensor(signs, device=device),
        akin=(akin | akin.T).fill_diagonal_(False).to(device),
        traits=known.to(device),
        trait_of_value=belongs.to(device),
    )
