"""Working on one tier of an ELAN document: reading its annotations, and saving edits to them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from copy import deepcopy
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple
from xml.etree.ElementTree import Element

from signdex.errors import InputError
from signdex.formats.eaf.document import AUTOMATIC, CONFIRMED, Document, confirmed_ids, text_of
from signdex.formats.eaf.editing import Editor, milliseconds, plain

_SLOTS = "TIME_SLOT_REF1", "TIME_SLOT_REF2"


class TierInfo(NamedTuple):
    name: str
    participant: str
    parent: str
    """Empty for an independent tier. Only there can annotations be moved, added or removed."""
    spans: int
    """How many annotations have times, with or without text."""
    automatic: bool
    """Whether signdex wrote it."""


class TimedText(NamedTuple):
    """An annotation, in seconds of the recording."""

    start: float
    end: float
    text: str
    id: str = ""
    """Empty for one that is not in the document yet."""
    confirmed: bool = True
    """False for a guess on one of signdex's own tiers. Other tiers do not record it."""


def list_tiers(document: Document) -> list[TierInfo]:
    timeline = _Timeline(document)
    return [
        TierInfo(
            tier.get("TIER_ID", ""), tier.get("PARTICIPANT", "").strip(),
            tier.get("PARENT_REF", ""), sum(one in timeline.times for one in _annotations(tier)),
            tier.get("ANNOTATOR") == AUTOMATIC,
        )
        for tier in document.root.iterfind("TIER")
    ]  # fmt: skip


def read_annotations(document: Document, name: str, origin: int = 0) -> list[TimedText]:
    """Those of the tier `name` in order of time, with the empty ones.

    `origin` is the recording's time offset, as `origin_of` gives it. Parts of a parent that have
    no times of their own share its time evenly, as ELAN shows them.
    """
    tier, times = find_tier(document, name), _Timeline(document).times
    confirmed = confirmed_ids(document) if tier.get("ANNOTATOR") == AUTOMATIC else None
    return sorted(
        TimedText(
            (times[one][0] + origin) / 1000, (times[one][1] + origin) / 1000, text_of(one),
            _id(one), confirmed is None or _id(one) in confirmed,
        )
        for one in _annotations(tier)
        if one in times
    )  # fmt: skip


def write_annotations(
    document: Document, name: str, edited: Sequence[TimedText], origin: int = 0
) -> bytes:
    """A copy of `document` in which the tier `name` holds `edited`, and nothing else has changed.

    What depends on an annotation moves with it, and is removed with it. Of several that have one
    id, as after a split, the first is the annotation and the others are new.
    """
    document = replace(document, root=deepcopy(document.root))
    tier, timeline, editor = find_tier(document, name), _Timeline(document), Editor(document)
    missing = {_id(one): one for one in _annotations(tier) if one in timeline.times}
    was = {key: timeline.times[one] for key, one in missing.items()}
    plan = [
        (one, _placed(one, origin, was.get(one.id)), missing.pop(one.id, None))
        for one in sorted(edited)
    ]
    retimed = any(old is None or timeline.times[old] != times for _, times, old in plan)
    if tier.get("PARENT_REF") and (missing or retimed):
        raise InputError(
            f'"{name}" takes its times from "{tier.get("PARENT_REF")}", so only its text can '
            "change. Move, add or remove signs on that tier."
        )
    for (_, earlier, _), (one, later, _) in pairwise(plan):
        if retimed and later[0] < earlier[1]:
            raise InputError(
                f"two signs overlap at {one.start:.2f} s, which one ELAN tier cannot hold. "
                "Move or join them."
            )

    used_before = _used_slots(document)
    _remove(document, {part for old in missing.values() for part in timeline.family(old)})
    marks = {}
    for one, times, old in plan:
        annotation = editor.add_annotation(tier, *times, "") if old is None else old
        if old is not None and timeline.times[old] != times:
            _move(editor, timeline, old, times)
        if text_of(annotation) != one.text:
            editor.set_text(tier, annotation, plain(one.text))
        marks[_id(annotation)] = one.confirmed
    if retimed:
        starts = {key: times for key, (_, times, _) in zip(marks, plan, strict=True)}
        tier[:] = sorted(tier, key=lambda one: starts.get(_id(one.find("*")), (0, 0)))
    if tier.get("ANNOTATOR") == AUTOMATIC:
        _mark(editor, document, tier, marks)
    unused = used_before - _used_slots(document)
    for slots in document.root.iterfind("TIME_ORDER"):
        slots[:] = [slot for slot in slots if slot.get("TIME_SLOT_ID") not in unused]
    return editor.to_bytes()


def find_tier(document: Document, name: str) -> Element:
    tiers = {tier.get("TIER_ID", ""): tier for tier in document.root.iterfind("TIER")}
    if name not in tiers:
        raise InputError(f'{document.path}: it has no tier "{name}". It has: {", ".join(tiers)}.')
    return tiers[name]


class _Timeline:
    """When each annotation is, in milliseconds, and which others depend on it."""

    def __init__(self, document: Document) -> None:
        self.aligned = {
            slot.get("TIME_SLOT_ID", ""): time
            for slot in document.root.iterfind("TIME_ORDER/TIME_SLOT")
            if (time := document.number(slot, "TIME_VALUE")) is not None
        }
        self.slots = dict(self.aligned)
        """With a time for the unaligned slots too."""
        self.times: dict[Element, tuple[int, int]] = {}
        self._children: defaultdict[Element, list[Element]] = defaultdict(list)
        below = defaultdict(list)
        for tier in document.root.iterfind("TIER"):
            below[tier.get("PARENT_REF", "")].append(tier)
        waiting = [(tier, Element("TIER")) for tier in below.pop("", [])]
        for tier, parent in waiting:
            self._read_aligned(tier, parent)
            self._read_referring(tier, parent)
            waiting += [(child, tier) for child in below.pop(tier.get("TIER_ID", ""), [])]

    def family(self, annotation: Element) -> Iterator[Element]:
        """It, and all that depend on it."""
        members = [annotation]
        for member in members:
            members += self._children[member]
            yield member

    def _read_aligned(self, tier: Element, parent: Element) -> None:
        ends = {one: _slots_of(one) for one in tier.iterfind("ANNOTATION/ALIGNABLE_ANNOTATION")}
        following = dict(ends.values())
        for first, _ in ends.values():
            chain = [first]
            while first in self.slots and chain[-1] in following:
                chain.append(following.pop(chain[-1]))
                if chain[-1] in self.slots:
                    shares = _evenly(self.slots[first], self.slots[chain[-1]], len(chain) - 1)
                    self.slots.update(zip(chain, shares, strict=True))
                    break
        timed = [one for one, slots in ends.items() if set(slots) <= self.slots.keys()]
        self.times |= {one: (self.slots[ends[one][0]], self.slots[ends[one][1]]) for one in timed}
        parents = sorted(filter(self.times.__contains__, _annotations(parent)), key=self._when)
        for one in sorted(timed, key=self._when, reverse=True):
            while parents and self.times[parents[-1]][0] > self.times[one][0]:
                parents.pop()
            if parents and self.times[one][1] <= self.times[parents[-1]][1]:
                self._children[parents[-1]].append(one)

    def _read_referring(self, tier: Element, parent: Element) -> None:
        parts = defaultdict(list)
        for one in tier.iterfind("ANNOTATION/REF_ANNOTATION"):
            parts[one.get("ANNOTATION_REF", "")].append(one)
        for whole in _annotations(parent):
            own = parts.get(_id(whole), [])
            self._children[whole] += own
            if own and whole in self.times:
                shares = pairwise(_evenly(*self.times[whole], len(own)))
                self.times.update(zip(own, shares, strict=True))

    def _when(self, annotation: Element) -> tuple[int, int]:
        return self.times[annotation]


def _move(editor: Editor, timeline: _Timeline, annotation: Element, to: tuple[int, int]) -> None:
    """With new slots, since a neighbour may share the old ones. Its parts keep their shares."""
    start, end = timeline.times[annotation]
    stretch = (to[1] - to[0]) / max(end - start, 1)
    ends = zip(_slots_of(annotation), to, strict=True)
    moved = {slot: editor.add_slot(time) for slot, time in ends}
    for member in timeline.family(annotation):
        for key in _SLOTS if member.tag == "ALIGNABLE_ANNOTATION" else ():
            if (slot := member.attrib[key]) not in moved:
                time = to[0] + round(stretch * (timeline.slots[slot] - start))
                moved[slot] = editor.add_slot(time, aligned=slot in timeline.aligned)
            member.set(key, moved[slot])


def _remove(document: Document, annotations: set[Element]) -> None:
    """With the links that name them."""
    for tier in document.root.iterfind("TIER"):
        tier[:] = [one for one in tier if one.find("*") not in annotations]
    ids = set(map(_id, annotations))
    for links in document.root.iterfind("REF_LINK_SET"):
        for link in list(links):
            if ids & {link.get("REF1"), link.get("REF2"), *link.get("REFS", "").split()}:
                links.remove(link)


def _mark(editor: Editor, document: Document, tier: Element, marks: dict[str, bool]) -> None:
    """Make signdex's tier of confirmations agree with `marks`, which are by id."""
    before = confirmed_ids(document)
    changed = {key: now for key, now in marks.items() if now != (key in before)}
    for child in document.root.iterfind(f"TIER[@LINGUISTIC_TYPE_REF='signdex {CONFIRMED}']"):
        if child.get("PARENT_REF") == tier.get("TIER_ID"):
            stale = {one for one in _annotations(child) if one.get("ANNOTATION_REF") in changed}
            _remove(document, stale)
            editor.add_children(child, {key: "yes" for key, now in changed.items() if now})
            return
    if any(changed.values()):
        editor.add_child_tier(CONFIRMED, tier, {key: "yes" for key in changed if changed[key]})


def _placed(annotation: TimedText, origin: int, was: tuple[int, int] | None) -> tuple[int, int]:
    """One that has not moved keeps its times, even if it has no length."""
    if was and was == tuple(round(1000 * time) - origin for time in annotation[:2]):
        return was
    if times := milliseconds(annotation.start, annotation.end, origin):
        return times
    raise InputError(
        f"the sign at {annotation.start:.2f} s is over before the ELAN file's timeline starts, at "
        f"{origin / 1000:.2f} s. Remove it."
    )


def _evenly(start: int, end: int, parts: int) -> list[int]:
    return [start + (end - start) * part // parts for part in range(parts + 1)]


def _annotations(tier: Element) -> Iterable[Element]:
    return tier.iterfind("ANNOTATION/*")


def _id(annotation: Element | None) -> str:
    return "" if annotation is None else annotation.get("ANNOTATION_ID", "")


def _slots_of(annotation: Element) -> tuple[str, str]:
    return annotation.get(_SLOTS[0], ""), annotation.get(_SLOTS[1], "")


def _used_slots(document: Document) -> set[str]:
    aligned = document.root.iterfind("TIER/ANNOTATION/ALIGNABLE_ANNOTATION")
    return {slot for one in aligned for slot in _slots_of(one)}
