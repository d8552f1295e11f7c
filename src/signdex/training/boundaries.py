"""Fits the boundary model.

It learns from sentences spliced out of WLASL's training rows, and then from those mixed with
Boston's training sentences. That second stage is also run without each of Boston's signers, so that
constants can be chosen, and the model measured, on a signer whom it has not seen.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import click
import numpy as np
from numpy.random import Generator

from signdex.errors import SigndexError
from signdex.matching.learned.encoder import save_weights
from signdex.matching.learned.motion import Motion, read_motion
from signdex.spotting.boundary_model import (
    DURATIONS,
    NO_SIGN,
    RATE,
    SHIPPED,
    SIGNS,
    SPELLING,
    STATES,
    TAPS,
    BoundaryModel,
    moment_features,
    network,
)
from signdex.support.arrays import Floats
from signdex.track import Track
from signdex.training.datasets import Datasets
from signdex.training.hurrying import POINTS, Citation
from signdex.training.splicing import SPELLED, Sentence, citations_by_signer, dressed, sentences

MODEL_FITTED_TO = {"wlasl": "train", "boston104": "train"}

_SPLICES = 2000
_FIRST_STEPS, _SECOND_STEPS = 2800, 900
_AS_PATHS, _WITH_HANDS = 16, 6
"""How many variations are made of each real sentence."""
_WINDOW = 128
"""Moments in each stretch of a batch."""
_EDGE_BLUR, _DURATION_BLUR = 0.045, 0.22
"""By how many seconds, and by what log of a ratio, two people might disagree."""


@dataclass(frozen=True)
class Material:
    """Passages end to end, as the network's input and its wanted output."""

    features: Floats
    wanted: Floats
    """NaN where nobody knows."""

    @classmethod
    def joined(cls, parts: Iterable["Material"]) -> "Material":
        features, wanted = zip(*((part.features, part.wanted) for part in parts), strict=True)
        return cls(np.concatenate(features), np.concatenate(wanted))


def labelled(sentence: Sentence, motion: Motion, pace: float = 1) -> Material:
    """`motion` is that of the sentence, whose seconds are multiplied by `pace`."""
    motion, spans = replace(motion, times=motion.times * pace), np.array(sentence.spans) * pace
    moments = np.arange(motion.times[0], motion.times[-1], 1 / RATE)
    wanted = np.zeros((len(moments), STATES.stop), np.float32)
    wanted[:, :NO_SIGN] = np.exp(-0.5 * ((moments[:, None, None] - spans) / _EDGE_BLUR) ** 2).max(1)

    durations = np.clip(np.diff(spans), DURATIONS[0], DURATIONS[-1])
    states = np.zeros((len(spans), STATES.stop))
    states[:, SIGNS] = np.exp(-0.5 * (np.log(durations / DURATIONS) / _DURATION_BLUR) ** 2)
    states[np.array(sentence.glosses) == SPELLED] = np.arange(STATES.stop) == SPELLING
    depth = np.minimum(moments[:, None] - spans[:, 0], spans[:, 1] - moments[:, None])
    inside = np.clip(0.5 + depth * RATE, 0, 1)
    inside /= np.maximum(inside.sum(axis=1, keepdims=True), 1)
    wanted += inside @ (states / states.sum(axis=1, keepdims=True))
    wanted[:, NO_SIGN] = 1 - inside.sum(axis=1)
    return Material(moment_features(motion, moments).astype(np.float16), wanted)


def from_splices(sentences: Iterable[Sentence], rng: Generator) -> Material:
    """Now and then as a poorer tracker would see them."""

    def one(sentence: Sentence) -> Material:
        track = sentence.track
        if (luck := rng.random()) < 0.2:
            track = replace(track, joints=np.full_like(track.joints, np.nan))
        elif luck < 0.28:
            track = replace(track, joints=track.joints * np.array([1, 1, 0], np.float32))
        return labelled(sentence, read_motion(track, track.whole))

    return Material.joined(map(one, sentences))


def varied(sentence: Sentence, rng: Generator) -> Material:
    """Real signing, as if at another pace and frame rate, with another build and camera."""
    track = sentence.track
    if np.median(np.diff(track.times)) < 0.045 and rng.random() < 0.4:
        track = track.take(slice(rng.integers(2), None, 2))
    motion = read_motion(track, track.whole)
    joints, seen = motion.joints * np.float32(rng.lognormal(0, 0.15)), motion.seen
    joints[..., :2] = joints[..., :2] @ (np.eye(2) + rng.normal(0, 0.12, (2, 2)))
    joints[..., :2] += rng.normal(0, 0.08, 2) + rng.normal(0, 0.06, (2, 1, 2))
    joints[..., :2] += rng.normal(0, rng.uniform(0, 0.008), (len(joints), 2, 1, 2))
    if rng.random() < 0.25:  # The picture ends higher up.
        seen = seen * (joints[:, :, 0, 1] < rng.uniform(1.5, 2))
    return labelled(sentence, replace(motion, joints=joints, seen=seen), rng.lognormal(0, 0.17))


def with_hands(sentence: Sentence, signs: Sequence[Citation], rng: Generator) -> Sentence:
    """Real paths with simulated joints: those of the same gloss, where `signs` have it."""

    def like(gloss: str) -> Citation:
        words = POINTS if gloss.startswith("IX") else {gloss.lower()}
        same = [sign for sign in signs if sign.gloss in words] if rng.random() < 0.7 else []
        return (same or signs)[int(rng.integers(len(same or signs)))]

    track: Track = dressed(sentence.track, sentence.spans, list(map(like, sentence.glosses)), rng)
    return replace(sentence, track=track)


def fit(
    mixture: Sequence[tuple[Material, int]],
    steps: int,
    start: BoundaryModel | None = None,
    *,
    rate: float = 1e-2,
    seed: int = 0,
) -> BoundaryModel:
    """Each batch has so many stretches of each material."""
    # Splicing is also used without PyTorch.
    import torch
    from torch import Tensor
    from torch.nn import functional

    from signdex.training.objective import TorchLayers

    def convolve(x: Tensor, taps: Tensor, dilation: int) -> Tensor:
        picture, kernel = x[:, None].permute(0, 3, 1, 2), taps.T[:, None, None]
        margin = 0, TAPS // 2 * dilation
        mixed = functional.conv2d(picture, kernel, None, 1, margin, (1, dilation), len(kernel))
        return mixed[:, :, 0].transpose(1, 2)

    def batch() -> tuple[Tensor, Tensor]:
        parts = []
        for material, count in mixture:
            rows = rng.integers(len(material.wanted), size=(count, 1)) + np.arange(_WINDOW)
            rows %= len(material.wanted)
            parts.append(Material(material.features[rows], material.wanted[rows]))
        both = Material.joined(parts)
        return torch.from_numpy(both.features).float(), torch.from_numpy(both.wanted).flatten(0, 1)

    rng = np.random.default_rng(seed)
    torch.manual_seed(seed)
    layers = TorchLayers(torch.device("cpu"), dropout=0.1 if start else 0)
    for name, weight in start.weights.items() if start else ():
        layers.weights[name] = torch.tensor(weight, requires_grad=True)
    network(layers, batch()[0], convolve)  # creates the weights
    optimiser = torch.optim.AdamW(layers.weights.values(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rate, steps, pct_start=0.1)
    for _ in range(steps):
        features, truth = batch()
        known = truth[:, NO_SIGN].isfinite()
        given, truth = network(layers, features, convolve).flatten(0, 1)[known], truth[known]
        edges = functional.binary_cross_entropy_with_logits(given[:, :NO_SIGN], truth[:, :NO_SIGN])
        loss = functional.cross_entropy(given[:, STATES], truth[:, STATES]) + 4 * edges
        optimiser.zero_grad()
        torch.autograd.backward(loss)
        optimiser.step()
        schedule.step()
    return BoundaryModel({name: one.detach().numpy() for name, one in layers.weights.items()})


def fit_boundaries(data: Datasets) -> list[Path]:
    """Write the shipped model, and into the cache one without each of Boston's signers."""
    rng = np.random.default_rng(0)
    signers = citations_by_signer(clip for clip in data.wlasl if clip.row["train"] == "1")
    citations = [sign for signs in signers for sign in signs]
    splices = from_splices(islice(sentences(signers, rng), _SPLICES), rng)
    start = fit([(splices, 8)], _FIRST_STEPS)

    real = []
    for passage in data.boston("train"):
        one = Sentence(passage.track, list(passage.glosses), list(passage.spans))
        paths = Material.joined(varied(one, rng) for _ in range(_AS_PATHS))
        hands = (varied(with_hands(one, citations, rng), rng) for _ in range(_WITH_HANDS))
        real.append((passage.signer, paths, Material.joined(hands)))
    files = {"": SHIPPED} | {signer: file_without(data, signer) for signer, *_ in real}
    for absent, file in files.items():
        kept = zip(*(parts for signer, *parts in real if signer != absent), strict=True)
        paths, jointed = map(Material.joined, kept)
        model = fit([(splices, 4), (paths, 3), (jointed, 1)], _SECOND_STEPS, start, rate=4e-3)
        file.parent.mkdir(parents=True, exist_ok=True)
        save_weights(model.weights, file, MODEL_FITTED_TO, without=absent)
    return list(files.values())


def file_without(data: Datasets, signer: str) -> Path:
    return data.cache / "boundaries" / f"without-{signer}.npz"


@click.command()
@click.argument("wlasl", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(wlasl: Path) -> None:
    """Fit the shipped model to WLASL, the folder `wlasl`, and to `boston104` beside it."""
    data = Datasets(wlasl.absolute().parent)
    try:
        data.path("boston104")  # Its lack should not wait for the first stage.
        written = fit_boundaries(data)
    except SigndexError as error:
        raise click.ClickException(str(error)) from error
    for file in written:
        click.echo(f"Wrote {file}.")


if __name__ == "__main__":
    main()
