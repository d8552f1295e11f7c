"""Timed signs as ELAN, WebVTT, CSV or JSON files."""

import csv
import html
import io
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from signdex.errors import InputError, SigndexError
from signdex.formats.eaf.document import (
    CONFIRMED,
    UNRECOGNISED,
    link_recording,
    move_links,
    origin_of,
    read_document,
    relative_name,
)
from signdex.formats.eaf.editing import Editor, new_document
from signdex.formats.lists import GUESSED
from signdex.support.writing import atomic_write, check_new

Transcript = Mapping[str, Any]
"""The JSON of one recording, as `SpotResult.as_json` gives it. It may have been edited since.

The writers read `query`, `signs`, `untracked`, `unit` and `people`. Only JSON keeps other keys.
"""
Stretch = Mapping[str, Any]
"""One of a transcript's `signs`, or of its `untracked` stretches."""
Lane = list[tuple[tuple[int, int], Stretch]]
"""Stretches that do not overlap, each after its start and end in milliseconds."""

FORMATS = ("eaf", "vtt", "csv", "json")
COLUMNS = ("file", "start", "end", "gloss", "status", "person", "candidates")
UNTRACKED = "tracking failed"
_BREAKS = re.compile("[\t\n\v\f\r\x85\u2028\u2029]+")
_NOT_TEXT = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_FORMULA_STARTS = tuple("=+-@\uff1d\uff0b\uff0d\uff20")


def write_transcripts(
    transcripts: Sequence[Transcript], path: Path, *, into: Path | None = None, force: bool = False
) -> None:
    """In the format that `path` ends in. An existing file is replaced only with `force`."""
    content = render(transcripts, format_of(path), path.parent, into)
    with atomic_write(path) as draft:
        check_new(path, force)
        draft.write_bytes(content)


def format_of(path: Path) -> str:
    return path.suffix.lower().removeprefix(".")


def check_format(format: str, recordings: int, into: Path | None = None) -> None:
    if format not in FORMATS:
        raise SigndexError(f"there is no format {format!r}. Use .eaf, .vtt, .csv or .json.")
    if into and format != "eaf":
        raise SigndexError(f"a copy of {into} is an ELAN file. Give the output a name in .eaf.")
    if recordings != 1 and format in ("eaf", "vtt") and not into:
        raise SigndexError(f"a .{format} file holds one recording. Write to a folder instead.")


def render(
    transcripts: Sequence[Transcript],
    format: str,
    folder: Path | None = None,
    into: Path | None = None,
) -> bytes:
    """The content of a file that is to lie in `folder`. With `into`, a copy of that ELAN file.

    Without `folder`, as for a download, each `query` is taken for a file that will lie beside it,
    and the disk is not looked at.
    """
    check_format(format, len(transcripts), into)
    if into:
        return to_copy(transcripts, into, folder or into.parent)
    if format == "eaf":
        return to_eaf(transcripts[0], folder)
    if format == "vtt":
        return to_vtt(transcripts[0])
    return to_csv(transcripts, folder) if format == "csv" else to_json(transcripts)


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


def _lanes(stretches: Iterable[Stretch], person: str, origin: int) -> list[Lane]:
    """Annotations of one tier cannot overlap, so any that were edited to do so get another."""
    lanes: list[Lane] = []
    for stretch in sorted(stretches, key=lambda one: one["start"]):
        times = milliseconds(stretch, origin)
        if times and stretch.get("person", "") == person:
            free = next((lane for lane in lanes if lane[-1][0][1] <= times[0]), None)
            if free is None:
                lanes.append(free := [])
            free.append((times, stretch))
    return lanes


def to_vtt(transcript: Transcript) -> bytes:
    check_timed(transcript)
    blocks = ["WEBVTT", "NOTE Glosses from signdex. They are labels of signs, not a translation."]
    for stretch, sign in in_time_order(transcript):
        if times := milliseconds(stretch):
            text = f"[{UNTRACKED}]"
            if sign:
                text = plain(sign["gloss"] or "").strip() or UNRECOGNISED
            voice = f"<v {_cue_text(stretch['person'])}>" if stretch.get("person") else ""
            blocks.append(f"{_clock(times[0])} --> {_clock(times[1])}\n{voice}{_cue_text(text)}")
    return ("\n\n".join(blocks) + "\n").encode()


def to_csv(transcripts: Sequence[Transcript], folder: Path | None) -> bytes:
    """A list, so `file` is relative to `folder`. The byte-order mark tells Excel it is UTF-8."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(COLUMNS)
    for transcript in transcripts:
        query = transcript["query"]
        file = relative_name(Path(query), folder) if query else ""
        file = f"./{file}" if file.startswith(_FORMULA_STARTS) else file
        for stretch, sign in in_time_order(transcript):
            gloss = sign["gloss"] if sign else None
            glossed = "confirmed" if sign and sign.get("confirmed") else GUESSED
            status = glossed if gloss else "unrecognised" if sign else UNTRACKED
            words = [gloss, status, stretch.get("person"), list_candidates(sign) if sign else ""]
            times = [round(stretch["start"], 3), round(stretch["end"], 3)]
            writer.writerow([_cell(file), *times, *(_cell(word or "") for word in words)])
    return text.getvalue().encode("utf-8-sig")


def to_json(transcripts: Sequence[Transcript]) -> bytes:
    """One object for one recording, and otherwise an array of them."""
    value = transcripts[0] if len(transcripts) == 1 else list(transcripts)
    return (json.dumps(value, allow_nan=False) + "\n").encode()


def plain(text: str) -> str:
    """On one line, and without the characters that XML cannot hold or that steer a terminal."""
    return _NOT_TEXT.sub("\ufffd", _BREAKS.sub(" ", text))


def list_candidates(sign: Stretch) -> str:
    """Such as "book 0.83; big (2) 0.05"."""
    return "; ".join(
        one["gloss"]
        + (f" ({one['variant']})" if one.get("variant") else "")
        + f" {one['score']:.2f}"
        for one in sign["candidates"]
    )


def in_time_order(transcript: Transcript) -> list[tuple[Stretch, Stretch | None]]:
    """Each sign with itself, and each untracked stretch with None."""
    rows: list[tuple[Stretch, Stretch | None]]
    rows = [(sign, sign) for sign in transcript["signs"]]
    rows += [(stretch, None) for stretch in transcript["untracked"]]
    return sorted(rows, key=lambda row: row[0]["start"])


def milliseconds(stretch: Stretch, origin: int = 0) -> tuple[int, int] | None:
    """Counted from `origin`, and at least one long. None if it is over by then."""
    start, end = (round(1000 * time) - origin for time in (stretch["start"], stretch["end"]))
    end = max(end, start + 1)
    return (max(start, 0), end) if end > 0 else None


def check_timed(transcript: Transcript) -> None:
    if transcript.get("unit") == "frames":
        raise InputError(
            f"{transcript['query']}: it has frame numbers but no times, which ELAN and WebVTT "
            'need. Give it a "time" column, or write CSV or JSON.'
        )


def _cue_text(text: str) -> str:
    return html.escape(plain(text), quote=False)  # Escaping ">" also defuses "-->".


def _clock(time: int) -> str:
    minutes, rest = divmod(time, 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{rest / 1000:06.3f}"


def _cell(text: str) -> str:
    text = plain(text)
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text
