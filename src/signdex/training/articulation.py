"""Fits the networks that describe a sign in words: `python -m signdex.training.articulation DATA`.

They learn ASL-LEX's codes for the words of WLASL's training rows. A clip often shows another
variant than ASL-LEX does, so any of its word's entries will do, and some clips may fit none.
"""

import csv
import json
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import click
import numpy as np

from signdex.articulation.features import Moments, find_features, sample_moments
from signdex.articulation.network import SHIPPED, run
from signdex.articulation.terms import CODES, OTHER
from signdex.data import DATA
from signdex.figure import Drawing
from signdex.figure.closeups import draw_handshape
from signdex.figure.skeleton import fit_handshapes
from signdex.matching.learned.encoder import save_weights
from signdex.matching.learned.network import Layers
from signdex.matching.segment import Segment
from signdex.support.arrays import Bools, Floats
from signdex.track import Span
from signdex.training.datasets import Datasets
from signdex.training.wlasl import with_signs

FITTED_TO = {"wlasl": "train", "asllex": "train"}
COPIES, STEPS, BATCH = 5, 2500, 64
NOISE = 0.4
MISLABELLED = 0.2
"""The share of clips that are taken to show a sign that ASL-LEX does not list for their word."""
CLEAREST = 60
"""A handshape's picture is the median of its clearest moment in so many clips."""
PICTURES = DATA.parent / "web" / "static" / "handshapes.json"
_KEPT_FLAT = np.array([[1, 1, 0], [1, 1, 0], [1, 1, 1]])
"""Depths are from the wrist, so a hand's place must not leak into them."""

Signs = Sequence[tuple[str, Segment]]
"""Words, and a recording of each."""
Labels = Mapping[str, Mapping[str, Bools]]
"""By word and then by property, the values that its entries have."""


def read_labels(table: Path) -> Labels:
    """Of entries that are one sign. A compound's codes describe only its first part."""
    labels: defaultdict[str, dict[str, Bools]] = defaultdict(dict)
    with table.open(encoding="utf-8", errors="replace", newline="") as file:
        for row in csv.DictReader(file):
            if row["NumberOfMorphemes"] != "1":
                continue
            major = row["MajorLocation"]
            codes = {
                "handshape": row["Handshape"],
                "location": f"Head/{row['MinorLocation']}" if major == "Head" else major,
                "path": row["Movement"],
                "repeats": row["RepeatedMovement"],
                "fingers": row["FlexionChange"],
                "twist": row["UlnarRotation"],
            }
            known = labels[re.sub(r"_\d+$", "", row["EntryID"]).replace("_", " ").lower()]
            for name, code in codes.items():
                fits = np.array([code in some.split() for some in CODES[name].values()])
                fits = fits if fits.any() else np.array([value == OTHER for value in CODES[name]])
                known[name] = fits | known.get(name, False)
    return dict(labels)


def fit_networks(signs: Signs, labels: Labels) -> dict[str, Floats]:
    chance = np.random.default_rng(0)
    copies = [
        find_features(Moments.stacked(_varied(segment, chance) for _, segment in signs))
        for _ in range(COPIES)
    ]
    weights: dict[str, Floats] = {}
    for name in CODES:
        features = np.concatenate([copy[name] for copy in copies])
        weights |= _fit(
            name, features, np.array([labels[word][name] for word, _ in signs] * COPIES)
        )
    return weights


def _varied(segment: Segment, chance: np.random.Generator) -> Moments:
    """As if it had been trimmed, filmed and measured a little differently."""
    start, end = segment.span + chance.normal(0, 0.07 * np.ptp(segment.span), 2)
    span = Span(*np.clip([start, end], *segment.track.whole))
    moments = sample_moments(replace(segment, span=span))
    joints = moments.joints @ (np.eye(3) + chance.normal(0, [0.05, 0.05, 0.1], (3, 3)) * _KEPT_FLAT)
    joints += [*chance.normal(0, 0.02, 2), 0]
    return moments._replace(joints=joints.astype(np.float32))


def _fit(name: str, features: Floats, labels: Bools) -> dict[str, Floats]:
    import torch

    from signdex.training.objective import TorchLayers

    torch.manual_seed(0)
    inputs, fits = torch.as_tensor(features), torch.as_tensor(labels).float()
    usual = fits.sum(dim=0) / fits.sum()
    layers = TorchLayers(torch.device("cpu"), dropout=0.25)
    layers.weights[f"{name}.mean"] = inputs.mean(dim=(0, 1))
    spread = layers.weights[f"{name}.spread"] = inputs.std(dim=(0, 1)) + 0.02
    run(layers, name, inputs[:1])  # makes the weights
    learned = [weight for weight in layers.weights.values() if weight.requires_grad]
    optimiser = torch.optim.AdamW(learned, weight_decay=0.2, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 5e-3, total_steps=STEPS)
    for batch in torch.randint(len(inputs), (STEPS, BATCH)):
        # Each sign is shifted as a whole, as a signer's habits would shift it.
        noisy = inputs[batch] + NOISE * spread * torch.randn(BATCH, 1, len(spread))
        chances = (1 - MISLABELLED) * run(layers, name, noisy) + MISLABELLED * usual
        loss = -((chances * fits[batch]).sum(dim=1) + 1e-4).log().mean()
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
    return {key: weight.detach().numpy() for key, weight in layers.weights.items()}


def draw_pictures(
    signs: Signs, labels: Labels, weights: Mapping[str, Floats]
) -> dict[str, Drawing]:
    """Each handshape as the page's filter shows it."""
    moments = Moments.stacked(sample_moments(segment) for _, segment in signs)
    features = find_features(moments)["handshape"]
    # Each moment is judged as if it were a whole sign.
    chances = np.stack([run(Layers(weights), "handshape", one[:, None]) for one in features])
    chances *= np.array([labels[word]["handshape"] for word, _ in signs])[:, None]
    pictures = {}
    for column, name in enumerate(CODES["handshape"]):
        if name != OTHER:
            best = chances[..., column].max(axis=1)
            clips = np.argsort(-best)[: min(CLEAREST, (best > best.max() / 2).sum())]
            hands = moments.joints[clips, chances[clips, :, column].argmax(axis=1), 0]
            pictures[name] = draw_handshape(np.median(fit_handshapes(hands)[0], axis=0))
    return pictures


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(folder: Path) -> None:
    """Fit to the data sets in FOLDER, and write the weights and the handshapes' pictures."""
    data = Datasets(folder)
    labels = read_labels(data.path("tables/asllex.csv"))
    clips = (one for one in data.wlasl if one.row["train"] == "1" and one.row["gloss"] in labels)
    signs = [(clip.row["gloss"], segment) for clip, segment in with_signs(clips)]
    weights = fit_networks(signs, labels)
    save_weights(weights, SHIPPED, FITTED_TO)
    pictures = draw_pictures(signs, labels, weights)
    PICTURES.write_text(json.dumps(pictures, separators=(",", ":")) + "\n", "utf-8")
    click.echo(f"Wrote {SHIPPED} and {PICTURES}.")


if __name__ == "__main__":
    main()
