"""Fitting an encoder to labelled signs: the descent, and then the blend."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor
from tqdm import trange

from signdex.data import FittedTo
from signdex.evaluation.ranking import Labelled
from signdex.matching.learned.encoder import STEP_PARTS, Encoder, blend, commonness, joined
from signdex.matching.learned.motion import read_segment
from signdex.matching.segment import Segment
from signdex.support.arrays import Floats, Ints, unit
from signdex.training.corpus import Phonology, build_corpus, build_targets
from signdex.training.objective import TorchLayers, batch_loss
from signdex.training.recipe import Recipe

_MOMENTUM = 0.95
_WARM_UP = 0.05
_AVERAGED = 0.1
"""The share of the run, at its end, that the average of the weights mostly reflects."""

MOST_SIGNS = 2500
"""The training signs that are kept to measure commonness, which bounds the file's size."""


def fit_encoder(
    examples: Sequence[Labelled],
    recipe: Recipe,
    fitted_to: FittedTo,
    *,
    phonology: Phonology | None = None,
    start: Encoder | None = None,
) -> Encoder:
    """A new encoder, fitted on a GPU where there is one.

    `fitted_to` says where the examples are from. Given `start`, training goes on from that encoder,
    which is also the teacher, so that what it knows about other signs is not forgotten.
    """
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    torch.manual_seed(recipe.seed)
    usable = [example for example in examples if example.segment]
    segments = [example.segment for example in usable if example.segment]
    corpus = build_corpus(segments, device)
    targets = build_targets(usable, phonology or {}, device)

    layers = TorchLayers(device, recipe.dropout)
    teacher = None
    if start:
        recipe = replace(recipe, sizes=start.sizes)
        teacher = TorchLayers(device)
        for name, weight in start.weights.items():
            if not name.startswith("blend."):
                teacher.weights[name] = torch.tensor(weight, device=device)
                layers.weights[name] = teacher.weights[name].clone().requires_grad_()
    loss = partial(batch_loss, layers, teacher, corpus, targets, recipe)
    loss()  # creates the weights that are missing
    steps = math.ceil(recipe.passes * len(corpus) / recipe.batch)
    fitted = minimise(loss, layers.weights, steps, recipe)

    weights = {
        name: w.cpu().numpy() for name, w in fitted.items() if not name.startswith("target.")
    }
    if start:
        # One collection is too small to fit the blend again.
        weights = {**start.weights, **weights}
        fitted_to = {**start.fitted_to, **fitted_to}
    else:
        weights |= fit_blend(Encoder(recipe.sizes, weights), segments, targets.signs.cpu().numpy())
    # Rounded as the file will hold them, so that what is measured is what is saved.
    rounded = {name: w.astype(np.float16).astype(np.float32) for name, w in weights.items()}
    return Encoder(recipe.sizes, rounded, fitted_to=fitted_to)


def minimise(
    loss: Callable[[], Tensor], weights: Mapping[str, Tensor], steps: int, recipe: Recipe
) -> dict[str, Tensor]:
    """The running average of `weights`. `loss` draws a new batch at each call."""
    hidden = {name: w for name, w in weights.items() if _is_hidden_matrix(name, w)}
    others = [w for name, w in weights.items() if name not in hidden]
    optimisers: list[torch.optim.Optimizer] = [
        _Muon(hidden.values(), {"lr": 0, "weight_decay": recipe.weight_decay}),
        torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=recipe.weight_decay, fused=True),
    ]
    current = list(weights.values())
    average = [w.detach().clone() for w in current]
    for step in trange(steps, desc="Training", disable=None, leave=False):
        done = (step + 1) / steps
        rate = recipe.learning_rate * min(done / _WARM_UP, 0.51 + 0.49 * math.cos(math.pi * done))
        for weight, gradient in zip(current, torch.autograd.grad(loss(), current), strict=True):
            weight.grad = gradient.contiguous()
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = rate
            optimiser.step()
        with torch.no_grad():
            torch._foreach_lerp_(average, current, min(1 / (_AVERAGED * steps), 1))
    return dict(zip(weights, average, strict=True))


class _Muon(torch.optim.Optimizer):
    """Momentum whose steps are made nearly orthogonal (Jordan et al. 2024).

    PyTorch's own works in bfloat16, which takes over ten times as long on most CPUs.
    """

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        (group,) = self.param_groups
        for weight in group["params"]:
            momentum = self.state[weight].setdefault("momentum", torch.zeros_like(weight))
            momentum.lerp_(weight.grad, 1 - _MOMENTUM)
            update = _orthogonalised(weight.grad.lerp(momentum, _MOMENTUM))
            weight.mul_(1 - group["lr"] * group["weight_decay"])
            # Scaled to the size of AdamW's steps, so that the two can share a rate.
            weight.sub_(update, alpha=group["lr"] * 0.2 * max(weight.shape) ** 0.5)


def _orthogonalised(matrix: Tensor) -> Tensor:
    """By five Newton-Schulz steps, which bring every singular value near 1."""
    if len(matrix) > matrix.shape[1]:
        return _orthogonalised(matrix.T).T
    matrix = matrix / matrix.norm().clamp(min=1e-7)
    for _ in range(5):
        gram = matrix @ matrix.T
        factor = torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315)
        matrix = torch.addmm(matrix, factor, matrix, beta=3.4445)
    return matrix


def _is_hidden_matrix(name: str, weight: Tensor) -> bool:
    return weight.ndim == 2 and min(weight.shape) >= 64 and not name.startswith("target.")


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
