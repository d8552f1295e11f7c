"""WLASL's recordings, each with its words, its link and its sign."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from signdex.builtin.takes import Take, make_take
from signdex.errors import InputError
from signdex.formats.lists import read_list
from signdex.formats.pose import read_pose
from signdex.matching.segment import Segment
from signdex.matching.span import find_segment
from signdex.track import Side, Track
from signdex.training.wlasl import Clip

CLEAR_HABIT = 4
"""A signer who uses one hand this many times as often as the other leads with it."""


@dataclass(frozen=True, eq=False)
class Source:
    """One recording of one sign."""

    words: tuple[str, ...]
    """Its gloss, then the other words that it is filed under."""
    link: str
    segment: Segment
    take: Take


def retracked(clips: Iterable[Clip], wlasl: Path, poses: Path) -> list[Clip]:
    """`clips` with the Tracks that `signdex track` wrote to `poses` from WLASL's videos.

    A video's Track takes the place of its row's, or is added if it has no row.
    """
    by_name = {clip.row["clip"]: clip for clip in clips}
    for entry in read_list(wlasl / "videos.csv"):
        path = poses / f"{entry.file.stem}.pose"
        if not path.exists():
            continue
        name, track = entry.notes.get("clip") or path.name, read_pose(path)
        if _sign_in(track):
            row = {"gloss": entry.gloss, "also": "", "signer": entry.signer, "url": ""}
            by_name[name] = Clip(by_name[name].row if name in by_name else row, track)
    return list(by_name.values())


def find_sources(clips: Iterable[Clip]) -> list[Source]:
    """The clips in which a sign is found."""
    signed = [(clip.row, segment) for clip in clips if (segment := _sign_in(clip.track))]
    habits: defaultdict[str, Counter[Side]] = defaultdict(Counter)
    for row, segment in signed:
        if segment.hands == 1 and row["signer"]:
            habits[row["signer"]][segment.dominant] += 1
    return [
        Source(
            words=(row["gloss"], *filter(None, row["also"].split(";"))),
            link=row["url"],
            segment=segment,
            take=make_take(segment, _dominant(segment, habits[row["signer"]])),
        )
        for row, segment in signed
    ]


def _dominant(segment: Segment, habit: Mapping[Side, int]) -> Side:
    """Two hands leave it in doubt, but the signer's one-handed signs do not."""
    usual = max(habit, key=habit.__getitem__, default=segment.dominant)
    if segment.hands == 2 and habit[usual] >= CLEAR_HABIT * (habit[segment.dominant] + 1):
        return usual
    return segment.dominant


def _sign_in(track: Track) -> Segment | None:
    with suppress(InputError):
        return find_segment(track)
    return None
