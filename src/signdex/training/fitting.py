"""Fitting an encoder to labelled signs."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import torch
from torch import Tensor

from signdex.evaluation.ranking import Labelled
from signdex.matching.learned import Encoder
from signdex.training.blending import fit_blend
from signdex.training.corpus import Corpus, build_corpus
from signdex.training.descent import minimise
from signdex.training.objective import batch_loss
from signdex.training.recipe import Recipe
from signdex.training.targets import Targets, Traits, build_targets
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

    if start:
        recipe = replace(recipe, sizes=start.sizes)
        known = {
            name: torch.tensor(weight, device=device)
            for name, weight in start.weights.items()
            if not name.startswith("blend.")
        }
        teachers = [known]
    else:
        known = {}
        teaching = replace(recipe, steps=recipe.teacher_steps)
        teachers = [
            _fit(corpus, targets, teaching, f"Teacher {number + 1}", {}, [])
            for number in range(recipe.teachers)
        ]
    fitted = _fit(corpus, targets, recipe, "Encoder", known, teachers)
    weights = {name: weight.cpu().numpy() for name, weight in fitted.items()}
    if start:
        # One collection is too small to fit the blend again.
        weights = {**start.weights, **weights}
    else:
        weights |= fit_blend(Encoder(recipe.sizes, weights), segments, targets.signs.cpu().numpy())
    # Rounded as the file will hold them, so that what is measured is what is saved.
    rounded = {name: w.astype(np.float16).astype(np.float32) for name, w in weights.items()}
    return Encoder(recipe.sizes, rounded)


def _fit(
    corpus: Corpus,
    targets: Targets,
    recipe: Recipe,
    label: str,
    start: dict[str, Tensor],
    teachers: list[dict[str, Tensor]],
) -> dict[str, Tensor]:
    device = corpus.hands.device
    layers = TorchLayers(device, recipe.dropout, recipe.dropout)
    layers.weights = {name: weight.clone().requires_grad_() for name, weight in start.items()}
    frozen = [TorchLayers(device) for _ in teachers]
    for teacher, weights in zip(frozen, teachers, strict=True):
        teacher.weights = weights
    loss = partial(batch_loss, layers, frozen, corpus, targets, recipe)
    loss()  # creates the weights that are missing
    fitted = minimise(loss, layers.weights, recipe, label)
    return {name: weight for name, weight in fitted.items() if not name.startswith("target.")}
