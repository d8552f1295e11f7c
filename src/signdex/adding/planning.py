"""Comparing what the sources ask for with what a dictionary holds. Nothing here writes."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath
from typing import NamedTuple

from signdex.adding.flags import listed_flag
from signdex.adding.wanted import Source, Wanted, person_key
from signdex.dictionary import Example, Filing
from signdex.dictionary.provenance import Held
from signdex.dictionary.records import LISTED

MASS_SHARE = 0.1
MASS_COUNT = 5
"""A sync that withdraws more than both of these is taken for a source that is incomplete."""

Name = tuple[str, str]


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
    sign_flags: dict[Name, bool] = field(default_factory=dict)
    """Signs that become public or private, by their new names."""
    held: int = 0
    former_origins: set[str] = field(default_factory=set)
    """Lists and folders of which the sources are a new version, under another path."""
    is_mass_removal: bool = False


def plan_adding(sources: Sequence[Source], held: Sequence[Held]) -> Plan:
    plan = Plan()
    rows = _distinct(sources, plan)
    known = {(facts.content, facts.name) for facts in map(_facts, held)}
    files = {(_facts(h).content, h.example.filing.origin, h.example.filing.source) for h in held}
    for wanted, facts in rows.items():
        # A file that was added under this very name is held, even if its sign was renamed since.
        file = (facts.content, wanted.filing.origin, wanted.filing.source)
        if (facts.content, facts.name) in known or (wanted.is_named and file in files):
            plan.held += 1
        elif wanted.digest:
            plan.new[wanted] = None
    _hide_refused(plan, sources, held)
    return plan


def plan_sync(sources: Sequence[Source], held: Sequence[Held]) -> Plan:
    plan = Plan()
    rows = _distinct(sources, plan)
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
    plan.renamed_signs = _renamed_signs(pairs)
    taken = {one.example.filing.name for one in held if one.example.sign not in plan.renamed_signs}
    for wanted, one in pairs:
        name = wanted.filing.name
        keeps_sign = name == one.example.filing.name or (
            one.example.sign in plan.renamed_signs and name not in taken
        )
        _reconcile(plan, wanted, one, keeps_sign)

    for one in own.values():
        old = one.example.filing
        keeper = next((source for source in sources if _may_have(source, old)), None)
        if keeper is None:
            plan.withdrawn.append(one.example)
        elif old.origin in plan.former_origins:
            plan.refiled.append((one.example, replace(old, origin=keeper.origin)))
    _show_released(plan, rows=listed, held=held)
    _hide_refused(plan, sources, held)
    # What an interrupted sync has replaced already is no sign of a missing source.
    refilmed = {(wanted.filing.source, wanted.filing.name) for wanted in listed}
    lost = sum((e.filing.source, e.filing.name) not in refilmed for e in plan.withdrawn)
    plan.is_mass_removal = lost > max(MASS_COUNT, MASS_SHARE * owned) or lost > max(2, owned / 2)
    return plan


def _may_have(source: Source, filing: Filing) -> bool:
    """Whether this example could be among what was not understood of the source."""
    file = PurePosixPath(filing.source)
    names = map(str, (file, *file.parents))
    return filing.list_id in source.doubtful_ids or not source.doubtful.isdisjoint(names)


def _show_released(plan: Plan, rows: Iterable[Wanted], held: Sequence[Held]) -> None:
    """A yes publishes a sign only where its source said no before, so the keeper's no stands."""
    refused = {
        plan.renamed_signs.get(one.example.sign, one.example.filing.name)
        for one in held
        if not one.sign_public and listed_flag(one.example.filing.notes) is False
    }
    for wanted in rows:
        if wanted.is_entry and wanted.filing.public and wanted.filing.name in refused:
            plan.sign_flags[wanted.filing.name] = True


def _hide_refused(plan: Plan, sources: Sequence[Source], held: Sequence[Held]) -> None:
    """A source's no always holds, with or without a sync, however the example was added."""
    refused = [w for s in sources for w in s.wanted if listed_flag(w.filing.notes) is False]
    examples = {(facts.content, facts.name) for facts in map(_wanted_facts, refused)}
    numbers = {(w.filing.origin, w.filing.list_id) for w in refused if w.is_entry}
    signs = {wanted.filing.name for wanted in refused if wanted.is_entry}
    settled = {example.id for example, _ in plan.refiled} | {e.id for e in plan.withdrawn}
    for one in held:
        old, facts = one.example.filing, _facts(one)
        is_row = (facts.content, facts.name) in examples or (old.origin, old.list_id) in numbers
        if is_row and old.public and one.example.id not in settled:
            hidden = replace(old, public=False, notes={**old.notes, LISTED: "no"})
            plan.refiled.append((one.example, hidden))
        name = plan.renamed_signs.get(one.example.sign, old.name)
        if name in signs and one.sign_public:
            plan.sign_flags[name] = False


def _facts(held: Held) -> _Facts:
    return _Facts.of(held.example.filing, held.digest, held.person)


def _wanted_facts(wanted: Wanted) -> _Facts:
    return _Facts.of(wanted.filing, wanted.digest, person_key(wanted.person))


def _distinct(sources: Sequence[Source], plan: Plan) -> dict[Wanted, _Facts]:
    """Of rows for one example, the first stands, unless a later one makes it private."""
    rows: dict[Hashable, tuple[Wanted, _Facts]] = {}
    for wanted in (wanted for source in sources for wanted in source.wanted):
        facts = _wanted_facts(wanted)
        key = (facts.content, facts.name) if wanted.digest else wanted
        plan.held += key in rows
        if key not in rows or rows[key][0].filing.public > wanted.filing.public:
            rows[key] = wanted, facts
    return dict(rows.values())


def _former_origins(rows: Sequence[_Facts], held: Sequence[Held]) -> set[str]:
    """A list that was moved, or exported anew, shares most of its examples with the old one.

    With ids, most of either list will do, so that an export that was cut short is noticed. Without
    them it takes most of both: a long list that takes in part of a short one is not its version.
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
        if origin
        and (
            2 * numbered[origin] > min(size, len(rows)) or 2 * named[origin] > max(size, len(rows))
        )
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


def _reconcile(plan: Plan, wanted: Wanted, held: Held, keeps_sign: bool) -> None:
    old = held.example.filing
    before, now = listed_flag(old.notes), listed_flag(wanted.filing.notes)
    # An example that leaves a private sign takes that privacy with it.
    public = old.public and (keeps_sign or held.sign_public)
    public = now is not False and (public or (before, now) == (False, True))
    filing = replace(wanted.filing, public=public)
    if _wanted_facts(wanted).content != _facts(held).content:
        if wanted.digest:
            fresh = replace(filing, public=public and wanted.filing.public)
            plan.new[replace(wanted, filing=fresh)] = held.example
            if public and not old.public:  # The yes is for the new recording alone.
                filing = replace(filing, public=False, notes={**filing.notes, LISTED: "no"})
        # The old recording stays until a new one has worked, and its times stay with it.
        filing = replace(
            filing, source=old.source, signer=old.signer, given_start=old.given_start,
            given_end=old.given_end,
        )  # fmt: skip
    elif not differences(old, filing) and old.public == public:
        plan.held += 1
    if filing != old:
        plan.refiled.append((held.example, filing))


def differences(old: Filing, new: Filing) -> list[str]:
    """What a keeper would call changed."""
    fields = {"gloss": "gloss", "variant": "variant", "also": "also", "signer": "signer",
              "list_id": "id"}  # fmt: skip
    changed = [word for name, word in fields.items() if getattr(old, name) != getattr(new, name)]
    columns = (column for column in {**old.notes, **new.notes} if column != LISTED)
    return changed + [c for c in columns if old.notes.get(c) != new.notes.get(c)]


def _renamed_signs(pairs: Sequence[tuple[Wanted, Held]]) -> dict[int, Name]:
    """A sign keeps its id, and its examples from elsewhere, if its rows agree on a new name."""
    targets: defaultdict[int, set[Name | None]] = defaultdict(set)
    for wanted, (example, *_) in pairs:
        old, new = example.filing, wanted.filing
        by_id = new.list_id and new.list_id == old.list_id and new.name != old.name
        targets[example.sign].add(new.name if by_id else None)
    return {sign: name for sign, (name, *others) in targets.items() if name and not others}
