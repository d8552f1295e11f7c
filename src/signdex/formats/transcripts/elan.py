"""Transcripts as tiers of an ELAN file, new or existing."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TypeVar

from signdex.formats.eaf.document import CONFIRMED, UNRECOGNISED, read_document
from signdex.formats.eaf.editing import Editor, new_document
from signdex.formats.eaf.media import link_recording, move_links, origin_of
from signdex.formats.transcripts.shape import (
    UNTRACKED,
    Stretch,
    Transcript,
    check_timed,
    list_candidates,
    milliseconds,
    plain,
)

Timed = TypeVar("Timed", bound=Stretch)


def to_eaf(transcript: Transcript, folder: Path | None) -> bytes:
    editor = Editor(new_document())
    if transcript["query"]:
        link_recording(editor.header, Path(transcript["query"]), folder)
    _add_tiers(editor, transcript, origin=0, label="")
    return editor.to_bytes()


def to_copy(transcripts: Sequence[Transcript], existing: Path, folder: Path) -> bytes:
    """All that `existing` holds, with new tiers on its timeline, for a file in `folder`."""
    document = read_document(existing)
    editor = Editor(document)
    for transcript in transcripts:
        recording = Path(transcript["query"] or "")
        label = recording.stem if len(transcripts) > 1 else ""
        _add_tiers(editor, transcript, origin_of(document, recording), label)
    move_links(document, folder)
    return editor.to_bytes()


def _add_tiers(editor: Editor, transcript: Transcript, origin: int, label: str) -> None:
    check_timed(transcript)
    for person in transcript.get("people") or [""]:
        whose = plain(f"{label} {person}".strip())
        for lane in _lanes(transcript["signs"], person, origin) or [[]]:
            glosses = [(*times, plain(sign["gloss"] or UNRECOGNISED)) for times, sign in lane]
            tier = editor.add_tier("gloss", whose, glosses)
            editor.add_child_tier("candidates", tier, [plain(list_candidates(s)) for _, s in lane])
            if any(marks := ["yes" if sign.get("confirmed") else None for _, sign in lane]):
                editor.add_child_tier(CONFIRMED, tier, marks)
        for gaps in _lanes(transcript["untracked"], person, origin):
            editor.add_tier("tracking", whose, [(*times, UNTRACKED) for times, _ in gaps])


def _lanes(
    stretches: Iterable[Timed], person: str, origin: int
) -> list[list[tuple[tuple[int, int], Timed]]]:
    """Annotations of one tier cannot overlap, so any that were edited to do so get another."""
    lanes: list[list[tuple[tuple[int, int], Timed]]] = []
    for stretch in sorted(stretches, key=lambda one: one["start"]):
        times = milliseconds(stretch, origin)
        if times and stretch.get("person", "") == person:
            free = next((lane for lane in lanes if lane[-1][0][1] <= times[0]), None)
            if free is None:
                lanes.append(free := [])
            free.append((times, stretch))
    return lanes
