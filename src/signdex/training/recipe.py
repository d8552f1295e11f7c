"""The settings of a training run, chosen on signers and words held out of WLASL's training rows."""

from dataclasses import dataclass, field

from signdex.matching.learned.network import Architecture


@dataclass(frozen=True)
class Recipe:
    sizes: Architecture = field(default_factory=Architecture)
    teachers: int = 4
    """Networks that are fitted first, and then distilled into the one that is kept."""
    teacher_steps: int = 4000
    steps: int = 6000
    batch: int = 448
    learning_rate: float = 2e-3
    weight_decay: float = 0.1
    dropout: float = 0.1
    variety: float = 1.0
    """How far the imagined signers and cameras differ from the real ones."""
    imitation: float = 500.0
    """The weight of agreeing with the teachers."""
    seed: int = 0


OWN_COLLECTION = Recipe(steps=600, batch=128, learning_rate=6e-4, imitation=100.0)
"""Goes on from the shipped encoder."""
