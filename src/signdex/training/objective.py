"""What the network is trained to do with a batch of spans."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from signdex.matching.learned.network import Architecture, Layers, head, trunk
from signdex.training.augment import (
    cut_from_sentence,
    cut_isolated,
    vary_hands_in_view,
    vary_signer,
)
from signdex.training.corpus import Corpus, Targets
from signdex.training.recipe import Recipe

SENTENCE_SHARE = 0.15
"""Of a batch, how much is cut from spliced sentences."""
SHARPNESS, MARGIN, SMOOTHING = 16.0, 0.1, 0.1
"""The cosine softmax's scale, the cosine taken from the right sign, and its label smoothing."""
IMITATION = 4.0
"""The weight of staying near the teacher's embeddings."""


class TorchLayers(Layers):
    xp = torch

    def __init__(self, device: torch.device, dropout: float = 0) -> None:
        self.weights: dict[str, Tensor] = {}
        self.device = device
        # Without hardware for it, half precision is many times slower than full.
        self.halved = (
            torch.cuda.is_bf16_supported(including_emulation=False)
            if device.type == "cuda"
            else torch.cpu._is_avx512_bf16_supported()
        )
        self.dropout_rate = dropout

    def weight(self, name: str, shape: tuple[int, ...], spread: float) -> Tensor:
        if name not in self.weights:
            self.weights[name] = (torch.randn(shape) * spread).to(self.device).requires_grad_()
        weight = self.weights[name]
        # Otherwise one full-precision weight would promote everything that follows it.
        halved = torch.is_autocast_enabled(self.device.type)
        return weight.bfloat16() if halved else weight

    def affine(self, x: Tensor, matrix: Tensor, bias: Tensor) -> Tensor:
        return functional.linear(x, matrix.T, bias)

    def norm(self, x: Tensor) -> Tensor:
        # On a CPU this is much faster than `rms_norm`, which widens the whole tensor.
        length: Tensor = torch.linalg.vector_norm(x, dim=-1, keepdim=True)
        return x * (length.square() / x.shape[-1] + 1e-5).rsqrt().to(x.dtype)

    def silu(self, x: Tensor) -> Tensor:
        return functional.silu(x)

    def softmax(self, x: Tensor) -> Tensor:
        return x.softmax(dim=-1)

    def dropout(self, x: Tensor) -> Tensor:
        # Neighbouring steps are alike, so a feature is dropped from all of them or from none.
        kept = torch.ones_like(x[:, :1] if x.ndim > 2 else x)
        return x * functional.dropout(kept, self.dropout_rate) if self.dropout_rate else x

    def drop_branch(self, x: Tensor) -> Tensor:
        return x * functional.dropout(torch.ones_like(x[:, :1, :1]), self.dropout_rate)


class TrainingBatch(NamedTuple):
    clips: Tensor
    hands: Tensor
    seen: Tensor
    necks: Tensor
    overlap: Tensor
    isolated: Tensor
    """False for the spans cut from spliced sentences."""


def draw_batch(corpus: Corpus, recipe: Recipe) -> TrainingBatch:
    device, steps = corpus.hands.device, recipe.sizes.steps
    clips = torch.randint(len(corpus), (recipe.batch,), device=device)
    spliced = max(round(SENTENCE_SHARE * recipe.batch), 1)
    cuts = (
        cut_from_sentence(corpus, clips[:spliced], steps),
        cut_isolated(corpus, clips[spliced:], steps),
    )
    hands, seen, overlap = (torch.cat(part) for part in zip(*cuts, strict=True))
    hands, seen = vary_hands_in_view(hands, seen, corpus.two_handed[clips])
    necks = (corpus.necks[clips] + 0.06 * torch.randn_like(overlap))[:, None, None]
    isolated = torch.arange(recipe.batch, device=device) >= spliced
    return TrainingBatch(
        clips, vary_signer(hands, seen, recipe.variety), seen, necks, overlap, isolated
    )


def encode(layers: TorchLayers, sizes: Architecture, batch: TrainingBatch) -> tuple[Tensor, Tensor]:
    """Unit embeddings and the log-odds of being one whole sign."""
    halved = torch.autocast(layers.device.type, torch.bfloat16, layers.halved)
    with halved:
        described = trunk(layers, sizes, batch.hands, batch.seen, batch.necks)
        centres = batch.hands[..., :2].mean(dim=-2)
        embeddings, wholeness, _ = head(layers, sizes, described, centres, batch.seen)
    return functional.normalize(embeddings.float()), wholeness.float()


def batch_loss(
    layers: TorchLayers,
    teacher: TorchLayers | None,
    corpus: Corpus,
    targets: Targets,
    recipe: Recipe,
) -> Tensor:
    batch = draw_batch(corpus, recipe)
    embeddings, wholeness = encode(layers, recipe.sizes, batch)

    # A span that holds little of its sign is not asked to name it.
    named = torch.where(batch.isolated, 1, ((batch.overlap - 0.4) / 0.3).clamp(0, 1))
    naming = _sign_loss(layers, embeddings, batch.clips, targets)
    if targets.traits.numel():
        naming = naming + _trait_loss(layers, embeddings, batch.clips, targets)
    # Isolated spans are misplaced on purpose, by about as much as their marks are wrong.
    whole = functional.binary_cross_entropy_with_logits(
        wholeness, ((batch.overlap - 0.4) / 0.4).clamp(0, 1), torch.where(batch.isolated, 0.1, 2)
    )
    loss = (named * naming).mean() + whole
    if teacher:
        with torch.no_grad():
            taught = encode(teacher, recipe.sizes, batch)[0]
        loss = loss + IMITATION * (1 - (embeddings * taught).sum(dim=1)).mean()
    return loss


def _sign_loss(layers: TorchLayers, embeddings: Tensor, clips: Tensor, targets: Targets) -> Tensor:
    """Cosine softmax with a margin, in which signs that are akin are not rivals."""
    signs = targets.signs[clips]
    centres = layers.weight("target.signs", (len(targets.akin), embeddings.shape[1]), 0.05)
    cosines = embeddings @ functional.normalize(centres).T
    own = torch.zeros_like(cosines).scatter(1, signs[:, None], 1)
    logits = (SHARPNESS * (cosines - MARGIN * own)).masked_fill(targets.akin[signs], -SHARPNESS)
    return functional.cross_entropy(logits, signs, reduction="none", label_smoothing=SMOOTHING)


def _trait_loss(layers: TorchLayers, embeddings: Tensor, clips: Tensor, targets: Targets) -> Tensor:
    """One softmax for each trait, which is zero for clips whose traits are unknown."""
    belongs = targets.trait_of_value
    logits: Tensor = layers.linear("target.traits", 8 * embeddings, len(belongs), gain=0.3)
    chances = logits - (logits.exp() @ belongs).log() @ belongs.T
    return -(chances * targets.traits[clips]).sum(dim=1) / belongs.shape[1]
