"""Carrying out a Plan. Only the process that runs this writes to the dictionary."""

import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

from signdex.adding.flags import listed_flag
from signdex.adding.planning import Plan, differences
from signdex.adding.preparing import Cut, Job, Part, Prepared, prepare
from signdex.adding.report import AddReport
from signdex.adding.wanted import Source, Wanted, person_key
from signdex.dictionary import Dictionary, Example, Writer
from signdex.dictionary.provenance import held_track
from signdex.dictionary.records import Recording, sign_label
from signdex.jobs import run_jobs
from signdex.messages import explain
from signdex.recordings import is_video
from signdex.tracking import Person, TrackingOptions

CLIPS_PER_JOB = 24
"""The signs of a long video are shared among workers, and saved, this many at a time."""
SAVE_EVERY = 0.2
"""Seconds. Files of points are read faster than a commit reaches the disk, so they share one."""

Filmed = tuple[str, Person]
"""A recording's digest, and who in it is tracked."""


def refile(dictionary: Dictionary, sources: Sequence[Source], plan: Plan) -> None:
    """Make the changes that need no tracking, all at once."""
    origins = {source.origin: source.name for source in sources if source.origin}
    with dictionary.writing() as writer:
        writer.name_origins(origins)
        writer.rename(plan.renamed_signs, merge=True)
        for example, filing in plan.refiled:
            writer.refile(example.id, filing)
        for name, public in plan.sign_flags.items():
            writer.set_sign(*name, public=public)
        writer.drop_empty_signs()


def tell_refiled(plan: Plan, report: AddReport) -> None:
    for example, new in plan.refiled:
        old = example.filing
        if old.name != new.name:
            report.tell("renamed", f"{old.label} -> {new.label}")
        elif changed := differences(old, new):
            report.tell("updated", f"{new.label}: {', '.join(changed)}")
        if old.public != new.public and new.name not in plan.sign_flags:
            report.tell("published" if new.public else "unpublished", f"{new.label}: {new.source}")
    for name, public in plan.sign_flags.items():
        report.tell("published" if public else "unpublished", sign_label(*name))


def tell_new(wanted: Wanted, replaced: Example | None, report: AddReport) -> None:
    filing = wanted.filing
    text = f"{filing.label}: {filing.source}{'' if filing.public else ' (private)'}"
    report.tell("refilmed" if replaced else "added", text)


@dataclass
class Adder:
    """Tracks each recording of a Plan once, and commits each result as it arrives."""

    dictionary: Dictionary
    plan: Plan
    tracker: str
    keep_video: bool
    scratch: Path
    report: AddReport
    cluster: str | None = None

    def __post_init__(self) -> None:
        self._wanted: defaultdict[Filmed, defaultdict[Part, list[Wanted]]]
        self._wanted = defaultdict(lambda: defaultdict(list))
        for wanted in self.plan.new:
            part = (wanted.filing.given_start, wanted.filing.given_end)
            self._wanted[wanted.digest or "", wanted.person][part].append(wanted)
        self._replaced: list[Example] = []
        self._unsaved: list[tuple[Recording, list[tuple[Wanted, Cut]]]] = []
        self._saved_at = 0.0

    def run(self, jobs: int | None) -> list[Example]:
        """Returns the examples that new ones have replaced."""
        ready: list[Job] = []
        waiting: dict[Filmed, list[Job]] = {}
        for first, *rest in map(list, map(self._jobs, self._wanted)):
            ready += [first, *rest] if first.track else [first]
            waiting[_filmed(first)] = [] if first.track else rest
        for label, cluster in (("Tracking", self.cluster), ("Cutting", None)):
            following = []
            with closing(run_jobs(prepare, ready, jobs, label=label, cluster=cluster)) as outcomes:
                for outcome in outcomes:
                    job, prepared = outcome.input, outcome.value
                    if prepared is None:
                        self._fail(job, outcome.error)
                        continue
                    self._take(job, prepared)
                    following += [
                        replace(later, track=prepared.track)
                        for later in waiting.pop(_filmed(job), [])
                    ]
            self._save()
            ready = following
        return self._replaced

    def _jobs(self, filmed: Filmed) -> Iterator[Job]:
        (digest, person), parts = filmed, list(self._wanted[filmed])
        path = next(one.path for one in self._wanted[filmed][parts[0]] if one.path)
        options = TrackingOptions(self.tracker, person)
        job = Job(path, digest, (), options, self.keep_video, self.scratch, None)
        held = held_track(
            self.dictionary.database, digest, self._tracker_of(job), person_key(person)
        )

        # To a cluster, a video would have to travel again with each share.
        shared = is_video(path) and self.keep_video and self.cluster is None
        size = CLIPS_PER_JOB if shared else len(parts)
        for first in range(0, len(parts), size):
            yield replace(job, parts=tuple(parts[first : first + size]), track=held)

    def _recording(self, job: Job, track: bytes) -> Recording:
        return Recording(job.digest, track, self._tracker_of(job), person_key(job.options.person))

    def _tracker_of(self, job: Job) -> str:
        return self.tracker if is_video(job.path) else ""

    def _fail(self, job: Job, error: Exception | None) -> None:
        """Name every file with this content: several may be empty, or the same error page."""
        rows = chain.from_iterable(self._wanted[_filmed(job)].values())
        for path in dict.fromkeys(wanted.path for wanted in rows):
            self.report.tell("failed", explain(_cause(error, job), path))

    def _take(self, job: Job, prepared: Prepared) -> None:
        report = self.report
        report.tracked += job.track is None
        for warning in prepared.warnings:
            report.tell("warning", explain(warning, job.path))
        good = []
        for part, cut in prepared.cuts.items():
            for wanted in self._wanted[_filmed(job)][part]:
                if isinstance(cut, Cut):
                    good.append((wanted, cut))
                    if (end := cut.segment.span.end) < (wanted.filing.given_end or 0):
                        short = f"it stops at {end:.2f}, before the given end. Times are seconds."
                        report.tell("warning", wanted.explain(short))
                else:
                    report.tell("failed", wanted.explain(_cause(cut, job)))
        if good:
            self._unsaved.append((self._recording(job, prepared.track), good))
        if is_video(job.path) or time.monotonic() - self._saved_at > SAVE_EVERY:
            self._save()

    def _save(self) -> None:
        unsaved, self._unsaved = self._unsaved, []
        if not unsaved:
            return
        with self.dictionary.writing() as writer:
            for made, cuts in unsaved:
                recording = writer.add_recording(made)
                for wanted, (segment, clip) in cuts:
                    filing = wanted.filing
                    if _was_unpublished(writer, self.plan.new[wanted]):
                        filing = replace(filing, public=False)
                    writer.add_example(filing, segment, clip=clip, recording=recording)
                    if wanted.is_entry and listed_flag(wanted.filing.notes) is False:
                        writer.set_sign(*wanted.filing.name, public=False)
        self._saved_at = time.monotonic()
        for wanted, _ in chain.from_iterable(cuts for _, cuts in unsaved):
            replaced = self.plan.new[wanted]
            self._replaced += [replaced] if replaced else []
            tell_new(wanted, replaced, self.report)


def _was_unpublished(writer: Writer, replaced: Example | None) -> bool:
    """By the keeper since the plan was made, which can be hours ago."""
    return replaced is not None and replaced.filing.public and writer.is_private(replaced.id)


def _cause(error: Exception | None, job: Job) -> str:
    return str(error).removeprefix(f"{job.path}: ")


def _filmed(job: Job) -> Filmed:
    return job.digest, job.options.person
