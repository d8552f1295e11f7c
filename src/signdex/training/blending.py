"""Fitting the blend, in closed form, once the network is trained."""

from collections.abc import Sequence

import numpy as np

from signdex.arrays import Floats, Ints
from signdex.matching.learned.blend import STEP_PARTS, blend, commonness, joined
from signdex.matching.learned.encoder import Encoder
from signdex.matching.learned.motion import read_segment
from signdex.matching.segment import Segment
from signdex.vectors import unit

MOST_SIGNS = 2500
"""The training signs that are kept to measure commonness, which bounds the file's size."""


def fit_blend(network: Encoder, segments: Sequence[Segment], signs: Ints) -> dict[str, Floats]:
    """The "blend." weights. `signs` numbers the sign of each segment, from 0."""
    outputs = [network.run(read_segment(one), np.array([one.span]))[:2] for one in segments]
    gist, detail = (np.concatenate(part) for part in zip(*outputs, strict=True))
    sizes = network.sizes
    weights = {"blend.mean": detail.mean(axis=0)}
    centred = detail - weights["blend.mean"]

    sources = np.split(centred.std(axis=0), [STEP_PARTS * sizes.width])
    scales = np.concatenate([np.full_like(spreads, 1 / spreads.mean()) for spreads in sources])
    variances, axes = _principal_axes(centred * scales, sizes.embedding // 2)
    reduce = scales[:, None] * axes * (variances + 0.3 * variances.mean()) ** -0.25
    # What varies between examples of one sign is the signer, so those directions are shrunk.
    reduced = centred @ reduce
    variances, axes = _principal_axes(reduced - _means(reduced, signs)[signs], reduce.shape[1])
    whiten = reduce @ (axes / np.sqrt(variances + 0.2 * variances.mean() + 1e-9))
    weights["blend.whiten"] = whiten / np.abs(whiten).max()
    weights["blend.out"] = _principal_axes(joined(weights, gist, detail), sizes.embedding)[1]

    embeddings = blend(weights, gist, detail)
    weights["blend.signs"] = unit(_means(embeddings, signs))[:MOST_SIGNS]
    weights["blend.usual"] = np.zeros(1)
    weights["blend.usual"] += commonness(weights, embeddings).mean()
    return weights


def _principal_axes(rows: Floats, count: int) -> tuple[Floats, Floats]:
    variances, axes = np.linalg.eigh(rows.T @ rows / len(rows))
    return np.maximum(variances[-count:], 0), axes[:, -count:]


def _means(rows: Floats, signs: Ints) -> Floats:
    sums = np.zeros((signs.max() + 1, rows.shape[1]), np.float32)
    np.add.at(sums, signs, rows)
    return np.asarray(sums / np.bincount(signs)[:, None], np.float32)
