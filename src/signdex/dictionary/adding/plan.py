"""Comparing what the sources ask for with what a dictionary holds. Nothing here writes."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath
from typing import NamedTuple

from signdex.dictionary import Example, Filing
from signdex.dictionary.adding.overrules import flagged_footage
from signdex.dictionary.adding.rows import Existing, Source, SourceRow, person_of
from signdex.dictionary.decisions import Footage
from signdex.dictionary.records import LISTED, Name
from signdex.track import Span

MASS_SHARE = 0.1
MASS_COUNT = 5
"""A sync that withdraws more than both of these is taken for a source that is incomplete."""


class _Facts(NamedTuple):
    """What a row and an example can be compared by."""

    name: Name
    list_id: str
    content: Hashable
    """The recording and the part of it."""
    place: Hashable
    """The file's name and the part of it."""
    listed_as: Name | None

    @classmethod
    def of(cls, filing: Filing, footage: Footage, listed_as: Name | None) -> "_Facts":
        part = (filing.given_start, filing.given_end)
        name = (filing.gloss, filing.variant)
        content = (footage.digest, footage.person, part)
        return cls(name, filing.list_id, content, (filing.source, part), listed_as)


_PAIRINGS: tuple[Callable[[_Facts], Hashable], ...] = (
    lambda facts: (facts.content, facts.name, facts.listed_as),
    lambda facts: (facts.content, facts.name),
    lambda facts: (facts.content, facts.list_id),
    lambda facts: (facts.place, facts.name, facts.list_id),
    lambda facts: (facts.name, facts.list_id),
    lambda facts: facts.list_id,
    lambda facts: (facts.place, facts.name),
    lambda facts: (facts.name[0].casefold(), facts.name[1], facts.list_id),
)
"""Ways to tell that a row is an existing example, surest first. An empty key pairs nothing."""


@dataclass
class Plan:
    new: dict[SourceRow, Example | None] = field(default_factory=dict)
    """Each with the example that it replaces, once it has been added."""
    earlier: dict[SourceRow, Existing] = field(default_factory=dict)
    """For a new example, what its row gave before its file or its times changed."""
    repairs: dict[SourceRow, Example] = field(default_factory=dict)
    skipped: list[SourceRow] = field(default_factory=list)
    """Rows whose recordings the keeper has removed."""
    as_listed: list[int] = field(default_factory=list)
    """Renamed examples that take their source's name from now on."""
    refiled: list[tuple[Example, Filing]] = field(default_factory=list)
    renamed_signs: dict[int, Name] = field(default_factory=dict)
    withdrawn: list[Example] = field(default_factory=list)
    sign_flags: dict[Name, bool] = field(default_factory=dict)
    """Signs that become public or private, by their new names."""
    spans: dict[int, tuple[Span, str]] = field(default_factory=dict)
    """By example, the span that it is to get, and its sign's label."""
    held: int = 0
    former_origins: set[str] = field(default_factory=set)
    """Lists and folders of which the sources are a new version, under another path."""
    is_mass_removal: bool = False


def plan_adding(
    sources: Sequence[Source], existing: Sequence[Existing], skipped: Collection[SourceRow]
) -> Plan:
    plan = Plan()
    rows = _distinct(sources, skipped, plan)
    known = {(facts.content, facts.name) for facts in map(_facts, existing)}
    files = {
        (_facts(h).content, h.example.filing.origin, h.example.filing.source) for h in existing
    }
    for wanted, facts in rows.items():
        # A file that was added under this very name is there, even if its sign was renamed since.
        file = (facts.content, wanted.filing.origin, wanted.filing.source)
        if (facts.content, facts.name) in known or (wanted.is_named and file in files):
            plan.held += 1
        elif wanted.digest:
            plan.new[wanted] = None
    _follow_places(plan, existing)
    _hide_flagged(plan, sources, existing)
    return plan


def plan_sync(
    sources: Sequence[Source], existing: Sequence[Existing], skipped: Collection[SourceRow]
) -> Plan:
    plan = Plan()
    rows = _distinct(sources, skipped, plan)
    origins = {source.origin for source in sources} - {""}
    listed = {wanted: facts for wanted, facts in rows.items() if wanted.filing.origin}
    plan.former_origins = _former_origins(list(listed.values()), existing) - origins
    origins |= plan.former_origins
    own = {one.example.id: one for one in existing if one.example.filing.origin in origins}
    elsewhere = {
        (f.content, f.name) for f in (_facts(h) for h in existing if h.example.id not in own)
    }
    owned = len(own)

    pairs = _pair(rows, own, _PAIRINGS[0]) + _pair(rows, own, _PAIRINGS[1])
    for wanted in [w for w, facts in rows.items() if (facts.content, facts.name) in elsewhere]:
        plan.held += 1
        del rows[wanted]
    for key in _PAIRINGS[2:]:
        pairs += _pair(rows, own, key)
    plan.new = {wanted: None for wanted in rows if wanted.digest}
    _follow_places(plan, existing)
    plan.renamed_signs = _renamed_signs(pairs)
    taken = {
        one.example.filing.name for one in existing if one.example.sign not in plan.renamed_signs
    }
    for wanted, one in pairs:
        name = wanted.filing.name
        keeps_sign = name == one.example.filing.name or (
            one.example.sign in plan.renamed_signs and name not in taken
        )
        _reconcile(plan, wanted, one, keeps_sign)

    # A row that now names a removed recording keeps its example, as an unreadable one does.
    barred = {(place, row.filing.name) for row in plan.skipped for place in row.filing.places}
    for one in own.values():
        old = one.example.filing
        if any((place, old.name) in barred for place in old.places):
            continue
        doubtful = next((source for source in sources if _may_have(source, old)), None)
        if doubtful is None:
            plan.withdrawn.append(one.example)
        elif old.origin in plan.former_origins:
            plan.refiled.append((one.example, replace(old, origin=doubtful.origin)))
    _show_released(plan, rows=listed, existing=existing)
    _hide_flagged(plan, sources, existing)
    # What an interrupted sync has replaced already is no sign of a missing source.
    refilmed = {(wanted.filing.source, wanted.filing.name) for wanted in listed}
    lost = sum((e.filing.source, e.filing.name) not in refilmed for e in plan.withdrawn)
    plan.is_mass_removal = lost > max(MASS_COUNT, MASS_SHARE * owned) or lost > max(2, owned / 2)
    return plan


def plan_repairs(
    plan: Plan,
    sources: Sequence[Source],
    existing: Sequence[Existing],
    damaged: Callable[[Iterable[int]], Collection[int]],
) -> None:
    """Any row with the right file will do, whatever it calls the sign. A copy needs the span."""
    files: dict[Hashable, SourceRow] = {}
    for row in (row for source in sources for row in source.wanted):
        if not (row.copy_of and row.copy_of.is_uncut):
            files[(row.digest, row.copy_of.footage.span) if row.copy_of else row.digest] = row
    leaving = {example.id for example in (*plan.withdrawn, *plan.new.values()) if example}
    at_hand = {
        one.example.id: (one, files[key])
        for one in existing
        for key in ((one.footage.digest, one.example.span), one.footage.digest)
        if key in files and one.example.id not in leaving
    }
    for one, row in map(at_hand.__getitem__, damaged(at_hand)):
        start, end = one.example.span or (None, None)
        filing = replace(one.example.filing, given_start=start, given_end=end)
        person = person_of(one.footage.person)
        plan.repairs[replace(row, filing=filing, person=person)] = one.example


def _follow_places(plan: Plan, existing: Sequence[Existing]) -> None:
    """A file that was encoded again, or filmed again, is as private as the one before it."""
    before: dict[Hashable, Existing] = {}
    for one in sorted(
        existing, key=lambda one: not (one.sign_public and one.example.filing.public)
    ):
        before |= dict.fromkeys(one.example.filing.places, one)
    for row in plan.new:
        if earlier := next(filter(None, map(before.get, row.filing.places)), None):
            plan.earlier[row] = earlier


def _may_have(source: Source, filing: Filing) -> bool:
    """Whether this example could be among what was not understood of the source."""
    file = PurePosixPath(filing.source)
    names = map(str, (file, *file.parents))
    if filing.source in source.unannotated and filing.given_start is None:
        return True
    return filing.list_id in source.doubtful_ids or not source.doubtful.isdisjoint(names)


def _show_released(plan: Plan, rows: Iterable[SourceRow], existing: Sequence[Existing]) -> None:
    """Publish the signs whose flag has turned to public, unless the keeper hid them."""
    flagged = {
        plan.renamed_signs.get(one.example.sign, one.example.filing.name)
        for one in existing
        if not one.sign_public and one.example.filing.flag is False
    } - {
        plan.renamed_signs.get(h.example.sign, h.example.filing.name)
        for h in existing
        if h.is_unpublished
    }
    for wanted in rows:
        if wanted.is_entry and wanted.filing.public and wanted.filing.name in flagged:
            plan.sign_flags[wanted.filing.name] = True


def _hide_flagged(plan: Plan, sources: Sequence[Source], existing: Sequence[Existing]) -> None:
    """A row that is flagged as private makes its example private, with or without a sync."""
    flagged = [w for s in sources for w in s.wanted if w.filing.flag is False]
    footage = flagged_footage(sources)
    examples = {(facts.content, facts.name) for facts in map(_wanted_facts, flagged)}
    numbers = {(w.filing.origin, w.filing.list_id) for w in flagged if w.is_entry}
    signs = {wanted.filing.name for wanted in flagged if wanted.is_entry}
    settled = {example.id for example, _ in plan.refiled} | {e.id for e in plan.withdrawn}
    for one in existing:
        old, facts = one.example.filing, _facts(one)
        is_row = (facts.content, facts.name) in examples or (old.origin, old.list_id) in numbers
        is_shown = is_row or any(map(one.footage.is_same, footage[one.footage.digest]))
        if is_shown and old.public and one.example.id not in settled:
            notes = {**old.notes, LISTED: "no"} if is_row else old.notes
            plan.refiled.append((one.example, replace(old, public=False, notes=notes)))
        name = plan.renamed_signs.get(one.example.sign, old.name)
        if name in signs and one.sign_public:
            plan.sign_flags[name] = False


def _facts(existing: Existing) -> _Facts:
    return _Facts.of(existing.example.filing, existing.footage, existing.listed_as)


def _wanted_facts(wanted: SourceRow) -> _Facts:
    return _Facts.of(wanted.filing, wanted.footage, wanted.listed_as)


def _distinct(
    sources: Sequence[Source], skipped: Collection[SourceRow], plan: Plan
) -> dict[SourceRow, _Facts]:
    """Of rows for one example, the first stands, unless a later one makes it private."""
    rows: dict[Hashable, tuple[SourceRow, _Facts]] = {}
    for wanted in (wanted for source in sources for wanted in source.wanted):
        if wanted in skipped:
            plan.skipped.append(wanted)
            continue
        facts = _wanted_facts(wanted)
        key = (facts.content, facts.name, facts.listed_as) if wanted.digest else wanted
        plan.held += key in rows
        if key not in rows or rows[key][0].filing.public > wanted.filing.public:
            rows[key] = wanted, facts
    return dict(rows.values())


def _former_origins(rows: Sequence[_Facts], existing: Sequence[Existing]) -> set[str]:
    """A list that was moved, or exported anew, shares most of its examples with the old one.

    With ids, most of either list will do, so that an export that was cut short is noticed. Without
    them it takes most of both: a long list that takes in part of a short one is not its version.
    """
    by_name = {(row.content, row.name) for row in rows}
    by_id = {(row.content, row.list_id) for row in rows if row.list_id}
    sizes = Counter(one.example.filing.origin for one in existing)
    named: Counter[str] = Counter()
    numbered: Counter[str] = Counter()
    for one in existing:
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
    rows: dict[SourceRow, _Facts], own: dict[int, Existing], key: Callable[[_Facts], Hashable]
) -> list[tuple[SourceRow, Existing]]:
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


def _reconcile(plan: Plan, wanted: SourceRow, existing: Existing, keeps_sign: bool) -> None:
    old = existing.example.filing
    is_released = (old.flag, wanted.filing.flag) == (False, True) and not existing.is_unpublished
    if wanted.listed_as is None and (
        existing.listed_as or existing.example.sign in plan.renamed_signs
    ):
        plan.as_listed.append(existing.example.id)
    # An example that leaves a private sign takes that privacy with it.
    public = old.public and (keeps_sign or existing.sign_public)
    public = (public or is_released) and not wanted.is_flagged_private
    filing = replace(wanted.filing, public=public)
    # The gloss that a merged private sign left behind is on its examples, and in no row's `also`.
    if existing.listed_as and (gloss := existing.listed_as[0]) in {*old.also} - {*filing.also}:
        filing = replace(filing, also=(gloss, *filing.also))
    if _wanted_facts(wanted).content != _facts(existing).content:
        if wanted.digest:
            fresh = replace(filing, public=public and wanted.filing.public)
            row = replace(wanted, filing=fresh)
            plan.new[row], plan.earlier[row] = existing.example, existing
            if public and not old.public:  # The yes is for the new recording alone.
                filing = replace(filing, public=False, notes={**filing.notes, LISTED: "no"})
        # The old recording stays until a new one has worked, and its times stay with it.
        filing = replace(
            filing, source=old.source, signer=old.signer, given_start=old.given_start,
            given_end=old.given_end,
        )  # fmt: skip
    elif span := wanted.moved_span(existing):
        plan.spans[existing.example.id] = span, filing.label
    elif not differences(old, filing) and old.public == public:
        plan.held += 1
    if filing != old:
        plan.refiled.append((existing.example, filing))


def differences(old: Filing, new: Filing) -> list[str]:
    """What a keeper would call changed."""
    fields = {"gloss": "gloss", "variant": "variant", "also": "also", "signer": "signer",
              "list_id": "id"}  # fmt: skip
    changed = [word for name, word in fields.items() if getattr(old, name) != getattr(new, name)]
    columns = (column for column in {**old.notes, **new.notes} if column != LISTED)
    return changed + [c for c in columns if old.notes.get(c) != new.notes.get(c)]


def _renamed_signs(pairs: Sequence[tuple[SourceRow, Existing]]) -> dict[int, Name]:
    """A sign keeps its id, and its examples from elsewhere, if its rows agree on a new name."""
    targets: defaultdict[int, set[Name | None]] = defaultdict(set)
    for wanted, (example, *_) in pairs:
        old, new = example.filing, wanted.filing
        by_id = new.list_id and new.list_id == old.list_id and new.name != old.name
        targets[example.sign].add(new.name if by_id else None)
    return {sign: name for sign, (name, *others) in targets.items() if name and not others}
