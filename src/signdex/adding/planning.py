"""Comparing what the sources ask for with what a dictionary holds. Nothing here writes."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath
from typing import NamedTuple

from signdex.adding.sources import Source, Wanted
from signdex.dictionary import Example, Filing

MASS_SHARE = 0.25
MASS_COUNT = 5
"""A sync that withdraws more than both of these is taken for a source that is incomplete."""

Name = tuple[str, str]


class Held(NamedTuple):
    example: Example
    digest: str
    person: str


class _Facts(NamedTuple):
    """What a row and an example can be compared by."""

    name: Name
    list_id: str
    content: Hashable
    """The recording and the part of it."""
    place: Hashable
    """The file's name and the part of it."""

    @classmethod
    def of(cls, filing: Filing, digest: str | None, person: str) -> "_Facts":
        part = (filing.given_start, filing.given_end)
        name = (filing.gloss, filing.variant)
        return cls(name, filing.list_id, (digest, person, part), (filing.source, part))


_PAIRINGS: tuple[Callable[[_Facts], Hashable], ...] = (
    lambda facts: (facts.content, facts.name),
    lambda facts: (facts.content, facts.list_id),
    lambda facts: (facts.place, facts.name, facts.list_id),
    lambda facts: (facts.name, facts.list_id),
    lambda facts: facts.list_id,
    lambda facts: (facts.place, facts.name),
)
"""Ways to tell that a row is an example held already, surest first. An empty key pairs nothing."""


@dataclass
class Plan:
    new: dict[Wanted, Example | None] = field(default_factory=dict)
    """Each with the example that it replaces, once it has been added."""
    refiled: list[tuple[Example, Filing]] = field(default_factory=list)
    renamed_signs: dict[int, Name] = field(default_factory=dict)
    withdrawn: list[Example] = field(default_factory=list)
    held: int = 0
    former_origins: set[str] = field(default_factory=set)
    """Lists and folders of which the sources are a new version, under another path."""
    is_mass_removal: bool = False


def plan_adding(sources: Sequence[Source], held: Sequence[Held], person: str) -> Plan:
    plan = Plan()
    rows = _distinct(sources, person, plan)
    known = {(facts.content, facts.name) for facts in map(_facts, held)}
    for wanted, facts in rows.items():
        if (facts.content, facts.name) in known:
            plan.held += 1
        elif wanted.digest:
            plan.new[wanted] = None
    return plan


def plan_sync(sources: Sequence[Source], held: Sequence[Held], person: str) -> Plan:
    plan = Plan()
    rows = _distinct(sources, person, plan)
    origins = {source.origin for source in sources} - {""}
    listed = {wanted: facts for wanted, facts in rows.items() if wanted.filing.origin}
    plan.former_origins = _former_origins(list(listed.values()), held) - origins
    origins |= plan.former_origins
    own = {one.example.id: one for one in held if one.example.filing.origin in origins}
    elsewhere = {(f.content, f.name) for f in (_facts(h) for h in held if h.example.id not in own)}
    owned = len(own)

    pairs = _pair(rows, own, _PAIRINGS[0])
    for wanted in [w for w, facts in rows.items() if (facts.content, facts.name) in elsewhere]:
        plan.held += 1
        del rows[wanted]
    for key in _PAIRINGS[1:]:
        pairs += _pair(rows, own, key)
    plan.new = {wanted: None for wanted in rows if wanted.digest}
    for wanted, one in pairs:
        _reconcile(plan, wanted, one, person)
    plan.renamed_signs = _renamed_signs(pairs)

    doubtful = {name for source in sources for name in source.doubtful}
    for example, _, _ in own.values():
        file = PurePosixPath(example.filing.source)
        if doubtful.isdisjoint(map(str, (file, *file.parents))):
            plan.withdrawn.append(example)
    # What an interrupted sync has replaced already is no sign of a missing source.
    refilmed = {(wanted.filing.source, wanted.filing.name) for wanted in listed}
    lost = sum((e.filing.source, e.filing.name) not in refilmed for e in plan.withdrawn)
    plan.is_mass_removal = lost > max(MASS_COUNT, MASS_SHARE * owned)
    return plan


def _facts(held: Held) -> _Facts:
    return _Facts.of(held.example.filing, held.digest, held.person)


def _distinct(sources: Sequence[Source], person: str, plan: Plan) -> dict[Wanted, _Facts]:
    rows: dict[Hashable, tuple[Wanted, _Facts]] = {}
    for wanted in (wanted for source in sources for wanted in source.wanted):
        facts = _Facts.of(wanted.filing, wanted.digest, person)
        key = (facts.content, facts.name) if wanted.digest else wanted
        plan.held += key in rows
        rows.setdefault(key, (wanted, facts))
    return dict(rows.values())


def _former_origins(rows: Sequence[_Facts], held: Sequence[Held]) -> set[str]:
    """A list that was moved, or exported anew, shares most of its examples with the old one.

    Without ids to confirm it, those must be most of the new list too: a long list that takes in
    part of a short one is not a version of it.
    """
    by_name = {(row.content, row.name) for row in rows}
    by_id = {(row.content, row.list_id) for row in rows if row.list_id}
    sizes = Counter(one.example.filing.origin for one in held)
    named: Counter[str] = Counter()
    numbered: Counter[str] = Counter()
    for one in held:
        facts, origin = _facts(one), one.example.filing.origin
        named[origin] += (facts.content, facts.name) in by_name
        numbered[origin] += (facts.content, facts.list_id) in by_id
    return {
        origin
        for origin, size in sizes.items()
        if origin and (2 * numbered[origin] > size or 2 * named[origin] > max(size, len(rows)))
    }


def _pair(
    rows: dict[Wanted, _Facts], own: dict[int, Held], key: Callable[[_Facts], Hashable]
) -> list[tuple[Wanted, Held]]:
    """Pairs with equal keys, in order. They are taken out of `rows` and `own`."""
    waiting: defaultdict[Hashable, deque[int]] = defaultdict(deque)
    for example, one in own.items():
        waiting[key(_facts(one))].append(example)
    pairs = []
    for wanted, facts in list(rows.items()):
        if wanted.filing.origin and key(facts) and waiting[key(facts)]:
            pairs.append((wanted, own.pop(waiting[key(facts)].popleft())))
            del rows[wanted]
    return pairs


def _reconcile(plan: Plan, wanted: Wanted, held: Held, person: str) -> None:
    old = held.example.filing
    filing = replace(wanted.filing, public=old.public)
    if _Facts.of(filing, wanted.digest, person).content != _facts(held).content:
        if wanted.digest:
            plan.new[replace(wanted, filing=filing)] = held.example
        # The old recording stays until a new one has worked, and its times stay with it.
        filing = replace(
            filing, source=old.source, signer=old.signer, given_start=old.given_start,
            given_end=old.given_end,
        )  # fmt: skip
    elif not differences(old, filing):
        plan.held += 1
    if filing != old:
        plan.refiled.append((held.example, filing))


def differences(old: Filing, new: Filing) -> list[str]:
    """What a keeper would call changed."""
    fields = {"gloss": "gloss", "variant": "variant", "also": "also", "signer": "signer",
              "list_id": "id"}  # fmt: skip
    changed = [word for name, word in fields.items() if getattr(old, name) != getattr(new, name)]
    return changed + [c for c in {**old.notes, **new.notes} if old.notes.get(c) != new.notes.get(c)]


def _renamed_signs(pairs: Sequence[tuple[Wanted, Held]]) -> dict[int, Name]:
    """A sign keeps its id, and its examples from elsewhere, if its rows agree on a new name."""
    targets: defaultdict[int, set[Name | None]] = defaultdict(set)
    for wanted, (example, _, _) in pairs:
        old, new = example.filing, wanted.filing
        by_id = new.list_id and new.list_id == old.list_id and new.name != old.name
        targets[example.sign].add(new.name if by_id else None)
    return {sign: name for sign, (name, *others) in targets.items() if name and not others}
