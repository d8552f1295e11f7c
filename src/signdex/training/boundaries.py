"""Fits the boundary model to spliced sentences: `python -m signdex.training.boundaries WLASL`."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

import click
import numpy as np
from numpy.random import Generator

from signdex.matching.learned.encoder import save_weights
from signdex.matching.learned.motion import read_motion
from signdex.spotting import boundaries
from signdex.spotting.boundaries import END, RATE, REST, SIGN, START, TRANSITION
from signdex.support.arrays import Floats
from signdex.training.hurrying import POINTS, Citation
from signdex.training.splicing import Sentence, splice
from signdex.training.wlasl import WlaslClip, load_wlasl, with_signs

_BATCH, _WINDOW = 12, 160
"""Stretches in a batch, and moments in each."""
_POINT_SHARE = 0.12
"""Of the signs in a sentence, how many are replaced by one of `POINTS`."""
_EDGE_BLUR = 0.045
"""Seconds by which two people might disagree on a boundary."""


def citations_by_signer(clips: Iterable[WlaslClip]) -> list[list[Citation]]:
    signers = defaultdict(list)
    for clip, segment in with_signs(clips):
        if citation := Citation.of(clip.row["gloss"], segment):
            signers[clip.row["signer"]].append(citation)
    return list(signers.values())


def sentences(
    signers: Sequence[Sequence[Citation]], rng: Generator, hurry: float | None = None
) -> Iterator[Sentence]:
    """Endless sentences, by one signer each but for the points. Without `hurry`, at any speed."""
    counts = np.array([len(signs) for signs in signers])
    points = [sign for signs in signers for sign in signs if sign.gloss in POINTS]
    while True:
        signs = signers[rng.choice(len(signers), p=counts / counts.sum())]
        chosen = [signs[index] for index in rng.integers(len(signs), size=rng.integers(3, 13))]
        for place in np.flatnonzero(rng.random(len(chosen)) < _POINT_SHARE * bool(points)):
            chosen[place] = points[rng.integers(len(points))]
        yield splice(chosen, min(rng.uniform(0, 1.5), 1) if hurry is None else hurry, rng)


def labelled_moments(sentence: Sentence, rng: Generator) -> tuple[Floats, Floats]:
    """The network's input and its wanted output, now and then as a poorer tracker would see it."""
    track = sentence.track
    if (luck := rng.random()) < 0.1:
        track = replace(track, joints=np.full_like(track.joints, np.nan))
    elif luck < 0.2:
        track = replace(track, joints=track.joints * np.array([1, 1, 0], np.float32))
    moments = np.arange(0, track.times[-1], 1 / RATE)
    wanted = np.zeros((len(moments), END + 1), np.float32)
    for state, spans in ((SIGN, sentence.spans), (REST, sentence.rests)):
        starts, ends = np.array(spans).T
        inside = np.minimum(moments[:, None] - starts, ends - moments[:, None]).max(axis=1)
        wanted[:, state] = np.clip(0.5 + inside * RATE, 0, 1)
    wanted[:, TRANSITION] = 1 - wanted[:, SIGN] - wanted[:, REST]
    to_edges = np.abs(moments[:, None, None] - np.array(sentence.spans)).min(axis=1)
    wanted[:, START:] = np.exp(-0.5 * (to_edges / _EDGE_BLUR) ** 2)
    motion = read_motion(track, track.whole)
    return boundaries.moment_features(motion, moments).astype(np.float16), wanted


def fit(material: Iterable[Sentence], steps: int, rng: Generator) -> dict[str, Floats]:
    # Splicing is also used without PyTorch.
    import torch
    from torch.nn import functional

    from signdex.training.objective import TorchLayers

    labelled = [labelled_moments(sentence, rng) for sentence in material]
    features, wanted = (torch.from_numpy(np.concatenate(p)) for p in zip(*labelled, strict=True))
    torch.manual_seed(0)
    layers = TorchLayers(torch.device("cpu"))
    boundaries.network(layers, features[None, :_WINDOW].float())
    optimiser = torch.optim.AdamW(layers.weights.values(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 8e-3, steps, pct_start=0.1)
    for _ in range(steps):
        rows = torch.randint(len(wanted) - _WINDOW, (_BATCH, 1)) + torch.arange(_WINDOW)
        given = boundaries.network(layers, features[rows].float()).flatten(0, 1)
        truth = wanted[rows.flatten()]
        loss = functional.cross_entropy(given[:, :START], truth[:, :START])
        loss += 2 * functional.binary_cross_entropy_with_logits(given[:, START:], truth[:, START:])
        optimiser.zero_grad()
        torch.autograd.backward(loss)
        optimiser.step()
        schedule.step()
    return {name: weight.detach().numpy() for name, weight in layers.weights.items()}


@click.command()
@click.argument("wlasl", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("-o", "--output", type=click.Path(path_type=Path), default=boundaries.SHIPPED)
@click.option("--sentences", "count", default=7000, show_default=True)
@click.option("--steps", default=7000, show_default=True)
def main(wlasl: Path, output: Path, count: int, steps: int) -> None:
    """Fit the boundary model to sentences spliced from the training rows of WLASL."""
    rng = np.random.default_rng(0)
    signers = citations_by_signer(clip for clip in load_wlasl(wlasl) if clip.row["train"] == "1")
    weights = fit(islice(sentences(signers, rng), count), steps, rng)
    save_weights(weights, output, {"wlasl": "train"})


if __name__ == "__main__":
    main()
