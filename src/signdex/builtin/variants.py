"""Sorts recordings into signs: a word's variants apart, and words that share a sign together.

Every recording ends in exactly one sign, so that no sign is listed twice.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np

from signdex.builtin.sources import WlaslRecording, indices_by_gloss
from signdex.builtin.takes import distance
from signdex.support.arrays import Floats

ONE_SIGN, DOUBT = 1.7, 0.55
"""Two groups are one sign if their mean gap is under `ONE_SIGN + DOUBT / the smaller's size`.
One odd recording may be only badly tracked, but several that agree are a variant."""
EMBEDDING_SAY = 0.25
"""The most that embeddings can shrink a distance. An encoder that was trained on these very
recordings puts a word's variants together, so the geometry must have the last word."""
ALIKE_EMBEDDINGS = (0.15, 0.55)
"""That say grows from nothing to all between these quantiles of the cosines within a gloss."""
MARKED_APART = 0.25
"""Added where WLASL numbers two recordings as different variants of one gloss."""
ONE_RECORDING = 0.5
"""Takes nearer than this are two copies of one recording."""


class Likeness:
    """Distances between recordings, by index, each worked out once."""

    def __init__(self, sources: Sequence[WlaslRecording], embeddings: Floats) -> None:
        self.sources = sources
        self._embeddings = embeddings
        cosines = [
            embeddings[one] @ embeddings[other]
            for members in indices_by_gloss(sources).values()
            for one, other in combinations(members, 2)
        ]
        self._unlike, self._alike = np.quantile(cosines or [0], ALIKE_EMBEDDINGS).tolist()
        self._distances: dict[tuple[int, int], float] = {}

    def distance(self, one: int, other: int) -> float:
        pair = (min(one, other), max(one, other))
        if pair not in self._distances:
            self._distances[pair] = distance(self.sources[one].take, self.sources[other].take)
        return self._distances[pair]

    def gap(self, one: int, other: int) -> float:
        cosine = float(self._embeddings[one] @ self._embeddings[other])
        alike = min(max((cosine - self._unlike) / (self._alike - self._unlike + 1e-6), 0), 1)
        first, second = self.sources[one], self.sources[other]
        marked = first.words[0] == second.words[0] and first.variant != second.variant
        return self.distance(one, other) * (1 - EMBEDDING_SAY * alike) + MARKED_APART * marked

    def independent(self, members: Sequence[int]) -> list[int]:
        """`members` without second copies of a recording. The fullest copy is kept."""
        kept: list[int] = []
        for member in sorted(members, key=lambda one: -self.sources[one].take.completeness):
            if all(self.distance(member, one) >= ONE_RECORDING for one in kept):
                kept.append(member)
        return kept


@dataclass(frozen=True)
class Variant:
    gloss: str
    name: str
    """A number from "1" for the best attested, or empty for a gloss's only sign."""
    also: tuple[str, ...]
    members: tuple[int, ...]
    """Its recordings, the most typical first."""


@dataclass(frozen=True)
class _Group:
    members: tuple[int, ...]
    shared: frozenset[str]
    """The words under which it may yet be joined to another group."""


def find_variants(likeness: Likeness) -> list[Variant]:
    """In alphabetical order."""
    sources = likeness.sources
    by_word: defaultdict[str, list[_Group]] = defaultdict(list)
    for members in indices_by_gloss(sources).values():
        singles = [_Group((member,), frozenset()) for member in members]
        for group in _joined(singles, likeness):
            words = frozenset(word for member in group.members for word in sources[member].words)
            for word in words:
                by_word[word].append(_Group(group.members, words))

    # A joined group keeps only the words that all its parts had, so likeness cannot chain.
    home = {member: group for groups in by_word.values() for group in groups
            for member in group.members}  # fmt: skip
    for word in sorted(by_word, key=lambda word: (-len(by_word[word]), word)):
        current = dict.fromkeys(home[group.members[0]] for group in by_word[word])
        for group in _joined([group for group in current if word in group.shared], likeness):
            home |= dict.fromkeys(group.members, group)
    return _named({group.members for group in home.values()}, likeness)


def _joined(groups: Sequence[_Group], likeness: Likeness) -> list[_Group]:
    """Average-linkage clustering."""
    left = list(groups)
    while len(left) > 1:
        pairs = [
            (gap, first, second)
            for (first, one), (second, other) in combinations(enumerate(left), 2)
            if (gap := _mean_gap(one, other, likeness))
            < ONE_SIGN + DOUBT / min(len(one.members), len(other.members))
        ]
        if not pairs:
            break
        _, first, second = min(pairs)
        one, other = left[first], left.pop(second)
        left[first] = _Group(one.members + other.members, one.shared & other.shared)
    return left


def _mean_gap(one: _Group, other: _Group, likeness: Likeness) -> float:
    gaps = [likeness.gap(*pair) for pair in product(one.members, other.members)]
    return sum(gaps) / len(gaps)


def _named(groups: set[tuple[int, ...]], likeness: Likeness) -> list[Variant]:
    """Each group's gloss is the word on most of its recordings."""
    by_gloss: defaultdict[str, list[tuple[tuple[str, ...], tuple[int, ...]]]] = defaultdict(list)
    for members in sorted(groups, key=lambda members: (-len(members), members)):
        typical = sorted(
            members,
            key=lambda one: np.sum([likeness.gap(one, two) for two in members if two != one]),
        )
        counts = Counter(word for one in typical for word in likeness.sources[one].words)
        gloss, *also = (word for word, _ in counts.most_common())
        by_gloss[gloss].append((tuple(also), tuple(typical)))
    return [
        Variant(gloss, str(number) if len(signs) > 1 else "", also, members)
        for gloss, signs in sorted(by_gloss.items())
        for number, (also, members) in enumerate(signs, start=1)
    ]
