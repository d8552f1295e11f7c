"""Where the keeper's decisions, or another row's privacy, overrule what a row says."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from signdex.dictionary import Filing
from signdex.dictionary.adding.rows import Existing, Source, SourceRow
from signdex.dictionary.decisions import Footage, name_key
from signdex.dictionary.records import LISTED, Name

Removals = Mapping[str, Sequence[tuple[Footage, str]]]
"""By digest, the footage that the keeper removed, with the `name_key` that it had."""


def overrule(sources: Sequence[Source], existing: Sequence[Existing]) -> None:
    """Give rows the keeper's names, and make private all footage that any row marks so."""
    renamed = [one for one in existing if one.listed_as]
    names = {
        (key, one.listed_as): one.example.filing.name
        for one in renamed
        for key in (None, *_identities(one.example.filing, one.footage))
    }
    flagged = flagged_footage(sources)
    for source in sources:
        # A row that cannot be read has only its name to be known by.
        rows = [
            _renamed(row, names, _identities(row.filing, row.footage) if row.digest else [None])
            for row in source.wanted
        ]
        # While a source still uses a sign's old name, its new recordings join that sign.
        in_use = {(None, row.listed_as): row.filing.name for row in rows if row.listed_as}
        taken = {one.example.filing.name for one in existing} if in_use else set()
        rows = [row if row.filing.name in taken else _renamed(row, in_use, [None]) for row in rows]
        source.wanted = [_private_if(row, flagged) for row in rows]


def flagged_footage(sources: Sequence[Source]) -> defaultdict[str, list[Footage]]:
    """By digest, the footage of the rows that are flagged as private."""
    flagged = defaultdict(list)
    for row in (row for source in sources for row in source.wanted):
        if row.digest and row.filing.flag is False:
            flagged[row.digest].append(row.footage)
    return flagged


def removed_rows(
    sources: Sequence[Source], existing: Sequence[Existing], removed: Removals
) -> set[SourceRow]:
    """The rows that would bring back what the keeper removed.

    Where the keeper left the same footage under another gloss, only the removed gloss is barred.
    """
    kept = defaultdict(list)
    for one in existing:
        kept[one.footage.digest].append(one)
    found = set()
    for row in (row for source in sources for row in source.wanted):
        footage = row.footage
        if names := {
            name for gone, name in removed.get(footage.digest, ()) if gone.is_same(footage)
        }:
            left = {
                h.example.filing.name for h in kept[footage.digest] if h.footage.is_same(footage)
            }
            is_barred = not left or name_key(row.listed_as or row.filing.name) in names
            if is_barred and row.filing.name not in left:
                found.add(row)
    # A .pose file beside a removed video is that video's track.
    known = {(one.footage.digest, one.example.filing.name) for one in existing}
    barred = {(row.filing.place, row.filing.name) for row in found}
    return found | {
        row
        for source in sources
        for row in source.wanted
        if (row.filing.place, row.filing.name) in barred
        and (row.digest, row.filing.name) not in known
    }


def _identities(filing: Filing, footage: Footage) -> list[Hashable]:
    return [(footage.digest, footage.person, filing.given_start, filing.given_end), *filing.places]


def _renamed(row: SourceRow, names: Mapping[Any, Name], keys: Sequence[Hashable]) -> SourceRow:
    listed = row.filing.name
    for key in keys:
        if (name := names.get((key, listed), listed)) != listed:
            filing = replace(row.filing, gloss=name[0], variant=name[1])
            return replace(row, filing=filing, listed_as=listed)
    return row


def _private_if(row: SourceRow, flagged: Mapping[str, Sequence[Footage]]) -> SourceRow:
    filing = row.filing
    if filing.flag is False or not any(map(row.footage.is_same, flagged.get(row.digest or "", ()))):
        return row
    notes = {**filing.notes, LISTED: "no"} if filing.flag else filing.notes
    return replace(
        row, filing=replace(filing, public=False, notes=notes), shares_private_footage=True
    )
