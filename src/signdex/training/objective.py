"""What the network is trained to do with a batch of spans."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from signdex.matching.learned.network import (
    Architecture,
    Layers,
    hand_features,
    head,
    path_features,
    trunk,
)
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
SHARPNESS = 16.0
"""The log-odds for each unit of cosine."""
REMEMBERED = 0.8
"""The share of a clip's remembered embedding that stays when the clip is drawn again."""
DESCRIBING, PICKING = 0.2, 0.6
"""The weights of naming how a sign is made, and of thereby picking it out of the lexicon."""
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
        if (name := self.prefix + name) not in self.weights:
            self.weights[name] = (torch.randn(shape) * spread).to(self.device).requires_grad_()
        weight = self.weights[name]
        # Otherwise one full-precision weight would promote everything that follows it.
        halved = torch.is_autocast_enabled(self.device.type)
        return weight.bfloat16() if halved else weight

    def affine(self, x: Tensor, matrix: Tensor, bias: Tensor) -> Tensor:
        return functional.linear(x, matrix.T, bias)

    def rows(self, x: Tensor, indices: Tensor) -> Tensor:
        return x.index_select(0, indices)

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
    """Each reader's unit gist of each span, and its log-odds of being one whole sign."""
    features = hand_features(torch, batch.hands, batch.seen, batch.necks)
    paths = path_features(torch, batch.hands[..., :2].mean(dim=-2), batch.seen)
    with torch.autocast(layers.device.type, torch.bfloat16, layers.halved):
        hands = trunk(layers, sizes, features, batch.seen)
        gists, wholeness, _ = head(layers, sizes, hands, paths)
    return functional.normalize(gists.float(), dim=-1).swapaxes(0, 1), wholeness.float().T


class Objective:
    """The loss of a new batch at each call.

    The task is look-up itself: among all the training clips, a clip should find another signer's
    clip of its word. One such clip is enough, so a word's different signs are not forced together,
    and no fixed list of words is learned. The clips that are searched are not run again at every
    step, but remembered from when they were last drawn (Wu, Efros and Yu 2018). Each reader does
    the task alone, so that none can lean on another.
    """

    def __init__(
        self,
        layers: TorchLayers,
        teacher: TorchLayers | None,
        corpus: Corpus,
        targets: Targets,
        recipe: Recipe,
    ) -> None:
        self._layers, self._teacher, self._recipe = layers, teacher, recipe
        self._corpus, self._targets = corpus, targets
        shape = len(recipe.sizes.views), len(corpus), recipe.sizes.gist
        self.memory = torch.zeros(shape, device=layers.device)

    def __call__(self) -> Tensor:
        batch = draw_batch(self._corpus, self._recipe)
        gists, wholeness = encode(self._layers, self._recipe.sizes, batch)

        # A span that holds little of its sign is not asked to name it.
        named = torch.where(batch.isolated, 1, ((batch.overlap - 0.4) / 0.3).clamp(0, 1))
        naming = self.look_up_loss(gists, batch.clips)
        if self._targets.traits.numel():
            naming = naming + self._lexicon_loss(gists, batch.clips)
        # Isolated spans are misplaced on purpose, by about as much as their marks are wrong.
        trust = torch.where(batch.isolated, 0.1, 2)
        is_whole = ((batch.overlap - 0.4) / 0.4).clamp(0, 1).expand_as(wholeness)
        loss = (named * naming).mean()
        loss = loss + functional.binary_cross_entropy_with_logits(wholeness, is_whole, trust)
        if self._teacher:
            with torch.no_grad():
                taught = encode(self._teacher, self._recipe.sizes, batch)[0]
            loss = loss + IMITATION * (1 - (gists * taught).sum(dim=-1)).mean()

        drawn, fresh = batch.clips[batch.isolated], gists.detach()[:, batch.isolated]
        self.memory[:, drawn] = fresh.lerp(self.memory[:, drawn], REMEMBERED)
        return loss

    def look_up_loss(self, gists: Tensor, clips: Tensor) -> Tensor:
        """(readers, clips) Zero for a clip whose sign nobody else makes."""
        signs, signers = self._targets.signs, self._targets.signers
        right = (signs[clips, None] == signs) & (signers[clips, None] != signers)
        odds = (SHARPNESS * gists @ functional.normalize(self.memory, dim=-1).mT).exp()
        wrong = (odds * ~self._targets.akin[signs[clips]]).sum(dim=-1)
        return (wrong / ((odds * right).sum(dim=-1) + 1e-9)).log1p() * right.any(dim=1)

    def _lexicon_loss(self, gists: Tensor, clips: Tensor) -> Tensor:
        """Any entry for the clip's words will do. Zero for a clip that has none."""
        targets, belongs = self._targets, self._targets.trait_of_value
        logits = torch.stack([
            self._layers.linear(f"target.traits.{index}", 8 * gist, len(belongs), 0.3)
            for index, gist in enumerate(gists)
        ])  # fmt: skip
        fits = (logits - (logits.exp() @ belongs).log() @ belongs.T) @ targets.traits.T
        own = targets.entries[targets.signs[clips]]
        own_fits = fits.masked_fill(~own, -100)
        # Traits depend on each other, so their product is too sure to compare entries by.
        picking = (fits / 2).logsumexp(dim=-1) - (own_fits / 2).logsumexp(dim=-1)
        return (PICKING * picking - DESCRIBING * own_fits.logsumexp(dim=-1)) * own.any(dim=1)
