"""Spotting with a cluster. Its workers track, and the dictionary and the cache stay here."""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import NamedTuple

from signdex.batches.results import FileResult
from signdex.batches.settings import SpotSettings
from signdex.batches.signers import read_signers, tracked_part
from signdex.batches.work import Passage, Work
from signdex.recordings import is_video
from signdex.support.jobs import Outcome, attempt, run_jobs
from signdex.support.workers import File
from signdex.track import Span, Track
from signdex.tracking import Person, TrackingOptions
from signdex.tracking.cache import TrackCache


class Tracked(NamedTuple):
    signers: dict[str, Track]
    to_keep: dict[TrackingOptions, Track]


def spot_with_cluster(
    work: Work, passages: Sequence[Passage], jobs: int | None, cluster: str
) -> Generator[Outcome[Passage, FileResult], None, None]:
    """As `run_jobs(work, passages)`, for passages that are whole recordings."""
    needs = run_jobs(partial(_needs_tracking, work.settings), passages, 1, label="Checking")
    sent = [outcome.index for outcome in needs if outcome.value]
    files = [File(Path(passages[index].query)) for index in sent]
    track = partial(_track, work.settings.for_tracking())
    with closing(run_jobs(track, files, jobs, label="Recordings", cluster=cluster)) as outcomes:
        for outcome in outcomes:
            index = sent[outcome.index]
            passage = passages[index]
            if outcome.value is None:
                yield Outcome(index, passage, error=outcome.error)
            else:
                yield attempt(index, passage, partial(_spot, work, passage, outcome.value))
    others = sorted(set(range(len(passages))) - set(sent))
    with closing(run_jobs(work, [passages[i] for i in others], label="Recordings")) as rest:
        for one in rest:
            yield Outcome(others[one.index], one.input, one.value, one.error)


def _needs_tracking(settings: SpotSettings, passage: Passage) -> bool:
    path = Path(passage.query)
    if not (is_video(path) and path.is_file()):
        return False
    if not settings.cache:
        return True
    people: list[Person] = ["left", "right"] if settings.person == "all" else [settings.person]
    cache, part = TrackCache(path), tracked_part(settings)
    return not all(cache.find(TrackingOptions(settings.tracker, one), part) for one in people)


def _track(settings: SpotSettings, file: File) -> Tracked:
    to_keep = {}

    def note(options: TrackingOptions, _: Span, make: Callable[[], Track]) -> Track:
        to_keep[options] = make()
        return to_keep[options]

    return Tracked(read_signers(file.path, settings, note), to_keep)


def _spot(work: Work, passage: Passage, tracked: Tracked) -> FileResult:
    if work.settings.cache:
        cache = TrackCache(Path(passage.query))
        for options, track in tracked.to_keep.items():
            cache.keep(options, tracked_part(work.settings), track)
    return work.spot(passage.query, tracked.signers, work.settings)
