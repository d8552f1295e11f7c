"""Fitting an encoder to labelled signs."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import torch

from signdex.evaluation.ranking import Labelled
from signdex.matching.learned import Encoder
from signdex.training.blending import fit_blend
from signdex.training.corpus import build_corpus
from signdex.training.descent import minimise
from signdex.training.objective import batch_loss
from signdex.training.recipe import Recipe
from signdex.training.targets import Traits, build_targets
from signdex.training.torch_layers import TorchLayers


def fit_encoder(
    examples: Sequence[Labelled],
    recipe: Recipe,
    *,
    traits: Traits | None = None,
    start: Encoder | None = None,
) -> Encoder:
    """A new encoder, fitted on a GPU where there is one.

    Given `start`, training goes on from that encoder, which is also the teacher, so that what it
    knows about other signs is not forgotten.
    """
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    torch.manual_seed(recipe.seed)
    usable = [example for example in examples if example.segment]
    segments = [example.segment for example in usable if example.segment]
    corpus = build_corpus(segments, device)
    targets = build_targets(usable, traits or {}, device)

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
    else:
        weights |= fit_blend(Encoder(recipe.sizes, weights), segments, targets.signs.cpu().numpy())
    # Rounded as the file will hold them, so that what is measured is what is saved.
    rounded = {name: w.astype(np.float16).astype(np.float32) for name, w in weights.items()}
    return Encoder(recipe.sizes, rounded)
