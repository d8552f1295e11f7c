"""The encoder's network: a trunk that runs once per frame, and a head that runs per span."""

from dataclasses import dataclass

from signdex.matching.learned.features import hand_features, path_features
from signdex.matching.learned.layers import Array, Layers

_KERNEL = 5
_HEADS = 4


@dataclass(frozen=True)
class Architecture:
    steps: int = 16
    """How many moments of a span are looked at."""
    stride: int = 1
    """How many of those make one step of the head."""
    trunk_width: int = 256
    trunk_blocks: int = 1
    hand_width: int = 96
    width: int = 192
    blocks: str = "ccaca"
    """In order: c is a convolution over time, and a is self-attention."""
    embedding: int = 256


def trunk(layers: Layers, sizes: Architecture, hands: Array, seen: Array, neck: Array) -> Array:
    """(..., side, hand_width) Each hand in each frame, from `as_right_hands`."""
    x = layers.linear("trunk.in", hand_features(layers.xp, hands, seen, neck), sizes.trunk_width)
    for block in range(sizes.trunk_blocks):
        hidden = layers.silu(layers.linear(f"trunk.{block}.up", layers.norm(x), sizes.trunk_width))
        x = x + layers.linear(f"trunk.{block}.down", layers.dropout(hidden), sizes.trunk_width)
    return layers.linear("trunk.out", layers.silu(layers.norm(x)), sizes.hand_width)


def head(
    layers: Layers, sizes: Architecture, hands: Array, centres: Array, seen: Array
) -> tuple[Array, Array, Array]:
    """Embed spans from the trunk's output, the centres and `seen`, each (spans, steps, side, ...).

    Returns the unit embeddings, the log-odds that each span holds exactly one whole sign, and the
    last layer's output at each step.
    """
    xp = layers.xp
    x = xp.concatenate([layers.dropout(hands), path_features(xp, centres, seen)], axis=-1)
    tokens = sizes.steps // sizes.stride
    x = layers.linear("head.in", x.reshape(len(x), tokens, -1), sizes.width)
    x = x + layers.weight("head.order", (tokens, sizes.width), 0.1)
    for index, kind in enumerate(sizes.blocks):
        block = _convolution if kind == "c" else _attention
        x = x + layers.drop_branch(block(layers, f"head.{index}", layers.norm(x)))
    x = layers.norm(x)

    attention = layers.softmax(layers.linear("pool", x, 1).swapaxes(1, 2))
    values = layers.silu(layers.linear("values", x, 2 * sizes.width))
    pooled = layers.norm((attention @ values)[:, 0])
    embedding = layers.norm(layers.linear("embed", layers.dropout(pooled), sizes.embedding))
    wholeness = layers.linear(
        "whole", xp.concatenate([x.mean(axis=1), x[:, 0], x[:, -1]], axis=-1), 1, 0.1
    )
    return embedding / sizes.embedding**0.5, wholeness[:, 0], x


def _convolution(layers: Layers, name: str, x: Array) -> Array:
    steps, width = x.shape[1:]
    taps = layers.weight(f"{name}.taps", (_KERNEL, width), 0.4)
    edge = layers.xp.zeros_like(x[:, : _KERNEL // 2])
    padded = layers.xp.concatenate([edge, x, edge], axis=1)
    mixed = sum(padded[:, tap : tap + steps] * taps[tap] for tap in range(_KERNEL))
    hidden = layers.silu(layers.linear(f"{name}.up", mixed, 2 * width))
    return layers.linear(f"{name}.down", layers.dropout(hidden), width, gain=0.5)


def _attention(layers: Layers, name: str, x: Array) -> Array:
    spans, steps, width = x.shape
    split = layers.linear(f"{name}.in", x, 3 * width).reshape(spans, steps, 3, _HEADS, -1)
    queries, keys, values = (split[:, :, part].swapaxes(1, 2) for part in range(3))
    attention = layers.softmax(queries @ keys.swapaxes(2, 3) * (_HEADS / width) ** 0.5)
    mixed = (attention @ values).swapaxes(1, 2).reshape(spans, steps, width)
    return layers.linear(f"{name}.out", mixed, width, gain=0.5)
