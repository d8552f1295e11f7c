"""The network's operations on PyTorch."""

import torch
from torch import Tensor
from torch.nn import functional

from signdex.matching.learned.layers import Layers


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
