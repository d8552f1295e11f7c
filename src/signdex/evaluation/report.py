"""What an evaluation found."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from signdex.arrays import Floats
from signdex.evaluation import measures

DEPTHS = (1, 2, 5, 10, 20, 50, 100)
SUCCESS_RATES = (0.25, 0.5, 0.75, 0.9)


@dataclass(frozen=True)
class QueryResult:
    query: Path
    row: int
    gloss: str
    signer: str
    rank: float = measures.MISS
    """R(Q), which is infinite if the query failed or its label is absent."""
    error: str | None = None
    absent: bool = False
    """No sign of the dictionary has this label."""
    warnings: tuple[str, ...] = ()
    left_out: int = 0
    """How many examples were left out of the dictionary for being this very recording."""


@dataclass(frozen=True)
class Evaluation:
    """One result for each row of the list, in its order. Misses count in every measure."""

    results: tuple[QueryResult, ...]
    method: str
    remarks: tuple[str, ...] = ()

    @property
    def ranks(self) -> Floats:
        return np.array([result.rank for result in self.results])

    @property
    def absent(self) -> tuple[str, ...]:
        """The label of each row that no sign of the dictionary has."""
        return tuple(result.gloss for result in self.results if result.absent)

    @property
    def summary(self) -> dict[str, float]:
        """The counts `queries`, `failed` and `absent`, and `top1`, `top5`, `top10` and `mrr`."""
        counts = {
            "queries": len(self.results),
            "failed": sum(result.error is not None for result in self.results),
            "absent": len(self.absent),
        }
        return {**counts, **measures.summarise(self.ranks)}

    def by_signer(self) -> dict[str, "Evaluation"]:
        """Each named signer's part."""
        parts: dict[str, list[QueryResult]] = {}
        for result in self.results:
            parts.setdefault(result.signer, []).append(result)
        return {name: Evaluation(tuple(part), self.method) for name, part in parts.items() if name}

    def to_json(self) -> dict[str, Any]:
        """As `signdex evaluate --json` prints it. An infinite rank is null."""
        ranks = self.ranks
        return {
            "method": self.method,
            **self.summary,
            "S": {str(k): measures.success_rate(ranks, k) for k in DEPTHS},
            "K": {str(s): _plain(measures.worst_rank(ranks, s)) for s in SUCCESS_RATES},
            "A": {str(s): _plain(measures.average_rank(ranks, s)) for s in SUCCESS_RATES},
            "warnings": list(self.remarks),
            "signers": {name: part.summary for name, part in self.by_signer().items()},
            "results": [
                {"query": str(one.query), "row": one.row, "gloss": one.gloss}
                | {"rank": _plain(one.rank)}
                | ({"error": one.error} if one.error else {})
                | ({"absent": True} if one.absent else {})
                | ({"left_out": one.left_out} if one.left_out else {})
                for one in self.results
            ],
        }


def _plain(rank: float) -> float | None:
    return None if math.isinf(rank) else int(rank) if rank.is_integer() else rank
