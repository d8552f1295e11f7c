"""WLASL's recordings, each with its words, its link and its sign."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from signdex.builtin.alignment import distance
from signdex.builtin.takes import Take, make_take
from signdex.errors import InputError
from signdex.formats.lists import read_list
from signdex.formats.pose import read_pose
from signdex.matching.segment import Segment
from signdex.matching.span import find_segment
from signdex.track import SIDES, Side, Track
from signdex.training.wlasl import Clip

CLEAR_HABIT = 4
"""A signer who uses one hand this many times as often as the other leads with it."""


@dataclass(frozen=True, eq=False)
class Source:
    """One recording of one sign."""

    words: tuple[str, ...]
    """Its gloss, then the other words that it is filed under."""
    variant: str
    """As WLASL numbers it, which it does for only some words."""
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
            row = {
                "gloss": entry.gloss,
                "variant": "0",
                "also": "",
                "signer": entry.signer,
                "url": "",
            }
            by_name[name] = Clip(by_name[name].row if name in by_name else row, track)
    return list(by_name.values())


def find_sources(clips: Iterable[Clip]) -> list[Source]:
    """The clips in which a sign is found."""
    signed = [(clip.row, segment) for clip in clips if (segment := _sign_in(clip.track))]
    habits: defaultdict[str, Counter[Side]] = defaultdict(Counter)
    for row, segment in signed:
        if segment.hands == 1 and row["signer"]:
            habits[row["signer"]][segment.dominant] += 1
    usual = {signer: _usual_hand(habit) for signer, habit in habits.items()}
    sources: list[Source] = []
    doubted: dict[int, Side] = {}
    for row, segment in signed:
        # Two hands leave the dominant one in doubt, but a signer's one-handed signs do not.
        hand = usual.get(row["signer"]) or segment.dominant
        if segment.hands == 1 and hand != segment.dominant:
            doubted[len(sources)], hand = hand, segment.dominant
        words = (row["gloss"], *filter(None, row["also"].split(";")))
        sources.append(Source(words, row["variant"], row["url"], segment, make_take(segment, hand)))
    peers = indices_by_gloss(sources)
    for index, hand in doubted.items():
        others = [sources[peer].take for peer in peers[sources[index].words[0]] if peer != index]
        sources[index] = _likelier_hand(sources[index], hand, others)
    return sources


def indices_by_gloss(sources: Sequence[Source]) -> dict[str, list[int]]:
    indices = defaultdict(list)
    for index, source in enumerate(sources):
        indices[source.words[0]].append(index)
    return indices


def _usual_hand(habit: Mapping[Side, int]) -> Side | None:
    rarer, commoner = sorted(SIDES, key=habit.__getitem__)
    return commoner if habit[commoner] >= CLEAR_HABIT * (habit[rarer] + 1) else None


def _likelier_hand(source: Source, usual: Side, others: Sequence[Take]) -> Source:
    """A sign with the unusual hand is as often a misnamed hand. The word's other takes decide."""
    segment = find_segment(source.segment.track, dominant=usual)
    renamed = replace(source, segment=segment, take=make_take(segment, usual))
    return min(
        (source, renamed),
        key=lambda one: min((distance(one.take, other) for other in others), default=0),
    )


def _sign_in(track: Track) -> Segment | None:
    with suppress(InputError):
        return find_segment(track)
    return None
