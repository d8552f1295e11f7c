"""What the writers take: a line of `signdex spot --json`, as it was printed or since edited."""

import re
from collections.abc import Sequence
from typing import NotRequired, TypedDict

from signdex.errors import InputError

UNTRACKED = "tracking failed"

_BREAKS = re.compile("[\t\n\v\f\r\x85\u2028\u2029]+")
_NOT_TEXT = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


class Candidate(TypedDict):
    gloss: str
    score: float
    variant: NotRequired[str]


class Stretch(TypedDict):
    start: float
    end: float
    person: NotRequired[str]


class TranscriptSign(Stretch):
    gloss: str | None
    candidates: Sequence[Candidate]
    confirmed: NotRequired[bool]
    """Whether a person has checked the gloss."""


class Transcript(TypedDict):
    """One recording. Only JSON keeps keys other than these."""

    query: str | None
    signs: Sequence[TranscriptSign]
    untracked: Sequence[Stretch]
    unit: NotRequired[str]
    people: NotRequired[Sequence[str]]
    """Where there are several, each sign and stretch has a `person` from these."""


def plain(text: str) -> str:
    """On one line, and without the characters that XML cannot hold or that steer a terminal."""
    return _NOT_TEXT.sub("\ufffd", _BREAKS.sub(" ", text))


def list_candidates(sign: TranscriptSign) -> str:
    """Such as "book 0.83; big (2) 0.05"."""
    return "; ".join(
        one["gloss"]
        + (f" ({one['variant']})" if one.get("variant") else "")
        + f" {one['score']:.2f}"
        for one in sign["candidates"]
    )


def in_time_order(transcript: Transcript) -> list[tuple[Stretch, TranscriptSign | None]]:
    """Each sign with itself, and each untracked stretch with None."""
    rows: list[tuple[Stretch, TranscriptSign | None]]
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
