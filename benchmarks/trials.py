"""Labelled recordings from the data folder, and the ranks that a matcher gives them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.common import data, per_video, tracks_of, wlasl_clips
from signdex.errors import InputError
from signdex.evaluation.measures import summarise
from signdex.evaluation.ranking import Labelled, LabelledExamples, MakeMatcher, Ranker
from signdex.formats.lists import read_list
from signdex.matching.hand_images import cut_hand_images, pack_hand_images, unpack_hand_images
from signdex.matching.segment import Segment
from signdex.matching.span import find_segment
from signdex.support.arrays import Floats
from signdex.track import Track

GROUPS = "ABC"
MEASURES = ["top-1", "top-5", "top-10", "MRR"]


@dataclass(frozen=True)
class Recording(Labelled):
    row: dict[str, str] = field(default_factory=dict)
    """Its row of WLASL's `clips.csv`, where it has one."""
    video: Path | None = None


@dataclass(frozen=True)
class Trial:
    """Queries against a dictionary. A recording without a sign is a miss, or is no example."""

    queries: Sequence[Recording]
    dictionary: Sequence[Recording]

    @cached_property
    def examples(self) -> LabelledExamples:
        return LabelledExamples.of(self.dictionary)

    def without_hand_images(self) -> "Trial":
        queries = [
            replace(one, segment=one.segment and replace(one.segment, hand_images=None))
            for one in self.queries
        ]
        return replace(self, queries=queries)

    def ranks(self, make_matcher: MakeMatcher) -> Floats:
        ranker = Ranker(make_matcher(self.examples), self.examples.words)
        return np.array([ranker.rank(query.gloss, query.segment) for query in self.queries])


def measures(ranks: Floats) -> list[str]:
    """The cells under `MEASURES`."""
    *rates, reciprocal = summarise(ranks).values()
    return [*(f"{rate:.1%}" for rate in rates), f"{reciprocal:.3f}"]


def benchmark_groups() -> dict[str, list[Recording]]:
    """The look-up benchmark: one clip of each of 1,113 signs in each of three groups."""
    groups = {group: [] for group in GROUPS}
    for clip in wlasl_clips():
        if (row := clip.row)["benchmark"] == "1":
            recording = Recording(row["gloss"], sign_in(clip.track), also=clip.also, row=row)
            groups[row["group"]].append(recording)
    return groups


def fold(groups: dict[str, list[Recording]], test: str) -> Trial:
    """One group's clips against those of the other groups."""
    return Trial(groups[test], [clip for name in groups if name != test for clip in groups[name]])


def listed_videos(name: str) -> list[Recording]:
    """The videos of a list in the data folder, tracked with the default options."""
    entries = read_list(data(name))
    rows = {clip.row["clip"]: clip.row for clip in wlasl_clips()}
    tracks = tracks_of([entry.file for entry in entries])
    return [
        Recording(
            entry.gloss, sign_in(track), row=rows.get(entry.notes.get("clip"), {}), video=entry.file
        )
        for entry, track in zip(entries, tracks, strict=True)
    ]


def with_hand_images(recordings: Sequence[Recording]) -> list[Recording]:
    packs = from_pixels("hand_images", _packed_hand_images, recordings)
    return [
        replace(one, segment=replace(one.segment, hand_images=unpack_hand_images(packed)))
        if packed
        else one
        for one, packed in zip(recordings, packs, strict=True)
    ]


def from_pixels(
    name: str, function: Callable[[Recording], Any], recordings: Sequence[Recording]
) -> list[Any]:
    """`function` of each recording that has a sign, kept until its span or hands change."""
    signed = [recording for recording in recordings if recording.segment]
    values = iter(per_video(name, function, [one.video for one in signed], signed, _marks))
    return [next(values) if recording.segment else None for recording in recordings]


def _marks(recording: Recording) -> str:
    sign = recording.segment
    return f".{sign.span.start:.3f}-{sign.span.end:.3f}-{sign.hands}-{sign.dominant}"


def _packed_hand_images(recording: Recording) -> bytes:
    return pack_hand_images(cut_hand_images(recording.video, recording.segment))


def sign_in(track: Track | None) -> Segment | None:
    try:
        return None if track is None else find_segment(track)
    except InputError:
        return None
