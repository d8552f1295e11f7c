"""Transcripts as WebVTT, CSV and JSON."""

import csv
import html
import io
import json
from collections.abc import Sequence
from pathlib import Path

from signdex.formats.eaf.document import UNRECOGNISED
from signdex.formats.eaf.media import relative_name
from signdex.formats.lists import GUESSED
from signdex.formats.transcripts.shape import (
    UNTRACKED,
    Transcript,
    check_timed,
    in_time_order,
    list_candidates,
    milliseconds,
    plain,
)

COLUMNS = ("file", "start", "end", "gloss", "status", "person", "candidates")
_FORMULA_STARTS = tuple("=+-@\uff1d\uff0b\uff0d\uff20")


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


def _cue_text(text: str) -> str:
    return html.escape(plain(text), quote=False)  # Escaping ">" also defuses "-->".


def _clock(time: int) -> str:
    minutes, rest = divmod(time, 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{rest / 1000:06.3f}"


def _cell(text: str) -> str:
    text = plain(text)
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text
