"""The settings of a training run, chosen on signers and words held out of WLASL's training rows."""

from dataclasses import dataclass, field

from signdex.matching.learned.network import Architecture


@dataclass(frozen=True)
class Recipe:
    sizes: Architecture = field(default_factory=Architecture)
    passes: int = 90
    """How often each example is drawn, on average."""
    batch: int = 144
    learning_rate: float = 3.5e-3
    weight_decay: float = 0.2
    dropout: float = 0.1
    variety: float = 1.35
    """How far the imagined signers and cameras differ from the real ones."""
    seed: int = 0


OWN_COLLECTION = Recipe(passes=40, batch=64, learning_rate=6e-4)
"""Goes on from the shipped encoder."""
