"""Random draws for a batch, shaped to broadcast over (batch, steps, side, joints, axes)."""

from dataclasses import dataclass

import torch
from torch import Tensor


@dataclass(frozen=True)
class Chance:
    count: int
    device: torch.device

    def uniform(self, low: float, high: float, *shape: int) -> Tensor:
        return low + (high - low) * torch.rand(self.count, *shape, device=self.device)

    def normal(self, spread: float, *shape: int) -> Tensor:
        return spread * torch.randn(self.count, *shape, device=self.device)

    def factor(self, spread: float, *shape: int) -> Tensor:
        return self.normal(spread, *shape).exp()

    def happens(self, probability: float, *shape: int) -> Tensor:
        return self.uniform(0, 1, *shape) < probability
