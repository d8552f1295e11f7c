"""Minimising a loss: Muon for the hidden matrices, AdamW for the rest, and averaged weights."""

import math
from collections.abc import Callable, Mapping

import torch
from torch import Tensor
from tqdm import trange

from signdex.training.recipe import Recipe

_WARM_UP = 0.05
_AVERAGED = 0.1
"""The share of the run, at its end, that the average of the weights mostly reflects."""


def minimise(
    loss: Callable[[], Tensor], weights: Mapping[str, Tensor], steps: int, recipe: Recipe
) -> dict[str, Tensor]:
    """The running average of `weights`. `loss` draws a new batch at each call."""
    hidden = {name: w for name, w in weights.items() if _is_hidden_matrix(name, w)}
    others = [w for name, w in weights.items() if name not in hidden]
    optimisers: list[torch.optim.Optimizer] = [
        torch.optim.Muon(
            hidden.values(), weight_decay=recipe.weight_decay, adjust_lr_fn="match_rms_adamw"
        ),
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


def _is_hidden_matrix(name: str, weight: Tensor) -> bool:
    return weight.ndim == 2 and min(weight.shape) >= 64 and not name.startswith("target.")
